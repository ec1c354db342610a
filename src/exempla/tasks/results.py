"""What results are made of."""

import os
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Photo:
    """One input. A photo from a file can be passed wherever a path is wanted."""

    index: int  # Its place among the inputs, and so its row in `embeddings`.
    path: str | None  # Absolute. None for an image given in memory.
    companions: tuple[str, ...] = ()  # RAW files of the same shot.
    truncated: bool = False

    def __fspath__(self) -> str:
        if self.path is None:
            raise TypeError(f"{self} was given in memory, and has no path.")
        return self.path

    def __str__(self) -> str:
        return self.path or f"image {self.index}"

    @property
    def name(self) -> str:
        return os.path.basename(str(self))


@dataclass(frozen=True)
class Group:
    """An exemplar and the photos that it stands for."""

    members: tuple[Photo, ...]  # The exemplar first, then the nearest.
    distances: tuple[float, ...]  # From each member's vector to the exemplar's.
    copies: frozenset[Photo]  # The members that repeat another member's picture.

    @property
    def exemplar(self) -> Photo:
        return self.members[0]

    def __len__(self) -> int:
        return len(self.members)

    def __repr__(self) -> str:
        return f"<Group of {len(self)} for {self.exemplar}>"


@dataclass(frozen=True)
class Stats:
    photos: int
    decoded: int  # The photos whose pixels this run had to decode.
