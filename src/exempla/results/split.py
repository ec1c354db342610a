"""A data set dealt into train, validation and test."""

from dataclasses import dataclass

from exempla.photos.photo import Photo

PARTS = ("train", "validation", "test")


@dataclass(frozen=True, repr=False)
class Split:
    """Each has an entry for each of the library's `photos`."""

    photos: tuple[Photo, ...]
    labels: tuple[str, ...]
    group_ids: tuple[int, ...]
    parts: tuple[str, ...]  # Each is one of `PARTS`.

    @property
    def headline(self) -> str:
        return ", ".join(f"{self.parts.count(part):,} {part}" for part in PARTS)

    def __repr__(self) -> str:
        return f"<Split of {self.headline}>"
