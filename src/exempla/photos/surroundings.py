"""What lies beside the photos that a scan finds: their sidecars, and the manifests of exports."""

import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress

from exempla.photos import manifest, sidecars
from exempla.photos.files import PhotoFile, is_placeholder, stamp_of
from exempla.photos.names import split_path

_ENDINGS = tuple(f".{suffix}" for suffix in sidecars.SUFFIXES)
_ENDINGS += (*map(str.upper, _ENDINGS), manifest.NAME)


class Surroundings:
    def __init__(self, download: bool) -> None:
        self._download, self._listed = download, set[str]()
        # By folder and name, as `split_path` gives them.
        self._others: dict[str, dict[str, PhotoFile]] = {}
        self._sidecars: dict[str, sidecars.Sidecars] = {}

    def note_folder(self, folder: str, names: Iterable[str]) -> None:
        self._listed.add(folder)
        for name in [name for name in names if name.endswith(_ENDINGS)]:
            with suppress(OSError):
                status = os.stat(path := os.path.join(folder, name))
                may_read = self._download or not is_placeholder(status)
                if stat.S_ISREG(status.st_mode):
                    self._note(PhotoFile(path, stamp_of(status) * may_read))

    def look_beside(self, path: str) -> None:
        """For a file that was named on its own."""
        if (folder := os.path.dirname(path)) not in self._listed:
            with suppress(OSError):
                self.note_folder(folder, os.listdir(folder))

    def note_objects(self, objects: list[tuple[str, str]], url_of: Callable[[str], str]) -> None:
        """`objects` are a store's paths with their stamps."""
        for path, stamp in objects:
            if path.endswith(_ENDINGS):
                self._note(PhotoFile(url_of(path), stamp))

    def with_sidecars(self, files: list[PhotoFile]) -> list[PhotoFile]:
        return list(map(self._with_sidecars, files)) if self._others else files

    def without_exports(self, files: list[PhotoFile]) -> list[PhotoFile]:
        """Leave out what we exported from others of these files. Without those, it is no repeat."""
        origins = {
            (folder, entry.name, entry.length): entry.origin
            for folder, others in self._others.items()
            if (listed := others.get(manifest.NAME)) and listed.stamp
            for entry in manifest.entries_in(listed.path)
        }
        if not origins:
            return files
        made_from = [origins.get((*split_path(file.path), file.length)) for file in files]
        pairs = list(zip(files, made_from, strict=True))
        at_hand = {manifest.origin_key(file) for file, origin in pairs if not origin}
        return [file for file, origin in pairs if origin not in at_hand]

    def _note(self, file: PhotoFile) -> None:
        folder, name = split_path(file.path)
        self._others.setdefault(folder, {})[name] = file
        self._sidecars.pop(folder, None)

    def _with_sidecars(self, file: PhotoFile) -> PhotoFile:
        folder, name = split_path(file.path)
        if not (others := self._others.get(folder)):
            return file
        if folder not in self._sidecars:
            self._sidecars[folder] = sidecars.Sidecars(others)
        return file._replace(
            sidecars=tuple(map(others.__getitem__, self._sidecars[folder].of(name)))
        )
