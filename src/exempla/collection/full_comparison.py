"""Read two photos again at full size, to see whether one is a copy of the other."""

import hashlib
import io
import threading
from collections.abc import Iterator
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
from PIL import Image

from exempla._base.arrays import Ints
from exempla.collection.feature_cache import PhotoSource
from exempla.collection.in_memory import MemoryPhoto, picture_from_memory
from exempla.collection.photo_features import PhotoFeatures
from exempla.collection.workers import THREADS
from exempla.copies.changes import change_between
from exempla.copies.confirmation import originals_among
from exempla.features.fingerprint import Fingerprint, pixels_of
from exempla.features.thumbnail import Thumbnail
from exempla.photos.decoding import decode
from exempla.photos.files import UnreadableError
from exempla.photos.opening import opened
from exempla.photos.picture import Picture
from exempla.photos.readers import lock_if_huge

# Between thumbnails, which are compressed once more. Those of true copies differ by about 0.5.
_PLAINLY_CHANGED, _PLAINLY_CHANGED_IF_RESIZED = 1.5, 4
_QUICKLY_READ = 500_000  # Pixels. Larger pictures are first compared by their thumbnails.
_OVERSAMPLING = 16  # Pixels of the larger picture that are decoded for each of the smaller.
_AT_ONCE = 500
_few_at_once = threading.BoundedSemaphore(4)  # A comparison takes some 50 bytes a pixel.


class _Side(NamedTuple):
    source: PhotoSource
    digest: bytes
    pixels: int
    thumbnail: bytes
    is_preview: bool


def compared_in_full(features: PhotoFeatures, pairs: Ints) -> Iterator[tuple[float, float]]:
    """For each pair, whether each of the two is an original of the other. NaN if that failed."""
    fingerprints = features.table(Fingerprint())
    pixels, is_preview = pixels_of(fingerprints), fingerprints["is_preview"]

    def sides(photos: Ints) -> Iterator[_Side]:
        for at, jpeg in zip(photos.tolist(), features.values(Thumbnail(), photos), strict=True):
            source, digest = features.sources[at], features.digests[at]
            yield _Side(source, digest, int(pixels[at]), jpeg, bool(is_preview[at]))

    has_images = any(isinstance(features.sources[at], MemoryPhoto) for at in pairs.ravel().tolist())
    workers = THREADS if has_images else features.cache.workers
    for part in np.array_split(pairs, 1 + len(pairs) // _AT_ONCE):
        jobs = zip(range(len(part)), sides(part[:, 0]), sides(part[:, 1]), strict=True)
        found = {job[0]: leads for job, leads in workers.map(_compared, jobs)}
        yield from (found[number] or (np.nan, np.nan) for number in range(len(part)))


def _compared(job: tuple[int, _Side, _Side]) -> tuple[bool, bool] | None:
    """Whether each is an original of the other. None if a file is no longer as it was indexed."""
    _, *sides = job
    are_comparable = sides[0].is_preview == sides[1].is_preview
    if are_comparable and max(side.pixels for side in sides) > _QUICKLY_READ:
        one, two = (Image.open(io.BytesIO(side.thumbnail)) for side in sides)
        is_resized = sides[0].pixels != sides[1].pixels or sides[0].is_preview
        most = _PLAINLY_CHANGED_IF_RESIZED if is_resized else _PLAINLY_CHANGED
        if change_between(one, two, resampled=is_resized) > most:
            return False, False
    pixels = min(side.pixels for side in sides)
    try:
        with _few_at_once if pixels > _QUICKLY_READ else nullcontext(), lock_if_huge(pixels):
            return originals_among(*(_read(side, _OVERSAMPLING * pixels) for side in sides))
    except OSError, UnreadableError:
        return None


def _read(side: _Side, pixels: int) -> Picture:
    if isinstance(side.source, MemoryPhoto):
        return picture_from_memory(side.source.image, pixels)
    with opened(side.source) as (content, _, _):
        if hashlib.file_digest(content, "sha256").digest() != side.digest:
            raise UnreadableError("the file has changed")
        return decode(content, side.source.path, pixels)
