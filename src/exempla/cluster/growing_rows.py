"""Rows of the full distance matrix, fetched nearest first and only as far as propagation looks."""

import math
import mmap
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from exempla._base.arrays import Floats, Ints, Mask, all_indices, indices_where
from exempla._base.jit import kernel, unsigned
from exempla.cluster.graph import Graph, sort_rows
from exempla.cluster.propagation import Band
from exempla.cluster.spaces import Space


def growing_bands(space: Space, max_memory: float | None) -> list[Band]:
    """Bands that start empty, and together take no more than `max_memory` bytes."""
    count = 1 if space.size < 600 else min(2 * (1 + space.size // 3000), 16)
    free = np.inf if count == 1 else psutil.virtual_memory().available  # Asking takes a while.
    shared = _Source(space, max_memory or free / 2)
    return [_GrowingBand(rows, shared) for rows in np.array_split(all_indices(space.size), count)]


class _Source:
    def __init__(self, space: Space, max_memory: float) -> None:
        self.space, self.measure = space, space.towards(all_indices(space.size))
        self._max_memory, self._edges, self._lock = max_memory, 0, threading.Lock()

    def charge(self, edges: int) -> None:
        with self._lock:
            self._edges += edges
        # A target, a distance and two messages, and a quarter more while a band is moved.
        needed = 1.25 * self._edges * (4 + 3 * self.space.dtype.itemsize)
        if needed > self._max_memory:
            raise MemoryError(
                f"Exact affinity propagation on these {self.space.size} points needs more than "
                f"max_memory, {self._max_memory / 1e9:.2g} GB. Its memory grows with the size "
                "of the clusters: for few, large ones use FSAP (FastSparseAffinityPropagation)."
            )


class _GrowingBand(Band):
    def __init__(self, points: Ints, source: _Source) -> None:
        nothing = np.empty(0, np.int32), np.empty(0, source.space.dtype)
        super().__init__(int(points[0]), Graph(np.zeros(len(points) + 1, np.int64), *nothing))
        self.horizons[:] = 0
        self._source, self._asked = source, np.zeros(len(points), np.int64)

    def lengthen(
        self, is_short: Mask, reached: Ints, stopping: threading.Event
    ) -> Callable[[Floats], Floats]:
        # Every fetch moves all the band's rows, so take along those that will soon be short too.
        due = is_short | (reached > 0.75 * self._asked) & (self.horizons < np.inf)
        size = self._source.space.size
        self._asked[due] = (2 * self._asked[due]).clip(_first_fetch(size), size)
        old_lengths, step = np.diff(self.graph.offsets), self._source.space.rows_per_block(size)
        lengths, tails = old_lengths.copy(), []
        for asked in np.unique(self._asked[due]).tolist():
            alike = indices_where(due & (self._asked == asked))
            for start in range(0, len(alike), step):
                if stopping.is_set():
                    raise CancelledError
                rows = alike[start : start + step]
                tails.append((rows, self._fetch(rows, asked)))
                lengths[rows] += np.diff(tails[-1][1].offsets)
        offsets = np.concatenate([[0], np.cumsum(lengths)])

        def spread(values: NDArray[Any]) -> NDArray[Any]:
            moved = _returnable(int(offsets[-1]), values.dtype)
            _copy_runs(values, old_offsets, moved, offsets)
            return moved

        old_offsets = self.graph.offsets
        self.graph = Graph(offsets, spread(self.graph.targets), spread(self.graph.distances))
        for rows, tail in tails:
            starts = offsets[rows] + old_lengths[rows]
            _copy_runs(tail.targets, tail.offsets, self.graph.targets, starts)
            _copy_runs(tail.distances, tail.offsets, self.graph.distances, starts)
        return spread

    def _fetch(self, rows: Ints, asked: int) -> Graph:
        """Move the rows' horizons out to about `asked` edges, and return the edges gained."""
        points, size = rows + self.first, self._source.space.size
        block, old = self._source.measure(points), self.horizons[rows]
        new = np.full(len(rows), np.inf)
        if asked < size:
            stride = max(1, asked // 48)  # The count need not be exact, so a sample will do.
            sample = block[: len(rows), :size:stride].copy()
            sample.partition((asked - 1) // stride)
            # Stopping at a wide gap leaves out the next cluster, which is seldom needed.
            new = sample[:, (asked - 1) // stride].clip(old, np.where(old > 0, 4 * old, np.inf))
        self.horizons[rows] = new
        tail = Graph(*_edges_in_range(block, size, points, old, new))
        self._source.charge(len(tail.targets))
        sort_rows(tail, all_indices(len(rows)))
        return tail


def _returnable(length: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """An array whose memory goes back to the system when it is outgrown.

    The heap would keep it, and never fit a later, larger one in the hole.
    """
    if length < 1 << 20:
        return np.empty(length, dtype)
    return np.frombuffer(mmap.mmap(-1, length * dtype.itemsize, access=mmap.ACCESS_COPY), dtype)


def _first_fetch(size: int) -> int:
    """Generous, because a fetch costs a whole row of distances however few it keeps."""
    return size if size <= 256 else min(6 * math.isqrt(size), 384)


@kernel
def _edges_in_range(
    block: Floats, size: int, rows: Ints, lows: Floats, highs: Floats
) -> tuple[Ints, Ints, Floats]:
    """Each row's columns and distances from its low to just under its high, roughly sorted.

    Edges at the horizon wait for the next fetch, so that a tie is never split.
    """
    offsets = np.zeros(len(rows) + 1, np.int64)
    for row in range(len(rows)):
        low, high, found = lows[row], highs[row], 0
        block[row, rows[row]] = np.inf
        for column in range(size):
            found += (block[row, column] >= low) & (block[row, column] < high)
        offsets[row + 1] = offsets[row] + found
    targets, distances = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], block.dtype)
    passed, buckets = np.empty(size + 1, np.uint32), np.empty(size, np.uint32)
    starts = np.empty(2 * size + 2, np.uint64)
    for row in range(len(rows)):
        low, high, count = lows[row], highs[row], unsigned(0)
        for column in range(size):
            passed[count] = column
            count += unsigned((block[row, column] >= low) & (block[row, column] < high))
        # One counting pass leaves the comparison sort next to nothing to move.
        least, most = np.inf, 0.0
        for entry in range(count):
            distance = block[row, passed[entry]]
            least, most = (
                distance if distance < least else least,
                distance if distance > most else most,
            )
        width = 2 * np.int64(count)
        scale = width / (most - least + 1e-300)
        for bucket in range(width + 2):
            starts[bucket] = 0
        for entry in range(count):
            buckets[entry] = np.uint32((block[row, passed[entry]] - least) * scale)
            starts[buckets[entry] + np.uint32(1)] += unsigned(1)
        starts[0] = offsets[row]
        for bucket in range(width + 1):
            starts[bucket + 1] += starts[bucket]
        for entry in range(count):
            slot = starts[buckets[entry]]
            targets[slot], distances[slot] = passed[entry], block[row, passed[entry]]
            starts[buckets[entry]] += unsigned(1)
    return offsets, targets, distances


@kernel
def _copy_runs(source: NDArray[Any], offsets: Ints, target: NDArray[Any], starts: Ints) -> None:
    """Copy each run of the source to where it starts in the target."""
    for run in range(len(offsets) - 1):
        taken, start = unsigned(offsets[run]), unsigned(starts[run])
        for entry in range(unsigned(offsets[run + 1] - offsets[run])):
            target[start + entry] = source[taken + entry]
