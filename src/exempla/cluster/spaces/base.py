"""What the algorithms ask of their data: distances, a block or a list of pairs at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices
from exempla._base.threads import in_threads
from exempla.cluster.graph import grouped
from exempla.cluster.spaces.selection import fill_smallest

_MOST_UNSAMPLED = 2000
_BLOCK_ENTRIES = 1 << 17  # A block stays in a core's own cache.
_JOB_EFFORT = 1 << 26  # About a millisecond, which repays a thread.


class Space(ABC):
    """Points `0..size-1`, and the distance from each to each as its exemplar.

    The similarity is `ceiling - distance`. A distance is never negative, is zero from a point to
    itself, and is infinite where there is no link. Indices are int32 arrays.
    """

    size: int
    dtype: np.dtype[Any]
    ceiling: float = 0.0
    symmetric: bool = True
    # Whether every pair is at hand or linked already, so that approximate search saves nothing.
    precomputed: bool = False
    # The work in one distance, in multiply-adds.
    effort: int = 32

    @abstractmethod
    def towards(self, columns: Ints) -> Callable[[Ints], Floats]:
        """A function from rows to their (n_rows, n_columns) distances, which may be padded."""

    @abstractmethod
    def pairs(self, rows: Ints, columns: Ints) -> Floats:
        """(n,): the distance from each of n rows to the column in the same position."""

    def without_copies(self) -> tuple[Space, Ints]:
        """The distinct points, in an order set by their content, and each point's place in it."""
        return self, all_indices(self.size)

    def block(self, rows: Ints, columns: Ints) -> Floats:
        return self.towards(columns)(rows)[: len(rows), : len(columns)]

    def rows_per_block(self, columns: int) -> int:
        return max(16, _BLOCK_ENTRIES // max(columns, 1) // 16 * 16)

    def repays_threads(self, distances: int, jobs: int = 1) -> bool:
        effort = distances * self.effort
        return effort > 2 * _JOB_EFFORT and effort > jobs * (_JOB_EFFORT >> 4)

    def nearest(self, rows: Ints, columns: Ints, count: int) -> tuple[Ints, Floats]:
        """(n_rows, count) nearest columns, and their distances. Padded with -1 at infinity."""
        nearest = np.empty((len(rows), count), np.int32)
        distances = np.empty((len(rows), count), self.dtype)
        measure, step = self.towards(columns), self.rows_per_block(len(columns))
        row_effort = len(columns) * self.effort + 2000 * count
        job = step * max(1, _JOB_EFFORT // (step * row_effort))

        def fill(first: int) -> None:
            for start in range(first, min(first + job, len(rows)), step):
                part = slice(start, start + step)
                fill_smallest(measure(rows[part]), columns, nearest[part], distances[part])

        worthwhile = len(rows) * row_effort > 2 * _JOB_EFFORT
        list(in_threads(fill, range(0, len(rows), job), worthwhile=worthwhile))
        return nearest, distances

    def costs_as_exemplar(self, labels: Ints, weights: Floats) -> Floats:
        """(n_points,): the weighted sum of the distances to each from the points with its label."""
        offsets, order = grouped(labels, int(labels.max()) + 1)
        sizes, costs = np.diff(offsets), np.zeros(self.size)

        def fill(label: int) -> None:
            members = order[offsets[label] : offsets[label + 1]]
            costs[members] = self.sums_towards(members, members, weights)

        worthwhile = self.repays_threads(int(sizes @ sizes), len(sizes))
        list(in_threads(fill, np.flatnonzero(sizes > 1).tolist(), worthwhile=worthwhile))
        return costs

    def sums_towards(self, rows: Ints, columns: Ints, weights: Floats) -> Floats:
        """(n_columns,): for each, the weighted sum of the rows' distances to it."""
        measure, step = self.towards(columns), self.rows_per_block(len(columns))
        sums = np.zeros(len(columns))
        for start in range(0, len(rows), step):
            part = rows[start : start + step]
            sums += np.einsum("i,ij->j", weights[part], measure(part)[: len(part), : len(columns)])
        return sums

    def typical_distances(self, points: Ints, rng: np.random.Generator) -> Floats:
        """The finite distances between `points` (which may repeat), or a sample of many."""
        count = len(points)
        if count <= _MOST_UNSAMPLED:
            measure, parts = self.towards(points), []
            for rows in np.array_split(np.arange(count), 1 + count // 64):
                gaps = np.arange(count) - rows[:, None]
                block = measure(points[rows])[: len(rows), :count]
                parts.append(block[gaps > 0 if self.symmetric else gaps != 0])
            distances = np.concatenate(parts)
        else:
            firsts = np.sort(rng.integers(count, size=200_000))
            seconds = (firsts + rng.integers(1, count, size=len(firsts))) % count
            distances = self.pairs(points[firsts], points[seconds])
        return distances[distances < np.inf]
