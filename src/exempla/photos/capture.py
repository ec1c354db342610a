"""When and where a photo was taken, from its EXIF tags."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from PIL import ExifTags, Image

_TAG, _GPS = ExifTags.Base, ExifTags.GPS


class Capture(NamedTuple):
    taken: datetime | None = None  # By the camera's clock, with no time zone.
    place: tuple[float, float] | None = None  # Degrees north and east.
    exposed: datetime | None = None  # From the camera's own tags alone, to a part of a second.


def capture_in(image: Image.Image) -> Capture:
    # Pillow raises many kinds on damaged metadata, and the pixels are sound.
    with suppress(Exception):
        return capture_of(Image.Image.getexif(image))  # A PNG's own method would decode it.
    return Capture()


def capture_of(tags: Image.Exif) -> Capture:
    details = dict(tags) | tags.get_ifd(ExifTags.IFD.Exif)
    dates = (
        _date_of(details.get(tag))
        for tag in (_TAG.DateTimeOriginal, _TAG.DateTimeDigitized, _TAG.DateTime)
    )
    exposed = _date_of(details.get(_TAG.DateTimeOriginal))
    if exposed and (digits := re.search("[0-9]+", str(details.get(_TAG.SubsecTimeOriginal)))):
        exposed = exposed.replace(microsecond=int(digits[0][:6].ljust(6, "0")))
    return Capture(next(filter(None, dates), None), _place_of(tags), exposed)


def _date_of(text: object) -> datetime | None:
    """A camera whose clock was never set writes zeros or blanks."""
    numbers = [int(digits) for digits in re.findall(r"\d{1,4}", str(text))]
    year, month, day, hour, minute, second = (numbers + [0] * 6)[:6]
    with suppress(ValueError):
        return datetime(year, month, day, hour, minute, second) if year > 1800 else None
    return None


def _place_of(tags: Image.Exif) -> tuple[float, float] | None:
    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        gps = tags.get_ifd(ExifTags.IFD.GPSInfo)
        north = _degrees(gps[_GPS.GPSLatitude], gps.get(_GPS.GPSLatitudeRef) == "S")
        east = _degrees(gps[_GPS.GPSLongitude], gps.get(_GPS.GPSLongitudeRef) == "W")
        # A receiver with no fix writes zeros.
        if abs(north) <= 90 and abs(east) <= 180 and (north or east):
            return north, east
    return None


def _degrees(parts: Any, is_negative: bool) -> float:
    degrees, minutes, seconds = map(float, parts)
    return (degrees + minutes / 60 + seconds / 3600) * (-1 if is_negative else 1)
