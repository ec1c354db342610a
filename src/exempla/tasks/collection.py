"""From a caller's sources to photos with features, which every task starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np

from exempla.arrays import Floats, Ints
from exempla.cluster.graph import where
from exempla.errors import ExemplaError
from exempla.features import Extractor, capture, likeness, quality
from exempla.features.dinov2 import Dinov2, Patches, Trends
from exempla.features.provenance import Provenance
from exempla.features.subject import Subject
from exempla.features.thumbnail import Thumbnail
from exempla.index.captures import captures_of
from exempla.index.filling import Filled, fill
from exempla.index.shelf import Shelf
from exempla.index.store import open_store
from exempla.photos.files import PhotoFile, Skipped, UnreadableError, reason_for
from exempla.progress import Progress
from exempla.tasks.inputs import InMemory, Input, Sources, digest_of, inputs_of, picture_from_memory
from exempla.tasks.results import Photo, Stats
from exempla.tasks.scope import Scope
from exempla.tasks.thumbnails import Thumbnails
from exempla.threads import in_threads


@dataclass
class Collection:
    """Photos in an order that does not depend on the caller's."""

    photos: list[Photo]
    inputs: Sequence[Input]
    skipped: tuple[Skipped, ...]
    scope: Scope
    shelf: Shelf  # In the photos' order. Empty if the caller gave the vectors.
    embedder: Extractor | None = None
    given_vectors: Floats | None = None
    decoded: int = 0
    undated: int = 0

    @property
    def vectors(self) -> Floats:
        if self.given_vectors is not None:
            return self.given_vectors
        assert self.embedder
        return np.asarray(self.shelf.table(self.embedder))

    @property
    def stats(self) -> Stats:
        return Stats(len(self.photos), self.decoded, self.shelf.tally.compared, self.undated)

    @property
    def notes(self) -> list[str]:
        cut = [photo for photo in self.photos if photo.truncated]
        return undated_note(self.undated) + [
            f"{photo} is truncated. What is left of it was used." for photo in cut
        ]

    @cached_property
    def position_of(self) -> dict[bytes, int]:
        """By digest, the first photo that has it."""
        return {digest: at for at, digest in reversed(list(enumerate(self.shelf.digests)))}

    @cached_property
    def first_identical(self) -> Ints:
        """For each photo, the first with the same content. Those are next to each other."""
        digests = self.shelf.digests
        is_new = np.array([True, *map(bytes.__ne__, digests[1:], digests)])
        return np.asarray(where(is_new)[np.cumsum(is_new) - 1])

    @property
    def has_patches(self) -> bool:
        """Whether the photos have DINOv2's features, by which takes are told and aligned."""
        return isinstance(self.embedder, Dinov2)

    @cached_property
    def thumbnails(self) -> Thumbnails:
        return Thumbnails(self.inputs, are_indexed=self.given_vectors is None)

    @cached_property
    def original_of(self) -> Ints:
        """For each photo, the best of those that show the same picture."""
        from exempla.tasks.originals import find_originals, first_of_equals

        if self.given_vectors is not None:
            return first_of_equals(self.given_vectors)
        self.scope.progress("Looking for copies")
        inputs = [self.inputs[photo.index] for photo in self.photos]
        return find_originals(self.shelf, inputs, self.first_identical)

    def subset(self, photos: Ints) -> "Collection":
        """Of photos with features of their own. The positions must rise."""
        chosen = [self.photos[at] for at in photos.tolist()]
        return replace(self, photos=chosen, shelf=self.shelf.subset(photos))

    def dates_of(self, photos: Sequence[Photo]) -> list[datetime | None]:
        if self.given_vectors is None:
            return [photo.taken for photo in photos]
        files = {p: file for p in photos if isinstance(file := self.inputs[p.index], PhotoFile)}
        dates = capture.dates_in(captures_of(list(files.values()), self.scope.progress)[0])
        return list(map(dict(zip(files, dates, strict=True)).get, photos))


