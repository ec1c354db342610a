"""Bring the index up to date for some files, reading and decoding only what it lacks."""

import threading
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

from exempla.features import Extractor
from exempla.index.folders import FolderShortcut
from exempla.index.reading import Reading, read
from exempla.index.store import Store
from exempla.index.workers import THREADS, Workers
from exempla.photos.files import PhotoFile, Skipped
from exempla.progress import Progress


@dataclass
class Filled:
    digests: dict[str, bytes] = field(default_factory=dict)  # By path, for each readable file.
    skipped: list[Skipped] = field(default_factory=list)
    decoded: int = 0


def fill(
    store: Store,
    files: Sequence[PhotoFile],
    extractors: Sequence[Extractor],
    progress: Progress,
    workers: Workers = THREADS,
) -> Filled:
    folders = FolderShortcut(store, files, [extractor.key for extractor in extractors])
    seen = store.last_seen([file.path for file in folders.changed])
    unchanged = {
        path: last[1]
        for path, stamp, _ in folders.changed
        if (last := seen.get(path)) and last[0] == stamp
    }
    complete = _complete(store, extractors, set(unchanged.values()))
    filled = Filled(folders.digests)
    filled.digests |= {path: digest for path, digest in unchanged.items() if digest in complete}
    if waiting := [file for file in folders.changed if file.path not in filled.digests]:
        for extractor in extractors if workers is THREADS else ():
            extractor.prepare(progress)
        _read_all(store, waiting, extractors, progress, workers, filled)
        seen = store.last_seen([file.path for file in folders.changed])
    folders.remember(
        {path: last for path, last in seen.items() if filled.digests.get(path) == last[1]}
    )
    return filled


def _complete(store: Store, extractors: Sequence[Extractor], digests: set[bytes]) -> set[bytes]:
    for extractor in extractors:
        digests = store.having(extractor.key, sorted(digests))
    return digests


def _read_all(
    store: Store,
    files: list[PhotoFile],
    extractors: Sequence[Extractor],
    progress: Progress,
    workers: Workers,
    filled: Filled,
) -> None:
    @lru_cache(maxsize=1024)  # Uncompressed files all have one length.
    def complete_of_length(length: int) -> set[bytes]:
        return _complete(store, extractors, store.of_length(length))

    def jobs() -> Iterator[tuple[PhotoFile, Container[bytes]]]:
        claims = _Claims(store, extractors)
        for file in files:
            # Another machine cannot ask the index, so it is told what a moved file could hold.
            if workers is THREADS:
                yield file, claims
            else:
                yield file, complete_of_length(file.length)

    # A copy is not decoded while its twin is, and so shares its twin's failure.
    failures: dict[bytes, Reading] = {}
    digests: dict[str, bytes] = {}
    decoded: set[bytes] = set()
    progress("Reading photos", 0, len(files))
    with store.saving() as save:
        readings = workers.map(partial(read, extractors), jobs())
        for done, ((file, _), outcome) in enumerate(readings, 1):
            reading = outcome or Reading(failure="it crashed every worker that read it")
            if not reading.sighting:
                filled.skipped.append(Skipped(file.path, reading.failure))
            else:
                digests[file.path] = reading.sighting.digest
                if reading.failure:
                    failures[reading.sighting.digest] = reading
                elif reading.features:
                    decoded.add(reading.sighting.digest)
                save([reading.sighting], reading.features)
            progress("Reading photos", done, len(files))
    filled.decoded = len(decoded)
    for path, digest in digests.items():
        if digest not in failures or digest in decoded:
            filled.digests[path] = digest
        elif not failures[digest].is_our_output:
            filled.skipped.append(Skipped(path, failures[digest].failure))


class _Claims:
    """The digests that the index has, or that a thread has asked about and so is decoding."""

    def __init__(self, store: Store, extractors: Sequence[Extractor]) -> None:
        self._store, self._extractors = store, extractors
        self._claimed: set[object] = set()
        self._lock = threading.Lock()

    def __contains__(self, digest: object) -> bool:
        assert isinstance(digest, bytes)
        with self._lock:
            if digest in self._claimed:
                return True
            self._claimed.add(digest)
        return bool(_complete(self._store, self._extractors, {digest}))
