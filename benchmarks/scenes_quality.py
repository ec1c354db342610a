"""The default matcher's rankings and groups, against the usual script's."""

from pathlib import Path

import numpy as np

from benchmarks.harness import at_least, data, exempla, usual_script
from benchmarks.inputs import INDEX, SCENE_SETS
from exempla.matching import metrics


def numbered(names):
    return np.unique(names, return_inverse=True)[1]


def scripts_scores(folder):
    found = usual_script(folder).value
    truth = numbered([path.parent.name for path in sorted(folder.rglob("*.*"))])
    vectors = np.array(found["vectors"])
    return metrics.anar_and_map(-vectors @ vectors.T, truth)[1], metrics.bcubed_f1(
        np.array(found["labels"]), truth
    )


def f1_by_set(groups):
    """A stranger in a scene's group counts against it."""
    scores = []
    for name in SCENE_SETS:
        precisions, recalls = [], []
        for group in groups:
            scenes = [Path(path).parent for path in group["members"]]
            for scene in (scene for scene in scenes if scene.parent.name == name):
                precisions.append(scenes.count(scene) / len(scenes))
                recalls.append(scenes.count(scene) / len(list(scene.iterdir())))
        scores.append(2 / (1 / np.mean(precisions) + 1 / np.mean(recalls)))
    return scores


def rows():
    ours, theirs = [], []
    for name in SCENE_SETS:
        found = exempla("evaluate", "scenes", data("scenes") / name, index=INDEX).value
        ours.append((found["map"], found["bcubed_f1"]))
        theirs.append(scripts_scores(data("scenes") / name))
        for measure, own, other in zip(("mAP", "F1"), ours[-1], theirs[-1], strict=True):
            yield at_least(f"{name}, {measure}", own, other - 0.02, f"{other:.3f}")
    ours, theirs = np.mean(ours, axis=0), np.mean(theirs, axis=0)
    yield at_least("Mean mAP", ours[0], 0.965, f"{theirs[0]:.3f}")
    yield at_least("Mean F1", ours[1], 0.94, f"{theirs[1]:.3f}")
    sources = *(data("scenes") / name for name in SCENE_SETS), data("collections/corel")
    mixed = exempla("scenes", *sources, index=INDEX).value["groups"]
    yield at_least("Mean F1, all five mixed with Corel", np.mean(f1_by_set(mixed)), ours[1] - 0.02)
