"""Fast sparse affinity propagation (Jia, Wang, Zhang and Hua, 2008).

Propagation on the nearest-neighbour graph finds candidates. Propagation on refined graphs then
thins them, round after round. docs/methods.md gives our departures from the paper.
"""

from dataclasses import dataclass, replace

import numpy as np

from exempla._base.arrays import Ints, Mask, all_indices, indices_where
from exempla.cluster.graph import Graph
from exempla.cluster.neighbours import neighbour_graph, symmetric_graph
from exempla.cluster.preference import search_price
from exempla.cluster.problem import Clustering, Merged, Problem, clustering_of
from exempla.cluster.propagation import Log, Outcome, Schedule, bands_of, propagate, silent
from exempla.cluster.refinement import refined_graph
from exempla.cluster.search import MOST_PASSES, allowed_instead, improve, resize

# The local search mends what a short run leaves, so the rounds need not settle to the last point.
QUICK = Schedule(damping=0.5, max_iter=60, convergence_iter=3, slack=0.06, nudge=1e-3, min_iter=8)
THOROUGH = Schedule(damping=0.9, max_iter=1000, convergence_iter=30)

NEIGHBOURS = 15
_THINNING = 8  # What one round aims to divide the candidates by.
_SURPLUS = 4  # Rounds end at this multiple of the count. Greedy removal does the rest better.


def fsap(
    problem: Problem,
    count: int | None,
    *,
    neighbours: int = NEIGHBOURS,
    edges: tuple[Ints, Ints] | None = None,
    improved: bool = True,
    schedule: Schedule | None = None,
    passes: int = MOST_PASSES,
    seed: int = 0,
    log: Log = silent,
) -> Clustering:
    """Find `count` exemplars or, if None, as many as pay their price.

    `edges` lists the caller's own neighbours, as sources and targets. Without `improved` this is
    the algorithm as printed.
    """
    if count is not None:
        problem.check_count(count)
    rng = np.random.default_rng(seed)
    merged = Merged(problem) if improved else None
    wanted = count
    if merged:
        problem, wanted = merged.problem, count and merged.count_for(count)
        edges = edges and (merged.places[edges[0]], merged.places[edges[1]])

    log(f"linking {problem.space.size} points to their neighbours")
    if edges is None:
        graph = neighbour_graph(problem.space, neighbours, rng, exact=not improved)
    else:
        graph = symmetric_graph(problem.space, *edges, problem.space.pairs(*edges))
    rounds = _Rounds(
        problem, graph, improved, schedule or (QUICK if improved else THOROUGH), rng, log
    )
    exemplars = allowed_instead(problem, rounds.thin_to(wanted))

    if improved:
        clustering = improve(problem, exemplars, wanted, rng, log, passes)
    else:
        clustering = problem.assign(
            exemplars if wanted is None else resize(problem, exemplars, wanted, rng)
        )
    clustering = replace(clustering, iterations=rounds.iterations, converged=rounds.converged)
    return merged.unmerge(clustering, count) if merged else clustering


def first_stage(problem: Problem, count: int) -> Clustering:
    """The candidates of the algorithm as printed, before any refinement."""
    rng = np.random.default_rng(0)
    graph = neighbour_graph(problem.space, NEIGHBOURS, rng, exact=True)
    return problem.assign(
        _Rounds(problem, graph, False, THOROUGH, rng, silent).first_stage(count).exemplars
    )


@dataclass
class _Rounds:
    problem: Problem
    neighbours: Graph
    improved: bool
    schedule: Schedule
    rng: np.random.Generator
    log: Log
    iterations: int = 0
    converged: bool = True

    def first_stage(self, count: int | None) -> Clustering:
        price = 0.0 if count is None else self._first_price(count)
        is_candidate = np.ones(self.neighbours.size, bool)
        return self._clusters(self.neighbours, self._run(self.neighbours, is_candidate, price))

    def thin_to(self, count: int | None) -> Ints:
        current = self.first_stage(count)
        enough = 1 if count is None else count * (_SURPLUS if self.improved else 1)
        while (before := len(current.exemplars)) > enough:
            graph = refined_graph(
                self.problem.space,
                self.neighbours,
                current.exemplars,
                current.labels,
                self.rng,
                improved=self.improved,
            )
            outcome = self._refine(graph, current, count)
            thinned = self._clusters(graph, outcome)
            if len(thinned.exemplars) < before:
                current = thinned
            if len(thinned.exemplars) > (0.9 * before if self.improved else before - 1):
                break
        return current.exemplars

    def _refine(self, graph: Graph, current: Clustering, count: int | None) -> Outcome:
        is_candidate = np.zeros(graph.size, bool)
        is_candidate[current.exemplars] = True
        if count is None:
            return self._run(graph, is_candidate, 0.0)
        aim = count * _SURPLUS / 2 if self.improved else count
        thinning = min(len(current.exemplars) / aim, _THINNING)
        price = thinning * self._typical_loss(graph, is_candidate)
        if self.improved or thinning == _THINNING:
            return self._run(graph, is_candidate, price)
        return search_price(lambda price: self._run(graph, is_candidate, price), count, price)[0]

    def _first_price(self, count: int) -> float:
        """A price at which a candidate gathers a few neighbours, fewer if many are wanted."""
        sample = self.neighbours.distances[:: 1 + len(self.neighbours.distances) // 2000]
        typical = float(np.median(sample) * np.median(self.problem.weights)) if len(sample) else 0.0
        return typical * min(self.neighbours.size / (_SURPLUS * count), 3)

    def _typical_loss(self, graph: Graph, is_candidate: Mask) -> float:
        """What the cost rises by, on average, when one candidate's points go to their next best."""
        rows = all_indices(graph.size)[:: 1 + graph.size // 4000]
        _, distances = graph.nearest(rows, is_candidate, 2)
        rises = self.problem.weights[rows] * (distances[:, 1] - distances[:, 0])
        return float(rises.sum(where=rises < np.inf) * graph.size / len(rows) / is_candidate.sum())

    def _run(self, graph: Graph, is_candidate: Mask, price: float) -> Outcome:
        weights = self.problem.weights
        prices = np.where(self.problem.keep, 0.0, self.problem.prices + price)
        schedule = self.schedule
        if graph is not self.neighbours:
            # At first every candidate stays an exemplar, which would pass for convergence.
            most = 0.7 * is_candidate.sum() if price and self.improved else np.inf
            schedule = replace(schedule, min_iter=2 * schedule.min_iter, most_exemplars=most)
            # Dearer than any edge, and finite, since a row's only rival may be the point itself.
            barred = 2 * (weights * graph.distances.max(initial=0) + np.abs(prices).max())
            prices = np.where(is_candidate, prices, barred)
        outcome = propagate(bands_of(graph), weights, -prices, schedule)
        self.iterations += outcome.iterations
        self.converged = outcome.converged
        self.log(
            f"{outcome.is_exemplar.sum()} exemplars after {outcome.iterations} iterations "
            f"on {len(graph.targets)} edges"
        )
        return outcome._replace(is_exemplar=outcome.is_exemplar & is_candidate | self.problem.keep)

    def _clusters(self, graph: Graph, outcome: Outcome) -> Clustering:
        """Give each point its nearest linked exemplar. One with none promotes a neighbour."""
        is_exemplar = outcome.is_exemplar.copy()
        owners = graph.cover(is_exemplar)
        return clustering_of(indices_where(is_exemplar), owners, np.zeros(graph.size))
