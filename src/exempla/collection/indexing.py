"""Bring the index up to date for some files, reading and computing only what it lacks."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

from exempla._base.progress import Progress
from exempla.collection.extraction import Failure, FileOutcome, Lacking, extract_from_file
from exempla.collection.failures import failure_row, known_failures
from exempla.collection.workers import THREADS, Workers
from exempla.features import Extractor, index_key
from exempla.index import Index
from exempla.index.folders import FolderShortcut
from exempla.index.store import FileRecord, Store
from exempla.photos.files import PhotoFile, Skipped

_CRASH = FileOutcome(failure=Failure("it crashed every worker that read it"))


@dataclass
class Indexed:
    digests: dict[str, bytes] = field(default_factory=dict)  # By path, for each readable file.
    stamps: dict[str, str] = field(default_factory=dict)  # When they had those digests.
    skipped: list[Skipped] = field(default_factory=list)
    decoded: int = 0
    unread: int = 0

    def skip(self, path: str, reason: str) -> None:
        if reason:
            self.skipped.append(Skipped(path, reason))


def index_files(
    index: Index,
    files: Sequence[PhotoFile],
    extractors: Sequence[Extractor],
    progress: Progress,
    workers: Workers = THREADS,
    most_new: int | None = None,
) -> Indexed:
    """Like `index_each_file`, and a folder in which nothing has changed is taken on trust."""
    with index.opened() as store:
        folders = FolderShortcut(store, files, list(map(index_key, extractors)))
        indexed = index_each_file(store, folders.changed, extractors, progress, workers, most_new)
        folders.remember(indexed.stamps, indexed.digests)
    indexed.digests |= folders.digests
    return indexed


def index_each_file(
    store: Store,
    files: Sequence[PhotoFile],
    extractors: Sequence[Extractor],
    progress: Progress,
    workers: Workers = THREADS,
    most_new: int | None = None,
) -> Indexed:
    """Afterwards each file has all these features in the index, or is among the skipped.

    If over `most_new` files lack any, only so many are read, evenly spread.
    """
    seen, indexed = store.last_seen([file.path for file in files]), Indexed()
    unchanged = {
        path: last[1]
        for path, stamp, _, _ in files
        if (last := seen.get(path)) and last[0] == stamp
    }
    lacking = store.lacking(list(map(index_key, extractors)), set(unchanged.values()))
    indexed.digests = {path: digest for path, digest in unchanged.items() if digest not in lacking}
    indexed.stamps = {path: seen[path][0] for path in indexed.digests}
    waiting = [file for file in files if file.path not in indexed.digests]
    failures = known_failures(store, waiting)
    for path, reason in failures.items():
        indexed.skip(path, reason)
    waiting = [file for file in waiting if file.path not in failures]
    if most_new and len(waiting) > most_new:
        indexed.unread = len(waiting) - most_new
        waiting = [waiting[at * len(waiting) // most_new] for at in range(most_new)]
    if waiting:
        for extractor in extractors if workers is THREADS else ():
            extractor.prepare(progress)
        jobs = _jobs(store, waiting, list(map(index_key, extractors)), unchanged, workers)
        outcomes = workers.map(partial(extract_from_file, extractors), jobs)
        progress("Reading photos", 0, len(waiting))
        _save(store, outcomes, indexed, lambda done: progress("Reading photos", done, len(waiting)))
    return indexed


def _jobs(
    store: Store,
    files: Sequence[PhotoFile],
    keys: Sequence[str],
    last_digests: Mapping[str, bytes],
    workers: Workers,
) -> Iterator[tuple[PhotoFile, Lacking]]:
    """Another machine cannot ask the index, so it is told of each content that a file may have."""

    def foreseen(digests: set[bytes]) -> Lacking:
        lacking = store.lacking(keys, digests)
        return partial(_looked_up, {digest: lacking.get(digest, []) for digest in digests}, keys)

    @lru_cache(maxsize=1024)  # Uncompressed files all have one length.
    def by_length(length: int) -> Lacking:
        return foreseen(store.of_length(length))

    claims = _Claims(store, keys)
    for file in files:
        if workers is THREADS:
            yield file, claims
        elif digest := last_digests.get(file.path):
            yield file, foreseen({digest})
        else:
            yield file, by_length(file.length)


def _save(
    store: Store,
    outcomes: Iterator[tuple[tuple[PhotoFile, Lacking], FileOutcome | None]],
    indexed: Indexed,
    count: Callable[[int], None],
) -> None:
    """Store what the workers found, as it comes."""
    records: list[FileRecord] = []
    failures: dict[bytes, Failure] = {}
    decoded: set[bytes] = set()
    with store.saving() as save:
        for done, ((file, _), outcome) in enumerate(outcomes, 1):
            record, features, failure = outcome or _CRASH
            if record:
                records.append(record)
                save([record], [(key, record.digest, value) for key, value in features.items()])
                if failure:
                    failures[record.digest] = failure
                elif features:
                    decoded.add(record.digest)
            elif failure:
                indexed.skip(file.path, failure.reason)
            count(done)
        # Of identical files one is decoded, and the others share its failure.
        for path, stamp, _, digest, _ in records:
            if digest in decoded or not (failure := failures.get(digest)):
                indexed.digests[path], indexed.stamps[path] = digest, stamp
                continue
            indexed.skip(path, failure.reason)
            if failure.is_lasting and stamp:
                save([], [failure_row(path, stamp, failure.reason)])
    indexed.decoded = len(decoded)


def _looked_up(
    lacking: Mapping[bytes, Sequence[str]], all_keys: Sequence[str], digest: bytes
) -> Sequence[str]:
    return lacking.get(digest, all_keys)


class _Claims:
    """The keys that a digest lacks, for the first thread that asks, which then computes them."""

    def __init__(self, store: Store, keys: Sequence[str]) -> None:
        self._store, self._keys = store, keys
        self._claimed: set[bytes] = set()
        self._lock = threading.Lock()

    def __call__(self, digest: bytes) -> Sequence[str]:
        with self._lock:
            if digest in self._claimed:
                return ()
            self._claimed.add(digest)
        return self._store.lacking(self._keys, {digest}).get(digest, ())
