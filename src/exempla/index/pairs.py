"""What was measured between two pictures, so that each pair is measured once."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla.index import Index

_MIX = np.uint64(0x9E3779B97F4A7C15)


class PairCache:
    """The `width` numbers that one measure gave for each pair.

    Pairs are (n_pairs, 2) positions among `digests`, and `ids` is a uint64 for each position. All
    pairs with one first picture are a single value in the index, under that picture's digest. A
    pair with an image that was given in memory is kept with that image's `in_memory` features.
    """

    def __init__(
        self,
        index: Index,
        in_memory: Mapping[bytes, dict[str, bytes]],
        key: str,
        width: int,
        digests: Sequence[bytes],
        ids: Any,
    ) -> None:
        self._index, self._in_memory, self._key = index, in_memory, key
        self._digests, self._ids = digests, ids
        self._record = np.dtype([("pair", "<u8"), ("values", "<f4", (width,))])
        self._stored: dict[bytes, bytes] = {}

    def look_up(self, pairs: Ints) -> tuple[Floats, Ints]:
        """(n_pairs, width) numbers, and which rows are unknown, by their first picture."""
        firsts, seconds = ({self._digests[at] for at in set(ends.tolist())} for ends in pairs.T)
        self._stored = self._index.values(self._key, list(firsts - self._in_memory.keys()))
        images = self._in_memory.keys() & (firsts | seconds)
        rows = [*self._stored.values(), *(self._in_memory[d].get(self._key, b"") for d in images)]
        known = np.frombuffer(b"".join(rows), self._record)
        known, wanted = known[np.argsort(known["pair"])], self._records(pairs)
        places = np.searchsorted(known["pair"], wanted["pair"])
        is_known = places < len(known)
        is_known[is_known] = known["pair"][places[is_known]] == wanted["pair"][is_known]
        wanted[is_known] = known[places[is_known]]
        new = np.flatnonzero(~is_known)
        return wanted["values"], new[np.argsort(pairs[new, 0], kind="stable")]

    def add(self, pairs: Ints, values: Floats) -> None:
        """Keep pairs that `look_up` did not know, except those with NaN."""
        records, changed = self._records(pairs), set()
        records["values"], is_whole = values, ~np.isnan(values).any(axis=1)
        for pair, record in zip(pairs[is_whole].tolist(), records[is_whole], strict=True):
            first, second = (self._digests[at] for at in pair)
            if image := self._in_memory.get(first) or self._in_memory.get(second):
                image[self._key] = image.get(self._key, b"") + record.tobytes()
            else:
                self._stored[first] = self._stored.get(first, b"") + record.tobytes()
                changed.add(first)
        if changed:
            with self._index.opened() as store:
                store.save([], [(self._key, digest, self._stored[digest]) for digest in changed])

    def _records(self, pairs: Ints) -> Any:
        records = np.zeros(len(pairs), self._record)
        records["pair"] = self._ids[pairs[:, 0]] * _MIX + self._ids[pairs[:, 1]]
        return records
