"""Among the photos that stand for a group about equally well, find the best."""

from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla.tasks.summarizing.candidates import Candidates

_NEAREST = 48  # To the pick. No others are tried.
_SAMPLED = 500  # Of a group's members, by which a photo's sum of distances is judged.
_AS_TYPICAL = 1.15  # Times the least sum of distances.
_MERIT_PER_SUM = 5  # So a sum that is a tenth higher must be made up for by 0.5 of merit.
_MERIT_OF_RELEVANCE = 2


class Contest(NamedTuple):
    pick: int
    members: Ints  # All that it stands for.
    rivals: Ints  # Those of them that may be chosen. There is at least one.


def winners(candidates: Candidates, contests: list[Contest]) -> Ints:
    """For each contest, the rival with the best balance of merit, relevance and being typical."""
    finalists = [_typical(candidates, contest) for contest in contests]
    groups = [photos for photos, _ in finalists]
    merits: list[Floats] = [np.zeros(len(photos)) for photos in groups]
    if candidates.judge and groups:
        merits = candidates.judge.merits(groups)
    best = [
        photos[
            (
                merit + _MERIT_OF_RELEVANCE * candidates.relevance[photos] - _MERIT_PER_SUM * sums
            ).argmax()
        ]
        for (photos, sums), merit in zip(finalists, merits, strict=True)
    ]
    return np.array(best, np.int32)


def _typical(candidates: Candidates, contest: Contest) -> tuple[Ints, Floats]:
    """The rivals that are typical enough, and their sums of distances as multiples of the least."""
    space, (pick, members, rivals) = candidates.space, contest
    near = space.nearest(np.array([pick], np.int32), rivals, min(_NEAREST, len(rivals)))[0][0]
    # In the order of their digests, so the first are as good as random.
    sample = np.sort(members)[:_SAMPLED]
    sums = space.block(sample, near).sum(axis=0, dtype=float) + 1e-12
    is_typical = sums <= _AS_TYPICAL * sums.min()
    return near[is_typical], sums[is_typical] / sums.min()
