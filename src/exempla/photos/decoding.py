"""From a file's bytes to a picture, decoding no more pixels than are needed."""

import io
import re
import struct
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image

from exempla.photos import formats, remote
from exempla.photos.capture import Capture, capture_in, capture_of
from exempla.photos.colour import VideoColour
from exempla.photos.encoding import Extra
from exempla.photos.files import UnreadableError, reason_for
from exempla.photos.picture import LARGER, Picture, orientation_of, picture_of, size_within
from exempla.photos.pixel_limit import check_size, in_place_of_pillows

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
    "JXL": ("pillow_jxl.JpegXLImagePlugin", "JXLImageFile"),
}
_ORIENTATION_OF_FLIP = {3: 3, 5: 8, 6: 6}
_HUGE = 26_000_000
_one_huge_at_a_time = threading.RLock()


class UndecodableError(UnreadableError):
    """The fault is in the file's content, so it is of no use to try again."""


class OwnOutputError(UndecodableError):
    """The file is a contact sheet or a plot of ours."""


def library_versions() -> str:
    """Of the libraries that decode, as far as they are installed."""
    from importlib.metadata import PackageNotFoundError, version

    versions = []
    for name in ("pillow", "pillow-heif", "pillow-jxl-plugin", "rawpy"):
        with suppress(PackageNotFoundError):
            versions.append(f"{name}-{version(name)}")
    return ",".join(versions)


def decode(file: BinaryIO, name: str, pixels: int) -> Picture:
    """The first or primary frame at about `pixels`. The content decides the format."""
    with _recognised(file, name) as (kind, head):
        if kind == "RAW":
            picture = _decode_raw(file, pixels)
            encoding = picture.encoding._replace(steps=(), extras=Extra.SENSOR_DATA)
            picture = replace(picture, capture=_raw_capture(file), encoding=encoding)
        else:
            image = _open(file, kind)
            try:
                picture = _reduced(image, pixels, video=_video_colour(image, head))
            except OSError:
                if kind != "JPEG":
                    raise
                picture = _decode_cut_jpeg(file, pixels)
    return replace(picture, file_length=file.seek(0, io.SEEK_END))


def read_capture(file: BinaryIO, name: str) -> Capture:
    """What `decode` would find, without decoding."""
    with _recognised(file, name) as (kind, _):
        return _raw_capture(file) if kind == "RAW" else capture_in(_open(file, kind))


@contextmanager
def _recognised(file: BinaryIO, name: str) -> Iterator[tuple[str, bytes]]:
    """The format and the first bytes. Whatever fails inside the block is an unreadable file."""
    file.seek(0)
    head = file.read(4096)
    if not head:
        raise UndecodableError("the file is empty")
    if formats.is_our_output(head):
        raise OwnOutputError("made by Exempla")
    kind = formats.format_of(head[: formats.HEAD_BYTES])
    try:
        if not (kind := "RAW" if _is_raw(file, remote.inner_path(name), kind) else kind):
            raise UnreadableError("not in an image format that Exempla reads")
        with in_place_of_pillows():
            yield kind, head
    except UnreadableError as error:
        raise UndecodableError(str(error)) from error
    except Exception as error:  # Decoders raise many kinds, and one bad file must not end a run.
        may_pass = isinstance(error, MemoryError | ImportError) or getattr(error, "errno", None)
        failure = UnreadableError if may_pass else UndecodableError
        raise failure(f"cannot be decoded as {kind}: {reason_for(error)}") from error


def _open(file: BinaryIO, kind: str) -> Image.Image:
    if kind == "JXL" and not find_spec("pillow_jxl"):
        raise UnreadableError("JPEG XL needs Exempla's extra [jxl]: pip install pillow-jxl-plugin")
    module, reader = _READERS[kind]
    file.seek(0)
    image: Image.Image = getattr(import_module(module), reader)(file)
    check_size(*image.size)
    if kind == "JXL":  # Its plugin has decoded it, and fails to hand the pixels to Pillow 13.
        pixels = Image.frombytes(image.mode, image.size, vars(image)["_data"])
        pixels.info = image.info
        return pixels
    return image


