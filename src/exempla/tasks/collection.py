"""From a caller's sources to photos with vectors, which every task starts from."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from exempla.arrays import Floats, Ints
from exempla.errors import ExemplaError, UsageError
from exempla.features import Extractor, embedder_named, stacked
from exempla.features.likeness import Likeness, records_of
from exempla.features.thumbnail import Thumbnail
from exempla.index.filling import fill
from exempla.index.store import open_store
from exempla.photos.files import PhotoFile, Skipped, UnreadableError, reason_for
from exempla.progress import Progress
from exempla.tasks.inputs import InMemory, Input, Sources, inputs_of, picture_from_memory
from exempla.tasks.results import Photo, Stats
from exempla.tasks.thumbnails import Thumbnails
from exempla.threads import in_threads

Embeddings: TypeAlias = ArrayLike | os.PathLike[str]


@dataclass(frozen=True)
class Collection:
    """Photos in an order that does not depend on the caller's, the best of any copies first."""

    photos: list[Photo]
    vectors: Floats
    original_of: Ints  # For each photo, the first that shows the same picture.
    skipped: tuple[Skipped, ...]
    stats: Stats
    thumbnails: Thumbnails


class _Described(NamedTuple):
    digest: bytes
    vector: bytes
    likeness: bytes


def collect(
    sources: Sources,
    features: str | Path | None,
    embeddings: Embeddings | None,
    exclude: Sequence[str],
    progress: Progress,
) -> Collection:
    if embeddings is not None:
        if features is not None:
            raise UsageError("Give features or embeddings, not both.")
        return _paired(
            inputs_of(sources, exclude, progress, as_listed=True), _vectors_of(embeddings)
        )
    embedder = embedder_named(features or "dinov2")
    return _described(inputs_of(sources, exclude, progress, as_listed=False), embedder, progress)


def extractors_for(embedder: Extractor) -> list[Extractor]:
    """All that a task may need of a photo, so that one decode serves every later run."""
    return [embedder, Likeness(), Thumbnail()]


def no_photos(skipped: Sequence[Skipped]) -> ExemplaError:
    if not skipped:
        return ExemplaError("Found no photos.")
    causes = [f"{path}: {reason}" for path, reason in skipped[:10]]
    more = [f"and {len(skipped) - 10} more"] if len(skipped) > 10 else []
    return ExemplaError("\n  ".join(["Found no photo that can be read.", *causes, *more]))


def _distinct(
    inputs: list[Input],
) -> tuple[dict[int, PhotoFile], dict[int, InMemory], list[Skipped]]:
    """Files, images and failures. A path that is listed twice counts the first time."""
    files: dict[str, tuple[int, PhotoFile]] = {}
    images, skipped = {}, []
    for index, item in enumerate(inputs):
        if isinstance(item, PhotoFile):
            files.setdefault(item.path, (index, item))
        elif isinstance(item, Skipped):
            skipped.append(item)
        else:
            images[index] = item
    return dict(files.values()), images, skipped


def _described(inputs: list[Input], embedder: Extractor, progress: Progress) -> Collection:
    from exempla.matching.copies import originals

    files, images, skipped = _distinct(inputs)
    of_files, unread, decoded = _describe_files(files, embedder, progress) if files else ({}, [], 0)
    of_images, unusable = _describe_images(images, embedder, progress) if images else ({}, [])
    described, skipped = of_files | of_images, sorted({*skipped, *unread, *unusable})
    if not described:
        raise no_photos(skipped)

    contents = sorted(set(described.values()))
    likenesses = records_of([content.likeness for content in contents])
    # Whole before truncated, then large before small.
    order = np.lexsort(
        (-likenesses["width"].astype(np.int64) * likenesses["height"], likenesses["truncated"])
    )
    likenesses, rank_of = (
        likenesses[order],
        {contents[at].digest: rank for rank, at in enumerate(order)},
    )
    photos = sorted(
        (_photo(index, inputs[index]) for index in described),
        key=lambda photo: (rank_of[described[photo.index].digest], *_plainest_name_first(photo)),
    )
    ranks = np.array([rank_of[described[photo.index].digest] for photo in photos])
    for at in np.flatnonzero(likenesses["truncated"][ranks]):
        photos[at] = replace(photos[at], truncated=True)

    progress("Looking for copies")
    thumbnails, firsts = (
        Thumbnails(inputs, are_indexed=True),
        np.searchsorted(ranks, range(len(contents))),
    )

    def jpegs_of(chosen: Ints) -> list[bytes | None]:
        wanted = [photos[first] for first in firsts[chosen]]
        return list(map(thumbnails.jpegs(wanted).get, wanted))

    original_of = firsts[originals(likenesses, jpegs_of)[ranks]]
    vectors = stacked([described[photo.index].vector for photo in photos])
    stats = Stats(len(photos), decoded + len(of_images))
    return Collection(photos, vectors, original_of, tuple(skipped), stats, thumbnails)


