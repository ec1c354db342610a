"""Inputs made from the reference photos, kept in a temporary folder between suites."""

import csv
import hashlib
import os
import random
import tempfile
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import make_blobs

from benchmarks.harness import data
from exempla import Index, Library
from exempla._base.progress import unwatched
from exempla.collection.indexing import index_files
from exempla.collection.usual import usual_extractors
from exempla.features import index_key, unit_vector
from exempla.features.dinov2 import Dinov2, probes
from exempla.features.dinov2.patches import Patches, patches_of
from exempla.features.dinov2.trends import Trends
from exempla.features.fingerprint import Fingerprint
from exempla.features.keypoints import Keypoints
from exempla.index.store import FileRecord
from exempla.photos.finding import find_photos
from exempla.photos.picture import picture_of

SCENE_SETS = ("holidays", "buildings", "campus", "objects", "viewpoints")

_scratch = tempfile.TemporaryDirectory()
# What runs in this process shares one index, which is not the user's.
INDEX = os.environ["EXEMPLA_CACHE_DIR"] = os.environ["EXEMPLA_DATA_DIR"] = f"{_scratch.name}/index"


def scratch(name):
    folder = Path(_scratch.name, name)
    folder.mkdir(exist_ok=True)
    return folder


def _cropped(sources, count, least, quality):
    folder, chance = scratch(f"crops-{count}-{least}"), random.Random(0)
    for number, path in enumerate(islice(cycle(sorted(sources)), count)):
        with Image.open(path) as image:
            zoom = chance.uniform(least, 1)
            left, top = (chance.uniform(0, 1 - zoom) * side for side in image.size)
            box = left, top, left + zoom * image.width, top + zoom * image.height
            image.resize(image.size, box=box).save(folder / f"{number:05}.jpg", quality=quality)
    return folder


@cache
def web_photos(count):
    """So many different crops of the web-size photos."""
    return _cropped(
        [*data("collections").rglob("*.jpg"), *data("scenes").rglob("*.jpg")], count, 0.4, 85
    )


@cache
def camera_photos(count):
    """So many different 8-megapixel files of about 2 MB, cropped from the camera files."""
    return _cropped(data("camera").glob("*.jpg"), count, 0.8, 93)


@cache
def embeddings(count):
    folder = data("collections/corel") if count == 1000 else web_photos(count)
    return Library(folder, progress=False).vectors


@cache
def captions():
    """By file name, the five captions of each captioned photo."""
    found = {}
    with open(data("collections") / "captions.csv", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            found.setdefault(row["image"], []).append(row["caption"])
    return found


@cache
def tiny_photos(count):
    """Different files of 8 × 8 pixels, in folders of 200."""
    library, rng = scratch(f"tiny-{count}"), np.random.default_rng(0)
    for number in range(count):
        folder = library / str(2000 + number // 5000) / f"event-{number // 200}"
        if not number % 200:
            folder.mkdir(parents=True)
        levels = rng.integers(0, 256, (8, 8, 3), np.uint8)
        Image.fromarray(levels).save(folder / f"IMG_{number % 200:04}.png", compress_level=0)
    return library


@cache
def made_up_library(count):
    """Empty files, and in `INDEX` made-up features for them: 1,000 blobs of unit vectors."""
    library, rng = scratch(f"made-up-{count}"), np.random.default_rng(0)
    for number in range(count):
        if not number % 1000:
            (folder := library / str(number // 1000)).mkdir()
        open(f"{folder}/{number}.jpg", "w").close()
    files, extractors = find_photos([str(library)]).files, usual_extractors(Dinov2())
    sample = picture_of(Image.radial_gradient("L").resize((40, 30)), Dinov2.pixels)
    common = {index_key(each): each.extract(sample) for each in extractors}
    common |= {index_key(Keypoints()): b""} if count < 10**6 else {}
    centres = rng.standard_normal((1000, 384), "f")
    # Or the model would run on the many random vectors that seem to lie on their side.
    upright, *turned = np.load(probes.WEIGHTS)["turn"][:, 384:-1]
    common[index_key(Trends())] = bytes((127 * np.sign(upright - np.mean(turned, 0))).astype("i1"))

    def patches():
        records = patches_of(common[index_key(Patches())])[:4].copy()
        records["code"] = np.frombuffer(rng.bytes(4 * 48), "<u8").reshape(4, -1)
        return records.tobytes()

    with Index().opened() as store, store.saving() as save:
        for path, stamp, *_ in files:
            digest = hashlib.sha256(path.encode()).digest()
            vector = centres[rng.integers(1000)] + rng.standard_normal(384, "f")
            own = {
                index_key(Dinov2()): unit_vector(vector),
                index_key(Patches()): patches(),
                index_key(Fingerprint()): common[index_key(Fingerprint())][:10] + rng.bytes(288),
            }
            rows = [(key, digest, value) for key, value in (common | own).items()]
            save([FileRecord(path, stamp, "", digest, 0)], rows)
    index_files(Index(), files, extractors, unwatched)  # It records the folders, as a scan would.
    return library


def blobs(count, width, centres=30, dtype=np.float64):
    return make_blobs(count, width, centers=centres, random_state=0)[0].astype(dtype)


def uniform(count, width=2, dtype=np.float64):
    return np.random.default_rng(0).random((count, width), dtype)
