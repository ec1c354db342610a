"""A summary whose large groups open onto summaries of their own."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Ints, all_indices
from exempla.decisions.log import DecisionLog
from exempla.tasks.summarizer import Members, Summarizer

MOST_UNSUMMARISED = 200
_SUBGROUPS = 24
_DRAFT_SAMPLE = 3000


class Level(NamedTuple):
    """The top of the overview, or one opened group."""

    photos: Ints
    groups: list[Members]  # The largest first. Empty if the photos are few enough to show.
    notes: list[str]


class Overview:
    def __init__(self, summarizer: Summarizer, size: int) -> None:
        self._summarizer, self._all = summarizer, all_indices(size)
        self._level = lru_cache(maxsize=32)(self._new_level)

    def level(
        self, k: int, log: DecisionLog, path: tuple[int, ...] = (), *, is_draft: bool = False
    ) -> Level:
        """The summary of all photos, or of the group that each photo of `path` leads into.

        A draft is quick at any size, as it takes its exemplars from a sample.
        """
        return self._level(k, log, path, is_draft and len(self._all) > _DRAFT_SAMPLE)

    def _new_level(self, k: int, log: DecisionLog, path: tuple[int, ...], is_draft: bool) -> Level:
        photos = self._all
        if path:
            above = self._level(k, log, path[:-1], is_draft)
            holding = (group.photos for group in above.groups if path[-1] in group.photos)
            photos = next(holding, above.photos)
            if len(photos) <= MOST_UNSUMMARISED or photos is above.photos:
                return Level(photos, [], [])
        groups, notes = self._summarizer.summarize(
            np.sort(photos), _SUBGROUPS if path else k, log, sample=_DRAFT_SAMPLE * is_draft
        )
        if path and len(groups) == 1:
            return Level(photos, [], [])
        return Level(photos, sorted(groups, key=lambda group: -len(group.photos)), notes)
