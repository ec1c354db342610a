"""Reads and writes of the index: which content each file has, and each content's features."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple, TypeAlias

from exempla.database import transaction
from exempla.index.database import connected, index_path

_BATCH = 900  # Values in one query.
_SECONDS_BETWEEN_SAVES = 1.0
_MOST_OF_ONE_LENGTH = 256

Feature: TypeAlias = tuple[str, bytes, bytes]  # Extractor, digest and value.


class Sighting(NamedTuple):
    """A file's content when it had this stamp."""

    path: str
    stamp: str
    device: str
    digest: bytes
    length: int


class Store:
    """Safe to use from several threads."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._lock = connection, threading.Lock()

    def last_seen(self, paths: Sequence[str]) -> dict[str, tuple[str, bytes]]:
        """The stamp and digest of each known path."""
        rows = self._select(
            "SELECT path, stamp, digest FROM files WHERE path IN ({})",
            [],
            list(map(os.fsencode, paths)),
        )
        return {os.fsdecode(path): (stamp, digest) for path, stamp, digest in rows}

    def having(self, extractor: str, digests: Sequence[bytes]) -> set[bytes]:
        query = "SELECT digest FROM features WHERE extractor = ? AND digest IN ({})"
        return {digest for (digest,) in self._select(query, [extractor], digests)}

    def values(self, extractor: str, digests: Sequence[bytes]) -> dict[bytes, bytes]:
        query = "SELECT digest, value FROM features WHERE extractor = ? AND digest IN ({})"
        return dict(self._select(query, [extractor], digests))

    def of_length(self, length: int) -> set[bytes]:
        query = "SELECT digest FROM lengths WHERE length = ? LIMIT ?"
        with self._lock:
            return {
                row[0] for row in self._connection.execute(query, (length, _MOST_OF_ONE_LENGTH))
            }

    def folders(self, places: Sequence[bytes]) -> dict[tuple[bytes, bytes], bytes]:
        """The files' digests, by place and listing."""
        query = "SELECT place, listing, digests FROM folders WHERE place IN ({})"
        return {
            (place, listing): digests for place, listing, digests in self._select(query, [], places)
        }

    def save_folders(self, folders: Sequence[tuple[bytes, bytes, bytes]]) -> None:
        with self._lock, transaction(self._connection):
            self._connection.executemany("INSERT OR REPLACE INTO folders VALUES (?, ?, ?)", folders)

    def save(self, sightings: Sequence[Sighting], features: Sequence[Feature]) -> None:
        """Store all or none."""
        files = [(os.fsencode(seen.path), *seen[1:4]) for seen in sightings]
        lengths = [(seen.length, seen.digest) for seen in sightings]
        with self._lock, transaction(self._connection):
            self._connection.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", files)
            self._connection.executemany("INSERT OR IGNORE INTO lengths VALUES (?, ?)", lengths)
            # By extractor, so that vectors share pages with vectors and not with thumbnails.
            self._connection.executemany(
                "INSERT OR REPLACE INTO features VALUES (?, ?, ?)", sorted(features)
            )

    @contextmanager
    def saving(self) -> Iterator[Callable[[Sequence[Sighting], Sequence[Feature]], None]]:
        """A `save` that gathers its rows for a second, and writes the last ones however it ends."""
        unsaved: tuple[list[Sighting], list[Feature]] = [], []
        saved_at = time.monotonic()

        def flush() -> None:
            nonlocal unsaved, saved_at
            rows, unsaved = unsaved, ([], [])
            if any(rows):
                self.save(*rows)
            saved_at = time.monotonic()

        def save(sightings: Sequence[Sighting], features: Sequence[Feature]) -> None:
            unsaved[1].extend(features)
            unsaved[0].extend(sightings)
            if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                flush()

        try:
            yield save
        finally:
            flush()

    def close(self) -> None:
        # After Ctrl-C a worker may be in mid-query, and closing under it would crash.
        with self._lock:
            self._connection.close()

    def _select(self, query: str, fixed: list[str], keys: Sequence[bytes]) -> list[Any]:
        rows: list[Any] = []
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            with self._lock:
                rows += self._connection.execute(
                    query.format(",".join("?" * len(batch))), [*fixed, *batch]
                )
        return rows


@contextmanager
def open_store() -> Iterator[Store]:
    with connected(index_path()) as connection, closing(Store(connection)) as store:
        yield store
