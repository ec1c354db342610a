"""Score the takes of a scene, by setting each beside a few of the others."""

from collections.abc import Iterable

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, all_indices, indices_where
from exempla.collection.photo_features import PhotoFeatures
from exempla.copies.confirmation import are_other_exposures
from exempla.features import quality
from exempla.features.dinov2.subject import Subject
from exempla.features.fingerprint import Fingerprint, pixels_of
from exempla.features.provenance import Provenance
from exempla.matching.alignment import inverted
from exempla.matching.rotation import Views, rotation_chances
from exempla.matching.shortlist import distinct_pairs
from exempla.quality import criteria, measures
from exempla.quality.comparison import Comparison, compare

_REFERENCES = 4  # The takes of a scene that all its takes are set beside.
_PAIRS_AT_ONCE = 5000
_LESS_UPRIGHT = 0.2  # A difference of chances.
_SIDEWAYS = 0.3  # The chance of being upright, where no other take can confirm it.
_SHARP_ENOUGH = 0.1
# Differences of merit that a full decode may overturn: among thumbnails, and beside other files.
_NARROW, _NARROW_IF_MIXED = 0.06, 0.7
_MOST_FINALISTS = 4


def scores_of_takes(
    features: PhotoFeatures, scenes: list[Ints], *, can_align: bool
) -> list[Floats]:
    """For each scene, an array of photos, its (n_takes, n_criteria) `criteria.scores_of`."""
    if not scenes:
        return []
    involved = np.unique(np.concatenate(scenes))
    features = features.subset(involved)
    scenes = [np.searchsorted(involved, takes) for takes in scenes]
    all_qualities, fingerprints = features.table(quality.Quality()), features.table(Fingerprint())
    grids = [np.stack(np.meshgrid(takes, takes[:_REFERENCES]), axis=2) for takes in scenes]
    pairs = np.concatenate([grid.reshape(-1, 2) for grid in grids])
    compared = _compared(features, pairs, can_align)
    starts = np.cumsum([0, *(grid.size // 2 for grid in grids)])
    scores = []
    for takes, start, end in zip(scenes, starts, starts[1:], strict=False):
        # Each is (n_references, n_takes).
        sharper, wider, sideways, marked = (
            values[start:end].reshape(-1, len(takes)) for values in compared
        )
        qualities = all_qualities[takes]
        whole = measures.sharpness(qualities, float(qualities["reach"].max()))
        sharper = np.where(np.isnan(sharper), whole - whole[:_REFERENCES, None], sharper)
        facts = criteria.Takes(
            qualities,
            pixels_of(fingerprints[takes]),
            fingerprints["truncated"][takes],
            np.median(sharper, axis=0),  # One reference may have been aligned wrongly.
            np.nansum(wider, axis=0) / (1 + np.isfinite(wider).sum(axis=0)),
            np.asarray(sideways.any(axis=0)),
            np.asarray(marked.any(axis=0)),
        )
        scores.append(criteria.scores_of(facts))
    return scores


def close_scores_of_takes(
    features: PhotoFeatures, scenes: list[Ints], *, can_align: bool
) -> list[Floats]:
    """Like `scores_of_takes`. Where a thumbnail stood in and the lead is narrow, it is decoded."""
    scores = scores_of_takes(features, scenes, can_align=can_align)
    is_rough = features.table(Fingerprint())["is_preview"]
    finals = {
        at: rows
        for at, takes in enumerate(scenes)
        if len(rows := _finalists(scores[at], is_rough[takes])) > 1
    }
    if not finals:
        return scores
    finalists = features.subset(np.concatenate([scenes[at][rows] for at, rows in finals.items()]))
    qualities = finalists.table(quality.Quality()).copy()
    rough = indices_where(finalists.table(Fingerprint())["is_preview"])
    # One that fails to decode keeps what its thumbnail gave.
    for at, value in finalists.available(quality.FullQuality(), rough).items():
        qualities[at] = np.frombuffer(value, quality.RECORD)[0]
    finalists.replace_table(quality.Quality(), qualities)
    closer = scores_of_takes(finalists, _runs(finals.values()), can_align=can_align)
    for (at, rows), own in zip(finals.items(), closer, strict=True):
        scores[at][rows] = own - own.mean(axis=0) + scores[at][rows].mean(axis=0)
    return scores


def _finalists(scores: Floats, is_rough: Mask) -> Ints:
    """The takes of a scene that may still lead. None, if none of those is rough."""
    behind = (merits := scores.sum(axis=1)).max() - merits
    if is_rough.all():
        rows = np.sort(np.argsort(behind, kind="stable")[:_MOST_FINALISTS])
        return np.asarray(rows[behind[rows] < _NARROW])
    rows = indices_where(behind < _NARROW_IF_MIXED)
    return rows if is_rough[rows].any() else rows[:0]


def _runs(groups: Iterable[Ints]) -> list[Ints]:
    """The positions of each group's members, once all are joined end to end."""
    ends = np.cumsum(list(map(len, groups)))
    return np.split(all_indices(ends[-1]), ends[:-1])


def scores_of_strangers(
    features: PhotoFeatures, groups: list[Ints], *, knows_upright: bool
) -> list[Floats]:
    """Like `scores_of_takes`, for photos of different scenes, which share no part."""
    features = features.subset(np.concatenate(groups))
    qualities, fingerprints = features.table(quality.Quality()), features.table(Fingerprint())
    upright = rotation_chances(features)[:, 0] if knows_upright else np.ones(len(features))
    sharpness, scores = measures.own_sharpness(qualities), []
    for rows in _runs(groups):
        facts = criteria.Takes(
            qualities[rows],
            pixels_of(fingerprints[rows]),
            fingerprints["truncated"][rows],
            # More than the usual comes from the subject's texture, and makes no better photo.
            np.minimum(sharpness[rows], np.median(sharpness[rows]) + _SHARP_ENOUGH),
            width=np.zeros(len(rows)),
            is_sideways=upright[rows] < _SIDEWAYS,
            is_marked=np.zeros(len(rows), bool),
        )
        scores.append(criteria.scores_of(facts))
    return scores


def _compared(features: PhotoFeatures, pairs: Ints, can_align: bool) -> Comparison:
    """A take counts as turned only if it is clearly the less upright of the two."""
    qualities = features.table(quality.Quality())
    maps, is_pair = np.zeros((len(pairs), 3, 3)), pairs[:, 0] != pairs[:, 1]
    subjects = np.zeros((len(features), quality.GRID**2), np.uint8)
    upright: Floats = np.ones(len(features))
    if can_align:
        distinct, rows = distinct_pairs(pairs[is_pair])
        found = Views(features).maps(distinct)[rows]
        maps[is_pair] = inverted(found, pairs[is_pair, 0] > pairs[is_pair, 1])
        subjects = features.table(Subject())["subject"].reshape(subjects.shape)
        upright = rotation_chances(features)[:, 0]
    parts = (slice(at, at + _PAIRS_AT_ONCE) for at in range(0, len(pairs), _PAIRS_AT_ONCE))
    found_parts = (
        compare(qualities[pairs[part].T], subjects[pairs[part].T] / 255, maps[part])
        for part in parts
    )
    compared = Comparison(*map(np.concatenate, zip(*found_parts, strict=True)))
    records = features.table(Provenance())[pairs.T]
    return compared._replace(
        is_turned=compared.is_turned & (np.subtract(*upright[pairs.T]) < -_LESS_UPRIGHT),
        # What comes into the frame between two exposures is no lettering.
        is_marked=compared.is_marked & ~are_other_exposures(*records),
    )
