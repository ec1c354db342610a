"""Give each copy its original, with as few comparisons as it takes."""

from collections.abc import Callable

import numpy as np

from exempla._base.arrays import Ints, Mask, all_indices, indices_where
from exempla.cluster.graph import roots_of
from exempla.matching.shortlist import pair_codes

_MOST_ROUNDS = 50  # A few are usual. Verdicts that contradict each other might never settle.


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
    original, active, refused = all_indices(size), all_indices(size), np.empty(0, np.int64)
    for _ in range(_MOST_ROUNDS):
        if len(active) < 2:
            break
        pairs, active = candidates(active)
        pairs = np.sort(pairs[~np.isin(pair_codes(pairs), refused)], axis=1)
        if not len(pairs):
            break
        # Each picture meets its likeliest original first, which mostly spares it the others.
        pairs = pairs[np.lexsort(pairs.T)]
        pairs = pairs[np.unique(pairs[:, 1], return_index=True)[1]]
        leads = compare(pairs)
        # A picture that loses brings its own copies along, and each is then confirmed anew.
        winners = _winners(size, np.where(leads[:, :1], pairs, pairs[:, ::-1])[leads.any(axis=1)])
        moved = indices_where(winners[original] != original)
        claims = np.stack([winners[original[moved]], moved], axis=1)
        is_confirmed = compare(claims)[:, 0]
        original[moved] = np.where(is_confirmed, claims[:, 0], moved)
        _offer_copies(original, pairs[~leads.any(axis=1)], compare)
        failed = np.concatenate([pairs[~leads.any(axis=1)], claims[~is_confirmed]])
        refused = np.concatenate([refused, pair_codes(failed)])
        active = np.union1d(active[original[active] == active], moved[~is_confirmed])
    return original


def _offer_copies(original: Ints, rivals: Ints, compare: Callable[[Ints], Mask]) -> None:
    """If neither of two `rivals` is a copy, copies that fit both go to the likelier original."""
    likelier = all_indices(len(original))
    likelier[rivals[:, 1]] = original[rivals[:, 0]]
    copies = indices_where(
        (likelier[original] != original) & (original != all_indices(len(original)))
    )
    offers = np.stack([likelier[original[copies]], copies], axis=1)
    taken = offers[compare(offers)[:, 0]]
    original[taken[:, 1]] = taken[:, 0]


def _winners(size: int, wins: Ints) -> Ints:
    """For each picture, the end of its chain of defeats. `wins` are (winner, loser) in a forest."""
    winners = all_indices(size)
    losers, firsts = np.unique(wins[:, 1], return_index=True)
    winners[losers] = wins[firsts, 0]
    return roots_of(winners)
