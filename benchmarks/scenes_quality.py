"""The default matcher's groups and rankings, each set scored by a fit that left it out."""

import random

import numpy as np
from PIL import Image

import exempla
from benchmarks import pages, strangers
from benchmarks.fit_matcher import fit, look_alikes
from benchmarks.harness import Row, at_least, data, usual_script
from benchmarks.inputs import SCENE_SETS
from benchmarks.usual_script import group as hdbscan_labels
from exempla.evaluation import metrics
from exempla.evaluation.scenes import evaluate_scenes
from exempla.matching.auto import Auto


def truth_of(folder):
    names = [path.parent.name for path in sorted(folder.rglob("*.*"))]
    return np.unique(names, return_inverse=True)[1]


def scripts_scores(folder):
    found, truth = usual_script(folder).value, truth_of(folder)
    vectors = np.array(found["vectors"])
    f1 = metrics.bcubed_f1(np.array(found["labels"]), truth)
    return metrics.anar_and_map(-vectors @ vectors.T, truth)[1], f1


def lost_among(paths, matcher):
    """Of photos that are each a scene of their own."""
    return len(paths) - len(exempla.group_scenes(paths, matcher=matcher, progress=False).groups)


def lost_row(work, lost, count, most=None, peer=""):
    target, met = (f"{most:.0%} at most", lost <= most * count) if most is not None else ("", True)
    return Row(work, f"{lost / count:.1%} ({lost} of {count:,})", peer, "", target, met)


def scripts_losses(folder):
    """In each library. A group's pick is taken to be its first photo."""
    vectors, truth = np.array(usual_script(folder).value["vectors"]), truth_of(folder)
    for kept in metrics.cut_down(truth).values():
        picks = np.unique(hdbscan_labels(vectors[kept]), return_index=True)[1]
        yield metrics.lost_and_extra(picks, truth[kept])[0]


def set_rows(matchers):
    folders = {name: data("scenes") / name for name in SCENE_SETS}
    found = {
        name: evaluate_scenes(folders[name], [matchers[name]], progress=False)
        for name in SCENE_SETS
    }
    scores = {name: each.scores[0] for name, each in found.items()}
    scenes = sum(each.scenes for each in found.values())
    theirs = np.sum([list(scripts_losses(folder)) for folder in folders.values()], axis=0)
    for cut, other in zip(scores["holidays"].libraries, theirs, strict=True):
        lost = sum(scores[name].libraries[cut].lost * found[name].scenes for name in SCENE_SETS)
        yield lost_row(f"Lost, {cut} libraries", round(lost), scenes, 0.01, f"{other / scenes:.1%}")
    extra = scores["holidays"].extra
    yield Row("Extra, whole holidays", f"{extra:.3f}", target="0.25 at most", met=extra <= 0.25)
    ours = {name: (score.map, score.bcubed_f1) for name, score in scores.items()}
    theirs = {name: scripts_scores(folder) for name, folder in folders.items()}
    for name in SCENE_SETS:
        own, other = (", ".join(f"{x:.3f}" for x in side[name]) for side in (ours, theirs))
        yield Row(f"{name}: mAP, F1", own, other)
    ours, theirs = (np.mean(list(side.values()), axis=0) for side in (ours, theirs))
    yield at_least("Mean mAP", ours[0], 0.975, f"{theirs[0]:.3f}")
    yield at_least("Mean F1", ours[1], 0.92, f"{theirs[1]:.3f}")


def stranger_rows(matcher):
    """With the fit that left holidays out."""
    rng = random.Random(0)
    scenes = [sorted(folder.iterdir()) for folder in sorted(data("scenes/holidays").iterdir())]

    def strangers_of(count):
        return [rng.choice(takes) for takes in rng.sample(scenes, count)]

    for size in (12, 30):
        lost = sum(lost_among(strangers_of(size), matcher) for _ in range(50))
        yield lost_row(f"Lost, 50 random folders of {size} lone photos", lost, 50 * size, 0.01)
    for name, mark in strangers.SHARED.items():
        families = (
            [mark(Image.open(path), family, at) for at, path in enumerate(strangers_of(16))]
            for family in range(9)
        )
        lost = sum(lost_among(photos, matcher) for photos in families)
        yield lost_row(f"Lost, strangers that share {name}", lost, 9 * 16, 0.01)
    tables = [Image.open(path) for path in strangers_of(30)]
    for name, make in {
        "forms": pages.form,
        "screenshots": pages.screenshot,
        "slides": pages.slide,
        "photographed forms": lambda layout, content: pages.photographed(
            pages.form(layout, content), tables[layout], 10 * layout + content
        ),
    }.items():
        families = ([make(layout, content) for content in range(4)] for layout in range(30))
        lost = sum(lost_among(family, matcher) for family in families)
        yield lost_row(f"Lost, {name} of one layout", lost, 30 * 4, 0.01)


def rows():
    matchers = {name: Auto(fit(left_out=name)) for name in SCENE_SETS}
    yield from set_rows(matchers)
    yield from stranger_rows(matchers["holidays"])
    for work, paths in {
        "receipts": sorted(data("clutter/receipts").iterdir()),
        "Corel's look-alikes (in the fit)": [path for subject in look_alikes() for path in subject],
    }.items():
        yield lost_row(f"Lost, {work}", lost_among(paths, Auto()), len(paths))
