"""What was measured between two pictures, kept in the index under the first one's digest."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np

from exempla.arrays import Floats, Ints
from exempla.index.store import open_store

_MIX = np.uint64(0x9E3779B97F4A7C15)


class PairCache:
    """Pairs are (n_pairs, 2) positions among `digests`, and each has `width` numbers.

    `marks` are the digests' first eight bytes. Pairs with a digest in `private` are not stored.
    """

    def __init__(
        self, key: str, width: int, digests: Sequence[bytes], marks: Any, private: Set[bytes]
    ) -> None:
        self._key, self._digests, self._marks, self._private = key, digests, marks, private
        self._record = np.dtype([("pair", "<u8"), ("values", "<f4", (width,))])
        self._rows: dict[bytes, bytes] = {}

    def look_up(self, pairs: Ints) -> tuple[Floats, Ints]:
        """The pairs' numbers, and the unknown rows, in the order of their first picture."""
        owners = {self._digests[at] for at in np.unique(pairs[:, 0]).tolist()} - self._private
        if owners:
            with open_store() as store:
                self._rows = store.values(self._key, sorted(owners))
        known = np.frombuffer(b"".join(self._rows.values()), self._record)
        known, wanted = known[np.argsort(known["pair"])], self._records(pairs)
        places = np.searchsorted(known["pair"], wanted["pair"])
        is_known = places < len(known)
        is_known[is_known] = known["pair"][places[is_known]] == wanted["pair"][is_known]
        wanted[is_known] = known[places[is_known]]
        new = np.flatnonzero(~is_known)
        return wanted["values"], new[np.argsort(pairs[new, 0], kind="stable")]

    def keep(self, pairs: Ints, values: Floats) -> None:
        """Add pairs that `look_up` did not know, except those with NaN."""
        records, changed = self._records(pairs), set()
        records["values"], is_whole = values, ~np.isnan(values).any(axis=1)
        for (first, second), record in zip(
            pairs[is_whole].tolist(), records[is_whole], strict=True
        ):
            owner = self._digests[first]
            if owner not in self._private and self._digests[second] not in self._private:
                self._rows[owner] = self._rows.get(owner, b"") + record.tobytes()
                changed.add(owner)
        if changed:
            with open_store() as store:
                store.save([], [(self._key, owner, self._rows[owner]) for owner in changed])

    def _records(self, pairs: Ints) -> Any:
        records = np.zeros(len(pairs), self._record)
        records["pair"] = self._marks[pairs[:, 0]] * _MIX + self._marks[pairs[:, 1]]
        return records
