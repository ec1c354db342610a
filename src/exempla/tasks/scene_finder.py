"""Find a collection's scenes at any strictness, and apply the user's splits and merges."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Ints, Mask
from exempla.cluster.graph import components, grouped
from exempla.decisions.log import DecisionLog
from exempla.features import index_key
from exempla.features.time_and_place import TimeAndPlace
from exempla.matching import Links, Matcher
from exempla.matching.linkage import find_scenes
from exempla.results.group import Group
from exempla.tasks.best_shot import Judge
from exempla.tasks.roll import Roll
from exempla.tasks.verdicts import Verdicts

USUAL_STRICTNESS = 0.5
_RELATED = -2.0  # Log odds, from which two scenes are worth seeing side by side.
_MOST_RELATED = 6


class Partition(NamedTuple):
    """The scenes as the matcher found them, before the user's decisions."""

    labels: Ints  # (n_photos,): a number for each photo's scene.
    likely_pairs: Ints  # (n_pairs, 2) photos that match or stay in doubt, the likeliest first.


class SceneFinder:
    """The first new strictness judges the likely pairs, so that each other one takes moments."""

    def __init__(self, roll: Roll, matcher: Matcher) -> None:
        collection, original_of = roll.collection, roll.original_of
        self.collection, self.original_of = collection, original_of
        self.roll, self._matcher = roll, matcher
        self.judge = Judge(roll, matcher.embedder)
        # Only originals are matched, and their copies follow them.
        self._originals, self._picture_of = np.unique(original_of, return_inverse=True)
        self._pictures = collection.features.subset(self._originals)
        self.links = cache(self._new_links)
        self.partition = lru_cache(maxsize=16)(self._new_partition)
        self.scenes = lru_cache(maxsize=4)(self._new_scenes)

    def group_of(self, takes: Ints) -> Group:
        """These photos in this order, with their copies and kinds."""
        photos = self.collection.photos
        pairs = zip(takes.tolist(), self.original_of[takes].tolist(), strict=True)
        return Group(
            tuple(photos[at] for at in takes.tolist()),
            {photos[at]: photos[original] for at, original in pairs if at != original},
            kinds=self.roll.other_kinds(takes),
        )

    def _new_links(self) -> Links:
        self.collection.cache.progress("Finding neighbours")
        return self._matcher.links(self._pictures)

    def _new_partition(self, strictness: float) -> Partition:
        def labels_then_pairs() -> Ints:
            links = self.links()
            self.collection.cache.progress("Grouping scenes")
            labels, links = find_scenes(matcher, self._pictures, links, strictness)
            likely = np.flatnonzero(links.log_odds > _RELATED)
            likely = likely[np.argsort(-links.log_odds[likely], kind="stable")]
            return np.concatenate([labels, links.pairs[likely].ravel()])

        matcher = self._matcher
        known = matcher.name, matcher.settings, index_key(matcher.local_features), self._originals
        found = self.collection.remembered.array(labels_then_pairs, "scenes", strictness, *known)
        labels, pairs = np.split(found, [len(self._originals)])
        return Partition(
            self.roll.with_edits(labels[self._picture_of]), self._originals[pairs.reshape(-1, 2)]
        )

    def _new_scenes(self, strictness: float, log: DecisionLog) -> NumberedScenes:
        """They are numbered by their size as found, so that the user's changes move no scene."""
        labels, likely_pairs = self.partition(strictness)
        verdicts = Verdicts(self.collection, self.original_of, log)
        edited = self._edited(labels, log, verdicts)
        names, firsts, scene_of = np.unique(edited, return_index=True, return_inverse=True)
        before = np.where(names < len(labels), names, labels[firsts])
        sizes = np.bincount(labels, minlength=len(labels))
        # Of one size, related scenes lie side by side.
        neighbourhood = components(len(labels), labels[likely_pairs])
        order = np.lexsort((names, before, neighbourhood[before], -sizes[before]))
        numbers = np.argsort(order)[scene_of].astype(np.int32)
        return NumberedScenes(self, numbers, likely_pairs, verdicts)

    def _edited(self, labels: Ints, log: DecisionLog, verdicts: Verdicts) -> Ints:
        """Replay the user's splits and merges. Copies go with their picture."""
        labels = labels.copy()
        for turn, (digest, other) in enumerate(log.regroupings):
            at, target = verdicts.position_of.get(digest), verdicts.position_of.get(other or b"")
            if at is not None and other is None:
                labels[self._picture_of == self._picture_of[at]] = len(labels) + turn
            elif at is not None and target is not None:
                labels[labels == labels[at]] = labels[target]
        return labels


class NumberedScenes:
    """`scene_of` has each photo's scene. A scene's takes are ranked only when it is asked for."""

    def __init__(
        self, finder: SceneFinder, scene_of: Ints, likely_pairs: Ints, verdicts: Verdicts
    ) -> None:
        self._finder, self.verdicts = finder, verdicts
        self.scene_of = scene_of
        self._offsets, self._members = grouped(scene_of, int(scene_of.max()) + 1)
        ends = scene_of[likely_pairs]
        ends = ends[ends[:, 0] != ends[:, 1]]
        self._doubt_offsets, order = grouped(ends.ravel(), len(self))
        self._doubted = ends[:, ::-1].ravel()[order]

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def members(self, number: int) -> Ints:
        return self._members[self._offsets[number] : self._offsets[number + 1]]

    def holding(self, photos: Ints | Mask) -> Mask:
        """(n_scenes,): whether each has any of these photos."""
        return np.asarray(np.bincount(self.scene_of[photos], minlength=len(self)) > 0)

    @cached_property
    def by_time(self) -> Ints:
        """The scenes' numbers by their first photos, and the undated last."""
        taken = self._finder.collection.features.table(TimeAndPlace())["taken"]
        scenes = self.scene_of[np.argsort(taken, kind="stable")]
        return np.asarray(scenes[np.sort(np.unique(scenes, return_index=True)[1])])

    @cached_property
    def pick_count(self) -> int:
        """As in `Scenes.picks`, and only the scenes with a kept take need to be ranked for it."""
        kept = self.verdicts.kept
        scenes = list(map(self.members, np.flatnonzero(self.holding(kept)).tolist()))
        leaders = [photos[0] for photos, _ in self._finder.judge.ranked(scenes, self.verdicts)]
        return int(self.holding(~self.verdicts.rejected).sum() + kept.sum() - kept[leaders].sum())

    def groups(self, numbers: Sequence[int]) -> list[Group]:
        photos = self._finder.collection.photos
        related = {number: self._related(number) for number in numbers}
        wanted = sorted({*numbers}.union(*related.values()))
        scenes = list(map(self.members, wanted))
        ranked = dict(zip(wanted, self._finder.judge.ranked(scenes, self.verdicts), strict=True))

        def group(number: int) -> Group:
            takes, reason = ranked[number]
            others = tuple(photos[ranked[other].photos[0]] for other in related[number])
            return replace(self._finder.group_of(takes), reason=reason, related=others)

        return list(map(group, numbers))

    def _related(self, number: int) -> list[int]:
        others = self._doubted[self._doubt_offsets[number] : self._doubt_offsets[number + 1]]
        return list(dict.fromkeys(others.tolist()))[:_MOST_RELATED]
