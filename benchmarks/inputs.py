"""Inputs made from the reference photos, kept in a temporary folder between suites."""

import random
import tempfile
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import make_blobs

from benchmarks.harness import data
from exempla.progress import unwatched
from exempla.tasks.collection import collect

_scratch = tempfile.TemporaryDirectory()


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
    return collect(folder, None, None, (), unwatched).vectors


def blobs(count, width, centres=30, dtype=np.float64):
    return make_blobs(count, width, centers=centres, random_state=0)[0].astype(dtype)


def uniform(count, width=2, dtype=np.float64):
    return np.random.default_rng(0).random((count, width), dtype)
