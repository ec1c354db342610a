"""Whether two photos' local features correspond, and lie as in two views of one scene."""

from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from exempla.arrays import Floats, Ints
from exempla.features.codes import WORDS
from exempla.jit import kernel, unsigned

_RATIO = 0.95  # Of a keypoint's best distance to its second best, as Lowe's test has it.
_SUPPORT = 3


def patch_agreement(first: NDArray[np.uint64], second: NDArray[np.uint64]) -> tuple[float, float]:
    """Of the patches that are each other's nearest: their share of all, and their mean likeness."""
    distances = _mutual(first, second, np.inf)[2]
    return 2 * len(distances) / (len(first) + len(second)), 1 - distances.mean() / (32 * WORDS)


def consistent_matches(first: Any, second: Any) -> int:
    """How many matched keypoints move, turn and grow as several others do.

    This holds locally for any surface, so depth and moving people do not break it as they would
    one homography.
    """
    if min(len(first), len(second)) <= _SUPPORT:
        return 0
    ours, theirs, _ = _mutual(first["code"], second["code"], _RATIO)
    # SIFT gives some places twice, with two orientations.
    single = np.unique(first["place"][ours], return_index=True)[1]
    ours, theirs = first[ours[single]], second[theirs[single]]
    changes = theirs["frame"] / ours["frame"]
    return _count_supported(ours["place"].copy(), theirs["place"].copy(), changes)


def _mutual(first: NDArray[np.uint64], second: NDArray[np.uint64], ratio: float) -> Ints:
    """Three rows: positions in the first, in the second, and the bits in which they differ."""
    matches = np.empty((3, len(first)), np.int32)
    return matches[:, : _fill_mutual(first.copy(), second.T.copy(), ratio, matches)]


@intrinsic  # type: ignore[untyped-decorator]
def _ones_in(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, words: builder.ctpop(words[0])


@kernel
def _fill_mutual(rows: Any, columns: Any, ratio: float, matches: Ints) -> int:
    """A distance and a position share one integer, so that vectorised minima find both."""
    width, none = columns.shape[1], np.int32(2**31 - 1)
    line, by_column = np.empty(width, np.int32), np.empty(width, np.int32)
    by_column[:] = none
    for row in range(len(rows)):
        best = second = none
        for column in range(width):
            distance = unsigned(0)
            for word in range(WORDS):
                distance += _ones_in(rows[row, word] ^ columns[word, column])
            line[column] = np.int32(distance) << 16
        for column in range(width):
            by_column[column] = min(by_column[column], np.int32(line[column] | row))
            line[column] |= column
            best = min(best, line[column])
        for column in range(width):
            second = min(second, line[column] if line[column] != best else none)
        is_distinct = (best >> 16) + 1 < ratio * ((second >> 16) + 1)
        matches[0, row], matches[1, row], matches[2, row] = is_distinct, best & 0xFFFF, best >> 16
    count = 0
    for row in range(len(rows)):
        is_distinct, column, bits = matches[0, row], matches[1, row], matches[2, row]
        if is_distinct and by_column[column] & 0xFFFF == row:
            matches[0, count], matches[1, count], matches[2, count] = row, column, bits
            count += 1
    return count


@kernel
def _count_supported(starts: Floats, ends: Floats, changes: Floats) -> int:
    """Places are complex numbers, and so is each match's change of size and angle."""
    count = 0
    for match in range(len(starts)):
        change, support = changes[match], 0
        for other in range(len(starts)):
            before, after = starts[other] - starts[match], ends[other] - ends[match]
            slack = 0.3**2 * _square(after)
            support += (
                (_square(before) > 3**2)
                & (_square(change - changes[other]) < 0.45**2 * _square(change))
                & (_square(change * before - after) < slack)
                & (_square(changes[other] * before - after) < slack)
            )
            if support == _SUPPORT:
                count += 1
                break
    return count


@kernel
def _square(value: complex) -> float:
    return value.real * value.real + value.imag * value.imag
