"""The pairs worth a closer look: each picture and its nearest by some vector."""

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices
from exempla.cluster.neighbours import neighbours_among
from exempla.cluster.spaces import space_of

# Exact neighbours stay the same when photos are added, so that no old pair is checked anew.
_MOST_EXACT = 25_000


def shortlist(vectors: Floats, count: int, most_exact: int = _MOST_EXACT) -> Ints:
    """(n_pairs, 2): each of (n, n_features) vectors with its `count` nearest, each pair once."""
    size = len(vectors)
    points, width = all_indices(size), min(count + 1, size)
    others, _ = neighbours_among(
        space_of(vectors), points, width, np.random.default_rng(0), exact=size <= most_exact
    )
    is_pair = (others >= 0) & (others != points[:, None])
    return distinct_pairs(np.stack([np.nonzero(is_pair)[0], others[is_pair]], axis=1))[0]


def pair_codes(pairs: Ints) -> Ints:
    """One number for each pair, whichever way round it is."""
    first, second = pairs.T.astype(np.int64)
    return np.asarray(np.minimum(first, second) << 32 | np.maximum(first, second))


def distinct_pairs(ends: Ints) -> tuple[Ints, Ints]:
    """Each pair of `ends` once, with its lower position first, and for each of `ends` its row."""
    codes, rows = np.unique(pair_codes(ends), return_inverse=True)
    return np.stack([codes >> 32, codes & 0xFFFFFFFF], axis=1).astype(np.int32), rows


def cosines(vectors: Floats, pairs: Ints) -> Floats:
    """(n_pairs,), of (n, n_features) unit vectors."""
    first, second = pairs.T.astype(np.int32, order="C")
    return 1 - np.square(space_of(vectors).pairs(first, second)) / 2


def probability(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
