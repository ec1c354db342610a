"""A summary whose large groups open onto summaries of their own."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Ints, all_indices
from exempla.decisions.log import DecisionLog
from exempla.tasks.summarizing import Summarized, Summarizer

_DRAFT_SAMPLE = 3000


class Level(NamedTuple):
    """The top of the overview, or one opened group."""

    photos: Ints
    summary: (
        Summarized  # The largest group first. It has none if the photos are few enough to show.
    )


class Overview:
    def __init__(self, summarizer: Summarizer, size: int) -> None:
        self._summarizer, self._all = summarizer, all_indices(size)
        self._level = lru_cache(maxsize=32)(self._new_level)

    def level(
        self, k: int, log: DecisionLog, path: tuple[int, ...] = (), *, is_draft: bool = False
    ) -> Level:
        """The summary of all photos, or of the group that each photo of `path` leads into.

        A photo that was set aside leads to all that were. A draft is quick at any size, as it takes
        its exemplars from a sample.
        """
        return self._level(k, log, path, is_draft and len(self._all) > _DRAFT_SAMPLE)

    def _new_level(self, k: int, log: DecisionLog, path: tuple[int, ...], is_draft: bool) -> Level:
        if not path:
            found = self._summarizer.summarize(k, log, sample=_DRAFT_SAMPLE * is_draft)
            groups = sorted(found.groups, key=lambda group: -len(group.photos))
            return Level(self._all, found._replace(groups=groups))
        photos, above = self._level(k, log, path[:-1], is_draft)
        holding = [group for group in above.groups if path[-1] in group.photos]
        if holding:
            photos = holding[0].photos
        elif path[-1] in above.set_aside:
            photos = above.set_aside
        groups = self._summarizer.subgroups(holding, log)[0] if holding else []
        return Level(photos, Summarized(groups, np.empty(0, np.int32), []))
