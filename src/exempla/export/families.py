"""A photo with the files that travel with it, and their names in an export."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from exempla._base.errors import UsageError
from exempla.photos.files import PhotoFile
from exempla.photos.names import split_path
from exempla.photos.photo import Photo
from exempla.results.grouping import Grouping

_LONGEST_STEM = 180  # Bytes, which leaves room for a number and two suffixes.


class Relative(NamedTuple):
    """One file of a family."""

    path: str
    stem: str  # Mostly the photo's.
    ending: str

    def name(self, number: int) -> str:
        """Families of one name are numbered from 1, and the first goes unmarked."""
        return f"{self.stem}{f'-{number}' if number > 1 else ''}{self.ending}"


class Family(NamedTuple):
    photo: Photo
    file: PhotoFile
    folder: str  # Inside the export, or empty.
    relatives: list[Relative]  # The photo first.
    label: str  # Of its group.
    is_pick: bool


def families_of(result: Grouping, whole_groups: bool) -> Iterator[Family]:
    """The picks, or all that the user did not reject, in a folder for each group."""
    picks, width = set(result.picks), max(3, len(str(len(result.groups))))
    unwanted = result.unwanted

    def family(photo: Photo, folder: str, label: str, prefix: str = "") -> Family:
        if not isinstance(file := result.thumbnail_sources.inputs[photo.index], PhotoFile):
            raise UsageError(f"{photo} was given in memory, so there is no file to export.")
        return Family(photo, file, folder, _relatives(file, prefix), label, photo in picks)

    for number, group in enumerate(result.groups, 1):
        serial, stem = f"{number:0{width}}", _safe(os.path.splitext(group.exemplar.name)[0])
        folder = f"{serial}_{stem}".rstrip(". ") if whole_groups else ""
        folder = os.path.join(*map(_safe, filter(None, group.folder.split("/"))), folder)
        prefix = f"{serial}_" if result.order == "time" and not whole_groups else ""
        for photo in group.members:
            if photo in picks or (whole_groups and photo not in unwanted):
                yield family(photo, folder, f"{result.noun.capitalize()} {serial}", prefix)
    for aside in result.set_aside if whole_groups else ():
        if aside.photo not in unwanted:
            yield family(aside.photo, "set_aside", "Set aside")


def _relatives(file: PhotoFile, prefix: str) -> list[Relative]:
    own = os.path.splitext(split_path(file.path)[1])[0]

    def relative(path: str) -> Relative:
        name = split_path(path)[1]
        stem = own if name.startswith(own) else os.path.splitext(name)[0]
        return Relative(path, prefix + _safe(stem), name[len(stem) :].replace("\\", "_"))

    return list(map(relative, [file.path, *file.companions, *(at.path for at in file.sidecars)]))


def _safe(stem: str) -> str:
    # A member of an archive could otherwise name a place outside the export on Windows.
    stem = stem.replace("\\", "_").lstrip(".") or "photo"
    while len(os.fsencode(stem)) > _LONGEST_STEM:
        stem = stem[:-1]
    return stem
