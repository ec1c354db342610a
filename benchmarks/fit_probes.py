"""Fit the linear probes on DINOv2's features, and print their scores on sets left out.

python -m benchmarks.fit_probes

The kinds are fitted on no real clutter, and not on holidays, albums, campus, brackets or blur.
`python -m benchmarks summary_quality` scores them on those.
"""

import io
import random
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression

from benchmarks import clutter, pages
from benchmarks.hard_photos import hard_photo
from benchmarks.harness import data
from exempla._base.threads import in_threads
from exempla.features.dinov2 import Dinov2, probes
from exempla.features.dinov2.trends import Trends
from exempla.features.structure import Structure
from exempla.photos.decoding import decode

_UPRIGHT = ("collections/captioned", "collections/corel", "albums", "scenes/buildings")
_FITTED = "collections/captioned", "collections/corel"
_FITTED += "scenes/buildings", "scenes/objects", "scenes/viewpoints"
_FIRST_SEED = 1000  # The benchmarks use lower seeds.


class Described(NamedTuple):
    vectors: Any
    trends: Any
    structures: Any


def photos(name, most=250):
    """Functions that each load one photo."""
    paths = sorted(data(name).rglob("*.jpg"))
    paths = random.Random(0).sample(paths, min(most, len(paths)))
    return [partial(lambda path: Image.open(path).convert("RGB"), path) for path in paths]


def described(loaders, turn=0):
    def describe(load):
        load().rotate(-turn, expand=True).save(file := io.BytesIO(), "JPEG", quality=88)
        picture = decode(file, "", Dinov2.pixels)
        return [each.extract(picture) for each in (Dinov2(), Trends(), Structure())]

    vectors, trends, structures = map(b"".join, zip(*in_threads(describe, loaders), strict=True))
    return Described(
        np.frombuffer(vectors, "<f4").reshape(-1, 384),
        np.frombuffer(trends, Trends.dtype),
        np.frombuffer(structures, Structure.dtype),
    )


def form_on_table(seed, tables):
    """A narrow receipt leaves most of the frame to what it lies on."""
    return pages.photographed(pages.form(seed, 0), tables[seed % len(tables)](), seed)


def photographed_screen(seed, tables):
    return pages.photographed(clutter.screenshot(seed, tables), tables[seed % len(tables)](), seed)


def fitted(name, sets, **settings):
    """`sets` has inputs and labels by name. Returns the weights, with the intercept last."""

    def model(names):
        inputs, labels = map(np.concatenate, zip(*(sets[each] for each in names), strict=True))
        return LogisticRegression(max_iter=1000, **settings).fit(inputs, labels)

    for left_out, (inputs, labels) in sets.items():
        others = sorted(set(sets) - {left_out})
        if len(np.unique(np.concatenate([sets[each][1] for each in others]))) > 1:
            right = model(others).score(inputs, labels)
            print(f"{name}, {left_out}: {right:.1%} of {len(labels)} right", flush=True)
    whole = model(sets)
    return np.column_stack([whole.coef_, whole.intercept_]).astype(np.float16)


def labelled(inputs, no, yes):
    """Two dicts of described sets, as `fitted` takes them."""
    return {
        name: (inputs(each), np.full(len(each.vectors), name in yes))
        for name, each in (no | yes).items()
    }


def main():
    turns, real = {}, {}
    for name in _UPRIGHT:
        views = [described(photos(name), turn) for turn in probes.ROTATIONS.tolist()]
        inputs = np.concatenate([probes.rotation_inputs(*view[:2]) for view in views])
        turns[name] = inputs, np.arange(4).repeat(len(views[0].vectors))
        if name in _FITTED:
            real[f"{name}, sideways"] = views[1]
    real |= {name: described(photos(name, 400)) for name in _FITTED}
    sources = [load for name in _FITTED for load in photos(name)]

    def made_up(make, count):
        seeds = range(_FIRST_SEED, _FIRST_SEED + count)
        return described([partial(make, seed, sources) for seed in seeds])

    real["hard photos"] = made_up(hard_photo, 800)
    screens = {
        "screenshots": made_up(clutter.screenshot, 450),
        "slides": made_up(lambda seed, _: pages.slide(seed, 0), 60),
    }
    documents = {
        "documents": made_up(clutter.document, 450),
        "forms on tables": made_up(form_on_table, 200),
        "photographed screens": made_up(photographed_screen, 60),
    }
    smears = {"smears": made_up(clutter.smear, 450)}

    def tokens(each):
        return each.vectors

    def with_structure(each):
        return probes.smear_inputs(each.vectors, each.structures)

    np.savez(
        probes.WEIGHTS,
        turn=fitted("Which way up", turns, alpha=1 / 10),
        page=fitted("Page", labelled(tokens, real | smears, screens | documents), alpha=1 / 20),
        screen=fitted("Screenshot", labelled(tokens, documents, screens), alpha=1 / 10),
        smear=fitted(
            "Smear", labelled(with_structure, real | screens | documents, smears), alpha=1 / 30
        ),
    )


if __name__ == "__main__":
    main()
