"""Group the photos of one scene, and lead each group with its best shot."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exempla.arrays import Ints
from exempla.cluster.graph import components, grouped
from exempla.decisions import Decisions, read_decisions
from exempla.errors import UsageError
from exempla.matching import Links, Matcher, matcher_named
from exempla.matching.grouping import find_scenes
from exempla.tasks.collection import Collection, collect
from exempla.tasks.grouping import Grouping, check_order, ordered
from exempla.tasks.inputs import Sources
from exempla.tasks.results import Group, Photo
from exempla.tasks.scope import Scope
from exempla.tasks.shots import Judge
from exempla.tasks.verdicts import Verdicts

_RELATED = -2.0  # Log odds, from which two scenes are worth seeing side by side.
_MOST_RELATED = 6


@dataclass(frozen=True)
class Scenes(Grouping):
    noun = "scene"

    kept: frozenset[Photo] = field(default=frozenset(), repr=False)  # By the user.

    @property
    def picks(self) -> list[Photo]:
        """The best shots that the user did not reject, and other takes that the user kept."""
        return [
            photo
            for group in self.groups
            for rank, photo in enumerate(group.members)
            if photo in self.kept or not (rank or photo in self.rejected)
        ]

    @property
    def headline(self) -> str:
        return super().headline.replace(" of ", " in ")


def group_scenes(
    sources: Sources,
    scope: Scope,
    matcher: str | Matcher = "auto",
    strictness: float = 0.5,
    order: str = "size",
) -> Scenes:
    check_order(order)
    check_strictness(strictness)
    matcher, decisions = matcher_named(matcher), read_decisions()
    finder = SceneFinder(collect(sources, matcher.embedder, scope), matcher)
    return finder.arranged(finder.found(strictness), decisions).result(order)


def check_strictness(strictness: float) -> None:
    if not 0 <= strictness <= 1:
        raise UsageError(f"The strictness must be from 0 to 1, not {strictness}.")


class Found(NamedTuple):
    """The scenes before the user's decisions."""

    labels: Ints  # A number for each photo's scene.
    likely_pairs: Ints  # (n_pairs, 2) photos that match or stay in doubt, the likeliest first.


class SceneFinder:
    """Keeps the matcher's links, so that another strictness takes moments."""

    def __init__(self, collection: Collection, matcher: Matcher) -> None:
        self.collection, self._matcher = collection, matcher
        self._originals, self._picture_of = np.unique(collection.original_of, return_inverse=True)
        self._pictures = collection.shelf.subset(self._originals)

    @cached_property
    def _links(self) -> Links:
        self.collection.scope.progress("Finding neighbours")
        return self._matcher.links(self._pictures)

    def found(self, strictness: float) -> Found:
        links = self._links
        self.collection.scope.progress("Grouping scenes")
        labels, (pairs, odds) = find_scenes(self._matcher, self._pictures, links, strictness)
        likely = np.flatnonzero(odds > _RELATED)
        likely = likely[np.argsort(-odds[likely], kind="stable")]
        return Found(labels[self._picture_of], self._originals[pairs[likely]])

    def arranged(self, found: Found, decisions: Decisions) -> "Arrangement":
        """By their size as found, so that the user's changes move no scene."""
        verdicts, labels = Verdicts(self.collection, decisions), found.labels
        edited = self._edited(labels, decisions, verdicts)
        names, firsts, scene_of = np.unique(edited, return_index=True, return_inverse=True)
        before = np.where(names < len(labels), names, labels[firsts])
        sizes = np.bincount(labels, minlength=len(labels))
        # Of one size, related scenes lie side by side.
        neighbourhood = components(len(labels), labels[found.likely_pairs])
        order = np.lexsort((names, before, neighbourhood[before], -sizes[before]))
        numbers = np.argsort(order)[scene_of].astype(np.int32)
        return Arrangement(self.collection, numbers, found.likely_pairs, verdicts)

    def _edited(self, labels: Ints, decisions: Decisions, verdicts: Verdicts) -> Ints:
        """Replay the user's splits and merges. Copies go with their picture."""
        labels = labels.copy()
        for turn, (digest, other) in enumerate(decisions.regroupings):
            at, target = verdicts.position_of.get(digest), verdicts.position_of.get(other or b"")
            if at is not None and other is None:
                labels[self._picture_of == self._picture_of[at]] = len(labels) + turn
            elif at is not None and target is not None:
                labels[labels == labels[at]] = labels[target]
        return labels


class Arrangement:
    """Numbered scenes. A scene's takes are judged only when it is asked for."""

    def __init__(
        self, collection: Collection, scene_of: Ints, likely_pairs: Ints, verdicts: Verdicts
    ) -> None:
        self._collection, self._verdicts, self._judge = collection, verdicts, Judge(collection)
        self.scene_of = scene_of
        self._offsets, self._members = grouped(scene_of, int(scene_of.max()) + 1)
        ends = scene_of[likely_pairs]
        ends = ends[ends[:, 0] != ends[:, 1]]
        self._doubt_offsets, order = grouped(ends.ravel(), len(self))
        self._doubted = ends[:, ::-1].ravel()[order]

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def groups(self, numbers: Sequence[int]) -> list[Group]:
        photos, original_of = self._collection.photos, self._collection.original_of
        related = {number: self._related(number) for number in numbers}
        wanted = sorted({*numbers}.union(*related.values()))
        scenes = [self._members[self._offsets[at] : self._offsets[at + 1]] for at in wanted]
        ranked = dict(zip(wanted, self._judge.ranked(scenes, self._verdicts), strict=True))

        def group(number: int) -> Group:
            takes, reason = ranked[number]
            pairs = zip(takes.tolist(), original_of[takes].tolist(), strict=True)
            return Group(
                tuple(photos[at] for at in takes.tolist()),
                {photos[at]: photos[original] for at, original in pairs if at != original},
                reason=reason,
                related=tuple(photos[ranked[other].photos[0]] for other in related[number]),
            )

        return list(map(group, numbers))

    def _related(self, number: int) -> list[int]:
        others = self._doubted[self._doubt_offsets[number] : self._doubt_offsets[number + 1]]
        return list(dict.fromkeys(others.tolist()))[:_MOST_RELATED]

    def result(self, order: str) -> Scenes:
        collection, verdicts = self._collection, self._verdicts
        return Scenes(
            ordered(self.groups(range(len(self))), order, collection),
            collection.skipped,
            collection.stats,
            tuple(collection.notes),
            collection.thumbnails,
            order,
            frozenset(collection.photos[at] for at in np.flatnonzero(verdicts.rejected)),
            frozenset(collection.photos[at] for at in np.flatnonzero(verdicts.kept)),
        )
