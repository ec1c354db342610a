"""Give each copy its original, with as few comparisons as it takes."""

from collections.abc import Callable

import numpy as np

from exempla.arrays import Ints, Mask
from exempla.cluster.graph import everyone, where
from exempla.matching.shortlist import pair_codes


def originals_of(
    size: int,
    candidates: Callable[[Ints], tuple[Ints, Ints]],
    compare: Callable[[Ints], Mask],
) -> Ints:
    """For each of `size` pictures its original, or itself. The likelier originals come first.

    `candidates` gives the pairs to try among some pictures, and those of them that may have more.
    `compare` says of (n_pairs, 2) pictures whether each is an original of its partner.

    Each copy is compared with the very picture that it is given, so that the frames of a time-lapse
    cannot chain into one.
    """
    original, active, tried = everyone(size), everyone(size), np.empty(0, np.int64)
    while len(active) > 1:
        pairs, active = candidates(active)
        pairs = np.sort(pairs[~np.isin(pair_codes(pairs), tried)], axis=1)
        if not len(pairs):
            break
        # Each picture meets its likeliest original first, which mostly spares it the others.
        pairs = pairs[np.lexsort(pairs.T)]
        pairs = pairs[np.unique(pairs[:, 1], return_index=True)[1]]
        tried = np.concatenate([tried, pair_codes(pairs)])
        parent = everyone(size)
        for (first, second), (leads, follows) in zip(pairs.tolist(), compare(pairs), strict=True):
            winner, loser = (first, second) if leads else (second, first)
            if (leads or follows) and parent[loser] == loser:
                parent[loser] = winner
        while not np.array_equal(parent, parent[parent]):
            parent = parent[parent]
        moved = where(parent[original] != original)
        claims = np.stack([parent[original[moved]], moved], axis=1)
        tried = np.concatenate([tried, pair_codes(claims)])
        is_confirmed = compare(claims)[:, 0]
        original[moved] = np.where(is_confirmed, claims[:, 0], moved)
        active = np.union1d(active[original[active] == active], moved[~is_confirmed])
    return original
