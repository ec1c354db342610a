"""Thumbnails of a result's photos. Those that the index lacks are computed again."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from exempla._base.progress import Progress, unwatched
from exempla.collection.feature_cache import FeatureCache
from exempla.collection.in_memory import picture_from_memory
from exempla.collection.indexing import index_files
from exempla.features.thumbnail import Thumbnail
from exempla.index import Index
from exempla.photos.files import PhotoFile, UnreadableError
from exempla.photos.photo import Photo
from exempla.results.grouping import Grouping

_AT_ONCE = 500


class Thumbnails:
    """Every method leaves out the photos that cannot be read."""

    def __init__(self, result: Grouping, progress: Progress = unwatched) -> None:
        self._inputs = result.thumbnail_sources.inputs
        self._cache = FeatureCache(Index(result.thumbnail_sources.index_folder), progress=progress)
        self._files: dict[bytes, PhotoFile] = {}
        self._in_memory: dict[bytes, bytes] = {}

    def digests(self, photos: Iterable[Photo]) -> dict[Photo, bytes]:
        """A name for each photo's thumbnail, which `load` takes."""
        digests, unread = {}, {}
        for photo in photos:
            source = self._inputs[photo.index]
            if isinstance(source, PhotoFile) and photo.digest:
                digests[photo], self._files[photo.digest] = photo.digest, source
            elif isinstance(source, PhotoFile):
                unread[photo] = source
            elif source is not None:
                with suppress(UnreadableError):
                    if not isinstance(source, bytes):
                        source = Thumbnail().extract(picture_from_memory(source, Thumbnail.pixels))
                    digests[photo] = hashlib.sha256(source).digest()
                    self._in_memory[digests[photo]] = source
        return digests | self._read(unread)

    def load(self, digests: Sequence[bytes]) -> Iterator[tuple[bytes, bytes]]:
        """Each digest with its JPEG."""
        for start in range(0, len(digests), _AT_ONCE):
            batch = digests[start : start + _AT_ONCE]
            yield from ((name, self._in_memory[name]) for name in batch if name in self._in_memory)
            files = {digest: self._files[digest] for digest in batch if digest in self._files}
            yield from self._cache.available(Thumbnail(), files).items()

    def jpegs(self, photos: Iterable[Photo]) -> dict[Photo, bytes]:
        digests = self.digests(photos)
        jpegs = dict(self.load(list(digests.values())))
        return {photo: jpegs[digest] for photo, digest in digests.items() if digest in jpegs}

    def _read(self, files: dict[Photo, PhotoFile]) -> dict[Photo, bytes]:
        """Photos that came with the caller's vectors, and so have no digest yet."""
        if not files:
            return {}
        index, progress = self._cache.index, self._cache.progress
        found = index_files(index, list(files.values()), [Thumbnail()], progress).digests
        digests = {photo: found[file.path] for photo, file in files.items() if file.path in found}
        self._files |= {digest: files[photo] for photo, digest in digests.items()}
        return digests
