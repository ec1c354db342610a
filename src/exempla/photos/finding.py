"""From the folders and files that a user names to the photos in them."""

import fnmatch
import os
import re
import stat
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from exempla._base.progress import Progress, unwatched
from exempla.photos import formats, remote
from exempla.photos.files import (
    PhotoFile,
    Skipped,
    UnreadableError,
    is_placeholder,
    open_regular,
    reason_for,
    stamp_of,
)
from exempla.photos.ignored import is_ignored
from exempla.photos.surroundings import Surroundings

_ONLINE_ONLY = "online only, and --download would fetch it"
# Before macOS 14, a file that is only in iCloud leaves a hidden stand-in.
_ICLOUD_STUB = re.compile(r"\.(.+)\.icloud")


class Found(NamedTuple):
    files: list[PhotoFile]
    skipped: list[Skipped]


def find_photos(
    sources: Iterable[str],
    exclude: Sequence[str] = (),
    progress: Progress = unwatched,
    *,
    download: bool = False,
) -> Found:
    """Every photo once, in the order of the sources, and a folder's by path.

    A file with several names goes by its first real one.
    """
    scan = _Scan(exclude, progress, around := Surroundings(download), download)
    scan.add(sorted(named := dict.fromkeys(map(remote.address_of, sources))))
    files = around.without_exports(sorted(scan.files.values(), key=itemgetter(0)))
    files = around.with_sidecars(files)
    if len(named) > 1:
        files.sort(key=partial(_place_among, {source: at for at, source in enumerate(named)}))
    return Found(files, sorted(set(scan.skipped)))


def listed_photos(
    sources: Iterable[str], exclude: Sequence[str] = (), *, download: bool = False
) -> list[PhotoFile | Skipped]:
    """An entry for each file named, in order, and for a folder one for each photo, by path."""
    entries: list[PhotoFile | Skipped] = []
    around = Surroundings(download)
    for source in map(remote.address_of, sources):
        is_place = os.path.isdir(source) or remote.is_url(source)
        scan = _Scan(exclude if is_place else (), unwatched, around, download, every_name=True)
        scan.add([source])
        files = list(scan.files.values())
        files = around.with_sidecars(around.without_exports(files) if is_place else files)
        entries += sorted([*files, *scan.skipped], key=lambda entry: entry.path)
    return entries


def _place_among(sources: dict[str, int], file: PhotoFile) -> int:
    """That of the file itself, or else of the nearest archive or folder that holds it."""
    path = file.path if file.path in sources else file.path.rpartition("::")[2]
    while path not in sources and (above := os.path.dirname(path)) != path:
        path = above
    return sources.get(path, len(sources))


