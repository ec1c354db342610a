"""Where each file of an export goes, given what earlier exports left there."""

import hashlib
import io
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from exempla._base.errors import UsageError
from exempla.export.contents import plain_jpeg, sidecar
from exempla.export.families import Family, Relative
from exempla.export.numbering import Numbering
from exempla.photos import manifest
from exempla.photos.files import UnreadableError
from exempla.photos.formats import RAW_SUFFIXES
from exempla.photos.opening import content_of
from exempla.photos.remote import is_url

_PICK_RATING = 5
_NUMBERED = re.compile(r"(.*)-([1-9]\d*)(\.[^.]*)?", re.DOTALL)


class Planned(NamedTuple):
    kind: str  # "copy", "link", "print", or "text" for a sidecar of ours.
    source: str
    target: Path
    family: Family
    text: bytes = b""

    def content(self) -> BinaryIO:
        if self.kind == "copy":
            return content_of(self.source)
        return io.BytesIO(self.text or plain_jpeg(self.source, self.family.photo.taken))


def plan(families: list[Family], top: Path, kind: str, xmp: bool) -> Iterator[Planned]:
    names, folders = _earlier_folders(families, top), dict[str, _Folder]()
    for family in families:
        if kind == "link" and is_url(family.file.path):
            raise UsageError(f"{family.photo} is no file, so it cannot be linked. Export copies.")
        if family.folder not in folders:
            folders[family.folder] = _Folder(top / names.get(family.folder, family.folder), kind)
        folder, relatives = folders[family.folder], family.relatives
        relatives = [relatives[0]._replace(ending=".jpg")] if kind == "print" else relatives
        number = folder.number_for(family, relatives)
        yield from folder.files_of(family, relatives, number)
        text = sidecar(_PICK_RATING * family.is_pick, family.label)
        for ours in _our_sidecars(relatives) if xmp else ():
            yield Planned("text", "", folder.path / ours.name(number), family, text)


class _Folder:
    def __init__(self, path: Path, kind: str) -> None:
        self.path, self._kind, self._numbering = path, kind, Numbering()
        # By a name without its number: the numbers that are there, and then those by their content.
        self._numbers: dict[str, list[int]] = {}
        self._by_content: dict[str, dict[Any, list[int]]] = {}
        for name in os.listdir(path) if path.is_dir() else ():
            self._numbers.setdefault(name, []).append(1)
            if found := _NUMBERED.fullmatch(name):
                self._numbers.setdefault(found[1] + (found[3] or ""), []).append(int(found[2]))

    def files_of(self, family: Family, relatives: list[Relative], number: int) -> list[Planned]:
        return [
            Planned(self._kind, at.path, self.path / at.name(number), family) for at in relatives
        ]

    def number_for(self, family: Family, relatives: list[Relative]) -> int:
        """The first under which its photo is already there, or else under which it is free."""
        earlier = self._holding(family, relatives[0])
        for number in chain(earlier, self._numbering.untried(relatives)):
            photo, *others = self.files_of(family, relatives, number)
            if (
                (number in earlier or not os.path.lexists(photo.target))
                and all(map(_is_free_or_present, others))
                and self._numbering.take(relatives, number)
            ):
                return number
        raise AssertionError("The numbers never run out.")

    def _holding(self, family: Family, photo: Relative) -> list[int]:
        if (name := photo.name(1)) not in self._numbers:
            return []
        if name not in self._by_content:
            found = self._by_content.setdefault(name, {})
            for number in sorted(self._numbers[name]):
                found.setdefault(_held_in(self.path / photo.name(number)), []).append(number)
        wanted = _wanted_in(*self.files_of(family, [photo], 1))
        return self._by_content[name].get(wanted, []) if wanted else []


def _is_free_or_present(file: Planned) -> bool:
    if not os.path.lexists(file.target):
        return True
    return bool((held := _held_in(file.target)) and held == _wanted_in(file))


def _held_in(path: Path) -> str | bytes | None:
    """Where a link leads, or a file's digest. None if that cannot be read."""
    if path.is_symlink():
        return os.path.realpath(path)  # On Windows, `readlink` would add a prefix.
    with suppress(OSError, UnreadableError), content_of(str(path)) as file:
        return digest_of(file)
    return None


def _wanted_in(file: Planned) -> str | bytes | None:
    if file.kind == "link":
        return os.path.realpath(file.source)
    with suppress(OSError, UnreadableError), file.content() as content:
        return digest_of(content)
    return None


def digest_of(file: Any) -> bytes:
    return hashlib.file_digest(file, "sha256").digest()


def _earlier_folders(families: list[Family], top: Path) -> dict[str, str]:
    """From a group's folder to the one that an earlier export gave most of the same photos.

    A folder's name has its group's number and exemplar, which a decision or a new photo may change.
    """
    folder_of = {manifest.origin_key(each.file): each.folder for each in families if each.folder}
    sizes, renamed = Counter(folder_of.values()), dict[str, str]()
    for path in sorted(top.glob(f"[0-9]*/{manifest.NAME}")) if folder_of else ():
        origins = {entry.origin for entry in manifest.entries_in(str(path))}
        for folder, shared in Counter(filter(None, map(folder_of.get, origins))).most_common(1):
            if 2 * shared > max(len(origins), sizes[folder]):
                renamed.setdefault(folder, path.parent.name)
    return renamed


def _our_sidecars(relatives: list[Relative]) -> list[Relative]:
    """digiKam reads `a.jpg.xmp`, and Lightroom `a.xmp` for a RAW. One that travels is left be."""
    raws = [each for each in relatives if each.ending[1:].lower() in RAW_SUFFIXES]
    wanted = [Relative("", at.stem, f"{at.ending}.xmp") for at in (relatives[0], *raws)]
    wanted += [Relative("", raw.stem, ".xmp") for raw in raws]
    travelling = {each.name(1).lower() for each in relatives}
    return [each for each in dict.fromkeys(wanted) if each.name(1).lower() not in travelling]
