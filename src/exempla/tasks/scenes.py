"""Group the photos of one scene, and lead each group with its best shot."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from exempla.arrays import Ints
from exempla.cluster.graph import grouped
from exempla.decisions import Decisions, read_decisions
from exempla.errors import UsageError
from exempla.features import capture
from exempla.matching import Links, Matcher, Pictures, matcher_named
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
    return finder.scenes(finder.labels(strictness), decisions, order)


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

    def scenes(self, labels: Ints, decisions: Decisions, order: str) -> Scenes:
        collection, judge = self.collection, Judge(self.collection)
        verdicts, photos = Verdicts(collection, decisions), collection.photos
        labels = np.unique(self._edited(labels, decisions, verdicts), return_inverse=True)[1]
        offsets, members = grouped(labels.astype(np.int32), int(labels.max()) + 1)
        groups = []
        for takes in np.split(members, offsets[1:-1]):
            takes = judge.best_first(takes, verdicts)
            pairs = zip(takes.tolist(), collection.original_of[takes].tolist(), strict=True)
            copies = {photos[at]: photos[original] for at, original in pairs if at != original}
            group = tuple(photos[at] for at in takes.tolist())
            groups.append(Group(group, copies, reason=judge.reason(takes, verdicts)))
        return Scenes(
            ordered(groups, order, collection),
            collection.skipped,
            collection.stats,
            tuple(collection.notes),
            collection.thumbnails,
            order,
            frozenset(photos[at] for at in np.flatnonzero(verdicts.rejected)),
            frozenset(photos[at] for at in np.flatnonzero(verdicts.kept)),
        )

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
