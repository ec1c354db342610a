"""Give every event of some size a pick, changing as few picks as that takes."""

from dataclasses import replace
from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices, indices_where
from exempla.cluster.graph import grouped
from exempla.cluster.problem import Problem
from exempla.cluster.search import improve, resize

_FEWEST = 2  # Pictures in an event that is owed a pick.
_LEAST_SHARE = 1 / 30  # And of the pictures that an average pick stands for.


class Coverage:
    """For problems over the photos in `points`, which stand for those in `pictures`.

    `vectors` and `timeline` have a row for each photo of the collection. If there are too few
    picks for all events, periods come first, then days, then events.
    """

    def __init__(
        self, vectors: Floats, points: Ints, timeline: Any, pictures: Ints, count: int
    ) -> None:
        self._vectors, self._points, self._count = vectors, points, count
        least = max(_FEWEST, _LEAST_SHARE * len(pictures) / count)

        def sizeable(photos: Ints, level: str) -> Ints:
            parts = timeline[level]
            sizes = np.bincount(1 + parts[pictures], minlength=parts.max() + 2)
            return np.where(sizes[1 + parts[photos]] >= least, parts[photos], -1)

        periods, days, events = (sizeable(points, level) for level in ("period", "day", "event"))
        events[timeline["is_guess"][points]] = -1
        # Undated and stray photos keep picks of their own: few, until they are most of all.
        self._budget = count - int(count * np.mean(sizeable(pictures, "day") < 0) ** 2)
        # Each is (n_points,): the part that a point may stand for, or -1.
        self._levels = [periods, days, events]
        if len(np.unique(events[events >= 0])) <= self._budget:
            self._levels = [events, periods, days]

    def cover(self, problem: Problem, picks: Ints) -> Ints:
        """Picks are positions in `points`. An anchor is one that must stay."""
        if not (has_part := np.max(self._levels, axis=0) >= 0).any():
            return picks
        anchors = indices_where(problem.keep)
        # The kept photos that stand for no part are not on the events' budget.
        budget = min(self._count, self._budget + int((~has_part[anchors]).sum()))
        clustering = problem.assign(picks)
        by_size = clustering.exemplars[np.argsort(-np.bincount(clustering.labels), kind="stable")]
        for parts in self._levels:
            is_open = (parts >= 0) & ~np.isin(parts, parts[anchors]) & ~problem.never
            at_hand = by_size[is_open[by_size]]
            at_hand = at_hand[np.unique(parts[at_hand], return_index=True)[1]]
            anchors = _joined(problem, anchors, at_hand, budget)
            if len(anchors) < budget:
                others = indices_where(is_open & ~np.isin(parts, parts[anchors]))
                anchors = _joined(problem, anchors, self._typical(others, parts), budget)
        if np.isin(anchors, picks).all():
            return picks
        anchored, rng = _keeping(problem, anchors), np.random.default_rng(0)
        return improve(anchored, np.union1d(picks, anchors), len(picks), rng, passes=2).exemplars

    def _typical(self, points: Ints, parts: Ints) -> Ints:
        """For each part among these points, the one nearest to its mean."""
        names, labels = np.unique(parts[points], return_inverse=True)
        offsets, order = grouped(labels.astype(np.int32), len(names))
        found = np.empty(len(names), np.int32)
        for at in range(len(names)):
            own = points[order[offsets[at] : offsets[at + 1]]]
            vectors = self._vectors[self._points[own]]
            found[at] = own[np.square(vectors - vectors.mean(axis=0)).sum(axis=1).argmin()]
        return found


def _joined(problem: Problem, anchors: Ints, more: Ints, budget: int) -> Ints:
    """The anchors, and as many `more` as fit: those that the whole collection has most use for."""
    if len(anchors) >= budget:
        return anchors
    both = np.union1d(anchors, more)
    if len(both) <= budget:
        return both
    return resize(_keeping(problem, anchors), both, budget, np.random.default_rng(0))


def _keeping(problem: Problem, points: Ints) -> Problem:
    return replace(problem, keep=np.isin(all_indices(problem.space.size), points))
