"""Fit the default matcher's weights, and write them into the package.

python -m benchmarks.fit_matcher

The weights are a logistic regression on the pairs that the matcher meets in lone, half and whole
libraries, among look-alikes, and among spoilt takes.
"""

import json
import random
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression

from benchmarks import strangers, takes
from benchmarks.harness import data
from benchmarks.inputs import SCENE_SETS, scratch
from exempla import Library
from exempla.evaluation import metrics
from exempla.matching.auto import candidates
from exempla.matching.evidence import TERMS, WEIGHTS, evidence_for
from exempla.matching.rotation import Views

# Corel's other subjects have many takes of one scene, with no labels to say which.
LOOK_ALIKES = ("buses", "dinosaurs", "flowers", "food", "mountains")


class Pairs(NamedTuple):
    terms: np.ndarray
    are_one_scene: np.ndarray


def pairs_in(paths, truth):
    """The pairs that the matcher would weigh in a library of these photos."""
    collection = Library(paths, progress=False).snapshot.collection
    scene_of = dict(zip(paths, truth, strict=True))
    truth = np.array([scene_of[Path(photo)] for photo in collection.photos])
    pairs = candidates(views := Views(collection.features))
    evidence = evidence_for(views, pairs)
    is_weighed = evidence.proof == 0
    return Pairs(evidence.terms[is_weighed], np.equal(*truth[pairs[is_weighed]].T))


@cache
def cuts_of(folder):
    """The lone, half and whole libraries of a folder with a subfolder for each scene."""
    paths = np.array(sorted(folder.rglob("*.jpg")))
    truth = np.unique([path.parent.name for path in paths], return_inverse=True)[1]
    return [pairs_in(paths[kept], truth[kept]) for kept in metrics.cut_down(truth).values()]


def look_alikes():
    return [sorted((data("collections/corel") / name).iterdir()) for name in LOOK_ALIKES]


@cache
def other_libraries():
    """Strangers that look alike or share a mark, and takes that are blurred or badly exposed."""
    rng, subjects = random.Random(0), look_alikes()
    libraries = [pairs_in(paths, range(len(paths))) for paths in subjects]
    for name, mark in strangers.SHARED.items():
        for family in range(1000, 1010):  # The benchmarks use lower seeds.
            paths = [scratch(f"{name}-{family}") / f"{number}.jpg" for number in range(5)]
            for number, path in enumerate(rng.sample(subjects[family % len(subjects)], 5)):
                mark(Image.open(path), family, number).save(paths[number], quality=88)
            libraries.append(pairs_in(paths, range(len(paths))))
    wholes = rng.sample(sorted(data("collections/captioned").iterdir()), 100)
    spoilt = [scratch("spoilt") / path.name for path in wholes]
    for seed, (whole, path) in enumerate(zip(wholes, spoilt, strict=True)):
        takes.spoilt(Image.open(whole).convert("RGB"), seed).save(path, quality=88)
    libraries.append(pairs_in(wholes + spoilt, [*range(100)] * 2))
    return libraries + [cuts_of(data(name))[-1] for name in ("blur", "brackets")]


def fit(left_out=None):
    sets = [cuts_of(data("scenes") / name) for name in SCENE_SETS if name != left_out]
    libraries = [library for cuts in sets for library in cuts] + other_libraries()
    model = LogisticRegression(alpha=1 / 30, max_iter=1000)
    model.fit(*map(np.concatenate, zip(*libraries, strict=True)))
    weights = np.append(model.coef_, model.intercept_).round(2).tolist()
    return dict(zip((*TERMS, "intercept"), weights, strict=True))


if __name__ == "__main__":
    WEIGHTS.write_text(json.dumps(fit(), indent=2) + "\n", "utf-8")
    print(WEIGHTS.read_text("utf-8"))
