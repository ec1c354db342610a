"""Compare photos that lie on their side as if they were upright. DINOv2 needs that."""

import numpy as np

from exempla.arrays import Floats, Ints
from exempla.cluster.graph import everyone, where
from exempla.features import probes
from exempla.features.dinov2 import TRENDS_RECORD, Dinov2, Patches, Trends
from exempla.matching import Pictures
from exempla.matching.alignment import TURN_MAPS
from exempla.matching.patches import HOPELESS, Overlap, overlaps
from exempla.matching.verification import verified

_WORTH_TURNING = 0.2  # The chance that a turn is right.


def turn_chances(pictures: Pictures) -> Floats:
    """(n_pictures, 4): the chance that so many quarter turns make each picture upright."""
    return probes.turn_chances(pictures.table(Dinov2()), pictures.table(Trends(), TRENDS_RECORD))


class Views:
    """Each picture as it lies, and then turned if it may need that.

    Whether it is turned depends on the picture alone, and not on what else is in the collection.
    """

    def __init__(self, pictures: Pictures) -> None:
        chances = turn_chances(pictures)[:, 1:]
        turned = where(chances.max(axis=1) > _WORTH_TURNING)
        turns = 1 + chances[turned].argmax(axis=1)
        self.as_they_lie = self.pictures = pictures
        self.owners = np.concatenate([everyone(len(pictures)), turned])
        self._turns = np.concatenate([np.zeros(len(pictures), int), turns])
        self._turned_view = np.full(len(pictures), -1)
        self._turned_view[turned] = len(pictures) + everyone(len(turned))
        if len(turned):
            more = pictures.turned(turned, probes.TURNS[turns])
            more.derive([Dinov2(), Patches()], everyone(len(more)))
            self.pictures = pictures.joined(more)

    def best_overlaps(self, pairs: Ints) -> tuple[Ints, Overlap]:
        """For each pair of pictures, the two views that look most alike, and their overlap."""
        choices = np.stack([pairs, self._turned_view[pairs]], axis=2)
        tried = np.stack([choices[:, 0].repeat(2, axis=1), np.tile(choices[:, 1], 2)], axis=2)
        exists = (tried >= 0).all(axis=2)  # (n_pairs, 4)
        found = overlaps(self.pictures, tried[exists])
        likeness = np.full(exists.shape, -np.inf)
        likeness[exists] = found.likeness
        best = everyone(len(pairs)), likeness.argmax(axis=1)
        rows = (exists.cumsum().reshape(exists.shape) - 1)[best]
        return tried[best], Overlap(*(values[rows] for values in found))

    def maps(self, pairs: Ints) -> Floats:
        """(n_pairs, 3, 3), between the frames of the pictures as they lie, or zeros.

        Patches give most. They are too coarse for a small overlap, which takes keypoints.
        """
        seen, (likeness, *_, maps) = self.best_overlaps(pairs)
        there, back = self._turns[seen].T
        maps = TURN_MAPS[-back] @ maps @ TURN_MAPS[there]
        is_open = (maps[:, 2, 2] == 0) & (likeness >= HOPELESS)
        maps[is_open] = verified(self.as_they_lie, pairs[is_open]).maps
        return np.asarray(maps)
