"""Reads and writes of the index: which content each file has, and each content's features."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from exempla.index.database import connected, index_path, transaction

_BATCH = 900  # Values in one query.


class Sighting(NamedTuple):
    """A file's content when it had this stamp."""

    path: str
    stamp: str
    device: str
    digest: bytes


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

    def folders(self, places: Sequence[bytes]) -> dict[tuple[bytes, bytes], bytes]:
        """The files' digests, by place and listing."""
        query = "SELECT place, listing, digests FROM folders WHERE place IN ({})"
        return {
            (place, listing): digests for place, listing, digests in self._select(query, [], places)
        }

    def save_folders(self, folders: Sequence[tuple[bytes, bytes, bytes]]) -> None:
        with self._lock, transaction(self._connection):
            self._connection.executemany("INSERT OR REPLACE INTO folders VALUES (?, ?, ?)", folders)

    def save(
        self, sightings: Sequence[Sighting], features: Sequence[tuple[str, bytes, bytes]]
    ) -> None:
        """Store files, and features as extractor, digest and value, all or none."""
        files = [(os.fsencode(path), *rest) for path, *rest in sightings]
        with self._lock, transaction(self._connection):
            self._connection.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", files)
            # By extractor, so that vectors share pages with vectors and not with thumbnails.
            self._connection.executemany(
                "INSERT OR IGNORE INTO features VALUES (?, ?, ?)", sorted(features)
            )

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
