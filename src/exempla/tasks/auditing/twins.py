"""Photos that repeat another: in one collection, or from one into another."""

from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Ints, all_indices, indices_where
from exempla._base.errors import UsageError
from exempla.cluster.spaces import space_of
from exempla.collection import Collection
from exempla.collection.photo_features import PhotoFeatures
from exempla.copies.edits import EDITS
from exempla.features import with_byproducts
from exempla.features.dinov2 import Dinov2
from exempla.matching.auto import Auto
from exempla.matching.evidence import PROVEN
from exempla.matching.rotation import Views, views_of
from exempla.matching.shortlist import cosines, distinct_pairs
from exempla.tasks.auditing.votes import Neighbours
from exempla.tasks.duplicates import may_be_edits
from exempla.tasks.originals import likeliest_first, originals_among
from exempla.tasks.snapshot import Snapshot

KINDS = ("exact", "near", "edit", "scene")
_NEAREST = 6  # By their vectors.
_LOOK_ALIKE = 0.7  # The similarity of patches that two of a kind reach.
_LEADS = (
    0.06,
    0.13,
    np.inf,
)  # Over that or the least alike: for the best pair, the next, the rest.
_EDIT_COSINE = 0.9  # Within one collection. `duplicates --edits` looks further, and takes longer.


class Twin(NamedTuple):
    photo: int
    of: int
    kind: str


def duplicates_in(snapshot: Snapshot, neighbours: Neighbours) -> list[Twin]:
    """The copies, and the closest edits. With the caller's vectors, those that are equal."""
    collection, original_of = snapshot.collection, snapshot.originals()
    photos, is_copy = collection.photos, original_of != all_indices(len(original_of))
    twins = [
        Twin(at, of, "exact" if photos[at].digest == photos[of].digest else "near")
        for at, of in zip(
            indices_where(is_copy).tolist(), original_of[is_copy].tolist(), strict=True
        )
    ]
    if not snapshot.has_dinov2 or not neighbours.photos.size:
        return twins
    features, ends = collection.features, np.stack([original_of, neighbours.photos[:, 0]], axis=1)
    pairs = distinct_pairs(ends[ends[:, 1] >= 0])[0]
    pairs = pairs[cosines(snapshot.vectors, pairs) > _EDIT_COSINE]
    edits = {edit: Twin(edit, source, "edit") for source, edit in _edits(features, pairs).tolist()}
    return [*twins, *edits.values()]


def leaks(snapshot: Snapshot, others: Collection) -> list[Twin]:
    """Each `photo` is one of the others, and is `of` one in the snapshot. A file is not its own."""
    snapshot.require(with_byproducts(Dinov2()))
    collection, paths = snapshot.collection, {photo.path for photo in others.photos} - {None}
    ours = indices_where(np.array([photo.path not in paths for photo in collection.photos]))
    if not len(ours):
        raise UsageError("The photos to audit against are the same files as those to audit.")
    # The others come first, and so keep their positions.
    size, both = len(others.photos), others.features.joined(collection.features.subset(ours))
    found = _copies(both, size)
    rest = np.setdiff1d(all_indices(size), list(found))
    pairs = _likely_pairs(both, rest, size)
    for kind, related in (("edit", _overlaid), ("edit", _edits), ("scene", _same_scene)):
        for photo, of in np.sort(related(both, pairs), axis=1).tolist():
            found.setdefault(photo, (of, kind))
        pairs = pairs[~np.isin(pairs[:, 0], list(found))]
    return [Twin(photo, int(ours[of - size]), kind) for photo, (of, kind) in found.items()]


def _copies(both: PhotoFeatures, size: int) -> dict[int, tuple[int, str]]:
    """From any of the first `size` pictures to one of the rest, and the kind of copy."""
    last_with = {digest: at for at, digest in enumerate(both.digests)}
    identical = np.array([last_with[digest] for digest in both.digests], np.int32)
    original_of = originals_among(both, likeliest_first(both, np.unique(identical)))[identical]
    holder = dict(zip(original_of[size:].tolist(), range(size, len(both)), strict=True))
    return {
        at: (int(identical[at]), "exact") if identical[at] >= size else (holder[original], "near")
        for at, original in enumerate(original_of[:size].tolist())
        if original in holder
    }


def _likely_pairs(both: PhotoFeatures, photos: Ints, size: int) -> Ints:
    """(n_pairs, 2): each of these photos with the most alike from position `size` on."""
    if not len(photos):
        return np.empty((0, 2), np.int32)
    views = Views(both)
    rows, columns = (
        indices_where(np.isin(views.owners, photos)),
        indices_where(views.owners >= size),
    )
    space = space_of(views.pictures.table(Dinov2()))
    nearest = space.nearest(rows, columns, min(_NEAREST, len(columns)))[0]
    ends = np.stack([rows.repeat(nearest.shape[1]), nearest.ravel()], axis=1)
    pairs = distinct_pairs(views.owners[ends])[0]
    similarity = views.best_overlaps(pairs)[1].similarity
    order = np.lexsort((-similarity, pairs[:, 0]))
    pairs, similarity = pairs[order], similarity[order]
    first, end = (np.searchsorted(pairs[:, 0], pairs[:, 0], side) for side in ("left", "right"))
    # Keypoints take long. So a pair must stand out from the photo's mere look-alikes.
    usual = np.minimum(similarity[end - 1], _LOOK_ALIKE) * (len(columns) >= _NEAREST)
    ranks = np.minimum(all_indices(len(pairs)) - first, len(_LEADS) - 1)
    return np.asarray(pairs[similarity - usual > np.take(_LEADS, ranks)])


def _edits(features: PhotoFeatures, pairs: Ints) -> Ints:
    """Those of the pairs that are an edit, each with its source first."""
    if not len(pairs):
        return pairs
    pairs = pairs[may_be_edits(*views_of(features, pairs))]
    leads = features.in_order(pairs, features.measure_pairs(EDITS, pairs)) == 1
    return np.asarray(np.where(leads[:, :1], pairs, pairs[:, ::-1])[leads.any(axis=1)])


def _overlaid(features: PhotoFeatures, pairs: Ints) -> Ints:
    """The pairs that agree when laid on each other, as after tilting, blurring or a watermark."""
    if not len(pairs):
        return pairs
    views, places = views_of(features, pairs)
    return _same_scene(features, pairs[views.best_overlaps(places)[1].agreement >= PROVEN])


def _same_scene(features: PhotoFeatures, pairs: Ints) -> Ints:
    return np.asarray(pairs[Auto().log_odds(features, pairs) > 0])
