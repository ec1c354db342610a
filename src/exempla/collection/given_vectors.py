"""Photos paired with the caller's own vectors. No photo is opened, unless for its date or kind."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from exempla._base.arrays import Floats
from exempla._base.errors import UsageError
from exempla.collection import Collection
from exempla.collection.feature_cache import FeatureCache
from exempla.collection.inputs import Listed, thumbnail_input
from exempla.collection.photo_features import PhotoFeatures
from exempla.collection.reading import read_selection
from exempla.collection.scope import Scope
from exempla.collection.selection import no_photos, select
from exempla.collection.title import title_of
from exempla.photos.files import reason_for
from exempla.photos.photo import Photo

type Embeddings = ArrayLike | os.PathLike[str]


def collect_with_vectors(
    sources: Sequence[Listed], scope: Scope, cache: FeatureCache, rows: Floats
) -> Collection:
    """`rows` is (n_inputs, n_features), in the order in which the sources list their photos."""
    selection = select(sources, scope, cache, as_listed=True)
    if len(selection.inputs) != len(rows):
        raise UsageError(
            f"There are {len(selection.inputs)} photos and {len(rows)} embeddings. "
            "Each photo needs one row, in the same order."
        )
    if scope.is_dated:
        selection.images, selection.undated = {}, selection.undated + len(selection.images)
    files, chosen = selection.files, [*selection.files, *selection.images]
    if scope.kinds:
        chosen = list(read_selection(selection, scope, cache))
    photos = [
        Photo(index, files[index].path if index in files else None)
        for index in sorted(chosen, key=selection.name_order)
    ]
    if not photos:
        raise no_photos(selection, scope)
    vectors = rows[[photo.index for photo in photos]].astype(np.float32, copy=False)
    if len(bad := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        raise UsageError(
            f"Row {photos[bad[0]].index} of the embeddings, for {photos[bad[0]]}, "
            "has NaN or infinity."
        )
    skipped, unread = tuple(sorted(set(selection.skipped))), PhotoFeatures.of(cache, [], [])
    return Collection(
        photos,
        selection.inputs,
        tuple(map(thumbnail_input, selection.inputs)),
        skipped,
        selection.undated,
        unread,
        vectors,
        title=title_of(sources),
    )


def rows_of(embeddings: Any) -> Floats:
    """An array, or a .npy file mapped into memory, checked to be (n_rows, n_features)."""
    name = "The embeddings"
    if isinstance(embeddings, str | os.PathLike):
        name = f"The embeddings in {os.fspath(embeddings)}"
        try:
            embeddings = np.lib.format.open_memmap(embeddings, mode="r")
        except (OSError, ValueError) as error:
            raise UsageError(
                f"{name} cannot be read as a .npy array: {reason_for(error)}"
            ) from error
    vectors = np.asarray(embeddings)
    if vectors.ndim != 2 or vectors.dtype.kind not in "biuf" or not vectors.shape[1]:
        raise UsageError(
            f"{name} must be a row of numbers for each photo, "
            f"not {vectors.dtype} of shape {vectors.shape}."
        )
    return vectors
