"""The best shot among takes, and the reason in words."""

import numpy as np

from exempla.arrays import Ints, Mask
from exempla.decisions import Decisions
from exempla.features import likeness, quality
from exempla.matching import shots
from exempla.tasks.collection import Collection
from exempla.tasks.originals import pixels_of

_CLEAR = 0.1  # A difference of merit that shows.


class Verdicts:
    """The user's decisions about a collection's photos. One about a copy holds for its picture."""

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
            original_of = collection.original_of
            self.rejected = np.isin(original_of, original_of[self.rejected]) & ~self.kept


class Judge:
    def __init__(self, collection: Collection) -> None:
        self._original_of = collection.original_of
        self._qualities = collection.shelf.table(quality.Quality(), quality.RECORD)
        likenesses = collection.shelf.table(likeness.Likeness(), likeness.RECORD)
        self._pixels, self._truncated = pixels_of(likenesses), likenesses["truncated"]

    def flawed(self) -> Mask:
        return np.asarray(shots.blurred(self._qualities) | self._truncated)

    def best_first(self, takes: Ints, verdicts: Verdicts | None = None) -> Ints:
        """Copies follow their original."""
        if len(takes) == 1:
            return takes
        originals = self._original_of[takes]
        merit = shots.merit(
            self._qualities[originals], self._pixels[originals], self._truncated[originals]
        )
        keys = [takes != originals, originals, -merit]
        if verdicts:
            keys += [~verdicts.kept[takes], -verdicts.cover_turn[takes], verdicts.rejected[takes]]
        return takes[np.lexsort(keys)]

    def reason(self, takes: Ints, verdicts: Verdicts) -> str:
        """Why the first of these leads."""
        best = takes[0]
        if verdicts.rejected[best]:
            return "You rejected every take" if len(takes) > 1 else "You rejected it"
        if len(takes) == 1:
            return "The only take"
        if verdicts.cover_turn[best] or verdicts.kept[best]:
            return "Your choice"
        rivals = takes[(self._original_of[takes] == takes) & ~verdicts.rejected[takes]]
        copies = int((self._original_of[takes] == self._original_of[best]).sum())
        original = [f"the original of {copies} copies"] if copies > 1 else []
        merits = self._merits(rivals) if len(rivals) > 1 and rivals[0] == best else []
        words = " and ".join(merits + original) or "the only take left"
        return words[0].upper() + words[1:]

    def _merits(self, rivals: Ints) -> list[str]:
        qualities = self._qualities[rivals]
        measures = {
            "intact": -1.0 * self._truncated[rivals],
            "sharpest": shots.sharpness(qualities, float(qualities["reach"].max())),
            "best exposed": -shots.bad_exposure(qualities),
            "most detailed": shots.fidelity(qualities) + 0.25 * np.log(self._pixels[rivals]),
        }
        leads = [
            name
            for name, values in measures.items()
            if values[0] >= values.max() - 0.02 and values[0] > values.min() + _CLEAR
        ]
        count = f"of {len(rivals)} takes"
        if leads[:1] == ["intact"]:
            return ["intact, where a take is truncated"]
        if leads:
            return [f"the {' and '.join(leads[:2])} {count}"]
        is_close = all(np.ptp(values) <= _CLEAR for values in measures.values())
        balance = "the best balance of sharpness and exposure"
        return [f"narrowly the best {count}" if is_close else f"{balance} {count}"]
