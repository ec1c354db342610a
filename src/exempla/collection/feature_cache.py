"""Photos' features from the index, computed and stored first if it lacks them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from exempla._base.errors import ExemplaError
from exempla._base.progress import Progress, unwatched
from exempla._base.threads import in_threads
from exempla.collection.extraction import extract_from_jpeg
from exempla.collection.in_memory import MemoryPhoto
from exempla.collection.indexing import index_each_file
from exempla.collection.workers import THREADS, Workers
from exempla.features import Extractor, index_key
from exempla.index import Index
from exempla.photos.files import PhotoFile

type PhotoSource = PhotoFile | MemoryPhoto
_AT_ONCE = 1000


class VanishedError(ExemplaError):
    """A feature is not in the index, and the photo's file can no longer give it."""


@dataclass
class Tally:
    """The work that the index could not spare."""

    decoded: int = 0  # Photos.
    compared: int = 0  # Pairs.
    failed: int = 0  # Pairs that could not be compared this time.


@dataclass(frozen=True)
class FeatureCache:
    """Its methods take `photos` as a map from each one's digest to its file or image."""

    index: Index
    # Computed whenever a file is decoded, so that one decode serves every later run.
    usual: list[Extractor] = field(default_factory=list)
    workers: Workers = THREADS
    progress: Progress = unwatched
    tally: Tally = field(default_factory=Tally)

    def values(
        self, extractor: Extractor, photos: Mapping[bytes, PhotoSource]
    ) -> dict[bytes, bytes]:
        """One feature by digest. Raises `VanishedError` unless every photo has it."""
        found = self.available(extractor, photos)
        if len(found) < len(photos):
            source = next(photos[digest] for digest in photos if digest not in found)
            name = source.path if isinstance(source, PhotoFile) else "An image"
            raise VanishedError(f"{name} has changed or gone while it was in use.")
        return found

    def available(
        self, extractor: Extractor, photos: Mapping[bytes, PhotoSource]
    ) -> dict[bytes, bytes]:
        """Like `values`, without the photos that have vanished."""
        found = self.stored(extractor, photos)
        if len(found) < len(photos):
            missing = {digest: photos[digest] for digest in photos if digest not in found}
            self.compute([extractor], missing)
            found |= self.stored(extractor, missing)
        return found

    def compute(self, extractors: Sequence[Extractor], photos: Mapping[bytes, PhotoSource]) -> None:
        """Whichever of these features each photo lacks. The extractors all have the same source."""
        images = [photo for photo in photos.values() if isinstance(photo, MemoryPhoto)]
        files = {digest: file for digest, file in photos.items() if isinstance(file, PhotoFile)}
        for extractor in extractors if images else ():
            extractor.prepare(self.progress)
        list(in_threads(lambda image: image.compute(extractors), images))
        if files and (source := extractors[0].source):
            self._compute_from_jpegs(extractors, source, files)
        elif files:
            wanted = list({index_key(each): each for each in (*self.usual, *extractors)}.values())
            with self.index.opened() as store:
                indexed = index_each_file(
                    store, list(files.values()), wanted, self.progress, self.workers
                )
            self.tally.decoded += indexed.decoded

    def stored(
        self, extractor: Extractor, photos: Mapping[bytes, PhotoSource]
    ) -> dict[bytes, bytes]:
        """Like `values`, without the photos that lack it. Nothing is computed."""
        key, files, found = index_key(extractor), [], {}
        for digest, source in photos.items():
            if isinstance(source, PhotoFile):
                files.append(digest)
            elif key in source.features:
                found[digest] = source.features[key]
        return found | self.index.values(key, files)

    def _compute_from_jpegs(
        self, extractors: Sequence[Extractor], source: Extractor, files: Mapping[bytes, PhotoFile]
    ) -> None:
        work = partial(extract_from_jpeg, extractors)
        with self.index.opened() as store, store.saving() as save:
            lacking = store.lacking(list(map(index_key, extractors)), files.keys())
            digests = sorted(lacking)
            quiet = replace(self, progress=unwatched)  # The source is a step of this work.

            def jobs() -> Iterator[tuple[bytes, bytes, list[str]]]:
                for start in range(0, len(digests), _AT_ONCE):
                    batch = {digest: files[digest] for digest in digests[start : start + _AT_ONCE]}
                    for digest, jpeg in quiet.available(source, batch).items():
                        yield digest, jpeg, lacking[digest]

            for extractor in extractors if lacking and self.workers is THREADS else ():
                extractor.prepare(self.progress)
            for done, (job, features) in enumerate(self.workers.map(work, jobs()), 1):
                # The JPEG is our own, so a crash was the workers' fault, and it is safe here.
                features = features or work(job)
                save([], [(key, job[0], value) for key, value in features.items()])
                self.progress(extractors[0].activity, done, len(digests))
