"""What each photo's nearest neighbours say of its label."""

from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, all_indices
from exempla.cluster.neighbours import careful_neighbours
from exempla.cluster.spaces import space_of

_NEIGHBOURS = 10
_MOST_EXACT = 25_000
_NEAREST_SHARE = 0.6  # Of the farthest neighbour's distance. A nearer one counts for no more.
_LARGE_CLASS = 50  # The votes of a smaller one count for more.
_MAJORITY, _MOST_SUPPORT = 0.5, 0.15  # Of all votes; and of those for the suggested label.
_SUSPECT_WEIGHT = 0.2
_AT_ONCE = 20_000


class Neighbours(NamedTuple):
    """Both are (n_photos, n_neighbours), the nearest first, padded with -1 at infinity."""

    photos: Ints  # Only originals, and never a photo's own.
    distances: Floats


class Votes(NamedTuple):
    """Each is (n_photos,). Labels are numbers, and -1 is none."""

    own: Floats  # The share of the votes for its label.
    rival: Ints  # The other label with most votes.
    rivals_share: Floats

    def are_against(self, labels: Ints) -> Mask:
        has_majority = (labels >= 0) & (self.rivals_share > _MAJORITY)
        return np.asarray(has_majority & (self.own < _MOST_SUPPORT * self.rivals_share))


def neighbours_of(vectors: Floats, original_of: Ints) -> Neighbours:
    originals, picture_of = np.unique(original_of, return_inverse=True)
    count, rng = min(_NEIGHBOURS + 1, len(originals)), np.random.default_rng(0)
    photos, distances = careful_neighbours(space_of(vectors), originals, count, rng, _MOST_EXACT)
    # Among equal vectors a picture need not come first in its own list.
    places = np.argsort(photos == originals[:, None], axis=1, kind="stable")[picture_of, :-1]
    return Neighbours(photos[picture_of[:, None], places], distances[picture_of[:, None], places])


def vote(neighbours: Neighbours, labels: Ints) -> Votes:
    """Near neighbours count most. Those that a first vote goes against count little."""
    photos, distances = neighbours
    farthest = distances.max(axis=1, where=photos >= 0, initial=0, keepdims=True)
    weights = np.maximum(distances / np.where(farthest > 0, farthest, 1), _NEAREST_SHARE) ** -4
    voted = np.where(photos >= 0, labels[photos], -1)
    sizes = np.bincount(1 + labels)[1 + labels].clip(max=_LARGE_CLASS)
    weights *= (voted >= 0) / np.sqrt(sizes)[photos]
    is_suspect = _counted(weights, voted, labels).are_against(labels)
    return _counted(weights * np.where(is_suspect, _SUSPECT_WEIGHT, 1)[photos], voted, labels)


def _counted(weights: Floats, voted: Ints, labels: Ints) -> Votes:
    """`weights` and `voted` are (n_photos, n_neighbours)."""
    size = len(labels)
    votes = Votes(np.zeros(size), np.full(size, -1, np.int32), np.zeros(size))
    for rows in np.array_split(all_indices(size), 1 + size // _AT_ONCE) if voted.size else ():
        given = voted[rows]
        shares = weights[rows] / weights[rows].sum(axis=1, keepdims=True).clip(1e-30)
        is_own = given == labels[rows, None]
        totals = np.einsum("ijk,ik->ij", given[:, :, None] == given[:, None, :], shares) * ~is_own
        best = all_indices(len(rows)), totals.argmax(axis=1)
        votes.own[rows] = (shares * is_own).sum(axis=1)
        votes.rival[rows], votes.rivals_share[rows] = given[best], totals[best]
    return votes
