"""Score matchers on a folder with one subfolder for each scene."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from exempla.errors import UsageError
from exempla.matching import Matcher, matcher_named, metrics
from exempla.photos import remote
from exempla.photos.files import Skipped
from exempla.photos.finding import find_photos
from exempla.tasks.collection import collect
from exempla.tasks.results import Stats
from exempla.tasks.scenes import SceneFinder, check_strictness
from exempla.tasks.scope import Scope

MOST_PHOTOS = 10_000  # The metrics rank all pairs.


@dataclass(frozen=True)
class MatcherScore:
    matcher: str
    anar: float  # Lower is better.
    map: float
    bcubed_f1: float
    curve: metrics.Curve


@dataclass(frozen=True)
class SceneEvaluation:
    scores: tuple[MatcherScore, ...]
    scenes: int
    skipped: tuple[Skipped, ...]
    stats: Stats


def evaluate_scenes(
    folder: str | os.PathLike[str],
    matchers: Sequence[str | Matcher],
    scope: Scope,
    strictness: float = 0.5,
) -> SceneEvaluation:
    """A photo that lies in the folder itself is a scene of its own."""
    check_strictness(strictness)
    top, chosen = remote.address_of(os.fspath(folder)), list(map(matcher_named, matchers))
    paths = [file.path for file in find_photos([top], scope.exclude, scope.progress).files]
    if len(paths) > MOST_PHOTOS:
        raise UsageError(f"An evaluation takes {MOST_PHOTOS:,} photos at most, not {len(paths):,}.")
    if paths and len({_scene_of(path, top) for path in paths}) == len(paths):
        raise UsageError(f"{folder} must have a subfolder for each scene, some with two photos.")
    embedder = next(filter(None, (matcher.embedder for matcher in chosen)), None)
    collection = collect(top, embedder, scope)
    names = [_scene_of(str(photo), top) for photo in collection.photos]
    scenes, truth = np.unique(names, return_inverse=True)
    if len(scenes) == len(truth):
        raise UsageError(f"No scene in {folder} has two photos that can be read.")
    scores = []
    for matcher in chosen:
        matrix = matcher.dissimilarities(collection.shelf)
        f1 = metrics.bcubed_f1(SceneFinder(collection, matcher).labels(strictness), truth)
        ranks, curve = metrics.anar_and_map(matrix, truth), metrics.precision_recall(matrix, truth)
        scores.append(MatcherScore(matcher.name, *ranks, f1, curve))
    return SceneEvaluation(tuple(scores), len(scenes), collection.skipped, collection.stats)


def _scene_of(path: str, top: str) -> str:
    inside = remote.inner_path(path).removeprefix(remote.inner_path(top))
    return "".join(Path(inside.lstrip("/" + os.sep)).parts[:1])
