"""When and where a photo was taken, from its EXIF tags and its XMP."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from enum import IntEnum, auto
from typing import Any, NamedTuple

from PIL import ExifTags, Image

_TAG, _GPS = ExifTags.Base, ExifTags.GPS
# As an attribute or an element, and without the time zone.
_XMP_DATES = [
    re.compile(name + rb"""\s*(?:=\s*["']|>\s*)(\d{4}[-:]\d\d[-:]\d\d(?:[T ][\d:]+)?)""")
    for name in (rb"exif:DateTimeOriginal", rb"photoshop:DateCreated", rb"x[ma]p:CreateDate")
]


class DateSource(IntEnum):
    """Where a date came from, the surest first."""

    EXIF = auto()
    XMP = auto()
    TAKEOUT = auto()
    NAME = auto()
    EDIT = auto()  # The date on which a program last saved the file.
    NONE = auto()


class Capture(NamedTuple):
    taken: datetime | None = None  # By the camera's clock, with no time zone.
    place: tuple[float, float] | None = None  # Degrees north and east.
    exposed: datetime | None = None  # From the camera's own tags alone, to a part of a second.
    source: DateSource = DateSource.NONE  # Of `taken`.


def capture_in(image: Image.Image) -> Capture:
    capture = Capture()
    # Pillow raises many kinds on damaged metadata, and the pixels are sound.
    with suppress(Exception):
        capture = capture_of(image.getexif())
    xmp = image.info.get("xmp")
    if capture.source > DateSource.XMP and isinstance(xmp, bytes) and (taken := xmp_date(xmp)):
        return capture._replace(taken=taken, source=DateSource.XMP)
    return capture


def capture_of(
    tags: Image.Exif, details: Mapping[int, Any] = {}, gps: Mapping[int, Any] = {}
) -> Capture:
    """`details` and `gps` are for a format that keeps those directories apart from `tags`."""
    details = {**tags, **tags.get_ifd(ExifTags.IFD.Exif), **details}
    exposed = _date_of(details.get(_TAG.DateTimeOriginal))
    taken, source = exposed or _date_of(details.get(_TAG.DateTimeDigitized)), DateSource.EXIF
    if not taken:
        taken = _date_of(details.get(_TAG.DateTime))
        source = DateSource.EDIT if taken else DateSource.NONE
    if exposed and (digits := re.search("[0-9]+", str(details.get(_TAG.SubsecTimeOriginal)))):
        exposed = exposed.replace(microsecond=int(digits[0][:6].ljust(6, "0")))
    return Capture(taken, _place_of(tags, gps), exposed, source)


def xmp_date(xmp: bytes) -> datetime | None:
    found = filter(None, (pattern.search(xmp) for pattern in _XMP_DATES))
    return next(filter(None, (_date_of(each[1]) for each in found)), None)


def place_at(north: float, east: float) -> tuple[float, float] | None:
    """A receiver with no fix writes zeros."""
    return (north, east) if abs(north) <= 90 and abs(east) <= 180 and (north or east) else None


def _date_of(text: object) -> datetime | None:
    """A camera whose clock was never set writes zeros or blanks."""
    numbers = [int(digits) for digits in re.findall(r"\d{1,4}", str(text))]
    year, month, day, hour, minute, second = (numbers + [0] * 6)[:6]
    hour = 0 if hour == 24 else hour  # As some phones write the hour after midnight.
    with suppress(ValueError):
        return datetime(year, month, day, hour, minute, second) if year > 1800 else None
    return None


def _place_of(tags: Image.Exif, gps: Mapping[int, Any]) -> tuple[float, float] | None:
    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        gps = gps or tags.get_ifd(ExifTags.IFD.GPSInfo)
        north = _degrees(gps[_GPS.GPSLatitude], gps.get(_GPS.GPSLatitudeRef) == "S")
        east = _degrees(gps[_GPS.GPSLongitude], gps.get(_GPS.GPSLongitudeRef) == "W")
        return place_at(north, east)
    return None


def _degrees(parts: Any, is_negative: bool) -> float:
    degrees, minutes, seconds = map(float, parts)
    return (degrees + minutes / 60 + seconds / 3600) * (-1 if is_negative else 1)
