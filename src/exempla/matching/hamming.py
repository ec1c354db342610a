"""Match two pictures' binary codes by Hamming distance."""

from typing import Any, NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla._base.jit import kernel, unsigned
from exempla.features.codes import Codes


class Mutual(NamedTuple):
    """The codes that are each other's nearest. Each array is (n_matches,)."""

    first: Ints  # Positions among the first picture's codes.
    second: Ints
    similarity: Floats  # 1 if all bits agree, and 0 if half do.


def mutual_matches(first: Codes, second: Codes, ratio: float = np.inf) -> Mutual:
    """`first` and `second` are (n_codes, n_words).

    A match must also be under `ratio` times the next distance, as in Lowe's test.
    """
    matches, words = np.empty((3, len(first)), np.int32), first.shape[1]
    # A tuple's length is part of its type, so the kernel's inner loop is unrolled and vectorised.
    count = _fill_mutual(first.copy(), second.T.copy(), (0,) * words, ratio, matches)
    ours, theirs, distances = matches[:, :count]
    return Mutual(ours, theirs, 1 - distances / (32 * words))


@kernel
def _ones_in(word: Any) -> Any:
    """The compiler knows this way to count bits, and puts the processor's own in its place."""
    word -= (word >> unsigned(1)) & unsigned(0x5555555555555555)
    pairs = unsigned(0x3333333333333333)
    word = (word & pairs) + ((word >> unsigned(2)) & pairs)
    word = (word + (word >> unsigned(4))) & unsigned(0x0F0F0F0F0F0F0F0F)
    return (word * unsigned(0x0101010101010101)) >> unsigned(56)


@kernel
def _fill_mutual(rows: Any, columns: Any, words: Any, ratio: float, matches: Ints) -> int:
    """A distance and a position share one integer, so that vectorised minima find both."""
    width, none = columns.shape[1], np.int32(2**31 - 1)
    line, by_column = np.empty(width, np.int32), np.empty(width, np.int32)
    by_column[:] = none
    for row in range(len(rows)):
        best = second = none
        for column in range(width):
            distance = unsigned(0)
            for word in range(len(words)):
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
