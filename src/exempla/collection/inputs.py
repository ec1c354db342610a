"""Sort out what a caller passed as photos: folders, paths, PIL images or arrays."""

import io
import os
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np
from PIL import Image

from exempla._base.errors import UsageError
from exempla._base.progress import Progress
from exempla.collection.in_memory import GivenImage, MemoryPhoto
from exempla.collection.scope import Scope
from exempla.features import index_key
from exempla.features.thumbnail import Thumbnail
from exempla.photos.files import PhotoFile, Skipped
from exempla.photos.finding import find_photos, listed_photos

type Source = str | os.PathLike[str] | GivenImage
type Sources = Source | Iterable[Source]
type Listed = str | MemoryPhoto  # A source after its check.
type Input = PhotoFile | Skipped | MemoryPhoto
# What a report makes a picture from: a file, a thumbnail, or an image that was never read.
type ThumbnailInput = PhotoFile | bytes | GivenImage | None


def listed(sources: Sources) -> list[Listed]:
    """Each source as a path or as an image in memory. Nothing is searched or read yet."""
    if isinstance(sources, np.ndarray) and sources.dtype.kind not in "OSU":
        if sources.ndim < 3:
            raise UsageError(
                f"An array of shape {sources.shape} is not a stack of images. Pass vectors as "
                "embeddings= beside their photos, or cluster them with "
                "FastSparseAffinityPropagation."
            )
        is_one_image = sources.ndim == 3 and sources.shape[2] in {1, 3, 4}
        sources = [sources] if is_one_image else list(sources)
    if isinstance(sources, str | bytes | os.PathLike | Image.Image | io.BytesIO):
        sources = [sources]
    items: list[Listed] = []
    # One for each object, since two threads must not load the same PIL image.
    images: dict[int, MemoryPhoto] = {}
    for source in sources:
        if isinstance(source, str | bytes | os.PathLike):
            if not (path := os.fsdecode(source)):
                raise UsageError("A path is empty.")
            items.append(path if os.path.lexists(path) else os.path.expanduser(path))
        elif isinstance(source, Image.Image | io.BytesIO):
            items.append(images.setdefault(id(source), MemoryPhoto(source)))
        elif hasattr(source, "__array__"):
            items.append(MemoryPhoto(np.asarray(source)))
        else:
            raise UsageError(
                f"A photo must be a path, a PIL image or an array, not {type(source).__name__}."
            )
    return items


def find_inputs(
    sources: Sequence[Listed], scope: Scope, progress: Progress, *, as_listed: bool
) -> list[Input]:
    """In order: each photo once, or if `as_listed` an entry for everything that is named."""
    if not as_listed and all(isinstance(item, str) for item in sources):
        files, skipped = find_photos(
            map(str, sources), scope.exclude, progress, download=scope.download
        )
        return [*files, *skipped]
    inputs: list[Input] = []
    for are_paths, run in groupby(sources, key=lambda item: isinstance(item, str)):
        items = list(run)
        inputs += (
            listed_photos(map(str, items), scope.exclude, download=scope.download)
            if are_paths
            else [item for item in items if not isinstance(item, str)]
        )
    return inputs


def thumbnail_input(source: Input) -> ThumbnailInput:
    if isinstance(source, MemoryPhoto):
        return source.features.get(index_key(Thumbnail()), source.image)
    return source if isinstance(source, PhotoFile) else None
