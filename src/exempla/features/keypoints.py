"""SIFT keypoints (Lowe, 2004), and their compact form for the geometric check."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from exempla._base.arrays import Floats
from exempla.features import Extractor
from exempla.features.codes import packed
from exempla.features.thumbnail import Thumbnail
from exempla.photos.picture import Picture, size_within

RECORD = np.dtype([("place", "<c8"), ("frame", "<c8"), ("code", "<u8", 4)])
_LEVELS = np.array([0.35, 1.3])  # Of a descriptor's mean, for its two bits an entry.
# The weaker keypoints are the finer ones, and those tell one thing from another of its kind.
_MOST = 1500


class Sift(NamedTuple):
    places: Any  # Complex: x + iy.
    frames: Any  # Complex: size and angle.
    descriptors: Floats


def sift(image: Image.Image, pixels: int, *, most: int = 600, contrast: float = 0.004) -> Sift:
    """The strongest keypoints. With Lowe's contrast of 0.04, dim and hazy photos have few."""
    import cv2

    _reuse_freed_memory()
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


@cache
def _reuse_freed_memory() -> None:
    """SIFT spends a third of its time on page faults, if each picture's pyramid is mapped anew.

    Once glibc has seen a block of up to 32 MiB freed, it keeps that much for reuse: see mallopt(3).
    """
    np.empty(31 << 20, np.uint8)


class Keypoints(Extractor):
    """A `RECORD` for each keypoint, the strongest first."""

    key, source = "keypoints-2", Thumbnail()
    activity = "Finding keypoints"

    def extract(self, picture: Picture) -> bytes:
        import cv2

        # With even contrast, keypoints lie in the shadows too, and so survive a change of light.
        even = cv2.createCLAHE(3, (4, 4)).apply(np.asarray(picture.image.convert("L")))
        places, frames, descriptors = sift(Image.fromarray(even), self.pixels, most=_MOST)
        records = np.empty(len(places), RECORD)
        levels = descriptors.mean(axis=1)[:, None, None] * _LEVELS
        records["place"], records["frame"] = places, frames
        records["code"] = packed((descriptors[..., None] > levels).reshape(-1, 256))
        return records.tobytes()


def keypoints_of(value: bytes) -> Any:
    return np.frombuffer(value, RECORD)


def mirrored(keypoints: Any, width: int) -> Any:
    """The keypoints that the picture would have if it were flipped from left to right."""
    flipped = np.empty_like(keypoints)
    # OpenCV finds each keypoint a quarter of a pixel too far to the right.
    flipped["place"] = width - 0.5 - keypoints["place"].conj()
    flipped["frame"] = -keypoints["frame"].conj()
    # A descriptor has 4 × 4 cells of 8 directions, all relative to its keypoint's own direction.
    bits = np.unpackbits(keypoints["code"].copy().view(np.uint8), axis=1).reshape(-1, 4, 4, 8, 2)
    flipped["code"] = packed(bits[:, ::-1, :, -np.arange(8)].reshape(-1, 256) > 0)
    return flipped
