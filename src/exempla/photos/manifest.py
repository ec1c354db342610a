"""The list that an export keeps in each of its folders, so that a scan knows its files.

Each line is JSON: a file's name, its length, and the `origin_key` of the photo that it came with.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from exempla.photos import remote
from exempla.photos.files import PhotoFile, UnreadableError
from exempla.photos.opening import content_of

NAME = ".exempla-export"


class Entry(NamedTuple):
    name: str
    length: int
    origin: str


def origin_key(file: PhotoFile) -> str:
    """It survives a move of the whole library, and tells nothing to whoever is sent the export."""
    ending = remote.inner_path(file.path).replace(os.sep, "/").split("/")[-2:]
    return hashlib.sha256(json.dumps([ending, file.length]).encode()).hexdigest()[:16]


def record(exported: Path, origin: PhotoFile) -> None:
    entry = Entry(exported.name, exported.lstat().st_size, origin_key(origin))
    with exported.with_name(NAME).open("a", encoding="ascii") as file:
        file.write(json.dumps(entry) + "\n")


def entries_in(manifest: str) -> list[Entry]:
    """As many as can be read."""
    entries = []
    with suppress(OSError, UnreadableError), content_of(manifest) as file:
        for line in file:
            with suppress(ValueError, TypeError):
                name, length, origin = json.loads(line)
                entries.append(Entry(str(name), int(length), str(origin)))
    return entries
