"""Choose exemplars among any of a collection's photos, counting copies and bursts once."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, all_indices, indices_where
from exempla.cluster.fsap import fsap
from exempla.cluster.graph import grouped
from exempla.cluster.problem import Problem
from exempla.cluster.search import resize
from exempla.cluster.spaces import space_of
from exempla.collection import Collection
from exempla.decisions.log import DecisionLog
from exempla.features import Embedder, index_key
from exempla.features.quality import Quality
from exempla.matching.bursts import find_bursts
from exempla.results.group import Group
from exempla.tasks.best_shot import Judge
from exempla.tasks.methods import METHODS
from exempla.tasks.verdicts import Verdicts

_AS_TYPICAL = 1.15  # Times the exemplar's sum of distances.
_STAND_INS = 32
_MEMBER = np.dtype([("photo", "i4"), ("group", "i4"), ("distance", "f4")])


class Members(NamedTuple):
    """One group of a summary. Each array is (n_members,)."""

    photos: Ints  # The exemplar, and then the nearest to it.
    distances: Floats


class Summarizer:
    """Photos go by their positions in the collection, and masks are (n_photos,).

    Bursts are found when it is made. `shot_of` has for each photo the best shot of its burst, or
    if it is in none, its original.
    """

    def __init__(self, collection: Collection, vectors: Floats, original_of: Ints) -> None:
        self._collection, self._vectors, self._original_of = collection, vectors, original_of
        self._space, self._nothing = space_of(vectors), np.zeros(len(vectors), bool)
        self._flawed, self.shot_of, self._embedder_key = self._nothing, original_of, ""
        if embedder := collection.embedder:
            judge = Judge(collection, original_of, embedder)
            self._flawed = collection.remembered.array(judge.flawed, "flawed", Quality.key)
            self._embedder_key = index_key(embedder)
            if embedder.looks_for_bursts:
                self.shot_of = self._remembered("bursts", lambda: self._best_shots(judge, embedder))

    def summarize(
        self,
        photos: Ints,
        k: int,
        log: DecisionLog,
        method: str = "fsap",
        kept: Mask | None = None,
        barred: Mask | None = None,
        sample: int = 0,
    ) -> tuple[list[Members], list[str]]:
        """`k` groups of these photos, which are in rising order, and what to tell the user.

        `kept` must be exemplars, and `barred` must not. With a `sample`, the exemplars come from so
        many photos. Their order is that of their digests, which is as good as random.
        """
        kept, barred = (self._nothing if mask is None else mask for mask in (kept, barred))

        def picks_among(some: Ints) -> Ints:
            question = some, k, method, kept, barred
            return np.asarray(self._remembered("picks", lambda: self._picks(*question), *question))

        picks = picks_among(photos[: sample or None])
        if len(picks) < k and 0 < sample < len(photos):
            picks = picks_among(photos)
        picks, notes = self._apply_decisions(log, photos, picks, kept, barred)
        members = self._remembered("groups", lambda: self._members(photos, picks), photos, picks)
        return _groups(members), notes

    def _remembered(self, name: str, compute: Callable[[], Any], *inputs: Any) -> Any:
        inputs = self._embedder_key, self._original_of, self._flawed, self.shot_of, *inputs
        return self._collection.remembered.array(compute, name, *inputs)

    def _best_shots(self, judge: Judge, embedder: Embedder) -> Ints:
        self._collection.cache.progress("Looking for bursts")
        originals, picture_of = np.unique(self._original_of, return_inverse=True)
        features = self._collection.features
        pictures = features if len(originals) == len(features) else features.subset(originals)
        leaders = find_bursts(pictures, embedder)
        (offsets, order), shots = grouped(leaders, len(leaders)), originals.copy()
        bursts = [
            order[offsets[at] : offsets[at + 1]] for at in indices_where(np.diff(offsets) > 1)
        ]
        ranked = judge.ranked([originals[takes] for takes in bursts])
        for takes, (best_first, _) in zip(bursts, ranked, strict=True):
            shots[takes] = best_first[0]
        return np.asarray(shots[picture_of])

    def _picks(self, photos: Ints, k: int, method: str, kept: Mask, barred: Mask) -> Ints:
        """`k` of these photos, or one of each picture if there are fewer."""
        fixed = self._one_each(photos[kept[photos]], self._original_of)
        # One take stands for each burst: a kept one, or else the best that may be chosen.
        by_merit = photos[
            np.lexsort(
                (
                    self._original_of[photos] != photos,
                    self.shot_of[photos] != photos,
                    barred[photos],
                    ~kept[photos],
                )
            )
        ]
        points = np.union1d(self._one_each(by_merit, self.shot_of), fixed)
        if (~barred[points]).sum() < k:  # Every burst has its pick, and the rest are other takes.
            fixed = points[~barred[points]]
            points = self._one_each(np.concatenate([fixed, by_merit]), self._original_of)
        self._collection.cache.progress("Choosing exemplars")
        problem = self._problem(points, np.isin(points, fixed), barred[points])
        clustering = METHODS[method](problem, min(k, int((~problem.never).sum())))
        picks = points[clustering.exemplars]
        for label in indices_where(self._flawed[picks] & ~kept[picks]):
            members = points[clustering.labels == label]
            sound = members[~(self._flawed | barred)[members]]
            picks[label] = self._stand_in(picks[label], members, sound, _AS_TYPICAL)
        return picks

    def _apply_decisions(
        self, log: DecisionLog, photos: Ints, picks: Ints, kept: Mask, barred: Mask
    ) -> tuple[Ints, list[str]]:
        """Change as few picks as the user's decisions need. Also returns what to tell the user."""
        verdicts = Verdicts(self._collection, self._original_of, log)
        if not (verdicts.kept | verdicts.rejected | (verdicts.cover_turn > 0))[photos].any():
            return picks, []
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
        for members, _ in _groups(self._members(photos, picks)):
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
            picks = points[resize(problem, indices_where(is_pick), count, np.random.default_rng(0))]
        return picks, notes

    def _members(self, photos: Ints, picks: Ints) -> Any:
        """Give each photo to its nearest pick: a `_MEMBER` record each, group after group.

        Copies stay with their picture, and takes with their burst unless it has several picks.
        """
        picks = np.sort(picks)
        label_of = np.full(len(self._flawed), -1, np.int32)
        shots, originals = self.shot_of[photos], self._original_of[photos]
        picks_in = np.bincount(self.shot_of[picks], minlength=len(label_of))
        units, unit_of = np.unique(
            np.where(picks_in[shots] > 1, originals, shots), return_inverse=True
        )
        label_of[picks] = all_indices(len(picks))
        labels = label_of[self._space.nearest(units, picks, 1)[0][:, 0]]
        own_units = np.where(
            picks_in[self.shot_of[picks]] > 1, self._original_of[picks], self.shot_of[picks]
        )
        labels[np.searchsorted(units, own_units)] = label_of[picks]
        labels = labels[unit_of]
        distances = self._space.pairs(photos, picks[labels])
        members = np.empty(len(photos), _MEMBER)
        members["photo"], members["group"], members["distance"] = photos, labels, distances
        return members[np.lexsort((distances, picks[labels] != photos, labels))]

    def group(self, found: Members) -> Group:
        """As a result shows it."""
        members, distances = found
        photos, originals = self._collection.photos, self._original_of[members]
        originals[originals == originals[0]] = members[0]
        copies = {
            photos[members[at]]: photos[originals[at]] for at in indices_where(originals != members)
        }
        return Group(
            tuple(photos[at] for at in members.tolist()), copies, tuple(distances.tolist())
        )

    def _problem(self, points: Ints, kept: Mask, barred: Mask) -> Problem:
        is_all = len(points) == self._space.size
        space = self._space if is_all else space_of(self._vectors[points])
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
        """Of the photos with one value in `unit_of`, the first only. They come in rising order."""
        return np.sort(photos[np.unique(unit_of[photos], return_index=True)[1]])


def _groups(members: Any) -> list[Members]:
    parts = np.split(members, 1 + np.flatnonzero(np.diff(members["group"])))
    return [Members(part["photo"].copy(), part["distance"].copy()) for part in parts]
