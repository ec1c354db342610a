"""The index's SQLite file: where it lies, its schema, and what its failures mean to a user."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

from exempla.errors import ExemplaError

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
        # A short cut past the two tables above, for a folder in which nothing has changed.
        """CREATE TABLE folders (
            place BLOB PRIMARY KEY,  -- The folder, and the extractors that all its files have.
            listing BLOB NOT NULL,   -- SHA-256 of the files' paths and stamps.
            digests BLOB NOT NULL    -- The files' digests, in that order.
        )""",
    ),
)
_PATIENCE_SECONDS = 120


def index_path() -> Path:
    folder = os.environ.get("EXEMPLA_CACHE_DIR") or platformdirs.user_cache_path("exempla")
    return Path(folder).expanduser().absolute() / "index.sqlite"


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    """An up-to-date index. Failures of the database inside the block become plain messages."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # For its owner alone, as it holds thumbnails. SQLite gives its logs the same mode.
        if not path.exists():  # Closing a second handle would drop this process's locks.
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError as error:
        raise _unusable(path, error.strerror) from error
    try:
        with closing(
            sqlite3.connect(path, _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
        ) as connection:
            if _version(connection, path) < len(MIGRATIONS):
                _migrate(connection, path)
            connection.execute("PRAGMA synchronous = NORMAL")
            yield connection
    except sqlite3.DatabaseError as error:
        raise _explained(error, path) from error


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def _version(connection: sqlite3.Connection, path: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise ExemplaError(
            f"The index {path} is from a newer release of Exempla. Upgrade, "
            "or set EXEMPLA_CACHE_DIR to another folder."
        )
    return version


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    from filelock import FileLock

    # Of two runs that switch the journal at once, SQLite fails one without waiting.
    with FileLock(path.with_suffix(".lock"), mode=0o600):
        connection.execute("PRAGMA journal_mode = WAL")
        with transaction(connection):
            for step in MIGRATIONS[_version(connection, path) :]:
                for statement in step:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def damaged(path: Path, cause: object) -> ExemplaError:
    return ExemplaError(
        f"The index {path} is damaged ({cause}). Run `exempla cache clear` to start a new one. "
        "It holds nothing that cannot be computed again."
    )


def _explained(error: sqlite3.DatabaseError, path: Path) -> ExemplaError:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
    if code in {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR}:
        return damaged(path, error)
    if code in {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}:
        return ExemplaError(
            f"Cannot write the index {path}: the disk is full or failing ({error}). "
            "What was indexed is kept. "
            "Free some space, or set EXEMPLA_CACHE_DIR to a folder on another disk."
        )
    return _unusable(path, error)


def _unusable(path: Path, cause: object) -> ExemplaError:
    return ExemplaError(
        f"Cannot use the index {path}: {cause}. Set EXEMPLA_CACHE_DIR to another folder."
    )
