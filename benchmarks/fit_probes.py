"""Fit the two linear probes on DINOv2's features, and print their scores on sets left out.

python -m benchmarks.fit_probes
"""

import random
from functools import partial

import numpy as np
from PIL import Image, ImageOps
from sklearn.linear_model import LogisticRegression

from benchmarks import pages, strangers
from benchmarks.harness import data
from exempla._base.threads import in_threads
from exempla.features.dinov2 import Dinov2, probes
from exempla.features.dinov2.trends import Trends
from exempla.photos.picture import picture_of

_UPRIGHT = ("collections/captioned", "collections/corel", "albums", "scenes/buildings")
_OTHER_PHOTOS = ("scenes/holidays", "scenes/objects", "scenes/campus", "scenes/viewpoints")
_LAYOUTS = range(1000, 1090)  # The benchmarks use lower seeds.
_PAGE_WEIGHT = 3  # Taking a photo for a page costs an extra pick, and the reverse a lost one.


def photos(name, most=250):
    """Functions that each load one photo."""
    paths = sorted(data(name).rglob("*.jpg"))
    paths = random.Random(0).sample(paths, min(most, len(paths)))
    return [partial(lambda path: Image.open(path).convert("RGB"), path) for path in paths]


def described(loaders, turn=0):
    def describe(load):
        picture = picture_of(load().rotate(-turn, expand=True), Dinov2.pixels)
        return Dinov2().extract(picture), Trends().extract(picture)

    vectors, trends = map(b"".join, zip(*in_threads(describe, loaders), strict=True))
    return np.frombuffer(vectors, "<f4").reshape(-1, 384), np.frombuffer(trends, Trends.dtype)


def made_up_pages():
    tables = photos("collections/corel")  # Not holidays, on which the benchmarks lay their pages.

    def photographed(make, layout):
        return pages.photographed(make(layout), tables[layout % len(tables)](), layout)

    def rendered(make, layout):
        return make(layout).rotate(90 * (layout % 9 == 0), expand=True)

    makers = {
        "forms": lambda layout: pages.form(layout, 0),
        "screens": lambda layout: pages.screenshot(layout, 0, tables),
        "slides": lambda layout: pages.slide(layout, 0),
    }
    # A narrow receipt leaves most of the frame to what it lies on.
    forms = (partial(photographed, makers["forms"], layout) for layout in range(2000, 2250))
    return {"made-up forms on tables": list(forms)} | {
        f"made-up {name}": [
            partial(show, make, layout) for layout in _LAYOUTS for show in (rendered, photographed)
        ]
        for name, make in makers.items()
    }


def marked_photos():
    """Lettering, bars or a plain background do not make a photo a page."""
    marks = [*strangers.SHARED.values(), lambda photo, *_: ImageOps.grayscale(photo)]
    return [
        partial(lambda load, number: marks[number % len(marks)](load(), number, 0), load, number)
        for number, load in enumerate(photos("collections/corel", 150), 1000)
    ]


def fitted(name, sets, **settings):
    """`sets` has inputs and labels by name. Returns the weights, with the intercept last."""

    def model(names):
        inputs, labels = map(np.concatenate, zip(*(sets[each] for each in names), strict=True))
        return LogisticRegression(max_iter=1000, **settings).fit(inputs, labels)

    for left_out, (inputs, labels) in sets.items():
        right = model(sorted(set(sets) - {left_out})).score(inputs, labels)
        print(f"{name}, {left_out}: {right:.1%} of {len(labels)} right", flush=True)
    whole = model(sets)
    return np.column_stack([whole.coef_, whole.intercept_]).astype(np.float16)


def main():
    turns, kinds = {}, {}
    for name in _UPRIGHT:
        views = [described(photos(name), turn) for turn in probes.ROTATIONS.tolist()]
        inputs = np.concatenate([probes.rotation_inputs(*view) for view in views])
        turns[name] = inputs, np.arange(4).repeat(len(views[0][0]))
        kinds[name] = np.concatenate([views[0][0], views[1][0][::4]]), False
    others = {name: photos(name, 150) for name in (*_OTHER_PHOTOS, "brackets", "blur")}
    for name, loaders in (others | {"marked photos": marked_photos()}).items():
        kinds[name] = described(loaders)[0], False
    real = {name: photos(name) for name in ("clutter/receipts", "clutter/screenshots")}
    for name, loaders in (real | made_up_pages()).items():
        kinds[name] = described(loaders)[0], True
    kinds = {name: (rows, np.full(len(rows), is_page)) for name, (rows, is_page) in kinds.items()}
    np.savez(
        probes.WEIGHTS,
        turn=fitted("Which way up", turns, C=10),
        page=fitted("Page or photo", kinds, C=10, class_weight={True: _PAGE_WEIGHT}),
    )


if __name__ == "__main__":
    main()
