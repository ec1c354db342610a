"""A photo with the files that travel with it, and a free name for them all."""

import os
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from typing import NamedTuple

from exempla._base.errors import UsageError
from exempla.photos.photo import Photo
from exempla.photos.remote import inner_path, is_url
from exempla.results.grouping import Grouping

# Live Photos' videos, Apple's edits, and sidecars.
_TRAVELLING = frozenset({".mov", ".mp4", ".aae", ".xmp"})
_LONGEST_STEM = 180  # Bytes, which leaves room for a number and two suffixes.


class Family(NamedTuple):
    photo: Photo
    folder: str  # Inside the export, or empty.
    stem: str
    files: dict[str, str]  # Paths, by what follows the stem in their names. The photo first.
    label: str  # Of its group.
    is_pick: bool

    def stems(self) -> Iterator[str]:
        yield self.stem
        yield from (f"{self.stem}-{number}" for number in count(2))


def families_of(result: Grouping, whole_groups: bool) -> Iterator[Family]:
    """The picks, or all that the user did not reject, in a folder for each group."""
    neighbours, picks = cache(_travelling_in), set(result.picks)
    width = max(3, len(str(len(result.groups))))
    for number, group in enumerate(result.groups, 1):
        serial = f"{number:0{width}}"
        folder = f"{serial}_{_stem_of(group.exemplar)}".rstrip(". ") if whole_groups else ""
        prefix = f"{serial}_" if result.order == "time" and not whole_groups else ""
        for photo in group.members:
            if photo in picks or (whole_groups and photo not in result.rejected):
                files, label = _files_of(photo, neighbours), f"{result.noun.capitalize()} {serial}"
                yield Family(photo, folder, prefix + _stem_of(photo), files, label, photo in picks)
    for photo in (aside.photo for aside in result.set_aside if whole_groups):
        if photo not in result.rejected:
            files = _files_of(photo, neighbours)
            yield Family(photo, "set_aside", _stem_of(photo), files, "Set aside", is_pick=False)


def _stem_of(photo: Photo) -> str:
    # A member of an archive could otherwise name a place outside the export on Windows.
    stem = os.path.splitext(photo.name)[0].replace("\\", "_").lstrip(".") or "photo"
    while len(os.fsencode(stem)) > _LONGEST_STEM:
        stem = stem[:-1]
    return stem


def _files_of(photo: Photo, neighbours: Callable[[str], dict[str, list[str]]]) -> dict[str, str]:
    if not photo.path:
        raise UsageError(f"{photo} was given in memory, so there is no file to export.")
    paths = [photo.path, *photo.companions]
    files = {os.path.splitext(inner_path(path))[1]: path for path in paths}
    if not is_url(photo.path):
        folder, stem = os.path.split(os.path.splitext(photo.path)[0])
        for ending in ["", *files]:
            for name in neighbours(folder).get(stem + ending, ()):
                files.setdefault(name[len(stem) :], os.path.join(folder, name))
    return files


def _travelling_in(folder: str) -> dict[str, list[str]]:
    """Names, by all but their last suffix."""
    found: dict[str, list[str]] = {}
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        stem, suffix = os.path.splitext(name)
        if suffix.lower() in _TRAVELLING and os.path.isfile(os.path.join(folder, name)):
            found.setdefault(stem, []).append(name)
    return found
