"""JPEG XL, whose plugin decodes a file as it opens it."""

from importlib.util import find_spec
from typing import BinaryIO

from PIL import ExifTags, Image

from exempla.photos.boxes import boxes_in
from exempla.photos.files import UnreadableError
from exempla.photos.pixel_limit import check_size

_RATIOS = (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)


def open_jpeg_xl(file: BinaryIO) -> Image.Image:
    if not find_spec("pillow_jxl"):
        raise UnreadableError("JPEG XL needs Exempla's extra [jxl]: pip install pillow-jxl-plugin")
    from pillow_jxl.JpegXLImagePlugin import JXLImageFile

    width, height, is_turned = _header(file)
    check_size(width, height)
    file.seek(0)
    opened = JXLImageFile(file)
    # The plugin fails to hand the pixels to Pillow 13.
    image = Image.frombytes(opened.mode, opened.size, vars(opened)["_data"])
    image.info = opened.info
    # The decoder obeys the header, which EXIF then only repeats. A packed JPEG is not turned.
    if is_turned and not opened.jpeg:
        image.getexif().pop(ExifTags.Base.Orientation, None)
    return image


def _header(file: BinaryIO) -> tuple[int, int, bool]:
    """Width, height and whether it is turned, from the codestream's first bits (ISO/IEC 18181)."""
    file.seek(0)
    if (head := file.read(16))[:2] != b"\xff\x0a":
        head = b""
        for name, start, end in boxes_in(file):
            if name in {b"jxlc", b"jxlp"} and len(head) < 16:
                start = file.seek(start + 4 * (name == b"jxlp"))  # A part starts with its number.
                head += file.read(max(0, min(end - start, 16)))
    bits = int.from_bytes(head[2:], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side(is_small: int) -> int:
        return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

    height = side(is_small := take(1))
    ratio = take(3)
    width = height * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1] if ratio else side(is_small)
    has_orientation = not take(1) and take(1)  # Not all defaults, and with extra fields.
    return width, height, bool(has_orientation and take(3))
