"""The user's decisions, as they bear on one collection's photos."""

import numpy as np

from exempla._base.arrays import Ints, Mask
from exempla.collection import Collection
from exempla.decisions.log import DecisionLog


class Verdicts:
    """`kept`, `rejected` and `cover_turn` are each (n_photos,).

    Identical files share a verdict. Rejecting an original rejects its copies too, or one of them
    would come back as the pick. Rejecting a copy rejects that copy alone.
    """

    def __init__(self, collection: Collection, original_of: Ints, log: DecisionLog) -> None:
        size = len(collection.photos)
        self.position_of = collection.position_of if log.entries else {}
        self.kept: Mask = np.zeros(size, bool)
        self.rejected: Mask = np.zeros(size, bool)
        # 0 unless the user made it its group's cover. The later that was, the higher.
        self.cover_turn: Ints = np.zeros(size, int)
        for digest, verdict in log.verdicts.items():
            if (at := self.position_of.get(digest)) is not None:
                (self.kept if verdict == "keep" else self.rejected)[at] = True
        for turn, digest in enumerate(log.covers, 1):
            if (at := self.position_of.get(digest)) is not None:
                self.cover_turn[at] = turn
        if self.rejected.any():
            first = collection.first_identical
            self.rejected = (self.rejected[first] | self.rejected[original_of]) & ~self.kept
