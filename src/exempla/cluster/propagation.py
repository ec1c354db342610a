"""Pass messages until the exemplars settle."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, all_indices
from exempla._base.threads import in_threads
from exempla.cluster.graph import Graph
from exempla.cluster.messages import Edges, Points, update_band, update_points

Log = Callable[[str], None]


def silent(message: str) -> None:
    """The log of a caller who wants none."""


@dataclass(frozen=True)
class Schedule:
    damping: float
    max_iter: int
    convergence_iter: int
    # An iteration also counts as settled if it changes the number of exemplars by under this share.
    slack: float = 0.0
    # The largest relative change to a preference that breaks ties.
    nudge: float = 1e-6
    # A run counts as settled only from this iteration on, and with no more exemplars than this.
    min_iter: int = 0
    most_exemplars: float = np.inf


class Outcome(NamedTuple):
    is_exemplar: Mask  # (n_points,)
    iterations: int
    converged: bool


class Band:
    """Consecutive rows of the graph, from point `first` on, which one thread updates.

    A row holds all its edges that are nearer than its horizon. In this base class the graph is
    complete as given, so every horizon is infinite.

    Each band sums its own votes, and the cuts depend on the data alone, so that the order of every
    sum is the same on any machine.
    """

    def __init__(self, first: int, graph: Graph) -> None:
        self.first, self.graph = first, graph
        self.horizons = np.full(graph.size, np.inf)

    def lengthen(
        self, is_short: Mask, reached: Ints, stopping: threading.Event
    ) -> Callable[[Floats], Floats]:
        """Add edges to the short rows. Return a function that moves per-edge values to match."""
        raise AssertionError("A row with an infinite horizon is never short.")


def bands_of(graph: Graph) -> list[Band]:
    bands = []
    for rows in graph.bands():
        offsets = graph.offsets[rows[0] : rows[-1] + 2]
        edges = slice(offsets[0], offsets[-1])
        bands.append(
            Band(
                int(rows[0]),
                Graph(offsets - offsets[0], graph.targets[edges], graph.distances[edges]),
            )
        )
    return bands


def propagate(
    bands: list[Band], weights: Floats, preferences: Floats, schedule: Schedule, log: Log = silent
) -> Outcome:
    """Maximise the sum of exemplars' preferences less the weighted distances to them.

    `weights` and `preferences` are (n_points,).
    """
    points = all_indices(len(weights))
    # Multiples of the golden ratio spread evenly, so no two points get nearly the same nudge.
    preferences = preferences * (1 + schedule.nudge * (points * 0.6180339887498949 % 1))
    run = _Run(bands, weights, preferences, schedule.damping)
    earliest = max(schedule.convergence_iter, schedule.min_iter)
    exemplars = settled_for = 0
    for iteration in range(1, schedule.max_iter + 1):
        before, (exemplars, changes) = exemplars, run.iterate()
        settled = abs(exemplars - before) < schedule.slack * exemplars or not changes
        settled_for = settled_for + 1 if settled and exemplars <= schedule.most_exemplars else 1
        if iteration % 25 == 0:
            log(f"iteration {iteration}: {exemplars} exemplars, {changes} changes")
        if exemplars and settled_for >= schedule.convergence_iter and iteration > earliest:
            return Outcome(run.points.is_exemplar, iteration, converged=True)
    return Outcome(run.points.is_exemplar, schedule.max_iter, converged=False)


class _Run:
    def __init__(
        self, bands: list[Band], weights: Floats, preferences: Floats, damping: float
    ) -> None:
        self._bands, self._damping, self._gain = bands, damping, 0.0
        size = len(weights)
        self.points = Points._make(
            [weights, preferences, *np.zeros((5, size)), np.zeros(size, bool)]
        )
        self._votes = np.zeros((len(bands), size))
        self._edges = [
            Edges(
                np.empty_like(band.graph.distances),
                np.empty_like(band.graph.distances),
                np.zeros(band.graph.size, np.int32),
                np.zeros(band.graph.size, bool),
                votes,
            )
            for band, votes in zip(bands, self._votes, strict=True)
        ]
        self._stopping = threading.Event()

    def iterate(self) -> tuple[int, int]:
        # The first iteration reaches nothing yet, and may have all the fetching to do.
        worthwhile = len(self._bands) > 1 and (
            not self._gain or int(self._edges[0].reached.sum()) > 20_000
        )
        try:
            list(in_threads(self._update, range(len(self._bands)), worthwhile=worthwhile))
        except BaseException:
            self._stopping.set()  # After Ctrl-C, no thread goes on fetching.
            raise
        self._gain = self._damping * self._gain + 1 - self._damping
        return update_points(self.points, self._votes, self._damping)

    def _update(self, position: int) -> None:
        band, edges, resumed = self._bands[position], self._edges[position], False
        while update_band(
            self.points,
            edges,
            band.graph,
            band.first,
            band.horizons,
            self._damping,
            self._gain,
            resumed,
        ):
            spread, resumed = band.lengthen(edges.is_short, edges.reached, self._stopping), True
            edges = self._edges[position] = edges._replace(
                responsibility=spread(edges.responsibility), availability=spread(edges.availability)
            )
