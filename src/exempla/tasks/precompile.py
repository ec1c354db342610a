"""Run the usual kernels on made-up features, so that they are compiled when photos need them.

As a program it fills Numba's cache on disk for another process.
"""

import numpy as np
from PIL import Image

from exempla.collection.feature_cache import FeatureCache
from exempla.collection.in_memory import MemoryPhoto
from exempla.collection.photo_features import PhotoFeatures
from exempla.collection.usual import USUALLY
from exempla.features import index_key, unit_vector
from exempla.features.dinov2 import Dinov2
from exempla.features.dinov2.patches import RECORD, Patches
from exempla.features.keypoints import Keypoints, keypoints_of
from exempla.features.thumbnail import Thumbnail, jpeg_of
from exempla.index import Index
from exempla.matching.alignment import miniature_of
from exempla.matching.bursts import find_bursts
from exempla.matching.geometry import keypoint_matches
from exempla.matching.overlays import scene_matches
from exempla.photos.picture import picture_of
from exempla.tasks.result_page import pick_page


def precompile_summaries() -> None:
    for extractor in USUALLY:
        extractor.extract(picture_of(Image.new("RGB", (40, 30)), extractor.pixels))
    pick_page(np.random.default_rng(0).random((600, 8), np.float32), 20, 0, ())


def precompile_scenes() -> None:
    rng = np.random.default_rng(0)
    noise = Image.fromarray(rng.integers(0, 256, (90, 120, 3), np.uint8))
    patches = {index_key(Patches()): np.zeros(12, RECORD).tobytes()}
    vectors = [{index_key(Dinov2()): unit_vector(2 + rng.random(8))} for _ in range(12)]
    images = [MemoryPhoto(noise, rng.bytes(32), patches | vector) for vector in vectors]
    # Images in memory never touch the index.
    features = PhotoFeatures.of(FeatureCache(Index()), [each.digest for each in images], images)
    find_bursts(features, Dinov2())
    points = keypoints_of(Keypoints().extract(picture_of(noise, Keypoints.pixels)))
    miniature = miniature_of(jpeg_of(noise, Thumbnail.pixels))
    scene_matches(keypoint_matches(points, points), miniature, miniature)


if __name__ == "__main__":
    precompile_summaries()
    precompile_scenes()