def _describe_files(
    files: dict[int, PhotoFile], embedder: Extractor, progress: Progress
) -> tuple[dict[int, _Described], list[Skipped], int]:
    with open_store() as store:
        filled = fill(store, list(files.values()), extractors_for(embedder), progress)
        digests = sorted(set(filled.digests.values()))
        vectors, likenesses = (
            store.values(embedder.key, digests),
            store.values(Likeness.key, digests),
        )
    described = {
        index: _Described(digest, vectors[digest], likenesses[digest])
        for index, file in files.items()
        if (digest := filled.digests.get(file.path))
    }
    return described, filled.skipped, filled.decoded


def _describe_images(
    images: dict[int, InMemory], embedder: Extractor, progress: Progress
) -> tuple[dict[int, _Described], list[Skipped]]:
    """These stay out of the index: a caller who passes no file expects nothing on disk."""

    def describe(image: InMemory) -> _Described | str:
        try:
            picture = picture_from_memory(image, embedder.pixels)
            likeness = Likeness().extract(picture)
            digest = hashlib.sha256(likeness + picture.image.tobytes()).digest()
            return _Described(digest, embedder.extract(picture), likeness)
        except UnreadableError as error:
            return reason_for(error)

    embedder.prepare(progress)
    # Once for each object, since two threads must not load the same PIL image.
    objects, outcomes = {id(image): image for image in images.values()}, {}
    for key, outcome in zip(objects, in_threads(describe, objects.values()), strict=True):
        outcomes[key] = outcome
        progress("Reading images", len(outcomes), len(objects))
    by_index = {index: outcomes[id(image)] for index, image in images.items()}
    return (
        {index: outcome for index, outcome in by_index.items() if not isinstance(outcome, str)},
        [
            Skipped(str(Photo(index, None)), cause)
            for index, cause in by_index.items()
            if isinstance(cause, str)
        ],
    )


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


def _paired(inputs: list[Input], embeddings: Floats) -> Collection:
    from exempla.cluster.spaces import space_of

    if len(inputs) != len(embeddings):
        raise UsageError(
            f"There are {len(inputs)} photos and {len(embeddings)} embeddings. "
            "Each photo needs one row, in the same order."
        )
    files, images, skipped = _distinct(inputs)
    photos = sorted(
        (_photo(index, inputs[index]) for index in [*files, *images]), key=_plainest_name_first
    )
    if not photos:
        raise no_photos(skipped)
    vectors = embeddings[[photo.index for photo in photos]].astype(np.float32, copy=False)
    if len(bad := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        raise UsageError(
            f"Row {photos[bad[0]].index} of the embeddings, for {photos[bad[0]]}, "
            "has NaN or infinity."
        )
    try:
        _, places = space_of(vectors).without_copies()
    except ValueError as error:
        raise UsageError(str(error)) from error
    original_of = np.unique(places, return_index=True)[1][places]
    thumbnails = Thumbnails(inputs, are_indexed=False)
    return Collection(
        photos, vectors, original_of, tuple(sorted(set(skipped))), Stats(len(photos), 0), thumbnails
    )


def _photo(index: int, item: Input) -> Photo:
    return (
        Photo(index, item.path, item.companions)
        if isinstance(item, PhotoFile)
        else Photo(index, None)
    )


def _plainest_name_first(photo: Photo) -> tuple[int, str, int]:
    """Puts `a.jpg` before `a (1).jpg` and `Copy of a.jpg`."""
    return (len(photo.name), photo.path, 0) if photo.path else (0, "", photo.index)
