"""Open a file with Pillow's reader for its format, and reduce it to a picture."""

import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib import import_module
from typing import Any, BinaryIO

from PIL import Image

from exempla.photos.colour import VideoColour
from exempla.photos.jpeg_xl import open_jpeg_xl
from exempla.photos.picture import LARGER, Picture, picture_of, size_within
from exempla.photos.pixel_limit import check_size

# The readers are called directly, as `Image.open` needs plugins registered for the whole process.
_READERS = {
    "JPEG": ("PIL.JpegImagePlugin", "JpegImageFile"),
    "PNG": ("PIL.PngImagePlugin", "PngImageFile"),
    "GIF": ("PIL.GifImagePlugin", "GifImageFile"),
    "WEBP": ("PIL.WebPImagePlugin", "WebPImageFile"),
    "TIFF": ("PIL.TiffImagePlugin", "TiffImageFile"),
    "AVIF": ("PIL.AvifImagePlugin", "AvifImageFile"),
    "BMP": ("PIL.BmpImagePlugin", "BmpImageFile"),
    "PPM": ("PIL.PpmImagePlugin", "PpmImageFile"),
    "HEIF": ("pillow_heif.as_plugin", "HeifImageFile"),
}
_HUGE = 26_000_000
_one_huge_at_a_time = threading.RLock()


def open_image(file: BinaryIO, kind: str) -> Image.Image:
    """With all its metadata. No pixel is decoded yet, unless it is a JPEG XL."""
    if kind == "JXL":
        return open_jpeg_xl(file)
    module, reader = _READERS[kind]
    file.seek(0)
    image: Image.Image = getattr(import_module(module), reader)(file)
    check_size(*image.size)
    if kind == "PNG":  # Unless it has an entry for EXIF, Pillow decodes a PNG to look for that.
        image.info = {"exif": None} | _png_metadata(file) | image.info
    return image


def lock_if_huge(pixels: int) -> AbstractContextManager[object]:
    """Only one thread at a time works on a huge picture, to bound memory."""
    return _one_huge_at_a_time if pixels > _HUGE else nullcontext()


def reduced(
    image: Image.Image,
    pixels: int,
    video: VideoColour | None = None,
    orientation: int | None = None,
) -> Picture:
    """Decode an opened image, which is of no use afterwards."""
    size = image.size
    draft = image.draft(None, size_within(size, LARGER * pixels))
    # A progressive JPEG holds all its coefficients, whatever it is reduced to.
    width, height = size if image.info.get("progressive") else image.size
    with lock_if_huge(width * height):
        picture = picture_of(
            image,
            pixels,
            size=draft and size,
            box=draft and draft[1],
            orientation=orientation,
            video=video,
            in_place=pixels >= width * height > _HUGE,
        )
        if picture.larger is not image:
            image.im = Image.new("L", (1, 1)).im  # Frees the pixels before the next one's turn.
    return picture


def _png_metadata(file: BinaryIO) -> dict[Any, Any]:
    """Also what comes after the pixels, which Pillow reads only as it decodes them."""
    from PIL.PngImagePlugin import PngStream

    stream, _ = PngStream(file), file.seek(8)
    with suppress(Exception):  # The file is damaged, which decoding will tell.
        while (chunk := stream.read())[0] != b"IEND":
            name, start, length = chunk
            if name in {b"eXIf", b"iTXt", b"tEXt", b"zTXt"}:
                stream.call(name, start, length)
            file.seek(start + length + 4)
    return stream.im_info
