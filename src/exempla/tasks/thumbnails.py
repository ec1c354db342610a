"""Thumbnails of a result's photos, from the index, decoded only if it lacks them."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from exempla.features.thumbnail import Thumbnail
from exempla.index.filling import fill
from exempla.index.store import open_store
from exempla.photos.files import PhotoFile, Skipped, UnreadableError
from exempla.progress import Progress, unwatched
from exempla.tasks.inputs import Input, picture_from_memory
from exempla.tasks.results import Photo

_AT_ONCE = 500


class Thumbnails:
    def __init__(self, inputs: Sequence[Input], are_indexed: bool) -> None:
        # If not, each one shown costs a decode.
        self.are_indexed = are_indexed
        self.decoded = 0
        self._inputs = inputs
        self._in_memory: dict[bytes, bytes] = {}

    def digests(
        self, photos: Iterable[Photo], progress: Progress = unwatched
    ) -> dict[Photo, bytes]:
        """What names each photo's thumbnail. A photo that cannot be read is left out."""
        files, digests = {}, {}
        for photo in photos:
            source = self._inputs[photo.index]
            if isinstance(source, PhotoFile):
                files[photo] = source
            elif not isinstance(source, Skipped):
                with suppress(UnreadableError):
                    jpeg = Thumbnail().extract(picture_from_memory(source, Thumbnail.pixels))
                    digests[photo] = hashlib.sha256(jpeg).digest()
                    self._in_memory[digests[photo]] = jpeg
        if files:
            with open_store() as store:
                filled = fill(store, list(files.values()), [Thumbnail()], progress)
            self.decoded += filled.decoded
            digests |= {
                photo: filled.digests[file.path]
                for photo, file in files.items()
                if file.path in filled.digests
            }
        return digests

    def load(self, digests: Sequence[bytes]) -> Iterator[bytes]:
        for start in range(0, len(digests), _AT_ONCE):
            batch, stored = digests[start : start + _AT_ONCE], {}
            if wanted := [digest for digest in batch if digest not in self._in_memory]:
                with open_store() as store:
                    stored = store.values(Thumbnail.key, wanted)
            yield from (self._in_memory.get(digest) or stored[digest] for digest in batch)

    def jpegs(self, photos: Iterable[Photo], progress: Progress = unwatched) -> dict[Photo, bytes]:
        digests = self.digests(photos, progress)
        return dict(zip(digests, self.load(list(digests.values())), strict=True))
