"""The part of a collection that matches some words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from exempla._base.arrays import Floats, indices_where
from exempla._base.text import counted, printable
from exempla.collection import Collection
from exempla.collection.selection import NoPhotosError

_SURE = 4  # Log odds, from which a photo counts in full.
_LEAST_RELEVANCE = 0.1


def matching_part(
    collection: Collection, words: str, log_odds: Floats, also: Sequence[int] = ()
) -> Collection:
    """The photos whose (n_photos,) `log_odds` are positive, and `also` those with these indices."""
    if not (is_match := log_odds > 0).any():
        among = counted(len(log_odds), "photo")
        raise NoPhotosError(f"Found no match for “{printable(words)}” among {among}.")
    photos = indices_where(is_match | np.isin(collection.indices, also))
    relevance = np.clip(log_odds[photos] / _SURE, _LEAST_RELEVANCE, 1)
    return replace(collection.subset(photos), about=words, relevance=relevance)
