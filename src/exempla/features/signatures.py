"""The scene paper's signatures: a few weighted SIFT descriptors that stand for all of a photo's."""

import hashlib
from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla.features import Extractor
from exempla.features.keypoints import Sift, sift
from exempla.features.thumbnail import Thumbnail
from exempla.photos.picture import Picture

RECORD = np.dtype([("count", "<u2"), ("descriptor", "u1", 128)])
_PIXELS = 300 * 200
_K_MEANS = 20


class Descriptors(Extractor):
    """Every descriptor, each for itself. `as_printed` takes Lowe's settings, as the paper does."""

    name, source = "descriptors", Thumbnail()

    def __init__(self, as_printed: bool = False) -> None:
        self.as_printed = as_printed
        self.key = f"{self.name}-1{':as-printed' * as_printed}"

    def extract(self, picture: Picture) -> bytes:
        return bytes(self.signature_of(self.keypoints_of(picture)).tobytes())

    def keypoints_of(self, picture: Picture) -> Sift:
        if self.as_printed:
            return sift(picture.image, _PIXELS, most=4000, contrast=0.04)
        return sift(picture.image, _PIXELS)

    def signature_of(self, keypoints: Sift) -> Any:
        reduce = self._reduced if len(keypoints.descriptors) > 1 else _each_alone
        counts, descriptors = reduce(keypoints)
        records = np.empty(len(counts), RECORD)
        records["count"], records["descriptor"] = counts, descriptors.round()
        return records

    def _reduced(self, keypoints: Sift) -> tuple[Ints, Floats]:
        return _each_alone(keypoints)


class Representatives(Descriptors):
    """Affinity propagation on position, then on appearance within each spatial cluster.

    The paper takes each cluster's mean. Its exemplar matches better, and is the default.
    """

    name = "representatives"

    def _reduced(self, keypoints: Sift) -> tuple[Ints, Floats]:
        from exempla.cluster.small_sets import exemplars_among, exemplars_in_each_set
        from exempla.cluster.spaces import space_of

        # Keypoints in one place would tie, so they go as one heavier point.
        places, place_of, repeats = np.unique(
            keypoints.places, return_inverse=True, return_counts=True
        )
        plane = space_of(places.view(np.float32).reshape(-1, 2))
        regions = exemplars_among(plane, repeats.astype(float))[place_of]
        owners = exemplars_in_each_set(space_of(keypoints.descriptors), regions)
        if self.as_printed:
            return _means(keypoints.descriptors, owners)
        exemplars, counts = np.unique(owners, return_counts=True)
        return counts, keypoints.descriptors[exemplars]


class KMeansCentres(Descriptors):
    """The signature of KEMD (Lazebnik, Schmid and Ponce, 2005)."""

    name = "k-means"

    def _reduced(self, keypoints: Sift) -> tuple[Ints, Floats]:
        import cv2

        # The generator is the calling thread's own.
        cv2.setRNGSeed(hashlib.sha256(keypoints.descriptors.tobytes()).digest()[0] + 1)
        count = min(_K_MEANS, len(keypoints.descriptors))
        labels: Any = np.empty(0, np.int32)
        until = cv2.TERM_CRITERIA_MAX_ITER, 20, 0
        _, labels, _ = cv2.kmeans(
            keypoints.descriptors, count, labels, until, 1, cv2.KMEANS_PP_CENTERS
        )
        return _means(keypoints.descriptors, labels.ravel())


def _each_alone(keypoints: Sift) -> tuple[Ints, Floats]:
    return np.ones(len(keypoints.descriptors), int), keypoints.descriptors


def _means(descriptors: Floats, labels: Ints) -> tuple[Ints, Floats]:
    order = np.argsort(labels, kind="stable")
    _, starts, counts = np.unique(labels[order], return_index=True, return_counts=True)
    return counts, np.add.reduceat(descriptors[order], starts) / counts[:, None]
