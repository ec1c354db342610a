"""A photo as results show it."""

import os
from dataclasses import dataclass, field
from datetime import datetime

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
    place: tuple[float, float] | None = field(default=None, repr=False)  # Degrees north and east.
    # Where `taken` came from: "exif", "xmp", "takeout", "name", or "edit": its last saving.
    taken_from: str | None = field(default=None, repr=False)

    def __fspath__(self) -> str:
        if self.path is None:
            raise TypeError(f"{self} was given in memory, and has no path.")
        return self.path

    def __str__(self) -> str:
        return self.path or f"image {self.index}"

    @property
    def name(self) -> str:
        return os.path.basename(inner_path(str(self)))
