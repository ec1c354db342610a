"""The best shot among takes, and the reason in words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla._base.text import counted
from exempla.decisions.log import DecisionLog
from exempla.features import Embedder
from exempla.features.dinov2 import has_patches
from exempla.quality import criteria
from exempla.tasks.roll import Roll
from exempla.tasks.take_scores import close_scores_of_takes, scores_of_strangers, scores_of_takes
from exempla.tasks.verdicts import Verdicts


class Ranked(NamedTuple):
    photos: Ints  # The best first. Copies follow their original.
    reason: str  # Why the first leads.


class Judge:
    """Ranks takes. Photos go by their positions in the collection.

    If the `embedder` has patches, takes are aligned by them and compared part by part.
    """

    def __init__(self, roll: Roll, embedder: Embedder | None) -> None:
        self._collection, self._features = roll.collection, roll.collection.features
        self._original_of, self._can_align = roll.original_of, has_patches(embedder)
        self._is_edit = np.zeros(len(roll.original_of), bool)
        self._is_edit[roll.edits[:, 0]] = True
        # Each decision ranks the scenes anew, and changes no score.
        self._scores: dict[tuple[bool, bytes], Floats] = {}

    def merits(self, groups: list[Ints]) -> list[Floats]:
        """For each array of photos, how good each is beside the others, whatever they show."""
        scores = scores_of_strangers(self._features, groups, knows_upright=self._can_align)
        return [np.asarray(each.sum(axis=1)) for each in scores]

    def ranked(
        self, scenes: Sequence[Ints], verdicts: Verdicts | None = None, *, closely: bool = True
    ) -> list[Ranked]:
        """Each of `scenes` is an array of photos. Many at once share the index and the cores.

        `closely` decodes the HEICs in full that their thumbnails cannot tell apart.
        """
        verdicts = verdicts or Verdicts(self._collection, self._original_of, DecisionLog())
        takes = [np.unique(self._original_of[each]) if len(each) > 1 else each for each in scenes]
        keys = [(closely, each.tobytes()) for each in takes]
        pairs = zip(keys, takes, strict=True)
        new = {key: each for key, each in pairs if len(each) > 1 and key not in self._scores}
        score = close_scores_of_takes if closely else scores_of_takes
        found = score(self._features, list(new.values()), can_align=self._can_align)
        self._scores.update(zip(new, found, strict=True))
        alone = np.zeros((1, len(criteria.CRITERIA)))
        return [
            self._ranked(photos, own, self._scores.get(key, alone), verdicts)
            for photos, own, key in zip(scenes, takes, keys, strict=True)
        ]

    def _ranked(self, photos: Ints, takes: Ints, scores: Floats, verdicts: Verdicts) -> Ranked:
        """`takes` are the originals among `photos`, in rising order, and `scores` are theirs."""
        if len(photos) == 1:
            is_rejected = verdicts.rejected[photos[0]]
            return Ranked(photos, "You rejected it" if is_rejected else "The only take")
        originals = self._original_of[photos]
        rows = np.searchsorted(takes, originals)
        by_merit = photos != originals, originals, -scores.sum(axis=1)[rows], ~self._is_edit[photos]
        by_user = -verdicts.cover_turn[photos], verdicts.rejected[photos]
        order = np.lexsort((*by_merit, *by_user))
        photos, rows = photos[order], rows[order]
        rivals = list(dict.fromkeys(rows[~verdicts.rejected[photos]].tolist()))
        if not rivals:
            reason = "You rejected every take" if len(takes) > 1 else "You rejected it"
        elif verdicts.cover_turn[photos[0]]:
            reason = "Your choice"
        elif self._is_edit[photos[0]]:
            reason = "Your edit"
        elif len(rivals) > 1:
            reason = criteria.reason_for(scores[rivals]) + " left" * (len(rivals) < len(takes))
        elif len(takes) > 1:
            reason = "The only take left"
        else:
            reason = f"The original, with {counted(len(photos) - 1, 'copy', 'copies')}"
        return Ranked(photos, reason)
