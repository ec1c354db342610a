"""A library's photos at one moment, and what has been worked out about them so far."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import count
from typing import cast

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla._base.errors import MissingError, UsageError
from exempla.collection import Collection
from exempla.collection.usual import USUALLY
from exempla.features import Embedder, Extractor, index_key, with_byproducts
from exempla.features.dinov2 import is_dinov2
from exempla.matching import Matcher, matcher_named
from exempla.tasks.matching_part import matching_part
from exempla.tasks.originals import find_originals
from exempla.tasks.overview import Overview
from exempla.tasks.roll import Roll
from exempla.tasks.scene_finder import SceneFinder
from exempla.tasks.summarizing import Summarizer
from exempla.tasks.word_index import WordIndex

_numbers = count(1)


def _once[**Arguments, Value](work: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """A thread that asks for what another is working out waits for that."""
    remembered, lock = cast(Callable[Arguments, Value], lru_cache(4)(work)), threading.Lock()

    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Value:
        with lock:
            return remembered(*arguments, **keywords)

    return call


class Snapshot:
    """`originals`, `summarizer`, `overview`, `scene_finder` and `word_index` each work once."""

    def __init__(self, collection: Collection) -> None:
        self.collection, self.number = collection, next(_numbers)
        self.originals = _once(partial(find_originals, collection))
        self.summarizer = _once(lambda: Summarizer(self._roll(collection.embedder), self.vectors))
        self.overview = _once(lambda: Overview(self.summarizer(), len(collection.photos)))
        self.scene_finder = _once(self._new_scene_finder)
        self.word_index = _once(lambda: WordIndex(collection, self.originals()))
        self._about = _once(self._new_part)

    @property
    def vectors(self) -> Floats:
        """(n_photos, n_features)"""
        if self.collection.vectors is None:
            raise UsageError("This library has no vectors, as it was made with features=False.")
        return self.collection.vectors

    @property
    def has_dinov2(self) -> bool:
        """Whether its vectors are that model's."""
        return is_dinov2(self.collection.embedder)

    @cached_property
    def input_order(self) -> Ints:
        """The photos' positions, in the order in which the caller gave them."""
        return np.argsort(self.collection.indices)

    def position(self, digest: bytes) -> int:
        if digest not in self.collection.position_of:
            raise MissingError(f"There is no photo {digest.hex()} here.")
        return self.collection.position_of[digest]

    def about(self, words: str) -> Snapshot:
        """The photos that match, of those that are embedded."""
        return self._about(words, self.word_index().waiting)

    def require(self, extractors: Sequence[Extractor]) -> None:
        """Compute in one pass those of these features that were not computed at loading."""
        usual = self.collection.cache.usual
        if new := [each for each in extractors if index_key(each) not in map(index_key, usual)]:
            self.collection.features.compute(new)
            usual += new

    def _new_scene_finder(self, matcher: str | Matcher) -> SceneFinder:
        matcher = matcher_named(matcher)
        self.require([*with_byproducts(matcher.embedder), *USUALLY])
        return SceneFinder(self._roll(matcher.embedder), matcher)

    def _new_part(self, words: str, _waiting: int) -> Snapshot:
        return Snapshot(matching_part(self.collection, words, self.word_index().log_odds(words)))

    def _roll(self, embedder: Embedder | None) -> Roll:
        """Whoever chose another model may have no way to download DINOv2."""
        return Roll(self.collection, self.originals(), with_model=is_dinov2(embedder))
