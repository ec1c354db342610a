"""Sort out what a caller passed as photos: folders, paths, PIL images or arrays."""

import hashlib
import io
import os
from collections.abc import Iterable, Sequence
from itertools import groupby
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from exempla.errors import UsageError
from exempla.photos.decoding import decode
from exempla.photos.files import PhotoFile, Skipped, UnreadableError, reason_for
from exempla.photos.finding import find_photos, listed_photos
from exempla.photos.picture import Picture, image_of, picture_of
from exempla.progress import Progress

InMemory: TypeAlias = Image.Image | NDArray[Any] | io.BytesIO
Source: TypeAlias = str | os.PathLike[str] | InMemory
Sources: TypeAlias = Source | Iterable[Source]
Input: TypeAlias = PhotoFile | Skipped | InMemory


def inputs_of(
    sources: Sources, exclude: Sequence[str], progress: Progress, *, as_listed: bool
) -> list[Input]:
    """Each photo once, files by path. Or, `as_listed`, an entry for everything named, in order."""
    given = _items(sources)
    if not as_listed and all(isinstance(item, str) for item in given):
        files, skipped = find_photos(map(str, given), exclude, progress)
        return [*files, *skipped]
    inputs: list[Input] = []
    for are_paths, run in groupby(given, key=lambda item: isinstance(item, str)):
        items = list(run)
        inputs += (
            listed_photos(map(str, items), exclude)
            if are_paths
            else [item for item in items if not isinstance(item, str)]
        )
    return inputs


def check_count(count: int, name: str) -> None:
    if not isinstance(count, Integral) or count < 1:
        raise UsageError(f"{name} must be a whole number from 1, not {count!r}.")


def picture_from_memory(image: InMemory, pixels: int) -> Picture:
    if isinstance(image, io.BytesIO):  # A file's content.
        return decode(io.BytesIO(image.getvalue()), "", pixels)
    try:
        return picture_of(image if isinstance(image, Image.Image) else image_of(image), pixels)
    except (OSError, ValueError, ZeroDivisionError) as error:  # Pillow loads a file only now.
        raise UnreadableError(reason_for(error)) from error


def digest_of(image: InMemory, features: bytes) -> bytes:
    """Features alone could miss a small change, and pixels alone a palette or a tag."""
    if isinstance(image, io.BytesIO):
        return hashlib.sha256(features + image.getvalue()).digest()
    return hashlib.sha256(features + image.tobytes()).digest()


def _items(sources: Sources) -> list[str | InMemory]:
    if isinstance(sources, np.ndarray) and sources.dtype.kind not in "OSU":
        if sources.ndim < 3:
            raise UsageError(
                f"An array of shape {sources.shape} is not a stack of images. Pass vectors as "
                "embeddings= beside their photos, or cluster them with "
                "FastSparseAffinityPropagation."
            )
        is_one_image = sources.ndim == 3 and sources.shape[2] in {1, 3, 4}
        return [sources] if is_one_image else list(sources)
    if isinstance(sources, str | bytes | os.PathLike | Image.Image | io.BytesIO):
        sources = [sources]
    items: list[str | InMemory] = []
    for source in sources:
        if isinstance(source, str | bytes | os.PathLike):
            if not (path := os.fsdecode(source)):
                raise UsageError("A path is empty.")
            items.append(path if os.path.lexists(path) else os.path.expanduser(path))
        elif isinstance(source, Image.Image | io.BytesIO):
            items.append(source)
        elif hasattr(source, "__array__"):
            items.append(np.asarray(source))
        else:
            raise UsageError(
                f"A photo must be a path, a PIL image or an array, not {type(source).__name__}."
            )
    return items
