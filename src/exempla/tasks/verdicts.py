"""The user's decisions, as they bear on one collection's photos."""

import numpy as np

from exempla.arrays import Ints, Mask
from exempla.decisions import Decisions
from exempla.tasks.collection import Collection


class Verdicts:
    """Each array has an entry for each photo.

    Identical files share a verdict. Rejecting an original rejects its copies too, or one of them
    would come back as the pick. Rejecting a copy rejects that copy alone.
    """

    def __init__(self, collection: Collection, decisions: Decisions) -> None:
        size = len(collection.photos)
        self.position_of = collection.position_of if decisions.log else {}
        self.kept: Mask = np.zeros(size, bool)
        self.rejected: Mask = np.zeros(size, bool)
        self.cover_turn: Ints = np.zeros(size, int)  # The later the higher.
        for digest, verdict in decisions.verdicts.items():
            if (at := self.position_of.get(digest)) is not None:
                (self.kept if verdict == "keep" else self.rejected)[at] = True
        for turn, digest in enumerate(decisions.covers, 1):
            if (at := self.position_of.get(digest)) is not None:
                self.cover_turn[at] = turn
        if self.rejected.any():
            first, original = collection.first_identical, collection.original_of
            self.rejected = (self.rejected[first] | self.rejected[original]) & ~self.kept