def collect(
    sources: Sources, embedder: Extractor | None, scope: Scope, *, judged: bool = True
) -> Collection:
    """Unless the photos are to be `judged`, their quality is not measured."""
    inputs = inputs_of(sources, scope.exclude, scope.progress, as_listed=False)
    files, images, skipped = sorted_out(inputs)
    files, undated = within_dates(files, scope)
    extractors, filled = extractors_for(embedder, judged), Filled()
    if files:
        with open_store() as store:
            filled = fill(store, list(files.values()), extractors, scope.progress, scope.workers)
    digests = {
        at: filled.digests[file.path] for at, file in files.items() if file.path in filled.digests
    }
    held = {}
    for index, outcome in _described(images, extractors, scope.progress).items():
        if isinstance(outcome, str):
            skipped.append(Skipped(str(Photo(index, None)), outcome))
            continue
        (taken,) = capture.dates_in(
            np.frombuffer(outcome[capture.TimeAndPlace.key], capture.RECORD)
        )
        undated += scope.is_dated and not taken
        if scope.includes(taken):
            digests[index] = digest_of(images[index], b"".join(outcome.values()))
            held[digests[index]] = outcome
    skipped = sorted({*skipped, *filled.skipped})
    if not digests:
        raise no_photos(skipped, scope, undated)

    order = sorted(digests, key=lambda index: (digests[index], *plainest_first(index, files)))
    shelf = Shelf([digests[index] for index in order], held, scope.workers, scope.progress)
    cut = shelf.table(likeness.Likeness(), likeness.RECORD)["truncated"].tolist()
    dates = capture.dates_in(shelf.table(capture.TimeAndPlace(), capture.RECORD))
    photos = [
        Photo(index, file.path, file.companions, is_cut, taken, digests[index])
        if (file := files.get(index))
        else Photo(index, None, (), is_cut, taken, digests[index])
        for index, is_cut, taken in zip(order, cut, dates, strict=True)
    ]
    decoded = filled.decoded + sum(index in images for index in digests)
    return Collection(
        photos, inputs, tuple(skipped), scope, shelf, embedder, None, decoded, undated
    )


def extractors_for(embedder: Extractor | None, judged: bool = True) -> list[Extractor]:
    """All that a task may need of a photo, so that one decode serves every later run."""
    always = [likeness.Likeness(), capture.TimeAndPlace(), Provenance(), Thumbnail()]
    always += [quality.Quality()] if judged else []
    if isinstance(embedder, Dinov2):
        return [embedder, Patches(), Trends(), Subject(), *always]
    return [embedder, *always] if embedder else always


def sorted_out(
    inputs: Sequence[Input],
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


def within_dates(files: dict[int, PhotoFile], scope: Scope) -> tuple[dict[int, PhotoFile], int]:
    """Those taken in the scope's time, and how many have no date."""
    if not scope.is_dated or not files:
        return files, 0
    records, unreadable = captures_of(list(files.values()), scope.progress)
    dates = capture.dates_in(records)
    # The unreadable go on, to be listed with their cause.
    chosen = {
        index: file
        for at, (index, file) in enumerate(files.items())
        if at in unreadable or scope.includes(dates[at])
    }
    return chosen, dates.count(None) - len(unreadable)


def plainest_first(index: int, files: dict[int, PhotoFile]) -> tuple[int, str, int]:
    """Puts `a.jpg` before `a (1).jpg` and `Copy of a.jpg`."""
    if file := files.get(index):
        return len(Photo(index, file.path).name), file.path, 0
    return 0, "", index


def undated_note(count: int) -> list[str]:
    photos = "1 photo has" if count == 1 else f"{count:,} photos have"
    return [f"{photos} no capture date, and so no place in the chosen time."] if count else []


def no_photos(skipped: Sequence[Skipped], scope: Scope, undated: int = 0) -> ExemplaError:
    causes = [f"{path}: {reason}" for path, reason in skipped[:10]]
    more = [f"and {len(skipped) - 10} more"] if len(skipped) > 10 else []
    found = "Found no photo that can be read." if skipped else "Found no photos."
    if scope.is_dated:
        found = " ".join(["Found no photo from that time.", *undated_note(undated)])
    return ExemplaError("\n  ".join([found, *causes, *more]))


def _described(
    images: dict[int, InMemory], extractors: Sequence[Extractor], progress: Progress
) -> dict[int, dict[str, bytes] | str]:
    """Each image's features, or why it has none."""

    def describe(image: InMemory) -> dict[str, bytes] | str:
        try:
            sizes = {extractor.pixels for extractor in extractors}
            pictures = {pixels: picture_from_memory(image, pixels) for pixels in sizes}
            return {each.key: each.extract(pictures[each.pixels]) for each in extractors}
        except UnreadableError as error:
            return reason_for(error)

    for extractor in extractors if images else ():
        extractor.prepare(progress)
    # Once for each object, since two threads must not load the same PIL image.
    objects, outcomes = {id(image): image for image in images.values()}, {}
    for key, outcome in zip(objects, in_threads(describe, objects.values()), strict=True):
        outcomes[key] = outcome
        progress("Reading images", len(outcomes), len(objects))
    return {index: outcomes[id(image)] for index, image in images.items()}
