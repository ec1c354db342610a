"""Describe, prune and clear the index."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from exempla._base.errors import ExemplaError
from exempla._base.sqlite import transaction
from exempla.index import Index
from exempla.index.schema import MIGRATIONS, connected


@dataclass(frozen=True)
class IndexInfo:
    path: str
    version: int
    bytes: int
    files: int
    features: dict[str, int]  # The number of photos, by key.


def describe(index: Index) -> IndexInfo:
    path = index.path
    with connected(path) as connection:
        (files,) = connection.execute("SELECT count(*) FROM files").fetchone()
        features = dict(connection.execute("SELECT extractor, count(*) FROM features GROUP BY 1"))
    return IndexInfo(str(path), len(MIGRATIONS), path.stat().st_size, files, features)


def prune(index: Index, is_in_use: Callable[[str], bool]) -> int:
    """Forget deleted files, content that no file has any more, and the keys that are not in use.

    Returns the number of files.
    """
    with connected(index.path) as connection:
        files = connection.execute("SELECT path, device FROM files WHERE device != ''").fetchall()
        gone = [(path,) for path, device in files if _is_deleted(Path(os.fsdecode(path)), device)]
        keys = connection.execute("SELECT DISTINCT extractor FROM features").fetchall()
        unused = [(key,) for (key,) in keys if not is_in_use(key)]
        with transaction(connection):
            connection.executemany("DELETE FROM features WHERE extractor = ?", unused)
            connection.execute("DELETE FROM folders")
            connection.executemany("DELETE FROM files WHERE path = ?", gone)
            for table in ("features", "lengths"):
                connection.execute(
                    f"DELETE FROM {table} WHERE digest NOT IN (SELECT digest FROM files)"
                )
        connection.execute("VACUUM")
    return len(gone)


def clear(index: Index) -> None:
    """Delete the index, whatever its state. Models stay."""
    path = index.path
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
        except FileNotFoundError, NotADirectoryError:
            if place.is_symlink():  # To a drive that is away, perhaps.
                return False
        except OSError:
            return False
    return False
