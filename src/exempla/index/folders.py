"""Recognise a whole unchanged folder by one row, several times quicker than file by file."""

import hashlib
import os
from collections.abc import Mapping, Sequence

from exempla.index.store import Store
from exempla.photos.files import PhotoFile

_DIGEST_BYTES = 32
_FEWEST_FILES = 16


class FolderShortcut:
    """Splits files in two: those of unchanged folders, with their `digests`, and the `changed`.

    A folder counts as unchanged if its listing is as it was when all its files had these features.
    """

    def __init__(self, store: Store, files: Sequence[PhotoFile], keys: Sequence[str]) -> None:
        self.digests: dict[str, bytes] = {}
        self.changed: list[PhotoFile] = []
        self._store = store
        self._unknown: dict[tuple[bytes, bytes], list[PhotoFile]] = {}

        by_folder: dict[str, list[PhotoFile]] = {}
        for file in files:
            by_folder.setdefault(file.path.rpartition(os.sep)[0], []).append(file)
        places = {
            os.fsencode("\0".join([folder, *keys])): inside for folder, inside in by_folder.items()
        }
        known = store.folders(
            [place for place, inside in places.items() if len(inside) >= _FEWEST_FILES]
        )
        for place, inside in places.items():
            paths, stamps, _, _ = zip(*inside, strict=True)
            listing = hashlib.sha256(os.fsencode("\0".join(paths + stamps))).digest()
            if joined := known.get((place, listing)):
                digests = [
                    joined[at : at + _DIGEST_BYTES] for at in range(0, len(joined), _DIGEST_BYTES)
                ]
                self.digests.update(zip(paths, digests, strict=True))
            else:
                self.changed += inside
                self._unknown[place, listing] = inside

    def remember(self, stamps: Mapping[str, str], digests: Mapping[str, bytes]) -> None:
        """Record each folder whose files all have their features now. Both maps go by path."""
        folders = [
            (*key, b"".join(digests[file.path] for file in inside))
            for key, inside in self._unknown.items()
            if len(inside) >= _FEWEST_FILES
            and all(stamps.get(file.path) == file.stamp for file in inside)
        ]
        if folders:
            self._store.save_folders(folders)
