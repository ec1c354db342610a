"""Bring the index up to date for some files, reading and decoding only what it lacks."""

import hashlib
import os
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from exempla.features import Extractor
from exempla.index.folders import FolderShortcut
from exempla.index.store import Sighting, Store
from exempla.photos.decoding import OwnOutputError, decode
from exempla.photos.files import (
    PhotoFile,
    Skipped,
    UnreadableError,
    has_settled,
    open_regular,
    reason_for,
    stamp_of,
)
from exempla.progress import Progress
from exempla.threads import in_threads

MOST_BYTES = 2 << 30
_SECONDS_BETWEEN_SAVES = 1.0


@dataclass
class Filled:
    digests: dict[str, bytes] = field(default_factory=dict)  # By path, for each readable file.
    skipped: list[Skipped] = field(default_factory=list)
    decoded: int = 0


class _Reading(NamedTuple):
    path: str
    sighting: Sighting | None = None
    features: Sequence[tuple[str, bytes, bytes]] = ()
    failure: Exception | None = None


def fill(
    store: Store, files: Sequence[PhotoFile], extractors: Sequence[Extractor], progress: Progress
) -> Filled:
    folders = FolderShortcut(store, files, [extractor.key for extractor in extractors])
    seen = store.last_seen([file.path for file in folders.changed])
    unchanged = {
        path: last[1]
        for path, stamp, _ in folders.changed
        if (last := seen.get(path)) and last[0] == stamp
    }
    complete = set(unchanged.values())
    for extractor in extractors:
        complete = store.having(extractor.key, sorted(complete))
    filled = Filled(folders.digests)
    filled.digests |= {path: digest for path, digest in unchanged.items() if digest in complete}
    if waiting := [file.path for file in folders.changed if file.path not in filled.digests]:
        for extractor in extractors:
            extractor.prepare(progress)
        _read_all(store, waiting, extractors, progress, filled)
        seen = store.last_seen([file.path for file in folders.changed])
    folders.remember(
        {path: last for path, last in seen.items() if filled.digests.get(path) == last[1]}
    )
    return filled


def _read_all(
    store: Store,
    paths: list[str],
    extractors: Sequence[Extractor],
    progress: Progress,
    filled: Filled,
) -> None:
    reader, unsaved, saved_at = _Reader(store, extractors), list[_Reading](), time.monotonic()
    # A copy is not decoded while its twin is, and so shares its twin's failure.
    failures: dict[bytes, Exception] = {}
    outcomes: list[tuple[str, bytes]] = []

    def save() -> None:
        readings = unsaved.copy()
        unsaved.clear()
        store.save(
            [reading.sighting for reading in readings if reading.sighting],
            [feature for reading in readings for feature in reading.features],
        )

    progress("Reading photos", 0, len(paths))
    try:
        for done, reading in enumerate(in_threads(reader.read, paths), 1):
            if reading.sighting:
                outcomes.append((reading.path, reading.sighting.digest))
                if reading.failure:
                    failures[reading.sighting.digest] = reading.failure
            elif reading.failure:
                filled.skipped.append(Skipped(reading.path, reason_for(reading.failure)))
            filled.decoded += bool(reading.features)
            unsaved.append(reading)
            if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                save()
                saved_at = time.monotonic()
            progress("Reading photos", done, len(paths))
    finally:
        save()
    for path, digest in outcomes:
        if digest not in failures:
            filled.digests[path] = digest
        elif not isinstance(failures[digest], OwnOutputError):
            filled.skipped.append(Skipped(path, reason_for(failures[digest])))


class _Reader:
    def __init__(self, store: Store, extractors: Sequence[Extractor]) -> None:
        self._store, self._extractors = store, extractors
        self._claimed: set[bytes] = set()
        self._lock = threading.Lock()

    def read(self, path: str) -> _Reading:
        sighting = None
        try:
            # One open file gives the digest and the pixels, so that both are of the same content.
            with open_regular(path) as file:
                status = os.fstat(file.fileno())
                if status.st_size > MOST_BYTES:
                    raise UnreadableError(f"the file is over the limit of {MOST_BYTES >> 30} GiB")
                stamp = stamp_of(status) if has_settled(status) else ""
                digest = hashlib.file_digest(file, "sha256").digest()
                sighting = Sighting(path, stamp, str(status.st_dev), digest)
                features = []
                for pixels, extractors in self._claim(digest).items():
                    picture = decode(file, path, pixels)
                    features += [(each.key, digest, each.extract(picture)) for each in extractors]
                if stamp_of(os.fstat(file.fileno())) != stamp_of(status):
                    raise UnreadableError("the file changed while it was read")
            return _Reading(path, sighting, features)
        except (OSError, UnreadableError) as error:
            # A fresh error, since the traceback would keep the pixels alive.
            kind = OwnOutputError if isinstance(error, OwnOutputError) else UnreadableError
            return _Reading(path, sighting, failure=kind(reason_for(error)))

    def _claim(self, digest: bytes) -> dict[int, list[Extractor]]:
        """The extractors that this content still needs, by the size of picture they want."""
        with self._lock:
            if digest in self._claimed:
                return {}
            self._claimed.add(digest)
        needed: dict[int, list[Extractor]] = {}
        for extractor in self._extractors:
            if not self._store.having(extractor.key, [digest]):
                needed.setdefault(extractor.pixels, []).append(extractor)
        return needed
