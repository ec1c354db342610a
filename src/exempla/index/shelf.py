"""The features of a numbered list of pictures, and what was measured between them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any, Self

import numpy as np

from exempla.arrays import Floats, Ints, Mask
from exempla.errors import ExemplaError
from exempla.features import Extractor
from exempla.features.thumbnail import Thumbnail, turned_thumbnail
from exempla.index.pairs import PairCache
from exempla.index.reading import derive
from exempla.index.store import open_store
from exempla.index.workers import THREADS, Workers
from exempla.progress import Progress, unwatched
from exempla.threads import in_threads

_AT_ONCE = 1000
_PAIRS_PER_JOB = 20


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

    def derive(self, extractors: Sequence[Extractor], pictures: Ints) -> None:
        """Compute features from the thumbnails of those pictures that lack any of them."""
        digests = {self.digests[at] for at in pictures.tolist()}
        keys, work = [extractor.key for extractor in extractors], partial(derive, extractors)
        in_memory = [
            (digest, self.held[digest][Thumbnail.key])
            for digest in digests & self.held.keys()
            if not self.held[digest].keys() >= set(keys)
        ]
        for (digest, _), own in zip(in_memory, in_threads(work, in_memory), strict=True):
            self.held[digest].update(zip(keys, own, strict=True))
        if not (stored := sorted(digests - self.held.keys())):
            return
        with open_store() as store, store.saving() as save:
            lacking = sorted(
                set().union(*(set(stored) - store.having(key, stored) for key in keys))
            )

            def jobs() -> Iterator[tuple[bytes, bytes]]:
                for start in range(0, len(lacking), _AT_ONCE):
                    batch = lacking[start : start + _AT_ONCE]
                    yield from zip(batch, self._values(Thumbnail.key, batch), strict=True)

            results = self.workers.map(work, jobs()) if lacking else ()
            for done, ((digest, _), values) in enumerate(results, 1):
                own = values or [b""] * len(keys)
                save([], [(key, digest, value) for key, value in zip(keys, own, strict=True)])
                self.progress("Looking closer", done, len(lacking))

    def between(
        self,
        key: str,
        pairs: Ints,
        extractors: Sequence[Extractor],
        load: Callable[..., Any],
        measure: Callable[[Any, Any], Any],
        width: int = 1,
    ) -> Floats:
        """For each pair, the `width` numbers that `measure` gives for its two pictures.

        `load` gets a picture's value of each extractor, and returns what `measure` takes.
        """

        def measured(new: Ints) -> Iterator[Any]:
            for extractor in extractors:
                self.derive([extractor], np.unique(new))
            for start in range(0, len(new), _AT_ONCE):
                yield from self._measured(new[start : start + _AT_ONCE], extractors, load, measure)

        return self.remembered(key, pairs, measured, width)

    def remembered(
        self, key: str, pairs: Ints, measured: Callable[[Ints], Iterable[Any]], width: int
    ) -> Floats:
        """(n_pairs, width), from the index or else from `measured`, which gets the new pairs.

        A pair is measured once, whichever way it is given: see `are_reversed`. A row with NaN
        stands for a failure that may pass, and is not kept.
        """
        pairs = np.where(self.are_reversed(pairs)[:, None], pairs[:, ::-1], pairs)
        cache = PairCache(key, width, self.digests, self._marks, self.held.keys())
        values, new = cache.look_up(pairs)
        rows = iter(measured(pairs[new]) if len(new) else ())
        for start in range(0, len(new), _AT_ONCE):
            part = new[start : start + _AT_ONCE]
            values[part] = np.reshape(list(islice(rows, len(part))), (-1, width))
            cache.keep(pairs[part], values[part])
            self.progress("Comparing photos", start + len(part), len(new))
        self.tally.compared += len(new)
        return values.astype(float)

    def are_reversed(self, pairs: Ints) -> Mask:
        """Which pairs are measured from their second picture to their first."""
        return np.asarray(self._marks[pairs[:, 0]] > self._marks[pairs[:, 1]])

    def in_order(self, pairs: Ints, values: Floats) -> Floats:
        """(n_pairs, 2) values, one for each picture of a pair, in the order of `pairs`."""
        return np.where(self.are_reversed(pairs)[:, None], values[:, ::-1], values)

    @cached_property
    def _marks(self) -> Any:
        return np.frombuffer(b"".join(digest[:8] for digest in self.digests), "<u8")

    def _measured(
        self,
        pairs: Ints,
        extractors: Sequence[Extractor],
        load: Callable[..., Any],
        measure: Callable[[Any, Any], Any],
    ) -> Iterator[Any]:
        pictures = np.unique(pairs)
        values = zip(*(self.values(extractor, pictures) for extractor in extractors), strict=True)
        loads = in_threads(lambda own: load(*own), values)
        loaded = dict(zip(pictures.tolist(), loads, strict=True))

        def work(part: Ints) -> list[Any]:
            return [measure(loaded[first], loaded[second]) for first, second in part.tolist()]

        for part in in_threads(work, np.array_split(pairs, 1 + len(pairs) // _PAIRS_PER_JOB)):
            yield from part

    def _values(self, key: str, digests: Sequence[bytes]) -> list[bytes]:
        found = {digest: self.held[digest][key] for digest in self.held.keys() & digests}
        if wanted := sorted(set(digests) - found.keys()):
            with open_store() as store:
                found |= store.values(key, wanted)
        try:
            return [found[digest] for digest in digests]
        except KeyError:
            raise ExemplaError("The index was cleared while in use. Start again.") from None
