"""Find the files that could go with nothing lost, and on request the edits of a picture."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from exempla.arrays import Ints, Mask
from exempla.cluster.graph import everyone, where
from exempla.copies.comparison import are_other_exposures
from exempla.copies.edits import sources_among, version_of
from exempla.copies.originals import originals_of
from exempla.decisions import read_decisions
from exempla.features import provenance
from exempla.features.dinov2 import Dinov2
from exempla.features.keypoints import Keypoints
from exempla.features.thumbnail import Thumbnail
from exempla.matching.auto import candidates
from exempla.matching.turning import Views
from exempla.photos.files import PhotoFile
from exempla.tasks.collection import Collection, collect
from exempla.tasks.grouping import Grouping
from exempla.tasks.inputs import Input, Sources
from exempla.tasks.originals import likeliest_first
from exempla.tasks.results import Group, Photo
from exempla.tasks.scope import Scope
from exempla.tasks.verdicts import Verdicts
from exempla.text import counted, in_bytes

_EDIT_LIKENESS = 0.62  # Of the best patches. An edit keeps some part nearly as it was.


@dataclass(frozen=True, repr=False)
class CopyGroup(Group):
    """An original, and then its copies and edits."""

    edits: frozenset[Photo] = frozenset()
    bytes: Mapping[Photo, int] = field(default_factory=dict, hash=False)  # Of each member's file.

    @property
    def original(self) -> Photo:
        return self.exemplar

    def duplication(self, photo: Photo) -> str:
        """What it is to the original: an "exact" copy, a "near" one, an "edit", or itself."""
        if photo not in self.copies:
            return ""
        is_exact = photo.digest == self.original.digest
        return "edit" if photo in self.edits else "exact" if is_exact else "near"


@dataclass(frozen=True)
class Duplicates(Grouping):
    noun = "original"

    groups: tuple[CopyGroup, ...]  # Those whose copies take the most space first.

    @property
    def copies(self) -> list[Photo]:
        """The files that could go with nothing lost. No edit is among them."""
        return [copy for group in self.groups for copy in group.copies if copy not in group.edits]

    @property
    def bytes(self) -> int:
        """The space that `copies` take."""
        return sum(map(spare_bytes, self.groups))

    @property
    def headline(self) -> str:
        copies, edits = len(self.copies), sum(len(group.edits) for group in self.groups)
        found = (
            f"{counted(copies, 'copy', 'copies')} ({in_bytes(self.bytes)})"
            if copies
            else "No copies"
        )
        found += f" and {counted(edits, 'edit')}" if edits else ""
        return f"{found} among {counted(self.stats.photos, 'photo')}"


def spare_bytes(group: CopyGroup) -> int:
    return sum(group.bytes[copy] for copy in group.copies if copy not in group.edits)


def find_duplicates(sources: Sources, scope: Scope, edits: bool = False) -> Duplicates:
    decisions = read_decisions()
    collection = collect(sources, Dinov2() if edits else None, scope, judged=edits)
    photos, first = collection.photos, collection.first_identical
    # A copy that the user chose to keep is not offered.
    verdicts = Verdicts(collection, decisions)
    is_wanted = (verdicts.kept | (verdicts.cover_turn > 0))[first]
    original_of = np.where(is_wanted, first, collection.original_of)
    source_of = _sources_of_edits(collection) if edits else everyone(len(photos))

    members: dict[int, list[Photo]] = {}
    for parent_of in (original_of, source_of):
        for at in where(parent_of != everyone(len(photos))).tolist():
            members.setdefault(int(parent_of[at]), []).append(photos[at])
    edited = {photos[at] for at in where(source_of != everyone(len(photos)))}
    groups = [
        CopyGroup(
            (photos[at], *others),
            dict.fromkeys(others, photos[at]),
            edits=frozenset(edited.intersection(others)),
            bytes={
                each: _bytes_of(collection.inputs[each.index]) for each in (photos[at], *others)
            },
        )
        for at, others in members.items()
    ]
    return Duplicates(
        tuple(sorted(groups, key=lambda group: (-spare_bytes(group), str(group.original)))),
        collection.skipped,
        collection.stats,
        tuple(collection.notes),
        collection.thumbnails,
    )


def _sources_of_edits(collection: Collection) -> Ints:
    """For each photo, the one that it is an edit of, or itself. Copies are left out."""
    inputs = [collection.inputs[photo.index] for photo in collection.photos]
    ranked = likeliest_first(collection.shelf, inputs, np.unique(collection.original_of))
    collection.scope.progress("Looking for edits")
    shelf, source_of = collection.shelf.subset(ranked), everyone(len(collection.photos))
    if not len(pairs := candidates(views := Views(shelf))):
        return source_of
    pairs = pairs[views.best_overlaps(pairs)[1].likeness > _EDIT_LIKENESS]
    pairs = pairs[
        ~are_other_exposures(*shelf.table(provenance.Provenance(), provenance.RECORD)[pairs.T])
    ]

    def among(pictures: Ints) -> tuple[Ints, Ints]:
        return pairs[np.isin(pairs, pictures).all(axis=1)], pictures

    def compare(asked: Ints) -> Mask:
        key, features = f"edits-1-{Keypoints.key}", [Thumbnail(), Keypoints()]
        leads = shelf.between(key, asked, features, version_of, sources_among, width=2)
        return np.asarray(shelf.in_order(asked, leads) == 1)

    source_of[ranked] = ranked[originals_of(len(ranked), among, compare)]
    return source_of


def _bytes_of(source: Input) -> int:
    """An image that was given as pixels has no file."""
    if isinstance(source, io.BytesIO):
        return source.getbuffer().nbytes
    return source.length if isinstance(source, PhotoFile) else 0
