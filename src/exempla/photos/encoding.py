"""How a photo's file was saved. That tells an original from its copies where the pixels cannot."""

import re
from contextlib import suppress
from enum import IntEnum, IntFlag, auto
from typing import Any, NamedTuple

from PIL import ExifTags, Image

_MOVING = re.compile(rb"MotionPhoto|MicroVideo")
# As Apple's systems write it into a comment, and as programs that take them name themselves.
_SCREENSHOT = re.compile(r"screen ?shot|greenshot|flameshot", re.IGNORECASE)
_XMP_COMMENT = re.compile(rb"<exif:UserComment>(?:<[^>]*>|\s)*([^<]*)")


class Extra(IntFlag):
    """What a file holds beyond the pixels that are compared."""

    NONE = 0
    TRANSPARENCY = auto()
    FRAMES = auto()  # Of an animation, or the pages of a document.
    ATTACHMENTS = auto()  # A second view, a gain map or a video.
    SENSOR_DATA = auto()


class Maker(IntEnum):
    """What made the picture, by its tags."""

    UNKNOWN = 0
    CAMERA = auto()
    SCREEN = auto()


class Encoding(NamedTuple):
    steps: tuple[int, ...] = ()  # A JPEG's 64 quantisation steps for luma, row by row.
    orientation: int = 1  # EXIF's, from the stored pixels to upright ones.
    tags: int = 0  # How many EXIF tags and other blocks of metadata it has.
    extras: Extra = Extra.NONE
    maker: Maker = Maker.UNKNOWN


def encoding_of(image: Image.Image, reduced: Image.Image, orientation: int) -> Encoding:
    """`image` is loaded, and `reduced` is a smaller version with the same transparency."""
    tags = sum(bool(image.info.get(block)) for block in ("xmp", "photoshop"))
    details: dict[int, Any] = {}
    with suppress(Exception):  # Pillow raises many kinds on damaged metadata.
        details |= (exif := image.getexif())
        details |= exif.get_ifd(ExifTags.IFD.Exif)
    extras, xmp = Extra.NONE, image.info.get("xmp")
    if reduced.has_transparency_data and any(reduced.histogram()[-256:-1]):
        extras |= Extra.TRANSPARENCY
    if getattr(image, "is_animated", False) and image.format != "MPO":
        extras |= Extra.FRAMES
    if "mp" in image.info or (isinstance(xmp, bytes) and _MOVING.search(xmp)):
        extras |= Extra.ATTACHMENTS
    steps = getattr(image, "quantization", {}).get(0, ())
    return Encoding(tuple(steps), orientation, tags + len(details), extras, _maker(image, details))


def _maker(image: Image.Image, tags: dict[int, Any]) -> Maker:
    if ExifTags.Base.ExposureTime in tags or ExifTags.Base.FNumber in tags:
        return Maker.CAMERA
    xmp = image.info.get("xmp")
    comment = _XMP_COMMENT.search(xmp) if isinstance(xmp, bytes) else None
    texts = tags.get(ExifTags.Base.UserComment), tags.get(ExifTags.Base.Software)
    is_named = _SCREENSHOT.search(str([*texts, image.info.get("Software"), comment and comment[1]]))
    return Maker.SCREEN if is_named else Maker.UNKNOWN
