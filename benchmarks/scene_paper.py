"""The scene paper's comparison on five sets, and what each of our departures from it does."""

from pathlib import Path

import numpy as np

from benchmarks.harness import Figures, data
from benchmarks.inputs import SCENE_SETS
from exempla import Library
from exempla.evaluation import metrics
from exempla.evaluation.scenes import evaluate_scenes
from exempla.features.signatures import Representatives
from exempla.matching.auto import Auto
from exempla.matching.paper import Aemd, Kemd, Semd
from exempla.report.plots import plot_matchers


class Means(Representatives):
    """Our keypoints, and the paper's cluster means."""

    name = "means"

    def keypoints_of(self, picture):
        return Representatives().keypoints_of(picture)


def with_means():
    matcher = Semd()
    matcher.local_features = Means(as_printed=True)
    return matcher


MATCHERS = {
    "SEMD": Semd(),
    "KEMD": Kemd(),
    "AEMD": Aemd(),
    "SEMD as printed": Semd(as_printed=True),
    "SEMD as printed, unscaled": Semd(0, 1, 1, as_printed=True),
    "KEMD as printed": Kemd(as_printed=True),
    "AEMD as printed": Aemd(as_printed=True),
    "SEMD with cluster means": with_means(),
    "SEMD with β = 0.3": Semd(beta=0.3),
    "SEMD with α = 0": Semd(alpha=0),
    "SEMD unscaled": Semd(0, 1, 1),
    "auto": Auto(),
}


def table_row(name, values, shown):
    cells = dict(zip((*SCENE_SETS, "Mean"), (*values, np.mean(values)), strict=True))
    return Figures({"ANAR": name} | {key: f"{value:{shown}}" for key, value in cells.items()})


def rows():
    libraries = [Library(data("scenes") / name, progress=False) for name in SCENE_SETS]
    collections = [library.snapshot.collection for library in libraries]
    truths = [
        np.unique([Path(photo).parent.name for photo in each.photos], return_inverse=True)[1]
        for each in collections
    ]
    means = {}
    for name, matcher in MATCHERS.items():
        scores = [
            metrics.anar_and_map(matcher.dissimilarities(each.features), truth)[0]
            for each, truth in zip(collections, truths, strict=True)
        ]
        means[name], row = np.mean(scores), table_row(name, scores, ".3f")
        row.met = name != "AEMD" or means["SEMD"] < min(means["KEMD"], means["AEMD"])
        yield row

    kept = []
    for each, truth in zip(collections, truths, strict=True):
        distances, pairs = Semd().dissimilarities(each.features), Semd().links(each.features).pairs
        listed = np.zeros(distances.shape, bool)
        listed[*pairs.T] = listed[*pairs.T[::-1]] = True
        np.fill_diagonal(distances, np.inf)
        ten = np.argsort(distances)[:, :10]
        held = np.take_along_axis(listed, ten, axis=1)
        kept.append((held.mean(), held[truth[ten] == truth[:, None]].mean()))
    yield table_row("The shortlist holds, of SEMD's nearest ten", np.array(kept)[:, 0], ".0%")
    yield table_row("and of the true matches among those", np.array(kept)[:, 1], ".0%")

    scores = evaluate_scenes(
        data("scenes/viewpoints"), ["semd", "kemd", "aemd", "auto"], progress=False
    ).scores
    plot_matchers(scores, "viewpoints", Path(__file__).parents[1] / "docs" / "scene-paper.png")
