"""Arrays that were worked out for a whole collection, kept so that a repeated question is quick."""

import hashlib
import io
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from exempla import __version__
from exempla.collection.in_memory import MemoryPhoto
from exempla.collection.photo_features import PhotoFeatures
from exempla.features.time_and_place import TimeAndPlace
from exempla.photos.picture import DECODER

# Raise it when any value that is kept here would come out otherwise. A release renews it anyway.
_NAME = "remembered-3"
_MOST = 32  # Values of one name. The oldest goes first.


class Remembered:
    """Values go by the content and the dates of all photos, and by whatever else they depend on.

    Nothing is kept for images in memory, or for photos that were not read. Pruning drops all.
    """

    def __init__(self, features: PhotoFeatures, *, is_on: bool) -> None:
        self._features, self._is_on = features, is_on

    def array(self, compute: Callable[[], Any], name: str, *inputs: Any) -> Any:
        """What `compute` gives. `inputs` are the arrays, numbers and text that decide that."""
        if not self._is_on or self._photos_digest is None:
            return compute()
        key = f"{_NAME}:{name},{__version__}/{DECODER}"
        hashed, cache = hashlib.sha256(self._photos_digest), self._features.cache
        for value in map(np.asarray, inputs):
            hashed.update(f"{value.dtype}{value.shape}".encode() + value.tobytes())
        digest = hashed.digest()
        if stored := cache.index.values(key, [digest]).get(digest):
            return np.load(io.BytesIO(stored))
        failed_before, found = cache.tally.failed, compute()
        if cache.tally.failed == failed_before:  # Otherwise another try may do better.
            np.save(packed := io.BytesIO(), found)
            with cache.index.opened() as store:
                store.save([], [(key, digest, packed.getvalue())])
                store.keep_latest(key, _MOST)
        return found

    @cached_property
    def _photos_digest(self) -> bytes | None:
        features = self._features
        if not len(features) or any(isinstance(each, MemoryPhoto) for each in features.sources):
            return None
        captures = features.table(TimeAndPlace()).tobytes()
        return hashlib.sha256(b"".join(features.digests) + captures).digest()
