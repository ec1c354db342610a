"""Which of a collection's photos are copies of one picture, and which of those is the original."""

import hashlib
import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from exempla.arrays import Floats, Ints, Mask
from exempla.cluster.graph import everyone
from exempla.cluster.spaces import space_of
from exempla.copies.candidates import Candidates
from exempla.copies.changes import change_between
from exempla.copies.comparison import originals_among
from exempla.copies.originals import originals_of
from exempla.errors import UsageError
from exempla.features import likeness, provenance
from exempla.features.thumbnail import Thumbnail
from exempla.index.shelf import Shelf
from exempla.index.workers import THREADS
from exempla.photos.decoding import decode, turn_for
from exempla.photos.files import PhotoFile, Skipped, UnreadableError
from exempla.photos.opening import opened
from exempla.photos.picture import Picture
from exempla.tasks.inputs import Input, picture_from_memory

_KEY = "copies-1"
_PLAINLY_CHANGED = 4  # Between thumbnails, which are compressed once more.
_QUICKLY_READ = 500_000  # Pixels. Larger pictures are first compared by their thumbnails.
_OVERSAMPLING = 16  # Pixels of the larger picture that are decoded for each of the smaller.
_AT_ONCE = 500
_few_at_once = threading.BoundedSemaphore(4)  # A comparison takes some 50 bytes a pixel.


class _Side(NamedTuple):
    source: Input
    digest: bytes
    pixels: int
    thumbnail: bytes


def find_originals(shelf: Shelf, inputs: Sequence[Input], first_identical: Ints) -> Ints:
    """For each photo, the original of its picture. Of identical files the first one counts."""
    ranked = likeliest_first(shelf, inputs, np.unique(first_identical))
    pixels = pixels_of(likenesses := shelf.table(likeness.Likeness(), likeness.RECORD))

    def sides(photos: Ints) -> Iterator[_Side]:
        for at, thumbnail in zip(photos.tolist(), shelf.values(Thumbnail(), photos), strict=True):
            yield _Side(inputs[at], shelf.digests[at], int(pixels[at]), thumbnail)

    def measured(pairs: Ints) -> Iterator[tuple[float, float]]:
        workers = THREADS if shelf.held else shelf.workers
        for part in np.array_split(pairs, 1 + len(pairs) // _AT_ONCE):
            jobs = zip(range(len(part)), sides(part[:, 0]), sides(part[:, 1]), strict=True)
            found = {job[0]: leads for job, leads in workers.map(_compared, jobs)}
            yield from (found[number] or (np.nan, np.nan) for number in range(len(part)))

    # Images in memory are not kept in the index, and some pairs are asked about twice.
    known: dict[tuple[int, int], Sequence[bool]] = {}

    def compare(places: Ints) -> Mask:
        asked = list(map(tuple, ranked[places].tolist()))
        new = np.array([pair for pair in asked if pair not in known], np.int32).reshape(-1, 2)
        leads = shelf.in_order(new, shelf.remembered(_KEY, new, measured, width=2)) == 1
        for (first, second), both in zip(new.tolist(), leads.tolist(), strict=True):
            known[first, second], known[second, first] = both, both[::-1]
        return np.array([known[pair] for pair in asked], bool).reshape(-1, 2)

    candidates = Candidates(
        likenesses[ranked],
        shelf.table(provenance.Provenance(), provenance.RECORD)[ranked],
        lambda some: shelf.values(Thumbnail(), ranked[some]),
    )
    original_of = everyone(len(shelf))
    original_of[ranked] = ranked[originals_of(len(ranked), candidates.among, compare)]
    return original_of[first_identical]


def likeliest_first(shelf: Shelf, inputs: Sequence[Input], photos: Ints) -> Ints:
    """These photos by how likely each is to be an original, before any two are compared."""
    likenesses = shelf.table(likeness.Likeness(), likeness.RECORD)[photos]
    records = shelf.table(provenance.Provenance(), provenance.RECORD)[photos]
    # Of a picture and its mirror image, only the files' dates say which came first.
    files = (inputs[at] for at in photos.tolist())
    dates = [file.modified if isinstance(file, PhotoFile) else 0 for file in files]
    keys = (
        records["step"],
        np.array(dates, float),
        -records["tags"].astype(int),
        -pixels_of(likenesses),
    )
    return photos[np.lexsort((*keys, np.isnat(records["exposed"]), likenesses["truncated"]))]


def pixels_of(likenesses: Any) -> Floats:
    return np.asarray(likenesses["width"].astype(float) * likenesses["height"])


def first_of_equals(vectors: Floats) -> Ints:
    try:
        _, places = space_of(vectors).without_copies()
    except ValueError as error:
        raise UsageError(str(error)) from error
    return np.asarray(np.unique(places, return_index=True)[1][places], np.int32)


def _compared(job: tuple[int, _Side, _Side]) -> tuple[bool, bool] | None:
    """Whether each is an original of the other. None if a file is no longer as it was indexed."""
    _, *sides = job
    if max(side.pixels for side in sides) > _QUICKLY_READ:
        one, two = (Image.open(io.BytesIO(side.thumbnail)) for side in sides)
        if (
            change_between(one, two, resampled=sides[0].pixels != sides[1].pixels)
            > _PLAINLY_CHANGED
        ):
            return False, False
    pixels = min(side.pixels for side in sides)
    try:
        with _few_at_once if pixels > _QUICKLY_READ else nullcontext(), turn_for(pixels):
            return originals_among(*(_read(side, _OVERSAMPLING * pixels) for side in sides))
    except (OSError, UnreadableError):
        return None


def _read(side: _Side, pixels: int) -> Picture:
    assert not isinstance(side.source, Skipped)
    if not isinstance(side.source, PhotoFile):
        return picture_from_memory(side.source, pixels)
    with opened(side.source) as (content, _, _):
        if hashlib.file_digest(content, "sha256").digest() != side.digest:
            raise UnreadableError("the file has changed")
        return decode(content, side.source.path, pixels)
