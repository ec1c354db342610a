"""Points given as the rows of a dense array."""

from collections.abc import Callable

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices
from exempla._base.jit import kernel, unsigned
from exempla._base.threads import in_threads
from exempla.cluster.graph import grouped
from exempla.cluster.spaces.base import Space
from exempla.cluster.spaces.dense_kernels import fill_pairs, padded_block, panels_of

_PAIRS_PER_JOB = 1 << 16
_REGIONS = 128


class DenseVectors(Space):
    def __init__(self, points: Floats, metric: int) -> None:
        # One layout means one compilation.
        self.points = np.require(points, requirements=["C", "W", "A", "E"])
        self.metric = metric
        self.size, self.dtype = len(points), points.dtype
        self.effort = 32 + points.shape[1] * points.itemsize // 4

    def towards(self, columns: Ints) -> Callable[[Ints], Floats]:
        panels = panels_of(self.points, columns)
        return lambda rows: padded_block(self.points, rows, panels, self.metric)

    def pairs(self, rows: Ints, columns: Ints) -> Floats:
        distances = np.empty(len(rows), self.dtype)

        def fill(start: int) -> None:
            part = slice(start, start + _PAIRS_PER_JOB)
            fill_pairs(self.points, rows[part], columns[part], self.metric, distances[part])

        starts = range(0, len(rows), _PAIRS_PER_JOB)
        list(in_threads(fill, starts, worthwhile=len(starts) > 2))
        return distances

    def without_copies(self) -> tuple[Space, Ints]:
        hashes = np.empty(self.size, np.int64)
        _hash_rows(self.points, self.points.view(f"u{self.dtype.itemsize}"), hashes)
        order = np.argsort(hashes).astype(np.int32)
        is_new = np.ones(self.size, bool)
        repeats = 1 + np.flatnonzero(np.diff(hashes[order]) == 0)
        is_new[repeats] = self.pairs(order[repeats], order[repeats - 1]) > 0
        distinct = order[is_new]
        shuffle = self._by_region(distinct)
        ranks, places = np.empty_like(shuffle), np.empty_like(order)
        ranks[shuffle] = all_indices(len(shuffle))
        places[order] = ranks[np.cumsum(is_new) - 1]
        return DenseVectors(self.points.take(distinct[shuffle], axis=0), self.metric), places

    def _by_region(self, points: Ints) -> Ints:
        """An order that keeps near points near in memory, once they outgrow the cache."""
        if len(points) < 20_000:
            return all_indices(len(points))
        measure = self.towards(points[:_REGIONS])
        parts = np.array_split(points, len(points) // 2000)
        regions = in_threads(lambda rows: measure(rows)[: len(rows)].argmin(axis=1), parts)
        return grouped(np.concatenate(list(regions), dtype=np.int32), _REGIONS)[1]


@kernel
def _hash_rows(points: Floats, bits: Ints, hashes: Ints) -> None:
    for row in range(len(points)):
        total = unsigned(0)
        for feature in range(points.shape[1]):
            # Zero has two bit patterns.
            word = unsigned(bits[row, feature]) if points[row, feature] != 0 else unsigned(0)
            word = (word ^ word >> unsigned(32)) + unsigned(feature + 1) * unsigned(
                0x9E3779B97F4A7C15
            )
            word = (word ^ word >> unsigned(30)) * unsigned(0xBF58476D1CE4E5B9)
            word = (word ^ word >> unsigned(27)) * unsigned(0x94D049BB133111EB)
            total += word ^ word >> unsigned(31)
        hashes[row] = total
