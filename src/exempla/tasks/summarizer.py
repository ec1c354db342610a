"""Choose exemplars among any of a collection's photos, counting copies and bursts once."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from exempla.arrays import Floats, Ints, Mask
from exempla.cluster.fsap import fsap
from exempla.cluster.graph import everyone, grouped, where
from exempla.cluster.kcenters import kcenters
from exempla.cluster.problem import Clustering, Problem
from exempla.cluster.search import resize
from exempla.cluster.spaces import space_of
from exempla.decisions import Decisions
from exempla.errors import ExemplaError
from exempla.matching.takes import bursts
from exempla.tasks.collection import Collection
from exempla.tasks.results import Group
from exempla.tasks.shots import Judge
from exempla.tasks.verdicts import Verdicts

_AS_TYPICAL = 1.15  # Times the exemplar's sum of distances.
_STAND_INS = 32


def _exact(problem: Problem, count: int) -> Clustering:
    from exempla.cluster.exact import ExactPropagation

    try:
        return ExactPropagation().fit(problem, count).clustering
    except MemoryError as error:
        raise ExemplaError(
            "Exact affinity propagation needs too much memory here. Use the method fsap."
        ) from error


METHODS: dict[str, Callable[[Problem, int], Clustering]] = {
    "fsap": fsap,
    "ap": _exact,
    "kcenters": kcenters,
}


class Summarizer:
    """Photos go by their positions in the collection."""

    def __init__(self, collection: Collection) -> None:
        self._collection, self._original_of = collection, collection.original_of
        self._judge = Judge(collection) if len(collection.shelf) else None
        self._flawed = (
            self._judge.flawed() if self._judge else np.zeros_like(self._original_of, bool)
        )
        self._space = space_of(collection.vectors)

    @cached_property
    def shot_of(self) -> Ints:
        """For each photo, the best shot of its burst, or of its copies."""
        if not (self._judge and self._collection.has_patches):
            return self._original_of
        self._collection.scope.progress("Looking for bursts")
        originals, picture_of = np.unique(self._original_of, return_inverse=True)
        shelf = self._collection.shelf
        leaders = bursts(shelf if len(originals) == len(shelf) else shelf.subset(originals))
        (offsets, order), shots = grouped(leaders, len(leaders)), originals.copy()
        found = [order[offsets[at] : offsets[at + 1]] for at in where(np.diff(offsets) > 1)]
        ranked = self._judge.ranked([originals[takes] for takes in found])
        for takes, (best_first, _) in zip(found, ranked, strict=True):
            shots[takes] = best_first[0]
        return np.asarray(shots[picture_of])

    def picks(
        self,
        photos: Ints,
        k: int,
        method: str = "fsap",
        kept: Mask | None = None,
        barred: Mask | None = None,
    ) -> Ints:
        """`k` of these photos, or one of each picture if there are fewer."""
        kept, barred = (
            np.zeros_like(self._flawed) if mask is None else mask for mask in (kept, barred)
        )
        fixed = self._one_each(photos[kept[photos]], self._original_of)
        # A burst goes by a kept take, or else by its best that may be chosen.
        by_claim = photos[
            np.lexsort(
                (
                    self._original_of[photos] != photos,
                    self.shot_of[photos] != photos,
                    barred[photos],
                    ~kept[photos],
                )
            )
        ]
        points = np.union1d(self._one_each(by_claim, self.shot_of), fixed)
        if (~barred[points]).sum() < k:  # Every burst has its pick, and the rest are other takes.
            fixed = points[~barred[points]]
            points = self._one_each(np.concatenate([fixed, by_claim]), self._original_of)
        self._collection.scope.progress("Choosing exemplars")
        problem = self._problem(points, np.isin(points, fixed), barred[points])
        clustering = METHODS[method](problem, min(k, int((~problem.never).sum())))
        picks = points[clustering.exemplars]
        for label in where(self._flawed[picks] & ~kept[picks]):
            members = points[clustering.labels == label]
            sound = members[~(self._flawed | barred)[members]]
            picks[label] = self._stand_in(picks[label], members, sound, _AS_TYPICAL)
        return picks

    def honour(
        self,
        decisions: Decisions,
        photos: Ints,
        picks: Ints,
        kept: Mask | None = None,
        barred: Mask | None = None,
    ) -> tuple[Ints, list[str]]:
        """Change as few picks as the user's decisions need. Also return what to tell the user."""
        verdicts = Verdicts(self._collection, decisions)
        if not (verdicts.kept | verdicts.rejected | (verdicts.cover_turn > 0))[photos].any():
            return picks, []
        kept, barred = (
            np.zeros_like(self._flawed) if mask is None else mask for mask in (kept, barred)
        )
        barred = barred | verdicts.rejected & ~kept
        if barred[photos].all():
            return picks, ["You rejected every photo, so your rejections are ignored."]
        given, kept = kept, kept | verdicts.kept & ~barred
        stay = self._one_each(
            np.concatenate([photos[given[photos]], photos[kept[photos]]]), self._original_of
        )
        count, notes = len(picks), []
        if len(stay) > count:
            notes = [f"You kept {len(stay)} photos, and only {count} of them can be exemplars."]
            problem = self._problem(stay, given[stay], np.zeros(len(stay), bool))
            return stay[fsap(problem, count).exemplars], notes

        changed = [stay]
        for members, _ in self.members(photos, picks):
            allowed, pick = members[~barred[members]], members[0]
            if not len(allowed) or kept[allowed].any():
                continue
            if verdicts.cover_turn[allowed].any():
                pick = allowed[verdicts.cover_turn[allowed].argmax()]
            elif barred[pick]:
                allowed = self._one_each(allowed, self._original_of)
                # Another scene, since the other takes of a burst are much the same photo.
                best = allowed[(self.shot_of[allowed] == allowed) & ~self._flawed[allowed]]
                pick = self._stand_in(pick, members, best if len(best) else allowed, np.inf)
            changed.append(np.array([pick], np.int32))
        picks = self._one_each(np.concatenate(changed), self._original_of)
        points = self._one_each(
            np.concatenate([picks, photos[~barred[photos]], photos]), self._original_of
        )
        count = min(count, int((~barred[points]).sum()))
        if len(picks) != count:
            is_pick = np.isin(points, picks)
            problem = self._problem(points, kept[points], barred[points])
            picks = points[resize(problem, where(is_pick), count, np.random.default_rng(0))]
        return picks, notes

    def members(self, photos: Ints, picks: Ints) -> list[tuple[Ints, Floats]]:
        """Each pick's photos and their distances to it: the pick, then the nearest.

        Copies stay with their picture, and takes with their burst unless it has several picks.
        """
        picks = np.sort(picks)
        label_of = np.full(len(self._flawed), -1, np.int32)
        shots, originals = self.shot_of[photos], self._original_of[photos]
        picks_in = np.bincount(self.shot_of[picks], minlength=len(label_of))
        units, unit_of = np.unique(
            np.where(picks_in[shots] > 1, originals, shots), return_inverse=True
        )
        label_of[picks] = everyone(len(picks))
        labels = label_of[self._space.nearest(units, picks, 1)[0][:, 0]]
        own_units = np.where(
            picks_in[self.shot_of[picks]] > 1, self._original_of[picks], self.shot_of[picks]
        )
        labels[np.searchsorted(units, own_units)] = label_of[picks]
        labels = labels[unit_of]
        distances = self._space.pairs(photos, picks[labels])
        order = np.lexsort((distances, picks[labels] != photos))
        offsets, ranked = grouped(labels[order], len(picks))
        return [(photos[part], distances[part]) for part in np.split(order[ranked], offsets[1:-1])]

    def group(self, members: Ints, distances: Floats) -> Group:
        photos, originals = self._collection.photos, self._original_of[members]
        originals[originals == originals[0]] = members[0]
        copies = {photos[members[at]]: photos[originals[at]] for at in where(originals != members)}
        return Group(
            tuple(photos[at] for at in members.tolist()), copies, tuple(distances.tolist())
        )

    def _problem(self, points: Ints, kept: Mask, barred: Mask) -> Problem:
        is_all = len(points) == self._space.size
        space = self._space if is_all else space_of(self._collection.vectors[points])
        return Problem.of(space, keep=kept, never=barred)

    def _stand_in(self, pick: int, members: Ints, candidates: Ints, tolerance: float) -> int:
        """The most typical candidate, unless its sum of distances is too far above the pick's."""
        if not len(candidates):
            return pick
        own = np.array([pick], np.int32)
        near = self._space.nearest(own, candidates, min(_STAND_INS, len(candidates)))[0][0]
        sums = self._space.sums_towards(
            members, np.concatenate([own, near]), np.ones(self._space.size)
        )
        return int(near[sums[1:].argmin()]) if sums[1:].min() / tolerance <= sums[0] else pick

    @staticmethod
    def _one_each(photos: Ints, unit_of: Ints) -> Ints:
        """The first photo of each unit, in rising order."""
        return np.sort(photos[np.unique(unit_of[photos], return_index=True)[1]])
