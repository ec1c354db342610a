"""The photos' vectors for words. Those that the index lacks are made the likeliest first."""

import threading
from dataclasses import replace
from functools import cached_property

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices, indices_where
from exempla.cluster.fsap import fsap
from exempla.cluster.problem import Problem
from exempla.cluster.spaces import Space, space_of
from exempla.collection import Collection
from exempla.features.dinov2 import Dinov2
from exempla.features.siglip import Siglip
from exempla.features.siglip.model import WIDTH
from exempla.matching.words import fitted_rule

_LOADED_AT_ONCE = 10_000
_MOST_EXEMPLARS, _SAMPLE = 200, 5000


class WordIndex:
    """Only originals are embedded. A picture here is a position among them."""

    def __init__(self, collection: Collection, original_of: Ints) -> None:
        self._collection = collection
        self._originals, self._picture_of = np.unique(original_of, return_inverse=True)
        self._features = collection.features.subset(self._originals)
        size = len(self._originals)
        self._vectors, self._is_waiting = np.zeros((size, WIDTH), np.float32), np.ones(size, bool)
        self._rivals = np.zeros(size, np.float32)
        # For each picture the most alike that is embedded, and how far away that is.
        self._guides, self._distances = all_indices(size), np.full(size, np.inf)
        self._embedding = threading.Lock()
        for pictures in np.array_split(all_indices(size), 1 + size // _LOADED_AT_ONCE):
            self._take(self._features.stored(Siglip(), pictures))

    def __len__(self) -> int:
        return len(self._originals)

    @property
    def waiting(self) -> int:
        """How many pictures are not embedded yet."""
        return int(np.count_nonzero(self._is_waiting))

    def log_odds(self, words: str) -> Floats:
        """(n_photos,): that each matches. Minus infinity for those that are waiting."""
        Siglip().prepare(self._collection.cache.progress)
        return self._of_pictures(words)[self._picture_of]

    def embed(self, words: str, most: int) -> None:
        """So many more: first exemplars, then the pictures most like those that match best."""
        with self._embedding:
            if self.waiting <= most:
                self._embed(indices_where(self._is_waiting))
                return
            Siglip().prepare(self._collection.cache.progress)
            pictures = self._exemplars[self._is_waiting[self._exemplars]][:most]
            self._embed(pictures)
            self._follow(self._exemplars)
            waiting = indices_where(self._is_waiting)
            hopes = self._of_pictures(words)[self._guides[waiting]]
            order = np.lexsort((self._distances[waiting], -hopes))
            self._embed(pictures := waiting[order[: most - len(pictures)]])
            self._follow(pictures)

    @cached_property
    def _looks(self) -> Space:
        return space_of(self._features.table(self._collection.embedder or Dinov2()))

    @cached_property
    def _exemplars(self) -> Ints:
        """Pictures are in the order of their digests, so the first are a random sample."""
        sample = self._features.table(self._collection.embedder or Dinov2())[:_SAMPLE]
        count = min(int(np.sqrt(len(self))), _MOST_EXEMPLARS)
        return fsap(Problem.of(space_of(sample)), count).exemplars

    def _of_pictures(self, words: str) -> Floats:
        is_waiting = self._is_waiting.copy()  # Another thread may be embedding.
        log_odds = fitted_rule().log_odds(self._vectors, self._rivals, words)
        return np.where(is_waiting, -np.inf, log_odds)

    def _embed(self, pictures: Ints) -> None:
        cache, before = self._features.cache, len(self) - self.waiting

        def progress(activity: str, done: int = 0, total: int | None = None) -> None:
            """One count for all rounds."""
            cache.progress(activity, *((before + done, len(self)) if total else ()))

        features = replace(self._features, cache=replace(cache, progress=progress))
        self._take(dict(zip(pictures.tolist(), features.values(Siglip(), pictures), strict=True)))

    def _take(self, values: dict[int, bytes]) -> None:
        pictures = np.fromiter(values, np.int32)
        vectors = np.frombuffer(b"".join(values.values()), Siglip.dtype).astype(np.float32)
        self._vectors[pictures], self._rivals[pictures] = vectors, fitted_rule().rivals(vectors)
        self._is_waiting[pictures] = False

    def _follow(self, pictures: Ints) -> None:
        """Make those of these that are embedded the guides of the pictures most like them."""
        if len(pictures := pictures[~self._is_waiting[pictures]]):
            waiting = indices_where(self._is_waiting)
            nearest, distances = (at[:, 0] for at in self._looks.nearest(waiting, pictures, 1))
            is_nearer = distances < self._distances[waiting]
            self._guides[waiting[is_nearer]] = nearest[is_nearer]
            self._distances[waiting[is_nearer]] = distances[is_nearer]
