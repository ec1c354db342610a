"""Score matchers on a folder with one subfolder for each scene."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from exempla._base.arrays import Ints
from exempla._base.errors import UsageError
from exempla.cluster.graph import grouped
from exempla.collection import Collection
from exempla.collection.scope import scope_of
from exempla.evaluation import metrics
from exempla.matching import Matcher, matcher_named
from exempla.photos import remote
from exempla.photos.files import Skipped
from exempla.photos.finding import find_photos
from exempla.results.grouping import Stats
from exempla.tasks.checks import check_scenes
from exempla.tasks.library import Library, Options
from exempla.tasks.result_fields import stats_of
from exempla.tasks.snapshot import Snapshot

MOST_PHOTOS = 10_000  # The metrics rank all pairs.


class Mistakes(NamedTuple):
    """As shares of the true scenes."""

    lost: float  # The scenes of which no photo is a pick.
    extra: float  # The picks beyond one for each scene that has any.


@dataclass(frozen=True)
class MatcherScore:
    matcher: str
    lost: float
    extra: float
    anar: float  # Lower is better.
    map: float
    bcubed_f1: float
    curve: metrics.Curve
    libraries: dict[str, Mistakes]  # For each of `metrics.cut_down`.


@dataclass(frozen=True)
class SceneEvaluation:
    scores: tuple[MatcherScore, ...]
    scenes: int
    skipped: tuple[Skipped, ...]
    stats: Stats


def evaluate_scenes(
    folder: str | os.PathLike[str],
    matchers: Sequence[str | Matcher],
    strictness: float = 0.5,
    **options: Unpack[Options],
) -> SceneEvaluation:
    """A photo that lies in the folder itself is a scene of its own."""
    check_scenes(strictness)
    top, chosen = remote.address_of(os.fspath(folder)), list(map(matcher_named, matchers))
    exclude = scope_of(options.get("exclude")).exclude
    paths = [file.path for file in find_photos([top], exclude).files]
    if len(paths) > MOST_PHOTOS:
        raise UsageError(f"An evaluation takes {MOST_PHOTOS:,} photos at most, not {len(paths):,}.")
    if paths and len({_scene_of(path, top) for path in paths}) == len(paths):
        raise UsageError(f"{folder} must have a subfolder for each scene, some with two photos.")
    embedder = next(filter(None, (matcher.embedder for matcher in chosen)), None)
    with Library(top, features=embedder or False, **options) as library:
        return library.answer(lambda now: _evaluated(now.collection, top, chosen, strictness))


def _evaluated(
    collection: Collection, top: str, matchers: Sequence[Matcher], strictness: float
) -> SceneEvaluation:
    names = [_scene_of(str(photo), top) for photo in collection.photos]
    scenes, truth = np.unique(names, return_inverse=True)
    if len(scenes) == len(truth):
        raise UsageError(f"No scene in {top} has two photos that can be read.")
    scores = tuple(score(matcher, collection, truth, strictness) for matcher in matchers)
    return SceneEvaluation(scores, len(scenes), collection.skipped, stats_of(collection))


def score(matcher: Matcher, collection: Collection, truth: Ints, strictness: float) -> MatcherScore:
    """`truth` numbers each photo's scene from 0."""
    by_path = np.argsort([str(photo) for photo in collection.photos], kind="stable")
    libraries, scenes = {}, int(truth.max()) + 1
    for name, kept in metrics.cut_down(truth[by_path]).items():
        kept = np.sort(by_path[kept])
        labels, picks = scenes_and_picks(matcher, collection.subset(kept), strictness)
        lost, extra = metrics.lost_and_extra(picks, truth[kept])
        libraries[name] = Mistakes(lost / scenes, extra / scenes)
    matrix, whole = matcher.dissimilarities(collection.features), libraries["whole"]
    return MatcherScore(
        matcher.name,
        *whole,
        *metrics.anar_and_map(matrix, truth),
        metrics.bcubed_f1(labels, truth),  # The whole library came last.
        metrics.precision_recall(matrix, truth),
        libraries,
    )


def scenes_and_picks(
    matcher: Matcher, collection: Collection, strictness: float
) -> tuple[Ints, Ints]:
    """Each photo's scene and each scene's best shot, with none of the user's decisions."""
    finder = Snapshot(collection).scene_finder(matcher)
    labels = finder.partition(strictness).labels
    offsets, order = grouped(labels, len(labels))
    scenes = [photos for photos in np.split(order, offsets[1:-1]) if len(photos)]
    return labels, np.array([photos[0] for photos, _ in finder.judge.ranked(scenes)])


def _scene_of(path: str, top: str) -> str:
    inside = remote.inner_path(path).removeprefix(remote.inner_path(top))
    return "".join(Path(inside.lstrip("/" + os.sep)).parts[:1])
