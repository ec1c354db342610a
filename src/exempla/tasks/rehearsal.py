"""Run the usual kernels on made-up features, so that they are compiled when photos need them.

As a program it fills Numba's cache on disk for another process.
"""

import numpy as np
from PIL import Image

from exempla.features import unit_vector
from exempla.features.dinov2 import PATCH_RECORD, Dinov2, Patches
from exempla.features.keypoints import Keypoints, keypoints_of
from exempla.features.quality import Quality
from exempla.features.thumbnail import Thumbnail, jpeg_of
from exempla.index.shelf import Shelf
from exempla.matching.alignment import miniature_of
from exempla.matching.geometry import keypoint_matches
from exempla.matching.overlays import scene_matches
from exempla.matching.takes import bursts
from exempla.photos.picture import picture_of
from exempla.tasks.pages import pick_page


def rehearse_summaries() -> None:
    Quality().extract(picture_of(Image.new("RGB", (40, 30)), Quality.pixels))
    pick_page(np.random.default_rng(0).random((600, 8), np.float32), 20, 0, ())


def rehearse_scenes() -> None:
    rng, held = np.random.default_rng(0), {}
    noise = Image.fromarray(rng.integers(0, 256, (90, 120, 3), np.uint8))
    for _ in range(12):
        patches = np.zeros(12, PATCH_RECORD)
        held[rng.bytes(32)] = {
            Dinov2.key: unit_vector(2 + rng.random(8)),
            Patches.key: patches.tobytes(),
        }
    bursts(Shelf(list(held), held))
    points = keypoints_of(Keypoints().extract(picture_of(noise, Keypoints.pixels)))
    miniature = miniature_of(jpeg_of(noise, Thumbnail.pixels))
    scene_matches(keypoint_matches(points, points), miniature, miniature)


if __name__ == "__main__":
    rehearse_summaries()
    rehearse_scenes()
