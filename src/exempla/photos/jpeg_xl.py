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

    check_size(*stored_size(file))
    file.seek(0)
    opened = JXLImageFile(file)
    # The plugin fails to hand the pixels to Pillow 13.
    image = Image.frombytes(opened.mode, opened.size, vars(opened)["_data"])
    image.info = opened.info
    if not opened.jpeg:  # The decoder has turned it. A JPEG that was packed comes back as it was.
        image.getexif().pop(ExifTags.Base.Orientation, None)
    return image


def stored_size(file: BinaryIO) -> tuple[int, int]:
    """Width and height, from the codestream's first bits (ISO/IEC 18181-1, SizeHeader)."""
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
    if not (ratio := take(3)):
        return side(is_small), height
    across, down = _RATIOS[ratio - 1]
    return height * across // down, height
