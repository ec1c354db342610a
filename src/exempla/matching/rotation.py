"""Compare photos that lie on their side as if they were upright. DINOv2 needs that."""

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices, indices_where
from exempla.features.dinov2 import Dinov2, probes
from exempla.features.dinov2.patches import Patches
from exempla.features.dinov2.trends import Trends
from exempla.matching import Pictures
from exempla.matching.alignment import ROTATION_MAPS
from exempla.matching.patches import HOPELESS, Overlap, overlaps
from exempla.matching.verification import verified

_WORTH_ROTATING = 0.2  # The chance that a rotation is right.


def rotation_chances(pictures: Pictures) -> Floats:
    """(n_pictures, 4): the chance that so many quarter turns make each picture upright."""
    return probes.rotation_chances(pictures.table(Dinov2()), pictures.table(Trends()))


class Views:
    """The ways to look at some pictures: each as it is, and then some rotated to be upright.

    Whether one is rotated depends on the picture alone, and not on what else is in the collection.
    `pictures` has all views, `unrotated` the first ones, and `owners` each view's picture.
    """

    def __init__(self, pictures: Pictures) -> None:
        chances = rotation_chances(pictures)[:, 1:]
        sideways = indices_where(chances.max(axis=1) > _WORTH_ROTATING)
        turns = 1 + chances[sideways].argmax(axis=1)
        self.unrotated = self.pictures = pictures
        self.owners = np.concatenate([all_indices(len(pictures)), sideways])
        self._turns = np.concatenate([np.zeros(len(pictures), int), turns])
        self._rotated_view = np.full(len(pictures), -1)
        self._rotated_view[sideways] = len(pictures) + all_indices(len(sideways))
        if len(sideways):
            upright = pictures.rotated(sideways, probes.ROTATIONS[turns])
            upright.compute([Dinov2(), Patches()])
            self.pictures = pictures.joined(upright)

    def best_overlaps(self, pairs: Ints) -> tuple[Ints, Overlap]:
        """For each pair, the two views that look most alike, (n_pairs, 2), and their overlap."""
        choices = np.stack([pairs, self._rotated_view[pairs]], axis=2)
        tried = np.stack([choices[:, 0].repeat(2, axis=1), np.tile(choices[:, 1], 2)], axis=2)
        exists = (tried >= 0).all(axis=2)  # (n_pairs, 4)
        found = overlaps(self.pictures, tried[exists])
        similarity = np.full(exists.shape, -np.inf)
        similarity[exists] = found.similarity
        best = all_indices(len(pairs)), similarity.argmax(axis=1)
        rows = (exists.cumsum().reshape(exists.shape) - 1)[best]
        return tried[best], Overlap(*(values[rows] for values in found))

    def maps(self, pairs: Ints) -> Floats:
        """(n_pairs, 3, 3), between the frames of the pictures as they are, or zeros.

        Patches give most. They are too coarse for a small overlap, which takes keypoints.
        """
        seen, (similarity, *_, maps) = self.best_overlaps(pairs)
        there, back = self._turns[seen].T
        maps = ROTATION_MAPS[-back] @ maps @ ROTATION_MAPS[there]
        is_open = (maps[:, 2, 2] == 0) & (similarity >= HOPELESS)
        maps[is_open] = verified(self.unrotated, pairs[is_open]).maps
        return np.asarray(maps)


def views_of(pictures: Pictures, pairs: Ints) -> tuple[Views, Ints]:
    """Of only the pictures in these pairs, and the pairs as positions among those."""
    involved, places = np.unique(pairs, return_inverse=True)
    return Views(pictures.subset(involved)), places.reshape(-1, 2)
