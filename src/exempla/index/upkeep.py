"""Describe, prune and clear the index."""

import os
from dataclasses import dataclass
from pathlib import Path

from exempla.database import transaction
from exempla.errors import ExemplaError
from exempla.index.database import MIGRATIONS, connected, index_path


@dataclass(frozen=True)
class IndexInfo:
    path: str
    version: int
    bytes: int
    files: int
    features: dict[str, int]  # The number of photos, by extractor.


def describe() -> IndexInfo:
    path = index_path()
    with connected(path) as connection:
        (files,) = connection.execute("SELECT count(*) FROM files").fetchone()
        features = dict(connection.execute("SELECT extractor, count(*) FROM features GROUP BY 1"))
    return IndexInfo(str(path), len(MIGRATIONS), path.stat().st_size, files, features)


def prune() -> int:
    """Forget deleted files, and content that no file has any more. Return how many files."""
    with connected(index_path()) as connection:
        files = connection.execute("SELECT path, device FROM files WHERE device != ''").fetchall()
        gone = [(path,) for path, device in files if _is_deleted(Path(os.fsdecode(path)), device)]
        with transaction(connection):
            connection.execute("DELETE FROM folders")
            connection.executemany("DELETE FROM files WHERE path = ?", gone)
            for table in ("features", "lengths"):
                connection.execute(
                    f"DELETE FROM {table} WHERE digest NOT IN (SELECT digest FROM files)"
                )
        connection.execute("VACUUM")
    return len(gone)


def clear() -> None:
    """Delete the index, whatever its state. Models stay."""
    path = index_path()
    try:
        for log in ("-wal", "-shm", "-journal", ""):
            path.with_name(path.name + log).unlink(missing_ok=True)
    except OSError as error:
        raise ExemplaError(f"Cannot delete {error.filename}: {error.strerror}.") from error


def _is_deleted(path: Path, device: str) -> bool:
    """Gone from a drive that is here: the nearest folder left is on that drive, and not empty.

    An unplugged drive leaves an empty mount point, a folder of another drive, or nothing.
    """
    for place in (path, *path.parents):
        try:
            status = place.stat()
            return place != path and str(status.st_dev) == device and any(place.iterdir())
        except (FileNotFoundError, NotADirectoryError):
            if place.is_symlink():  # To a drive that is away, perhaps.
                return False
        except OSError:
            return False
    return False
