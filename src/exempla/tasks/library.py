"""A collection that stays loaded, so that each new view of it is quick."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from exempla.arrays import Floats, Ints
from exempla.cluster.graph import everyone
from exempla.decisions import Decisions, read_decisions
from exempla.errors import MissingError
from exempla.matching import Matcher
from exempla.tasks.collection import Collection
from exempla.tasks.scenes import Arrangement, SceneFinder
from exempla.tasks.summarizer import Summarizer

MOST_UNSUMMARISED = 200
_SUBGROUPS = 24
_MOST_UNSAMPLED = 3000  # Beyond, exemplars are chosen from a sample, and all photos join them.


class Level(NamedTuple):
    photos: Ints
    groups: list[tuple[Ints, Floats]]  # Empty if the photos are few enough to show.
    notes: list[str]


class Library:
    def __init__(self, collection: Collection, matcher: Matcher) -> None:
        self.collection, self.matcher = collection, matcher
        self.summarizer = Summarizer(collection)
        self.finder = SceneFinder(collection, matcher)
        self._level = lru_cache(maxsize=32)(self._new_level)
        self._found = lru_cache(maxsize=16)(self.finder.found)
        self._arrangement = lru_cache(maxsize=4)(self._new_arrangement)

    def position(self, digest: bytes) -> int:
        if digest not in self.collection.position_of:
            raise MissingError(f"There is no photo {digest.hex()} here.")
        return self.collection.position_of[digest]

    def level(self, k: int, path: Sequence[bytes] = ()) -> Level:
        """The summary of all photos, or of the group that each photo of `path` leads into."""
        return self._level(k, tuple(map(self.position, path)), read_decisions())

    def scenes(self, strictness: float) -> Arrangement:
        return self._arrangement(round(strictness, 2), read_decisions())

    def _new_arrangement(self, strictness: float, decisions: Decisions) -> Arrangement:
        return self.finder.arranged(self._found(strictness), decisions)

    def _new_level(self, k: int, path: tuple[int, ...], decisions: Decisions) -> Level:
        photos = everyone(len(self.collection.photos))
        if path:
            above = self._level(k, path[:-1], decisions)
            found = (members for members, _ in above.groups if path[-1] in members)
            photos = next(found, above.photos)
            if len(photos) <= MOST_UNSUMMARISED or photos is above.photos:
                return Level(photos, [], [])
        count, inside = _SUBGROUPS if path else k, np.sort(photos)
        # Photos are in the order of their digests, which is as good as random.
        picks = self.summarizer.picks(inside[:_MOST_UNSAMPLED], count)
        if len(picks) < count and len(inside) > _MOST_UNSAMPLED:
            picks = self.summarizer.picks(inside, count)
        picks, notes = self.summarizer.honour(decisions, inside, picks)
        if path and len(picks) == 1:
            return Level(photos, [], [])
        groups = self.summarizer.members(inside, picks)
        return Level(photos, sorted(groups, key=lambda group: -len(group[0])), notes)
