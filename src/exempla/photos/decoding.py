"""From a file's bytes to a picture, decoding no more pixels than are needed."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL import Image

from exempla.photos import formats, heif, raw, remote
from exempla.photos.capture import Capture, capture_in
from exempla.photos.colour import VideoColour
from exempla.photos.files import UnreadableError, reason_for
from exempla.photos.picture import Picture
from exempla.photos.pixel_limit import in_place_of_pillows
from exempla.photos.readers import open_image, reduced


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


def decode(file: BinaryIO, name: str, pixels: int, takes_preview: bool = False) -> Picture:
    """The first or primary frame at about `pixels`. The content decides the format.

    If it `takes_preview`, a HEIC's thumbnail will do, though that has somewhat fewer pixels.
    """
    with _recognised(file, name) as (kind, head):
        if kind == "RAW":
            picture = raw.decode_raw(file, pixels)
        else:
            video = _video_colour(image := open_image(file, kind), head)
            preview = takes_preview and kind == "HEIF" and heif.preview_of(file, pixels, video)
            try:
                picture = preview or reduced(image, pixels, video)
            except OSError:
                if kind != "JPEG":
                    raise
                picture = _decode_cut_jpeg(file, pixels)
    return replace(picture, file_length=file.seek(0, io.SEEK_END))


def read_capture(file: BinaryIO, name: str) -> Capture:
    """What `decode` would find, without decoding."""
    with _recognised(file, name) as (kind, _):
        return raw.raw_capture(file) if kind == "RAW" else capture_in(open_image(file, kind))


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
        if not (kind := "RAW" if raw.is_raw(file, remote.inner_path(name), kind) else kind):
            raise UnreadableError("not in an image format that Exempla reads")
        with in_place_of_pillows():
            yield kind, head
    except UnreadableError as error:
        raise UndecodableError(str(error)) from error
    except Exception as error:  # Decoders raise many kinds, and one bad file must not end a run.
        may_pass = isinstance(error, MemoryError | ImportError) or getattr(error, "errno", None)
        failure = UnreadableError if may_pass else UndecodableError
        raise failure(f"cannot be decoded as {kind}: {reason_for(error)}") from error


def _decode_cut_jpeg(file: BinaryIO, pixels: int) -> Picture:
    """With its end marker restored, the decoder fills what is missing with grey."""
    file.seek(0)
    picture = reduced(open_image(io.BytesIO(file.read() + b"\xff\xd9"), "JPEG"), pixels)
    if (np.asarray(picture.image) == 128).all(axis=2).mean() > 0.75:
        raise UnreadableError("truncated: most of the picture is missing")
    return replace(picture, truncated=True)


def _video_colour(image: Image.Image, head: bytes) -> VideoColour | None:
    if coded := image.info.get("nclx_profile"):
        return VideoColour(coded["color_primaries"], coded["transfer_characteristics"])
    # Pillow does not pass on an AVIF's. The first such box is the primary image's.
    box = re.search(rb"colrnclx(....)", head, re.DOTALL) if image.format == "AVIF" else None
    return VideoColour(*struct.unpack(">HH", box[1])) if box else None
