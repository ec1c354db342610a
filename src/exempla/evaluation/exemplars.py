"""Compare the methods on one collection, by the FSAP paper's three measures."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from exempla._base.arrays import Floats
from exempla._base.errors import ExemplaError
from exempla._base.progress import Progress, unwatched
from exempla.cluster.fsap import fsap
from exempla.cluster.kcenters import kcenters_runs
from exempla.cluster.problem import Clustering, Problem
from exempla.cluster.spaces import space_of
from exempla.photos.files import Skipped
from exempla.results.grouping import Stats
from exempla.tasks.checks import check_count
from exempla.tasks.library import Library
from exempla.tasks.result_fields import stats_of
from exempla.tasks.summarizing.methods import METHODS

KCENTERS_RUNS = 100
_WARM_UP_POINTS = 700


@dataclass(frozen=True)
class MethodScore:
    method: str
    seconds: float
    sum_of_distances: float  # From each picture to its exemplar. Lower is better.
    diversity: float  # The median distance between exemplars. Higher is better.


@dataclass(frozen=True)
class ExemplarComparison:
    k: int
    methods: tuple[MethodScore, ...]
    skipped: tuple[Skipped, ...]
    stats: Stats
    notes: tuple[str, ...]


def evaluate_exemplars(library: Library, k: int = 20) -> ExemplarComparison:
    """Copies count once."""
    check_count(k, "k")
    collection = library.snapshot.collection
    vectors = library.answer(
        lambda now: now.vectors[np.unique(now.originals())], needs_pixels=False
    )
    k = min(k, len(vectors))
    scores, notes = compare_methods(vectors, k, collection.cache.progress)
    return ExemplarComparison(k, scores, collection.skipped, stats_of(collection), notes)


def compare_methods(
    vectors: Floats, k: int, progress: Progress = unwatched
) -> tuple[tuple[MethodScore, ...], tuple[str, ...]]:
    """The scores, and why any method has none. The k-centers rows take the time of one run."""
    problem, few = (Problem.of(space_of(points)) for points in (vectors, vectors[:_WARM_UP_POINTS]))
    scores, notes = [], []

    def score(name: str, seconds: float, found: Clustering) -> MethodScore:
        between = problem.space.typical_distances(found.exemplars, np.random.default_rng(0))
        diversity = float(np.median(between)) if len(between) else 0.0
        return MethodScore(name, seconds, float(found.distances.sum(dtype=float)), diversity)

    methods: dict[str, Callable[[Problem, int], Clustering]] = {
        "fsap": METHODS["fsap"],
        "fsap as printed": partial(fsap, improved=False),
        "ap": METHODS["ap"],
    }
    for name, method in methods.items():
        progress(f"Running {name}")
        method(few, min(8, few.space.size))  # So that no time includes compiling.
        started = time.perf_counter()
        try:
            found = method(problem, k)
            scores.append(score(name, time.perf_counter() - started, found))
        except ExemplaError as error:
            notes.append(str(error))

    progress("Running kcenters")
    started = time.perf_counter()
    runs = kcenters_runs(problem, k, KCENTERS_RUNS)
    seconds = (time.perf_counter() - started) / len(runs)
    runs.sort(key=lambda run: run.distances.sum(dtype=float))
    scores += [
        score("kcenters, best", seconds, runs[0]),
        score("kcenters, worst", seconds, runs[-1]),
    ]
    return tuple(scores), tuple(notes)
