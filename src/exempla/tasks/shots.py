"""The best shot among takes, and the reason in words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exempla.arrays import Floats, Ints, Mask
from exempla.copies.comparison import are_other_exposures
from exempla.decisions import Decisions
from exempla.features import likeness, provenance, quality, subject
from exempla.matching.alignment import inverted
from exempla.matching.shortlist import distinct_pairs
from exempla.matching.turning import Views, turn_chances
from exempla.quality import criteria, measures
from exempla.quality.comparison import Comparison, compare
from exempla.tasks.collection import Collection
from exempla.tasks.originals import pixels_of
from exempla.tasks.verdicts import Verdicts
from exempla.text import counted

_REFERENCES = 4  # The takes of a scene that all its takes are set beside.
_PAIRS_AT_ONCE = 5000
_LESS_UPRIGHT = 0.2  # A difference of chances.


class Ranked(NamedTuple):
    photos: Ints  # The best first. Copies follow their original.
    reason: str  # Why the first leads.


class Judge:
    """Photos go by their positions in the collection."""

    def __init__(self, collection: Collection) -> None:
        self._collection, self._shelf = collection, collection.shelf
        self._original_of = collection.original_of
        self._qualities = self._shelf.table(quality.Quality(), quality.RECORD)
        likenesses = self._shelf.table(likeness.Likeness(), likeness.RECORD)
        self._pixels, self._truncated = pixels_of(likenesses), likenesses["truncated"]

    def flawed(self) -> Mask:
        return np.asarray(measures.blurred(self._qualities) | self._truncated)

    def ranked(self, scenes: Sequence[Ints], verdicts: Verdicts | None = None) -> list[Ranked]:
        """Many scenes at once, which lets their comparisons share the index and the cores."""
        verdicts = verdicts or Verdicts(self._collection, Decisions())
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
                sharper.mean(axis=0),
                np.nansum(wider, axis=0) / (1 + np.isfinite(wider).sum(axis=0)),
                np.asarray(sideways.any(axis=0)),
                np.asarray(marked.any(axis=0)),
            )
            scores.append(criteria.scores_of(facts))
        return scores

    def _compared(self, pairs: Ints) -> Comparison:
        """A take counts as turned only if it is clearly the less upright of the two."""
        involved, places = np.unique(pairs, return_inverse=True)
        shelf, places = self._shelf.subset(involved), places.reshape(-1, 2)
        maps, is_pair = np.zeros((len(pairs), 3, 3)), pairs[:, 0] != pairs[:, 1]
        subjects = np.zeros((len(involved), quality.GRID**2), np.uint8)
        upright: Floats = np.ones(len(involved))
        if self._collection.has_patches:
            distinct, rows = distinct_pairs(places[is_pair])
            found = Views(shelf).maps(distinct)[rows]
            maps[is_pair] = inverted(found, places[is_pair, 0] > places[is_pair, 1])
            subjects = shelf.table(subject.Subject(), subject.RECORD)["subject"].reshape(
                subjects.shape
            )
            upright = turn_chances(shelf)[:, 0]
        parts = (slice(at, at + _PAIRS_AT_ONCE) for at in range(0, len(pairs), _PAIRS_AT_ONCE))
        found_parts = (
            compare(self._qualities[pairs[part].T], subjects[places[part].T] / 255, maps[part])
            for part in parts
        )
        compared = Comparison(*map(np.concatenate, zip(*found_parts, strict=True)))
        records = self._shelf.table(provenance.Provenance(), provenance.RECORD)[pairs.T]
        return compared._replace(
            is_turned=compared.is_turned & (np.subtract(*upright[places.T]) < -_LESS_UPRIGHT),
            # What comes into the frame between two exposures is no lettering.
            is_marked=compared.is_marked & ~are_other_exposures(*records),
        )