def lock_if_huge(pixels: int) -> AbstractContextManager[object]:
    """Only one thread at a time works on a huge picture, to bound memory."""
    return _one_huge_at_a_time if pixels > _HUGE else nullcontext()


def _reduced(
    image: Image.Image,
    pixels: int,
    video: VideoColour | None = None,
    orientation: int | None = None,
) -> Picture:
    size = image.size
    draft = image.draft(None, size_within(size, LARGER * pixels))
    # A progressive JPEG holds all its coefficients, whatever it is reduced to.
    width, height = size if image.info.get("progressive") else image.size
    with lock_if_huge(width * height):
        try:
            return picture_of(
                image,
                pixels,
                size=draft and size,
                box=draft and draft[1],
                orientation=orientation,
                video=video,
            )
        finally:
            image.im = Image.new("L", (1, 1)).im  # Frees the pixels before the next one's turn.


def _decode_cut_jpeg(file: BinaryIO, pixels: int) -> Picture:
    """With its end marker restored, the decoder fills what is missing with grey."""
    file.seek(0)
    picture = _reduced(_open(io.BytesIO(file.read() + b"\xff\xd9"), "JPEG"), pixels)
    if (np.asarray(picture.image) == 128).all(axis=2).mean() > 0.75:
        raise UnreadableError("truncated: most of the picture is missing")
    return replace(picture, truncated=True)


def _is_raw(file: BinaryIO, name: str, kind: str | None) -> bool:
    if kind not in {"TIFF", None}:
        return kind == "RAW"
    if formats.suffix_of(name) in formats.RAW_SUFFIXES:
        return True
    # Most RAW formats are TIFFs whose first frame is a mere preview.
    tags = Image.Exif()
    if kind == "TIFF" and file.seek(2) and b"*" in file.read(2):
        file.seek(0)
        tags.load_from_fp(file)
    is_preview = tags.get(ExifTags.Base.NewSubfileType) == 1 and ExifTags.Base.SubIFDs in tags
    return ExifTags.Base.DNGVersion in tags or (is_preview and ExifTags.Base.Make in tags)


def _video_colour(image: Image.Image, head: bytes) -> VideoColour | None:
    if coded := image.info.get("nclx_profile"):
        return VideoColour(coded["color_primaries"], coded["transfer_characteristics"])
    # Pillow does not pass on an AVIF's. The first such box is the primary image's.
    box = re.search(rb"colrnclx(....)", head, re.DOTALL) if image.format == "AVIF" else None
    return VideoColour(*struct.unpack(">HH", box[1])) if box else None


def _decode_raw(file: BinaryIO, pixels: int) -> Picture:
    import rawpy

    file.seek(0)
    with rawpy.imread(file) as raw:
        width, height, flip = raw.sizes.width, raw.sizes.height, raw.sizes.flip
        check_size(width, height)
        size = (height, width) if flip in {5, 6} else (width, height)
        try:
            embedded = raw.extract_thumb()
        except rawpy.LibRawError:
            embedded = None
        # The camera's own preview is far quicker, and looks like its JPEGs.
        if embedded and embedded.format == rawpy.ThumbFormat.JPEG:
            preview = _open(io.BytesIO(embedded.data), "JPEG")
            if preview.width * preview.height >= pixels:
                orientation = _ORIENTATION_OF_FLIP.get(flip) or orientation_of(preview)
                return replace(_reduced(preview, pixels, orientation=orientation), size=size)
        with lock_if_huge(width * height):
            developed = raw.postprocess(half_size=width * height > 4 * pixels, use_camera_wb=True)
    return replace(picture_of(Image.fromarray(developed), pixels), size=size)


def _raw_capture(file: BinaryIO) -> Capture:
    """Most RAW formats are TIFFs. For the others LibRaw has the date."""
    import rawpy

    with suppress(Exception):  # As for any damaged metadata.
        file.seek(0)
        tags = Image.Exif()
        tags.load_from_fp(file)
        return capture_of(tags)
    file.seek(0)
    with rawpy.imread(file) as raw:
        taken = raw.other.timestamp
    return Capture(taken, exposed=taken) if taken.year > 1970 else Capture()
