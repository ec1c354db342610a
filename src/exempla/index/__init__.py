"""The index: a SQLite file with all that was computed of photos, kept by their content."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

from exempla.index.schema import connected
from exempla.index.store import Store


class Index:
    """Where features are kept between runs. It holds nothing that cannot be computed again.

    Parameters
    ----------
    folder
        On a local disk. By default `EXEMPLA_CACHE_DIR`, or else the user's cache folder.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        folder = folder or os.environ.get("EXEMPLA_CACHE_DIR")
        folder = folder or platformdirs.user_cache_path("exempla")
        self.path = Path(folder).expanduser().absolute() / "index.sqlite"

    def __repr__(self) -> str:
        return f"Index({str(self.path.parent)!r})"

    @contextmanager
    def opened(self) -> Iterator[Store]:
        """Each use has its own connection, so the file may be cleared between any two."""
        with connected(self.path) as connection, closing(Store(connection)) as store:
            yield store

    def values(self, key: str, digests: Sequence[bytes]) -> dict[bytes, bytes]:
        """One feature, by digest, of those photos that have it."""
        if not digests:
            return {}
        with self.opened() as store:
            return store.values(key, sorted(set(digests)))
