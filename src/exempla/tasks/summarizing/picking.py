"""Choose exemplars by look. Then cover the events, prefer good photos, and drop repeats."""

from dataclasses import replace
from enum import Enum, auto

import numpy as np

from exempla._base.arrays import Ints, Mask, all_indices, indices_where
from exempla.cluster.problem import Problem
from exempla.cluster.search import resize
from exempla.cluster.strays import without_strays
from exempla.tasks.summarizing.candidates import Candidates, one_each
from exempla.tasks.summarizing.coverage import Coverage
from exempla.tasks.summarizing.methods import METHODS
from exempla.tasks.summarizing.repeats import same_scene
from exempla.tasks.summarizing.stand_ins import Contest, winners

_MOST_ROUNDS = 12
_MOST_WEIGHT = 2


class Care(Enum):
    """How many of the steps are taken."""

    LOOK = auto()
    MERIT = auto()  # Also events and good photos.
    FULL = auto()  # Also no repeats.


def choose(
    candidates: Candidates,
    photos: Ints,
    k: int,
    method: str,
    kept: Mask,
    barred: Mask,
    care: Care = Care.FULL,
) -> Ints:
    """`k` of these photos, or one of each picture if there are fewer."""
    candidates.collection.cache.progress("Choosing exemplars")
    # What may be clutter stays in its group, but is a pick only if too little else is left.
    wary = barred | candidates.roll.is_suspect & ~kept
    if len(np.unique(candidates.shot_of[photos[~wary[photos]]])) >= k:
        barred = wary
    pictures = np.unique(candidates.original_of[photos])
    points, fixed = _points(candidates, photos, k, kept, barred)
    problem = candidates.problem(points, np.isin(points, fixed), barred[points])
    # A moment that was worth several takes is worth a pick, though forty make it worth no more.
    takes = np.bincount(candidates.shot_of[pictures])[candidates.shot_of[points]]
    problem = replace(problem, weights=problem.weights * np.minimum(takes, _MOST_WEIGHT))
    picks = METHODS[method](problem, min(k, int((~problem.never).sum()))).exemplars
    weights = problem.weights
    if method != "kcenters":  # Whose purpose is to find them.
        problem, picks = without_strays(problem, picks, is_safe=takes > 1)
    if not candidates.judge or care is Care.LOOK:
        return points[picks]
    picker = _Picker(candidates, points, pictures, len(picks), is_stray=problem.weights < weights)
    picks = picker.polished(problem, picks, np.empty(0, np.int32))
    if candidates.are_dinov2 and care is Care.FULL:
        picks = picker.without_repeats(problem, picks)
    return points[picks]


def _points(
    candidates: Candidates, photos: Ints, k: int, kept: Mask, barred: Mask
) -> tuple[Ints, Ints]:
    """The photos that count, and those of them that must be picks."""
    original_of, shot_of = candidates.original_of, candidates.shot_of
    fixed = one_each(photos[kept[photos]], original_of)
    # One take stands for each burst: a kept one, or else the best that may be chosen.
    keys = original_of[photos] != photos, shot_of[photos] != photos, barred[photos], ~kept[photos]
    by_merit = photos[np.lexsort(keys)]
    points = np.union1d(one_each(by_merit, shot_of), fixed)
    if (~barred[points]).sum() < k:  # Every burst has its pick, and the rest are other takes.
        fixed = points[~barred[points]]
        points = one_each(np.concatenate([fixed, by_merit]), original_of)
    return points, fixed


class _Picker:
    """Picks are positions in `points`, which are the photos that the problems are over."""

    def __init__(
        self, candidates: Candidates, points: Ints, pictures: Ints, count: int, is_stray: Mask
    ) -> None:
        self._is_stray = is_stray
        self._candidates, self._points, self._count = candidates, points, count
        self._timeline = (timeline := candidates.roll.timeline)[points]
        self._coverage = Coverage(candidates.vectors, points, timeline, pictures, count)

    def polished(self, problem: Problem, picks: Ints, settled: Ints) -> Ints:
        """Cover the events, and move each pick but the `settled` to the best photo near it."""
        clustering = problem.assign(self._coverage.cover(problem, picks))
        picks, contests = clustering.exemplars.copy(), []
        is_open = ~problem.keep[picks] & ~np.isin(picks, settled)
        for label in indices_where(is_open):
            members, pick = indices_where(clustering.labels == label), picks[label]
            # The pick may be the only one of its event, and then stands for that.
            is_same_event = self._timeline[members] == self._timeline[pick]
            is_barred = problem.never[members] | self._is_stray[members] & (members != pick)
            rivals = members[is_same_event & ~is_barred]
            contests.append(Contest(self._points[pick], *map(self._points.take, (members, rivals))))
        picks[is_open] = np.searchsorted(self._points, winners(self._candidates, contests))
        return np.sort(picks)

    def without_repeats(self, problem: Problem, picks: Ints) -> Ints:
        """Replace the second pick of each scene, for as long as other photos are left."""
        is_repeat, is_near = np.zeros((2, len(self._points)), bool)
        for _ in range(_MOST_ROUNDS):
            dropped = self._seconds(problem, picks)
            staying = np.setdiff1d(picks, list(dropped))
            for second, first in dropped.items():
                # What lies as near to either as they do to each other is likely that scene too.
                ends = np.array([first, second], np.int32)
                distances = problem.space.block(all_indices(len(is_near)), ends)
                is_near |= distances.min(axis=1) <= distances[second, 0]
                is_repeat[second] = True
            is_stray = self._is_stray.copy()
            is_near[staying] = is_stray[staying] = False
            least = problem.never | is_repeat
            bars = least | is_stray | is_near, least | is_stray, least
            never = next((bar for bar in bars if (~bar).sum() >= self._count), None)
            if not dropped or never is None:
                break
            narrowed = replace(problem, never=never)
            picks = resize(narrowed, staying, self._count, np.random.default_rng(0))
            picks = self.polished(narrowed, picks, staying)
        return picks

    def _seconds(self, problem: Problem, picks: Ints) -> dict[int, int]:
        """From each pick that repeats a scene, to a pick of that scene with a better claim."""
        if not len(pairs := same_scene(self._candidates, self._points[picks])):
            return {}
        sizes = np.bincount(problem.assign(picks).labels)
        claims = np.argsort(np.lexsort((sizes, problem.keep[picks])))
        ordered = np.take_along_axis(pairs, np.argsort(claims[pairs], axis=1), axis=1)
        return {second: first for second, first in picks[ordered] if not problem.keep[second]}
