"""From a caller's sources to photos with features, which every task starts from.

`intake.collect` makes a `Collection`, and is the only way in.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from exempla._base.arrays import Floats, Ints, indices_where
from exempla.collection.feature_cache import FeatureCache
from exempla.collection.inputs import Input, ThumbnailInput
from exempla.collection.photo_features import PhotoFeatures
from exempla.collection.remembered import Remembered
from exempla.features import Embedder
from exempla.photos.files import Skipped
from exempla.photos.photo import Photo


@dataclass(frozen=True)
class Collection:
    """Photos in the order of their digests, so that no result depends on the caller's order.

    Tasks name a photo by its position in `photos`. Its `index` is its place in `inputs`.
    """

    photos: list[Photo]
    inputs: Sequence[Input]
    thumbnail_inputs: tuple[ThumbnailInput, ...]  # One for each input. Subsets share them.
    skipped: tuple[Skipped, ...]
    undated: int  # How many photos were left out for having no date.
    features: PhotoFeatures  # In the photos' order. Empty if the caller gave the vectors.
    # What summaries compare, (n_photos, n_features), and what gave it. `features.table` gives the
    # vectors of any other embedder.
    vectors: Floats | None = None
    embedder: Embedder | None = None
    is_chosen_by_kind: bool = False
    title: str = "Photos"
    unread: int = 0  # The files that `Scope.most_new` has left for later.
    # Whether it was cut or changed for one question. Nothing about it is then worth remembering.
    is_part: bool = False
    # If these are the photos that match some words: the words, and (n_photos,) weights up to 1.
    about: str = ""
    relevance: Floats | None = None
    # If the caller's texts are blended into `vectors`: (n_photos,), equal for equal texts.
    text_numbers: Ints | None = None

    @property
    def cache(self) -> FeatureCache:
        return self.features.cache

    @property
    def is_read(self) -> bool:
        """Whether the photos have digests and features. With the caller's vectors they do not."""
        return len(self.features) > 0

    @cached_property
    def indices(self) -> Ints:
        """(n_photos,): each one's place in `inputs`."""
        return np.array([photo.index for photo in self.photos], np.int32)

    @cached_property
    def truncated(self) -> list[Photo]:
        return [photo for photo in self.photos if photo.truncated]

    @cached_property
    def position_of(self) -> dict[bytes, int]:
        """By digest, the first photo that has it."""
        return {digest: at for at, digest in reversed(list(enumerate(self.features.digests)))}

    @cached_property
    def first_identical(self) -> Ints:
        """(n_photos,): the first photo with the same content as each."""
        digests = self.features.digests
        is_new = np.array([True, *map(bytes.__ne__, digests[1:], digests, strict=False)])
        return np.asarray(indices_where(is_new)[np.cumsum(is_new) - 1])

    @cached_property
    def remembered(self) -> Remembered:
        return Remembered(self.features, is_on=not self.is_part)

    def subset(self, photos: Ints) -> Self:
        """These of the photos. The positions must rise."""

        def cut(values: Any) -> Any:
            return None if values is None else values[photos]

        return replace(
            self,
            photos=[self.photos[at] for at in photos.tolist()],
            features=self.features.subset(photos) if self.is_read else self.features,
            vectors=cut(self.vectors),
            relevance=cut(self.relevance),
            text_numbers=cut(self.text_numbers),
            is_part=True,
        )
