"""A summary whose large groups open onto summaries of their own."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Ints, all_indices
from exempla.decisions.log import DecisionLog
from exempla.tasks.summarizing import Summarized, Summarizer

_DRAFT_SAMPLE = 800


class Level(NamedTuple):
    """The top of the overview, or one opened group."""

    photos: Ints
    summary: Summarized  # The largest group first. It has none if the photos are few.
    scale: float = 1  # In a draft, how many photos each member of a group stands for.


class Overview:
    def __init__(self, summarizer: Summarizer, size: int) -> None:
        self._summarizer, self._all = summarizer, all_indices(size)
        self._level = lru_cache(maxsize=32)(self._new_level)

    def level(self, k: int, log: DecisionLog, path: tuple[int, ...] = ()) -> Level:
        """The summary of all photos, or of the group that each photo of `path` leads into."""
        return self._level(k, log, path)

    def draft(self, k: int, log: DecisionLog) -> Level:
        """The top level from a sample, which is quick at any size."""
        if len(self._all) <= _DRAFT_SAMPLE:
            return self.level(k, log)
        found = _by_size(self._summarizer.draft(k, log, _DRAFT_SAMPLE))
        sampled = sum(len(group.photos) for group in found.groups)
        return Level(self._all, found, (len(self._all) - len(found.set_aside)) / sampled)

    def _new_level(self, k: int, log: DecisionLog, path: tuple[int, ...]) -> Level:
        if not path:
            return Level(self._all, _by_size(self._summarizer.summarize(k, log)))
        above = self._level(k, log, path[:-1])
        holding = [group for group in above.summary.groups if path[-1] in group.photos]
        if not holding:  # A decision or a new file has moved the photo to another group.
            return self._level(k, log, path[-1:]) if len(path) > 1 else above
        (groups,) = self._summarizer.subgroups(holding, log)
        return Level(holding[0].photos, Summarized(groups, np.empty(0, np.int32), []))


def _by_size(summary: Summarized) -> Summarized:
    return summary._replace(groups=sorted(summary.groups, key=lambda group: -len(group.photos)))
