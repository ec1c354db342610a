"""A stretch of time in one place."""

from dataclasses import dataclass, field
from datetime import datetime

from exempla.photos.photo import Photo


@dataclass(frozen=True)
class Event:
    number: int  # From 1, in the order of time.
    start: datetime
    end: datetime
    place: tuple[float, float] | None  # Of its middle photo that has one, degrees north and east.
    town: str  # The nearest to that place. Empty if there is none.
    photos: tuple[Photo, ...] = field(repr=False)  # In the order of time.
