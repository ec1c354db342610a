"""Points given as the rows of a wide sparse matrix, such as word counts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla._base.jit import kernel
from exempla.cluster.spaces.base import Space
from exempla.cluster.spaces.dense_kernels import EUCLIDEAN, MANHATTAN

_Compressed = tuple[Ints, Ints, Floats]


class SparseVectors(Space):
    """`points` is a SciPy CSR array with sorted indices and no stored zeros."""

    def __init__(self, points: Any, metric: int) -> None:
        self.points, self.metric = points, metric
        self.size, self.dtype = points.shape[0], points.dtype
        self.effort = 200
        self._rows = _compressed(points)
        wide = points.astype(np.float64)
        self._norms = (abs(wide) if metric == MANHATTAN else wide.power(2)).sum(axis=1)

    def towards(self, columns: Ints) -> Callable[[Ints], Floats]:
        postings, column_norms = _compressed(self.points[columns].tocsc()), self._norms[columns]

        def measure(rows: Ints) -> Floats:
            norms = np.add.outer(self._norms[rows], column_norms)
            block = norms.copy()
            _correct_for_shared_features(self._rows, postings, rows, self.metric, block)
            block[block < 1e-14 * norms] = 0  # What is left of equal rows is rounding.
            return self._finished(block)

        return measure

    def pairs(self, rows: Ints, columns: Ints) -> Floats:
        sums = np.zeros(len(rows))
        _sum_differences(self._rows, rows, columns, self.metric, sums)
        return self._finished(sums)

    def without_copies(self) -> tuple[Space, Ints]:
        offsets, features, values = self._rows
        contents = np.empty(self.size, object)
        for row in range(self.size):
            part = slice(offsets[row], offsets[row + 1])
            contents[row] = features[part].tobytes() + values[part].tobytes()
        _, firsts, places = np.unique(contents, return_index=True, return_inverse=True)
        return SparseVectors(self.points[firsts], self.metric), places.astype(np.int32)

    def _finished(self, sums: Floats) -> Floats:
        return (np.sqrt(sums) if self.metric == EUCLIDEAN else sums).astype(self.dtype, copy=False)


def _compressed(matrix: Any) -> _Compressed:
    return (
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32),
        matrix.data.astype(float),
    )


@kernel
def _correct_for_shared_features(
    points: _Compressed, postings: _Compressed, rows: Ints, metric: int, block: Floats
) -> None:
    offsets, features, values = points
    starts, columns, column_values = postings
    for position in range(len(rows)):
        for entry in range(offsets[rows[position]], offsets[rows[position] + 1]):
            x = values[entry]
            for posting in range(starts[features[entry]], starts[features[entry] + 1]):
                y = column_values[posting]
                overlap = abs(x) + abs(y) - abs(x - y) if metric == MANHATTAN else 2 * x * y
                block[position, columns[posting]] -= overlap


@kernel
def _sum_differences(
    points: _Compressed, rows: Ints, columns: Ints, metric: int, sums: Floats
) -> None:
    offsets, features, values = points
    for pair in range(len(rows)):
        left, left_end = offsets[rows[pair]], offsets[rows[pair] + 1]
        right, right_end = offsets[columns[pair]], offsets[columns[pair] + 1]
        while left < left_end or right < right_end:
            take_left = right == right_end or (
                left < left_end and features[left] <= features[right]
            )
            take_right = left == left_end or (
                right < right_end and features[right] <= features[left]
            )
            gap = (values[left] if take_left else 0.0) - (values[right] if take_right else 0.0)
            sums[pair] += abs(gap) if metric == MANHATTAN else gap * gap
            left += take_left
            right += take_right
