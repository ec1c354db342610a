"""Photos described by an extractor, or paired with the caller's own vectors."""

import os
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from exempla.arrays import Floats
from exempla.errors import UsageError
from exempla.features import embedder_named
from exempla.index.shelf import Shelf
from exempla.photos.files import reason_for
from exempla.tasks.collection import (
    Collection,
    collect,
    no_photos,
    plainest_first,
    sorted_out,
    within_dates,
)
from exempla.tasks.inputs import Sources, inputs_of
from exempla.tasks.results import Photo
from exempla.tasks.scope import Scope

Embeddings: TypeAlias = ArrayLike | os.PathLike[str]


def embedded(
    sources: Sources, features: str | Path | None, embeddings: Embeddings | None, scope: Scope
) -> Collection:
    if embeddings is None:
        return collect(sources, embedder_named(features or "dinov2"), scope)
    if features is not None:
        raise UsageError("Give features or embeddings, not both.")
    inputs = inputs_of(sources, scope.exclude, scope.progress, as_listed=True)
    rows = _vectors_of(embeddings)
    if len(inputs) != len(rows):
        raise UsageError(
            f"There are {len(inputs)} photos and {len(rows)} embeddings. "
            "Each photo needs one row, in the same order."
        )
    files, images, skipped = sorted_out(inputs)
    files, undated = within_dates(files, scope)
    if scope.is_dated:
        images, undated = {}, undated + len(images)
    photos = [
        Photo(index, files[index].path if index in files else None)
        for index in sorted([*files, *images], key=lambda index: plainest_first(index, files))
    ]
    if not photos:
        raise no_photos(skipped, scope, undated)
    vectors = rows[[photo.index for photo in photos]].astype(np.float32, copy=False)
    if len(bad := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        raise UsageError(
            f"Row {photos[bad[0]].index} of the embeddings, for {photos[bad[0]]}, "
            "has NaN or infinity."
        )
    unread = tuple(sorted(set(skipped)))
    return Collection(photos, inputs, unread, scope, Shelf([]), None, vectors, 0, undated)


def _vectors_of(embeddings: Any) -> Floats:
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
