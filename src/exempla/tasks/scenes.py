"""Group the photos of one scene, and lead each group with its best shot."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from exempla.arrays import Ints
from exempla.cluster.graph import grouped
from exempla.decisions import Decisions, read_decisions
from exempla.errors import UsageError
from exempla.features import capture
from exempla.matching import Links, Matcher, matcher_named
from exempla.matching.grouping import scene_centres
from exempla.matching.hints import hinted_odds
from exempla.tasks.collection import Collection, collect
from exempla.tasks.grouping import Grouping, check_order, ordered
from exempla.tasks.inputs import Sources
from exempla.tasks.results import Group, Photo
from exempla.tasks.scope import Scope
from exempla.tasks.shots import Judge, Verdicts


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
    return finder.arranged(finder.labels(strictness), decisions).result(order)


def check_strictness(strictness: float) -> None:
    if not 0 <= strictness <= 1:
        raise UsageError(f"The strictness must be from 0 to 1, not {strictness}.")


class SceneFinder:
    """Keeps the matcher's links, so that another strictness takes moments."""

    def __init__(self, collection: Collection, matcher: Matcher) -> None:
        self.collection, self._matcher = collection, matcher
        originals, self._picture_of = np.unique(collection.original_of, return_inverse=True)
        self._pictures = collection.shelf.subset(originals)

    @cached_property
    def _links(self) -> Links:
        self.collection.scope.progress("Finding neighbours")
        return self._matcher.links(self._pictures)

    def labels(self, strictness: float) -> Ints:
        """A number for each photo's scene, before the user's decisions."""
        captures = self._pictures.table(capture.TimeAndPlace(), capture.RECORD)
        links = self._links
        self.collection.scope.progress("Grouping scenes")
        hints = partial(hinted_odds, captures)
        centres = scene_centres(self._matcher, self._pictures, links, hints, strictness)
        return np.asarray(centres[self._picture_of])

    def arranged(self, labels: Ints, decisions: Decisions) -> "Arrangement":
        """By their size as found, so that the user's changes move no scene."""
        verdicts = Verdicts(self.collection, decisions)
        edited = self._edited(labels, decisions, verdicts)
        names, firsts, scene_of = np.unique(edited, return_index=True, return_inverse=True)
        found = np.where(names < len(labels), names, labels[firsts])
        order = np.lexsort((names, found, -np.bincount(labels, minlength=len(labels))[found]))
        return Arrangement(self.collection, np.argsort(order)[scene_of].astype(np.int32), verdicts)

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

    def __init__(self, collection: Collection, scene_of: Ints, verdicts: Verdicts) -> None:
        self._collection, self._verdicts, self._judge = collection, verdicts, Judge(collection)
        self.scene_of = scene_of
        self._offsets, self._members = grouped(scene_of, int(scene_of.max()) + 1)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def group(self, number: int) -> Group:
        photos, original_of = self._collection.photos, self._collection.original_of
        takes = self._members[self._offsets[number] : self._offsets[number + 1]]
        takes = self._judge.best_first(takes, self._verdicts)
        pairs = zip(takes.tolist(), original_of[takes].tolist(), strict=True)
        copies = {photos[at]: photos[original] for at, original in pairs if at != original}
        members = tuple(photos[at] for at in takes.tolist())
        return Group(members, copies, reason=self._judge.reason(takes, self._verdicts))

    def result(self, order: str) -> Scenes:
        collection, verdicts = self._collection, self._verdicts
        return Scenes(
            ordered(list(map(self.group, range(len(self)))), order, collection),
            collection.skipped,
            collection.stats,
            tuple(collection.notes),
            collection.thumbnails,
            order,
            frozenset(collection.photos[at] for at in np.flatnonzero(verdicts.rejected)),
            frozenset(collection.photos[at] for at in np.flatnonzero(verdicts.kept)),
        )
