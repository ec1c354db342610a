"""The pairs worth a closer look: each picture and its nearest by some vector."""

from typing import NamedTuple

import numpy as np

from exempla.arrays import Floats, Ints
from exempla.cluster.graph import everyone
from exempla.cluster.neighbours import neighbours_among
from exempla.cluster.spaces import space_of

# Exact neighbours stay the same when photos are added, so that no old pair is checked anew.
_MOST_EXACT = 25_000


class Shortlist(NamedTuple):
    pairs: Ints  # Each once, the lower position first.
    nearest: Ints  # For each picture, rows of `pairs`, padded with -1.


def shortlist(vectors: Floats, count: int, most_exact: int = _MOST_EXACT) -> Shortlist:
    size = len(vectors)
    points, width = everyone(size), min(count + 1, size)
    others, _ = neighbours_among(
        space_of(vectors), points, width, np.random.default_rng(0), exact=size <= most_exact
    )
    is_pair = (others >= 0) & (others != points[:, None])
    ends = np.stack([np.nonzero(is_pair)[0], others[is_pair]], axis=1)
    pairs, rows = distinct_pairs(ends)
    nearest = np.full(others.shape, -1)
    nearest[is_pair] = rows
    return Shortlist(pairs, nearest)


def pair_codes(pairs: Ints) -> Ints:
    """One number for each pair, whichever way round it is."""
    first, second = pairs.T.astype(np.int64)
    return np.asarray(np.minimum(first, second) << 32 | np.maximum(first, second))


def distinct_pairs(ends: Ints) -> tuple[Ints, Ints]:
    """The pairs, and where each of `ends` is among them."""
    codes, rows = np.unique(pair_codes(ends), return_inverse=True)
    return np.stack([codes >> 32, codes & 0xFFFFFFFF], axis=1).astype(np.int32), rows


def cosines(vectors: Floats, pairs: Ints) -> Floats:
    """Of unit vectors."""
    first, second = pairs.T.astype(np.int32, order="C")
    return 1 - np.square(space_of(vectors).pairs(first, second)) / 2


def chance(odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(odds / 2)) / 2)
