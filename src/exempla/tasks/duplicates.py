"""Find the files that could go with nothing lost, and on request the edits of a picture."""

import io

import numpy as np

from exempla._base.arrays import Ints, Mask, all_indices, indices_where
from exempla.collection.in_memory import MemoryPhoto
from exempla.collection.inputs import Input
from exempla.copies.confirmation import are_other_exposures
from exempla.copies.edits import EDITS
from exempla.copies.tournament import originals_of
from exempla.decisions.log import DecisionLog
from exempla.features import with_byproducts
from exempla.features.dinov2 import Dinov2
from exempla.features.provenance import Provenance
from exempla.matching.auto import candidates
from exempla.matching.rotation import Views
from exempla.photos.files import PhotoFile
from exempla.photos.photo import Photo
from exempla.results.duplicates import CopyGroup, Duplicates
from exempla.tasks.originals import likeliest_first
from exempla.tasks.result_fields import shared_fields
from exempla.tasks.snapshot import Snapshot
from exempla.tasks.verdicts import Verdicts

_EDIT_SIMILARITY = 0.62  # Of the best patches. An edit keeps some part nearly as it was.


def find_duplicates(snapshot: Snapshot, log: DecisionLog, edits: bool) -> Duplicates:
    collection = snapshot.collection
    photos, first = collection.photos, collection.first_identical
    # A copy that the user chose to keep is not offered.
    verdicts = Verdicts(collection, snapshot.originals(), log)
    is_wanted = (verdicts.kept | (verdicts.cover_turn > 0))[first]
    original_of = np.where(is_wanted, first, snapshot.originals())
    source_of = sources_of_edits(snapshot) if edits else all_indices(len(photos))

    members: dict[int, list[Photo]] = {}
    for parent_of in (original_of, source_of):
        for at in indices_where(parent_of != all_indices(len(photos))).tolist():
            members.setdefault(int(parent_of[at]), []).append(photos[at])
    edited = {photos[at] for at in indices_where(source_of != all_indices(len(photos)))}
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
    groups.sort(key=lambda group: (-group.spare_bytes, str(group.original)))
    return Duplicates(groups=tuple(groups), **shared_fields(collection))


def sources_of_edits(snapshot: Snapshot) -> Ints:
    """(n_photos,): the photo that each is an edit of, or itself. Copies are left out."""
    collection = snapshot.collection
    snapshot.require(with_byproducts(Dinov2()))
    ranked = likeliest_first(collection.features, np.unique(snapshot.originals()))
    collection.cache.progress("Looking for edits")
    features, source_of = collection.features.subset(ranked), all_indices(len(collection.photos))
    if not len(pairs := candidates(views := Views(features))):
        return source_of
    pairs = pairs[may_be_edits(views, pairs)]

    def among(pictures: Ints) -> tuple[Ints, Ints]:
        return pairs[np.isin(pairs, pictures).all(axis=1)], pictures

    def compare(asked: Ints) -> Mask:
        leads = features.measure_pairs(EDITS, asked)
        return np.asarray(features.in_order(asked, leads) == 1)

    source_of[ranked] = ranked[originals_of(len(ranked), among, compare)]
    return source_of


def may_be_edits(views: Views, pairs: Ints) -> Mask:
    """(n_pairs,): whether a pair is worth the closer look of `EDITS`."""
    is_alike = views.best_overlaps(pairs)[1].similarity > _EDIT_SIMILARITY
    provenances = views.unrotated.table(Provenance())[pairs.T]
    return np.asarray(is_alike & ~are_other_exposures(*provenances))


def _bytes_of(source: Input) -> int:
    """An image that was given as pixels has no file."""
    if isinstance(source, MemoryPhoto) and isinstance(source.image, io.BytesIO):
        return source.image.getbuffer().nbytes
    return source.length if isinstance(source, PhotoFile) else 0
