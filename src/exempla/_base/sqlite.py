"""A private SQLite file with a versioned schema."""

import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

_PATIENCE_SECONDS = 120


class NewerSchemaError(Exception):
    """The file is from a later release, and was not touched."""


@contextmanager
def migrated(path: Path, migrations: Sequence[Sequence[str]]) -> Iterator[sqlite3.Connection]:
    """A connection to the file, after all or none of the steps that it lacks.

    Raises `NewerSchemaError`, or `sqlite3.DatabaseError`.
    """
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # For its owner alone. SQLite gives its logs the same mode.
        if not path.exists():  # Closing a second handle would drop this process's locks.
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError as error:
        failure = sqlite3.OperationalError(error.strerror)
        failure.sqlite_errorcode = sqlite3.SQLITE_CANTOPEN
        raise failure from error
    with closing(
        sqlite3.connect(
            path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
        )
    ) as connection:
        connection.create_function("crc32", 1, zlib.crc32)  # For migrations.
        if _version(connection, len(migrations)) < len(migrations):
            _migrate(connection, path, migrations)
        yield connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def _version(connection: sqlite3.Connection, newest: int) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > newest:
        raise NewerSchemaError
    return version


def _migrate(connection: sqlite3.Connection, path: Path, steps: Sequence[Sequence[str]]) -> None:
    from filelock import FileLock

    # Of two runs that switch the journal at once, SQLite fails one without waiting.
    with FileLock(path.with_suffix(".lock"), mode=0o600):
        connection.execute("PRAGMA journal_mode = WAL")
        with transaction(connection):
            for step in steps[_version(connection, len(steps)) :]:
                for statement in step:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(steps)}")
