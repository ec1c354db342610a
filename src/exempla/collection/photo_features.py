"""The features of a numbered list of photos, as arrays."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, all_indices
from exempla._base.threads import in_threads
from exempla.collection.feature_cache import FeatureCache, PhotoSource
from exempla.collection.in_memory import MemoryPhoto
from exempla.features import Extractor, index_key
from exempla.features.rotated import rotated
from exempla.index.pairs import PairCache
from exempla.matching import PairMeasure

_ROWS_AT_ONCE = 20_000
_PAIRS_AT_ONCE, _PAIRS_PER_JOB = 1000, 20


@dataclass(frozen=True)
class PhotoFeatures:
    """What matchers know as `Pictures`. Its methods compute whatever the index lacks.

    `pictures` are positions in this list, and `pairs` are (n_pairs, 2) positions.
    """

    cache: FeatureCache
    digests: Sequence[bytes]
    sources: Sequence[PhotoSource]
    degrees: Ints  # By which each is rotated before its features are computed, mostly 0.
    _tables: dict[str, Any] = field(default_factory=dict)
    # Gives a table from the lists that this one was made of, or None if it must be loaded.
    _inherit: Callable[[Extractor], Any] = field(default=lambda extractor: None)

    @classmethod
    def of(
        cls, cache: FeatureCache, digests: Sequence[bytes], sources: Sequence[PhotoSource]
    ) -> PhotoFeatures:
        return cls(cache, digests, sources, np.zeros(len(digests), np.int16))

    def __len__(self) -> int:
        return len(self.digests)

    def subset(self, pictures: Ints) -> PhotoFeatures:
        def inherit(extractor: Extractor) -> Any:
            table = self._tables.get(index_key(extractor))
            return None if table is None else table[pictures]

        degrees = self.degrees[pictures]
        return PhotoFeatures(self.cache, *self._photos(pictures), degrees, _inherit=inherit)

    def rotated(self, pictures: Ints, degrees: Ints) -> PhotoFeatures:
        """These pictures, each rotated anticlockwise by 90, 180 or 270 degrees."""
        return PhotoFeatures(self.cache, *self._photos(pictures), degrees)

    def joined(self, other: PhotoFeatures) -> PhotoFeatures:
        """These pictures, and then the other's."""
        digests, sources = [*self.digests, *other.digests], [*self.sources, *other.sources]
        degrees = np.concatenate([self.degrees, other.degrees])

        def inherit(extractor: Extractor) -> Any:
            return np.concatenate([part.table(extractor) for part in (self, other) if len(part)])

        return PhotoFeatures(other.cache, digests, sources, degrees, _inherit=inherit)

    def compute(self, extractors: Sequence[Extractor], pictures: Ints | None = None) -> None:
        """Several features at once, which share a decode and a run of their model."""
        pictures = all_indices(len(self)) if pictures is None else pictures
        parts, before = list(self._by_rotation(pictures)), 0

        def progress(activity: str, done: int = 0, total: int | None = None) -> None:
            """One count for all rotations."""
            self.cache.progress(activity, before + done, len(pictures))

        cache = replace(self.cache, progress=progress) if len(parts) > 1 else self.cache
        for degrees, photos in parts:
            cache.compute([rotated(each, degrees) for each in extractors], photos)
            before += len(photos)

    def values(self, extractor: Extractor, pictures: Ints) -> list[bytes]:
        """One feature of these pictures, as it is stored."""
        found = {
            degrees: self.cache.values(rotated(extractor, degrees), photos)
            for degrees, photos in self._by_rotation(pictures)
        }
        wanted = zip(self.degrees[pictures].tolist(), pictures.tolist(), strict=True)
        return [found[degrees][self.digests[at]] for degrees, at in wanted]

    def available(self, extractor: Extractor, pictures: Ints) -> dict[int, bytes]:
        """Like `values` of unrotated pictures, by position, without those that cannot give it."""
        found = self.cache.available(extractor, dict(zip(*self._photos(pictures), strict=True)))
        return self._by_position(found, pictures)

    def stored(self, extractor: Extractor, pictures: Ints) -> dict[int, bytes]:
        """Like `available`, without computing anything."""
        found = self.cache.stored(extractor, dict(zip(*self._photos(pictures), strict=True)))
        return self._by_position(found, pictures)

    def table(self, extractor: Extractor) -> Any:
        """One feature of all pictures: (n,) records of its `dtype`, or (n, n_features) float32."""
        if (key := index_key(extractor)) not in self._tables:
            table = self._inherit(extractor)
            self._tables[key] = self._load_table(extractor) if table is None else table
        return self._tables[key]

    def replace_table(self, extractor: Extractor, table: Any) -> None:
        """For a feature that more than a file's content has a say in. Subsets inherit it."""
        self._tables[index_key(extractor)] = table

    def measure_pairs(self, measure: PairMeasure, pairs: Ints) -> Floats:
        """(n_pairs, measure.width), from the index or else from the pictures' features."""

        def measure_new(new: Ints) -> Iterator[Any]:
            for extractor in measure.inputs:
                if extractor.source:  # All at once, for one line of progress.
                    self.compute([extractor], np.unique(new))
            for start in range(0, len(new), _PAIRS_AT_ONCE):
                yield from self._compared(measure, new[start : start + _PAIRS_AT_ONCE])

        key = "/".join([measure.key, *map(index_key, measure.inputs)])
        return self.cached_pairs(key, measure.width, pairs, measure_new)

    def cached_pairs(
        self, key: str, width: int, pairs: Ints, measure_new: Callable[[Ints], Iterable[Any]]
    ) -> Floats:
        """(n_pairs, width), from the index or else from `measure_new`, which gets the new pairs.

        A pair is measured once, whichever way round it is given: see `are_reversed`. A row with NaN
        stands for a failure that may pass, and is not stored.
        """
        pairs = np.where(self.are_reversed(pairs)[:, None], pairs[:, ::-1], pairs)
        in_memory = {
            digest: source.features
            for digest, source in zip(*self._photos(np.unique(pairs)), strict=True)
            if isinstance(source, MemoryPhoto)
        }
        stored = PairCache(self.cache.index, in_memory, key, width, self.digests, self._ids)
        values, new = stored.look_up(pairs)
        rows = iter(measure_new(pairs[new]) if len(new) else ())
        for start in range(0, len(new), _PAIRS_AT_ONCE):
            part = new[start : start + _PAIRS_AT_ONCE]
            values[part] = np.reshape(list(islice(rows, len(part))), (-1, width))
            stored.add(pairs[part], values[part])
            self.cache.progress("Comparing photos", start + len(part), len(new))
        self.cache.tally.compared += len(new)
        self.cache.tally.failed += int(np.isnan(values[new]).any(axis=1).sum())
        return values.astype(float)

    def are_reversed(self, pairs: Ints) -> Mask:
        """(n_pairs,): whether each is measured from its second picture to its first."""
        return np.asarray(self._ids[pairs[:, 0]] > self._ids[pairs[:, 1]])

    def in_order(self, pairs: Ints, values: Floats) -> Floats:
        """(n_pairs, 2) measured values, one for each picture of a pair, in the order of `pairs`."""
        return np.where(self.are_reversed(pairs)[:, None], values[:, ::-1], values)

    @cached_property
    def _ids(self) -> Any:
        """(n,) uint64 that name each picture's content and rotation."""
        names = (
            hashlib.sha256(b"%b turned %d" % (digest, degrees)).digest() if degrees else digest
            for digest, degrees in zip(self.digests, self.degrees.tolist(), strict=True)
        )
        return np.frombuffer(b"".join(name[:8] for name in names), "<u8")

    def _photos(self, pictures: Ints) -> tuple[list[bytes], list[PhotoSource]]:
        positions = pictures.tolist()
        return [self.digests[at] for at in positions], [self.sources[at] for at in positions]

    def _by_position(self, found: dict[bytes, bytes], pictures: Ints) -> dict[int, bytes]:
        digests = self.digests
        return {at: found[digests[at]] for at in pictures.tolist() if digests[at] in found}

    def _by_rotation(self, pictures: Ints) -> Iterator[tuple[int, dict[bytes, PhotoSource]]]:
        for degrees in set(self.degrees[pictures].tolist()):
            chosen = pictures[self.degrees[pictures] == degrees]
            yield degrees, dict(zip(*self._photos(chosen), strict=True))

    def _load_table(self, extractor: Extractor) -> Any:
        packed = bytearray()
        for part in np.array_split(all_indices(len(self)), 1 + len(self) // _ROWS_AT_ONCE):
            packed += b"".join(self.values(extractor, part))
        if extractor.dtype is None:
            return np.frombuffer(packed, "<f4").reshape(len(self), -1)
        return np.frombuffer(packed, extractor.dtype)

    def _compared(self, measure: PairMeasure, pairs: Ints) -> Iterator[Any]:
        pictures = np.unique(pairs)
        values = zip(*(self.values(each, pictures) for each in measure.inputs), strict=True)
        loads = in_threads(lambda own: measure.load(*own), values)
        loaded = dict(zip(pictures.tolist(), loads, strict=True))

        def work(part: Ints) -> list[Any]:
            return [measure.compare(loaded[first], loaded[other]) for first, other in part.tolist()]

        for part in in_threads(work, np.array_split(pairs, 1 + len(pairs) // _PAIRS_PER_JOB)):
            yield from part
