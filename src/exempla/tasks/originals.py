"""Which photos are copies of one picture, and which of those is the original."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exempla.arrays import Floats, Ints
from exempla.cluster.graph import everyone, grouped, where
from exempla.cluster.spaces import space_of
from exempla.errors import UsageError
from exempla.features import capture, likeness, quality
from exempla.features.thumbnail import Thumbnail
from exempla.index.filling import fill
from exempla.index.shelf import Shelf
from exempla.index.store import open_store
from exempla.matching.copies import copied_from
from exempla.matching.shots import best_copy, can_judge_enlargement
from exempla.photos.files import PhotoFile
from exempla.tasks.inputs import Input


def originals(shelf: Shelf, inputs: Sequence[Input]) -> tuple[Ints, int]:
    """For each photo the original of its picture, and how many had to be decoded to tell.

    Photos with equal digests are next to each other, and the first of them counts.
    """
    is_new = np.array([True, *map(bytes.__ne__, shelf.digests[1:], shelf.digests)])
    likenesses = shelf.table(likeness.Likeness(), likeness.RECORD)
    pixels = pixels_of(likenesses)
    contents = where(is_new)
    contents = contents[np.lexsort((-pixels[contents], likenesses["truncated"][contents]))]
    sets = copied_from(likenesses[contents], lambda some: shelf.values(Thumbnail(), contents[some]))
    offsets, order = grouped(sets, len(sets))
    rivals = [contents[order[offsets[at] : offsets[at + 1]]] for at in where(np.diff(offsets) > 1)]
    original_of, decoded = everyone(len(shelf)), 0
    if rivals:
        qualities, decoded = _qualities(shelf, inputs, rivals, pixels)
        for copies in rivals:
            cut = likenesses["truncated"][copies]
            original_of[copies] = copies[best_copy(qualities[copies], pixels[copies], cut)]
    return original_of[where(is_new)[np.cumsum(is_new) - 1]], decoded


def pixels_of(likenesses: Any) -> Floats:
    return np.asarray(likenesses["width"].astype(float) * likenesses["height"])


def first_of_equals(vectors: Floats) -> Ints:
    try:
        _, places = space_of(vectors).without_copies()
    except ValueError as error:
        raise UsageError(str(error)) from error
    return np.asarray(np.unique(places, return_index=True)[1][places], np.int32)


def _qualities(
    shelf: Shelf, inputs: Sequence[Input], rivals: list[Ints], pixels: Floats
) -> tuple[Any, int]:
    """Large copies of different sizes are read again in full, unless their tags tell them apart."""
    qualities = shelf.table(quality.Quality(), quality.RECORD).copy()
    is_dated = ~np.isnat(shelf.table(capture.TimeAndPlace(), capture.RECORD)["taken"])
    unclear: dict[int, PhotoFile] = {}
    for copies in rivals:
        is_largest = 1.05 * pixels[copies] > pixels[copies].max()
        if not is_largest.all() and not np.array_equal(is_dated[copies], is_largest):
            for at in copies[~can_judge_enlargement(qualities[copies], pixels[copies])].tolist():
                if isinstance(file := inputs[at], PhotoFile):
                    unclear[at] = file
    if not unclear:
        return qualities, 0
    with open_store() as store:
        full = quality.FullQuality()
        filled = fill(store, list(unclear.values()), [full], shelf.progress, shelf.workers)
        values = store.values(full.key, [shelf.digests[at] for at in unclear])
    for at in unclear:
        if value := values.get(shelf.digests[at]):
            qualities[at] = np.frombuffer(value, quality.RECORD)[0]
    return qualities, filled.decoded
