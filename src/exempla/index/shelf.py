"""The features of a numbered list of pictures, and what was measured between them."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np

from exempla.arrays import Floats, Ints
from exempla.errors import ExemplaError
from exempla.features import Extractor
from exempla.features.thumbnail import Thumbnail, turned_thumbnail
from exempla.index.reading import derive
from exempla.index.store import open_store
from exempla.index.workers import THREADS, Workers
from exempla.progress import Progress, unwatched
from exempla.threads import in_threads

_AT_ONCE = 1000
_PAIRS_PER_JOB = 50
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class Tally:
    compared: int = 0  # Pairs that had to be measured.


@dataclass(frozen=True)
class Shelf:
    digests: Sequence[bytes]
    # By digest and key, the features of images given in memory, which leave no trace on disk.
    held: dict[bytes, dict[str, bytes]] = field(default_factory=dict)
    workers: Workers = THREADS
    progress: Progress = unwatched
    tally: Tally = field(default_factory=Tally)
    _tables: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.digests)

    def subset(self, pictures: Ints) -> Self:
        tables = {key: table[pictures] for key, table in self._tables.items()}
        return replace(self, digests=[self.digests[at] for at in pictures.tolist()], _tables=tables)

    def joined(self, other: Self) -> Self:
        digests = [*self.digests, *other.digests]
        return replace(self, digests=digests, held=self.held | other.held, _tables={})

    def turned(self, pictures: Ints, turns: Ints) -> Self:
        """These pictures turned by so many degrees, as new ones that have only a thumbnail."""
        digests, held, rows = [], dict(self.held), []
        thumbnails = self.values(Thumbnail(), pictures)
        for at, turn, thumbnail in zip(pictures.tolist(), turns.tolist(), thumbnails, strict=True):
            digests.append(hashlib.sha256(b"%b turned %d" % (self.digests[at], turn)).digest())
            if self.digests[at] in self.held:
                held[digests[-1]] = {Thumbnail.key: turned_thumbnail(thumbnail, turn)}
            else:
                rows.append((digests[-1], thumbnail, turn))
        if rows:
            with open_store() as store:
                known = store.having(Thumbnail.key, [digest for digest, _, _ in rows])
                new = [row for row in rows if row[0] not in known]
                store.save([], [(Thumbnail.key, row[0], turned_thumbnail(*row[1:])) for row in new])
        return replace(self, digests=digests, held=held, _tables={})

    def values(self, extractor: Extractor, pictures: Ints) -> list[bytes]:
        digests = [self.digests[at] for at in pictures.tolist()]
        return self._values(extractor.key, digests)

    def table(self, extractor: Extractor, dtype: Any = None) -> Any:
        """Every picture's feature in one array: records of `dtype`, or else float32 vectors."""
        if extractor.key not in self._tables:
            packed = bytearray()
            for start in range(0, len(self), 20 * _AT_ONCE):
                packed += b"".join(
                    self._values(extractor.key, self.digests[start : start + 20 * _AT_ONCE])
                )
            table = np.frombuffer(packed, dtype or "<f4")
            self._tables[extractor.key] = table if dtype else table.reshape(len(self), -1)
        return self._tables[extractor.key]

    def derive(self, extractor: Extractor, pictures: Ints) -> None:
        """Compute a feature from the thumbnails of those pictures that lack it."""
        digests = {self.digests[at] for at in pictures.tolist()}
        for digest in digests & self.held.keys():
            if extractor.key not in (held := self.held[digest]):
                held[extractor.key] = derive(extractor, (digest, held[Thumbnail.key]))
        if not (stored := digests - self.held.keys()):
            return
        with open_store() as store, store.saving() as save:
            lacking = sorted(stored - store.having(extractor.key, sorted(stored)))

            def jobs() -> Iterator[tuple[bytes, bytes]]:
                for start in range(0, len(lacking), _AT_ONCE):
                    batch = lacking[start : start + _AT_ONCE]
                    yield from zip(batch, self._values(Thumbnail.key, batch), strict=True)

            results = self.workers.map(partial(derive, extractor), jobs()) if lacking else ()
            for done, ((digest, _), value) in enumerate(results, 1):
                save([], [(extractor.key, digest, value or b"")])
                self.progress("Looking closer", done, len(lacking))

    def between(
        self,
        key: str,
        pairs: Ints,
        extractor: Extractor,
        load: Callable[[bytes], Any],
        measure: Callable[[Any, Any], Any],
        width: int = 1,
    ) -> Floats:
        """For each pair, the `width` numbers that `measure` gives for its two loaded features.

        A pair is measured once, and kept under `key` with its lower digest, which goes first.
        """
        record = np.dtype([("pair", "<u8"), ("values", "<f4", (width,))])
        marks = np.frombuffer(b"".join(digest[:8] for digest in self.digests), "<u8")
        pairs = np.where((marks[pairs[:, 0]] > marks[pairs[:, 1]])[:, None], pairs[:, ::-1], pairs)
        wanted = np.empty(len(pairs), record)
        wanted["pair"] = marks[pairs[:, 0]] * _MIX + marks[pairs[:, 1]]
        owners = {self.digests[at] for at in np.unique(pairs[:, 0]).tolist()} - self.held.keys()
        rows: dict[bytes, bytes] = {}
        if owners:
            with open_store() as store:
                rows = store.values(key, sorted(owners))
        known = np.frombuffer(b"".join(rows.values()), record)
        known = known[np.argsort(known["pair"])]
        places = np.searchsorted(known["pair"], wanted["pair"])
        is_known = places < len(known)
        is_known[is_known] = known["pair"][places[is_known]] == wanted["pair"][is_known]
        wanted[is_known] = known[places[is_known]]

        new = np.flatnonzero(~is_known)
        new = new[np.argsort(pairs[new, 0], kind="stable")]
        self.derive(extractor, np.unique(pairs[new]))
        for start in range(0, len(new), 2 * _AT_ONCE):
            part = new[start : start + 2 * _AT_ONCE]
            wanted["values"][part] = self._measured(pairs[part], extractor, load, measure)
            self._keep(key, pairs[part], wanted[part], rows)
            self.progress("Comparing photos", start + len(part), len(new))
        self.tally.compared += len(new)
        return np.asarray(wanted["values"], float)

    def _measured(
        self,
        pairs: Ints,
        extractor: Extractor,
        load: Callable[[bytes], Any],
        measure: Callable[[Any, Any], Any],
    ) -> Floats:
        pictures = np.unique(pairs)
        loaded = dict(
            zip(pictures.tolist(), map(load, self.values(extractor, pictures)), strict=True)
        )

        def work(part: Ints) -> list[Any]:
            return [measure(loaded[first], loaded[second]) for first, second in part.tolist()]

        parts = in_threads(work, np.array_split(pairs, 1 + len(pairs) // _PAIRS_PER_JOB))
        return np.reshape([value for part in parts for value in part], (len(pairs), -1))

    def _keep(self, key: str, pairs: Ints, records: Any, rows: dict[bytes, bytes]) -> None:
        changed = set()
        for (first, second), record in zip(pairs.tolist(), records, strict=True):
            if (owner := self.digests[first]) not in self.held and (
                self.digests[second] not in self.held
            ):
                rows[owner] = rows.get(owner, b"") + record.tobytes()
                changed.add(owner)
        if changed:
            with open_store() as store:
                store.save([], [(key, owner, rows[owner]) for owner in changed])

    def _values(self, key: str, digests: Sequence[bytes]) -> list[bytes]:
        found = {digest: self.held[digest][key] for digest in self.held.keys() & digests}
        if wanted := sorted(set(digests) - found.keys()):
            with open_store() as store:
                found |= store.values(key, wanted)
        try:
            return [found[digest] for digest in digests]
        except KeyError:
            raise ExemplaError("The index was cleared while in use. Start again.") from None
