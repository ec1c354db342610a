"""What results are made of."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from exempla.photos.remote import inner_path


@dataclass(frozen=True, slots=True)
class Photo:
    """One input. A photo from a file can be passed wherever a path is wanted."""

    index: int  # Its place among the inputs, and so its row in `embeddings`.
    path: str | None  # Absolute, or a URL. None for an image given in memory.
    companions: tuple[str, ...] = ()  # RAW files of the same shot.
    truncated: bool = False
    taken: datetime | None = None  # By the camera's clock.
    digest: bytes = field(default=b"", repr=False)  # Of the content. Empty if it was not read.

    def __fspath__(self) -> str:
        if self.path is None:
            raise TypeError(f"{self} was given in memory, and has no path.")
        return self.path

    def __str__(self) -> str:
        return self.path or f"image {self.index}"

    @property
    def name(self) -> str:
        return os.path.basename(inner_path(str(self)))


@dataclass(frozen=True)
class Group:
    """An exemplar and the photos that it stands for."""

    members: tuple[Photo, ...]  # The exemplar first. Then the nearest, or in a scene the best.
    # From each member that repeats another's picture, to that other.
    copies: Mapping[Photo, Photo] = field(hash=False)
    distances: tuple[float, ...] = ()  # In a summary, from each member's vector to the exemplar's.
    reason: str = ""  # In a scene, why the exemplar is the best shot.
    # The best shots of other scenes that may show the same thing, the likeliest first.
    related: tuple[Photo, ...] = ()

    @property
    def exemplar(self) -> Photo:
        return self.members[0]

    def duplication(self, photo: Photo) -> str:
        """Whether it is an "exact" duplicate of an earlier member, a "near" one, or neither."""
        if photo not in self.copies:
            return ""
        is_exact = photo.digest and photo is not self._first_with[photo.digest]
        return "exact" if is_exact else "near"

    @cached_property
    def files(self) -> dict[Photo, list[Photo]]:
        """The members with identical files counted once: from the first of them, to all."""
        files: dict[Photo, list[Photo]] = {}
        for photo in self.members:
            first = self._first_with[photo.digest] if photo.digest else photo
            files.setdefault(first, []).append(photo)
        return files

    @cached_property
    def _first_with(self) -> dict[bytes, Photo]:
        return {photo.digest: photo for photo in reversed(self.members)}

    def __len__(self) -> int:
        return len(self.members)

    def __repr__(self) -> str:
        return f"<Group of {len(self)} for {self.exemplar}>"


@dataclass(frozen=True)
class Stats:
    photos: int
    decoded: int  # The photos whose pixels this run had to decode.
    compared: int = 0  # The checks of pairs that this run had to make.
    undated: int = 0  # The photos that `since` or `until` left out for having no date.
