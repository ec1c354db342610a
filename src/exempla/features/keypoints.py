"""SIFT keypoints (Lowe, 2004), and their compact form for the geometric check."""

from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from exempla.arrays import Floats
from exempla.features import Extractor
from exempla.features.codes import WORDS, packed
from exempla.photos.picture import Picture, size_within

RECORD = np.dtype([("place", "<c8"), ("frame", "<c8"), ("code", "<u8", WORDS)])
_LEVELS = np.array([0.2, 0.7, 1.8])  # Of a descriptor's mean, for its three bits an entry.


class Sift(NamedTuple):
    places: Any  # Complex: x + iy.
    frames: Any  # Complex: size and angle.
    descriptors: Floats


def sift(image: Image.Image, pixels: int, *, most: int = 600, contrast: float = 0.004) -> Sift:
    """The strongest keypoints. With Lowe's contrast of 0.04, dim and hazy photos have few."""
    import cv2

    grey = np.asarray(image.convert("L").resize(size_within(image.size, pixels)))
    if min(grey.shape) >= 8:
        detector = cv2.SIFT.create(most, contrastThreshold=contrast)
        found, descriptors = detector.detectAndCompute(grey, None)
        if found:
            x, y, size, angle = np.array([(*at.pt, at.size, at.angle) for at in found], "f").T
            # A regular pattern ties by the thousand, and OpenCV's order depends on its threads.
            order = np.lexsort((angle, y, x, [-at.response for at in found]))[: most or None]
            frames = size * np.exp(1j * np.radians(angle))
            return Sift((x + 1j * y)[order], frames[order], np.asarray(descriptors)[order])
    return Sift(np.empty(0, "c8"), np.empty(0, "c8"), np.empty((0, 128), "f"))


class Keypoints(Extractor):
    key = "keypoints-1"

    def extract(self, picture: Picture) -> bytes:
        places, frames, descriptors = sift(picture.image, self.pixels)
        records = np.empty(len(places), RECORD)
        levels = descriptors.mean(axis=1)[:, None, None] * _LEVELS
        records["place"], records["frame"] = places, frames
        records["code"] = packed(descriptors[..., None] > levels)
        return records.tobytes()
