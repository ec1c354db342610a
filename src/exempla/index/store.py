"""Reads and writes of the index: which content each file has, and each content's features."""

import os
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import contextmanager
from typing import Any, NamedTuple
from zlib import crc32

from exempla._base.sqlite import transaction

_BATCH = 900  # Values in one query.
_SECONDS_BETWEEN_SAVES = 1.0
_MOST_OF_ONE_LENGTH = 256

type Feature = tuple[str, bytes, bytes]  # Key, digest and value.


class FileRecord(NamedTuple):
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

    def lacking(self, keys: Sequence[str], digests: Set[bytes]) -> dict[bytes, list[str]]:
        """For each digest that lacks any of these features, the keys of those."""
        query = "SELECT digest FROM features WHERE extractor = ? AND digest IN ({})"
        in_order, lacking = sorted(digests), defaultdict(list)
        for key in keys:
            for digest in digests - {row[0] for row in self._select(query, [key], in_order)}:
                lacking[digest].append(key)
        return dict(lacking)

    def values(self, key: str, digests: Sequence[bytes]) -> dict[bytes, bytes]:
        """One feature, by digest. A damaged value is deleted, so that it is computed again."""
        query = """SELECT digest, CAST(value AS BLOB), checksum FROM features
            WHERE extractor = ? AND digest IN ({})"""
        rows = self._select(query, [key], digests)
        sound = {digest: value for digest, value, checksum in rows if crc32(value) == checksum}
        if damaged := [(key, row[0]) for row in rows if row[0] not in sound]:
            with self._lock, transaction(self._connection):
                query = "DELETE FROM features WHERE extractor = ? AND digest = ?"
                self._connection.executemany(query, damaged)
        return sound

    def of_length(self, length: int) -> set[bytes]:
        """The digests that files of this length have had, or some if there are very many."""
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

    def save(self, records: Sequence[FileRecord], features: Sequence[Feature]) -> None:
        """Store all or none."""
        files = [(os.fsencode(file.path), file.stamp, file.device, file.digest) for file in records]
        lengths = [(file.length, file.digest) for file in records]
        # By key, so that vectors share pages with vectors and not with thumbnails.
        rows = [(key, digest, value, crc32(value)) for key, digest, value in sorted(features)]
        with self._lock, transaction(self._connection):
            self._connection.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", files)
            self._connection.executemany("INSERT OR IGNORE INTO lengths VALUES (?, ?)", lengths)
            self._connection.executemany("REPLACE INTO features VALUES (?, ?, ?, ?)", rows)

    def keep_latest(self, key: str, count: int) -> None:
        """Delete all but the last `count` values that were saved under this key."""
        query = """DELETE FROM features WHERE rowid IN (
            SELECT rowid FROM features WHERE extractor = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?
        )"""
        with self._lock, transaction(self._connection):
            self._connection.execute(query, (key, count))

    @contextmanager
    def saving(self) -> Iterator[Callable[[Sequence[FileRecord], Sequence[Feature]], None]]:
        """A `save` that gathers its rows for a second, and writes the last ones however it ends."""
        unsaved: tuple[list[FileRecord], list[Feature]] = [], []
        saved_at = time.monotonic()

        def flush() -> None:
            nonlocal unsaved, saved_at
            rows, unsaved = unsaved, ([], [])
            if any(rows):
                self.save(*rows)
            saved_at = time.monotonic()

        def save(records: Sequence[FileRecord], features: Sequence[Feature]) -> None:
            unsaved[1].extend(features)
            unsaved[0].extend(records)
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
