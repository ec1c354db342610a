"""The best shot among takes, and the reason in words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask
from exempla._base.text import counted
from exempla.collection import Collection
from exempla.copies.confirmation import are_other_exposures
from exempla.decisions.log import DecisionLog
from exempla.features import Embedder, quality
from exempla.features.dinov2 import has_patches
from exempla.features.dinov2.subject import Subject
from exempla.features.fingerprint import Fingerprint, pixels_of
from exempla.features.provenance import Provenance
from exempla.matching.alignment import inverted
from exempla.matching.rotation import Views, rotation_chances
from exempla.matching.shortlist import distinct_pairs
from exempla.quality import criteria, measures
from exempla.quality.comparison import Comparison, compare
from exempla.tasks.verdicts import Verdicts

_REFERENCES = 4  # The takes of a scene that all its takes are set beside.
_PAIRS_AT_ONCE = 5000
_LESS_UPRIGHT = 0.2  # A difference of chances.


class Ranked(NamedTuple):
    photos: Ints  # The best first. Copies follow their original.
    reason: str  # Why the first leads.


class Judge:
    """Ranks takes. Photos go by their positions in the collection.

    If the `embedder` has patches, takes are aligned by them and compared part by part.
    """

    def __init__(
        self, collection: Collection, original_of: Ints, embedder: Embedder | None
    ) -> None:
        self._collection, self._features = collection, collection.features
        self._original_of, self._can_align = original_of, has_patches(embedder)
        self._qualities = self._features.table(quality.Quality())
        fingerprints = self._features.table(Fingerprint())
        self._pixels, self._truncated = pixels_of(fingerprints), fingerprints["truncated"]

    def flawed(self) -> Mask:
        """(n_photos,): whether each is blurred or truncated."""
        return np.asarray(measures.blurred(self._qualities) | self._truncated)

    def ranked(self, scenes: Sequence[Ints], verdicts: Verdicts | None = None) -> list[Ranked]:
        """Each of `scenes` is an array of photos. Many at once share the index and the cores."""
        verdicts = verdicts or Verdicts(self._collection, self._original_of, DecisionLog())
        takes = [np.unique(self._original_of[each]) if len(each) > 1 else each for each in scenes]
        scores = iter(self._scores([each for each in takes if len(each) > 1]))
        alone = np.zeros((1, len(criteria.CRITERIA)))
        return [
            self._ranked(photos, own, next(scores) if len(own) > 1 else alone, verdicts)
            for photos, own in zip(scenes, takes, strict=True)
        ]

    def _ranked(self, photos: Ints, takes: Ints, scores: Floats, verdicts: Verdicts) -> Ranked:
        """`takes` are the originals among `photos`, in rising order, and `scores` are theirs."""
        if len(photos) == 1:
            is_rejected = verdicts.rejected[photos[0]]
            return Ranked(photos, "You rejected it" if is_rejected else "The only take")
        originals = self._original_of[photos]
        rows = np.searchsorted(takes, originals)
        by_merit = photos != originals, originals, -scores.sum(axis=1)[rows]
        by_user = ~verdicts.kept[photos], -verdicts.cover_turn[photos], verdicts.rejected[photos]
        order = np.lexsort((*by_merit, *by_user))
        photos, rows = photos[order], rows[order]
        rivals = list(dict.fromkeys(rows[~verdicts.rejected[photos]].tolist()))
        if not rivals:
            reason = "You rejected every take" if len(takes) > 1 else "You rejected it"
        elif verdicts.cover_turn[photos[0]] or verdicts.kept[photos[0]]:
            reason = "Your choice"
        elif len(rivals) > 1:
            reason = criteria.reason_for(scores[rivals]) + " left" * (len(rivals) < len(takes))
        elif len(takes) > 1:
            reason = "The only take left"
        else:
            reason = f"The original, with {counted(len(photos) - 1, 'copy', 'copies')}"
        return Ranked(photos, reason)

    def _scores(self, scenes: list[Ints]) -> list[Floats]:
        """For each scene's takes, their `criteria.scores_of`."""
        if not scenes:
            return []
        grids = [np.stack(np.meshgrid(takes, takes[:_REFERENCES]), axis=2) for takes in scenes]
        pairs = np.concatenate([grid.reshape(-1, 2) for grid in grids])
        compared = self._compared(pairs)
        starts = np.cumsum([0, *(grid.size // 2 for grid in grids)])
        scores = []
        for takes, start, end in zip(scenes, starts, starts[1:], strict=False):
            # Each is (n_references, n_takes).
            sharper, wider, sideways, marked = (
                values[start:end].reshape(-1, len(takes)) for values in compared
            )
            qualities = self._qualities[takes]
            whole = measures.sharpness(qualities, float(qualities["reach"].max()))
            sharper = np.where(np.isnan(sharper), whole - whole[:_REFERENCES, None], sharper)
            facts = criteria.Takes(
                qualities,
                self._pixels[takes],
                self._truncated[takes],
                np.median(sharper, axis=0),  # One reference may have been aligned wrongly.
                np.nansum(wider, axis=0) / (1 + np.isfinite(wider).sum(axis=0)),
                np.asarray(sideways.any(axis=0)),
                np.asarray(marked.any(axis=0)),
            )
            scores.append(criteria.scores_of(facts))
        return scores

    def _compared(self, pairs: Ints) -> Comparison:
        """A take counts as turned only if it is clearly the less upright of the two."""
        involved, places = np.unique(pairs, return_inverse=True)
        features, places = self._features.subset(involved), places.reshape(-1, 2)
        maps, is_pair = np.zeros((len(pairs), 3, 3)), pairs[:, 0] != pairs[:, 1]
        subjects = np.zeros((len(involved), quality.GRID**2), np.uint8)
        upright: Floats = np.ones(len(involved))
        if self._can_align:
            distinct, rows = distinct_pairs(places[is_pair])
            found = Views(features).maps(distinct)[rows]
            maps[is_pair] = inverted(found, places[is_pair, 0] > places[is_pair, 1])
            subjects = features.table(Subject())["subject"].reshape(subjects.shape)
            upright = rotation_chances(features)[:, 0]
        parts = (slice(at, at + _PAIRS_AT_ONCE) for at in range(0, len(pairs), _PAIRS_AT_ONCE))
        found_parts = (
            compare(self._qualities[pairs[part].T], subjects[places[part].T] / 255, maps[part])
            for part in parts
        )
        compared = Comparison(*map(np.concatenate, zip(*found_parts, strict=True)))
        records = self._features.table(Provenance())[pairs.T]
        return compared._replace(
            is_turned=compared.is_turned & (np.subtract(*upright[places.T]) < -_LESS_UPRIGHT),
            # What comes into the frame between two exposures is no lettering.
            is_marked=compared.is_marked & ~are_other_exposures(*records),
        )
