"""The smallest few entries in each row of a block of distances."""

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla._base.jit import intrinsic_named, kernel, unsigned

_LANES = 32
_MOST_INSERTED = 24  # For more, NumPy's partition is faster.
trailing_zeros = intrinsic_named("numba.cpython.unsafe.numbers:trailing_zeros")


def fill_smallest(block: Floats, columns: Ints, nearest: Ints, distances: Floats) -> None:
    """Fill each row of the outputs in rising order, padded with column -1 at infinity.

    The block may have spare rows and columns, which are ignored.
    """
    nearest.fill(-1)
    distances.fill(np.inf)
    count = min(nearest.shape[1], len(columns))
    if count <= _MOST_INSERTED:
        _insert_smallest(block, columns, nearest, distances, _LANES)
        return
    block = block[: len(nearest), : len(columns)]
    if 2 * count > len(columns):
        chosen = np.argsort(block, axis=1)[:, :count]
    else:
        chosen = np.argpartition(block, count - 1, axis=1)[:, :count]
        order = np.argsort(np.take_along_axis(block, chosen, axis=1), axis=1)
        chosen = np.take_along_axis(chosen, order, axis=1)
    distances[:, :count] = np.take_along_axis(block, chosen, axis=1)
    nearest[:, :count] = np.where(distances[:, :count] < np.inf, columns[chosen], -1)


@kernel
def _insert_smallest(
    block: Floats, columns: Ints, nearest: Ints, distances: Floats, width: int
) -> None:
    """Deal each row into lanes. The k-th smallest lane minimum bounds the k-th smallest entry.

    Vector operations find that bound, and few entries pass it, so few branches are mispredicted.
    The width is an argument because loops of a constant length get unrolled and not vectorised.
    """
    count, whole = min(nearest.shape[1], len(columns)), len(columns) // width * width
    minima, passed = np.empty(width, block.dtype), np.empty(len(columns) + 1, np.uint32)
    one, last = unsigned(1), unsigned(count - 1)
    for row in range(len(nearest) if count else 0):
        for lane in range(width):
            minima[lane] = block[row, whole + lane] if whole + lane < len(columns) else np.inf
        for start in range(0, whole, width):
            for lane in range(width):
                distance = block[row, unsigned(start) + unsigned(lane)]
                minima[lane] = distance if distance < minima[lane] else minima[lane]
        bound = block.dtype.type(0)
        for lane in range(width):
            below = np.int32(0)
            for other in range(width):
                below = np.int32(below + (minima[other] < minima[lane]))
            bound = minima[lane] if (below < count) & (minima[lane] > bound) else bound

        lanes, found = unsigned(0), unsigned(0)
        for lane in range(width):
            lanes |= unsigned(minima[lane] <= bound) << unsigned(lane)
        while lanes:
            for position in range(trailing_zeros(lanes), unsigned(len(columns)), unsigned(width)):
                passed[found] = position
                found += unsigned(block[row, position] <= bound)
            lanes &= lanes - one

        for entry in range(found):
            distance, column = block[row, passed[entry]], columns[passed[entry]]
            slot = min(entry, last + one)
            while slot and (
                distances[row, slot - one] > distance
                or (distances[row, slot - one] == distance and nearest[row, slot - one] > column)
            ):
                if slot <= last:
                    distances[row, slot] = distances[row, slot - one]
                    nearest[row, slot] = nearest[row, slot - one]
                slot -= one
            if slot <= last and distance < np.inf:
                distances[row, slot], nearest[row, slot] = distance, column