class _Scan:
    def __init__(
        self,
        exclude: Sequence[str],
        progress: Progress,
        around: Surroundings,
        download: bool,
        every_name: bool = False,
    ) -> None:
        self.files: dict[object, PhotoFile] = {}
        self.skipped: list[Skipped] = []
        self._progress, self._every_name = progress, every_name
        self._around, self._download = around, download
        self._folders_seen: set[object] = set()
        # Symbolic links wait, so that what they reach goes by its real name if it has one here.
        self._links: deque[str] = deque()
        # A pattern matches a whole name, or the end of a path.
        globs = [f"*/{glob.replace(os.sep, '/').strip('/')}" for glob in exclude]
        self._excluded = (
            re.compile("|".join(map(fnmatch.translate, globs)), re.IGNORECASE) if globs else None
        )

    def add(self, sources: list[str]) -> None:
        for source in sources:
            if remote.is_url(source):
                self._list(source)
            elif not self._is_excluded(source):
                self._visit(source, named=True)
        while self._links:
            self._visit(self._links.popleft(), named=False)

    def _is_excluded(self, path: str) -> bool:
        return bool(
            self._excluded and self._excluded.match("/" + path.replace(os.sep, "/").lstrip("/"))
        )

    def _list(self, url: str) -> None:
        """The same rules as in a folder, but by name alone, as looking inside costs a request."""
        self._progress("Finding photos", len(self.files))
        try:
            objects, url_of, top = remote.listing(url)
        except UnreadableError as error:
            self.skipped.append(Skipped(url, str(error)))
            return
        ours = {path.rpartition("/")[0] for path, _ in objects if formats.OUTPUT_MARKER in path}
        self._around.note_objects(objects, url_of)
        depth = len(top.partition("*")[0].rstrip("/").split("/")) if top else 0
        for path, stamp in objects:
            parts = path.split("/")
            if path == top or (
                formats.suffix_of(path) in formats.PHOTO_SUFFIXES
                and path.rpartition("/")[0] not in ours
                and not any(
                    parts[at].startswith(".")
                    or (
                        at < len(parts) - 1 and is_ignored(parts[at].lower(), parts[at - 1].lower())
                    )
                    or (self._excluded and self._is_excluded("/".join(parts[: at + 1])))
                    for at in range(min(depth, len(parts) - 1), len(parts))
                )
            ):
                self.files[url_of(path)] = PhotoFile(url_of(path), stamp)

    def _visit(self, path: str, named: bool) -> None:
        """A file that the user named is a photo whatever it is called."""
        try:
            status = os.stat(path)
        except (OSError, ValueError) as error:
            if named or self._is_photo(path):
                self.skipped.append(Skipped(path, reason_for(error)))
            return
        if stat.S_ISDIR(status.st_mode):
            self._walk(path)
        elif named or self._is_photo(path):
            self._around.look_beside(path)
            self._add_file(path, status)

    def _walk(self, top: str) -> None:
        folders = [top]
        while folders:
            folder = folders.pop()
            try:
                identity = _identity(folder, os.stat(folder))
                if identity in self._folders_seen:
                    continue
                self._folders_seen.add(identity)
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError as error:
                self.skipped.append(Skipped(folder, reason_for(error)))
                continue
            if formats.OUTPUT_MARKER not in entries:
                self._around.note_folder(folder, entries)
                folders += reversed(self._read_folder(folder, entries))
                self._progress("Finding photos", len(self.files))

    def _read_folder(self, folder: str, entries: dict[str, os.DirEntry[str]]) -> list[str]:
        """Take in a folder's files, and return its subfolders."""
        subfolders, parent = [], os.path.basename(folder).lower()
        for name in sorted(entries):
            entry = entries[name]
            path = entry.path
            if self._excluded and self._is_excluded(path):
                continue
            if name[0] == ".":
                self._note_stub(folder, name)
            elif entry.is_symlink():
                self._links.append(path)
            elif entry.is_dir():
                if not is_ignored(name.lower(), parent):
                    subfolders.append(path)
            elif self._is_photo(path):
                try:  # The entry's own stat has no inode on Windows.
                    self._add_file(path, os.stat(path))
                except OSError as error:
                    self.skipped.append(Skipped(path, reason_for(error)))
        return subfolders

    def _add_file(self, path: str, status: os.stat_result) -> None:
        if not stat.S_ISREG(status.st_mode):
            self.skipped.append(Skipped(path, "not a regular file"))
        elif is_placeholder(status) and not self._download:
            self.skipped.append(Skipped(path, _ONLINE_ONLY))
        else:
            identity = path if self._every_name else _identity(path, status)
            self.files.setdefault(identity, PhotoFile(path, stamp_of(status)))

    def _note_stub(self, folder: str, name: str) -> None:
        stub = _ICLOUD_STUB.fullmatch(name)
        if stub and formats.suffix_of(stub[1]) in formats.PHOTO_SUFFIXES:
            path = os.path.join(folder, stub[1])
            if not self._is_excluded(path):
                self.skipped.append(Skipped(path, "only in iCloud, so download it in the Finder"))

    def _is_photo(self, path: str) -> bool:
        suffix = formats.suffix_of(path)
        if suffix in formats.PHOTO_SUFFIXES:
            return True
        if suffix not in formats.OTHER_SUFFIXES and os.path.isfile(path):
            with suppress(OSError, UnreadableError):
                if self._download or not is_placeholder(os.stat(path)):
                    with open_regular(path) as file:
                        return formats.format_of(file.read(formats.HEAD_BYTES)) is not None
        return False


def _identity(path: str, status: os.stat_result) -> object:
    """Some network drives give every file the inode 0."""
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
