"""The index's SQLite file: its schema, and what its failures mean to a user."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exempla._base.errors import ExemplaError
from exempla._base.sqlite import NewerSchemaError, migrated

# Each step raises the schema's version by one. Add steps, and never edit one.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE files (
            path BLOB PRIMARY KEY,  -- As the system's bytes, which need not be UTF-8.
            stamp TEXT NOT NULL,    -- Size, times and inode. Empty if they were too fresh to trust.
            device TEXT NOT NULL,
            digest BLOB NOT NULL    -- SHA-256 of the content.
        ) WITHOUT ROWID""",
        """CREATE TABLE features (
            extractor TEXT NOT NULL,
            digest BLOB NOT NULL,
            value BLOB NOT NULL,
            PRIMARY KEY (extractor, digest)
        )""",
        # What a file of some length could hold, for a worker that cannot ask.
        """CREATE TABLE lengths (
            length INTEGER NOT NULL,
            digest BLOB NOT NULL,
            PRIMARY KEY (length, digest)
        ) WITHOUT ROWID""",
        # A short cut past the tables above, for a folder in which nothing has changed.
        """CREATE TABLE folders (
            place BLOB PRIMARY KEY,  -- The folder, and the extractors that all its files have.
            listing BLOB NOT NULL,   -- SHA-256 of the files' paths and stamps.
            digests BLOB NOT NULL    -- The files' digests, in that order.
        )""",
    ),
    # Keys name their inputs, and a checksum shows a damaged value.
    (
        "DELETE FROM features WHERE length(value) = 0",  # It may stand for a worker's crash.
        "ALTER TABLE features ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0",
        """UPDATE features SET
            checksum = crc32(CAST(value AS BLOB)),
            extractor =
                replace(replace(replace(extractor,
                    'onnx-1-', 'onnx-1:'),
                    'likeness-1', 'fingerprint-1'),
                    '-as-printed', ':as-printed')
                || CASE
                    WHEN replace(extractor, '-as-printed', '')
                        IN ('descriptors-1', 'representatives-1', 'k-means-1', 'keypoints-2')
                    THEN '/thumbnail-1' ELSE ''
                END
                || '/decoder-1:120000'
        """,
        "DELETE FROM folders",
    ),
)


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    """An up-to-date index. Failures of the database inside the block become plain messages."""
    try:
        with migrated(path, MIGRATIONS) as connection:
            connection.execute("PRAGMA synchronous = NORMAL")
            yield connection
    except NewerSchemaError:
        raise ExemplaError(
            f"The index {path} is from a newer release of Exempla. Upgrade, "
            "or set EXEMPLA_CACHE_DIR to another folder."
        ) from None
    except sqlite3.DatabaseError as error:
        raise _explained(error, path) from error


def _explained(error: sqlite3.DatabaseError, path: Path) -> ExemplaError:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
    if code in {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR}:
        return ExemplaError(
            f"The index {path} is damaged ({error}). Run `exempla cache clear` to start a new one. "
            "It holds nothing that cannot be computed again."
        )
    if code in {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}:
        return ExemplaError(
            f"Cannot write the index {path}: the disk is full or failing ({error}). "
            "What was indexed is kept. "
            "Free some space, or set EXEMPLA_CACHE_DIR to a folder on another disk."
        )
    return ExemplaError(
        f"Cannot use the index {path}: {error}. Set EXEMPLA_CACHE_DIR to another folder."
    )
