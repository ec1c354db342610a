"""Camera RAW files."""

import io
from contextlib import suppress
from dataclasses import replace
from typing import Any, BinaryIO

from PIL import ExifTags, Image

from exempla.photos import formats
from exempla.photos.capture import Capture, DateSource, capture_of
from exempla.photos.encoding import Extra
from exempla.photos.picture import Picture, orientation_of, picture_of
from exempla.photos.pixel_limit import check_size
from exempla.photos.readers import lock_if_huge, open_image, reduced

_ORIENTATION_OF_FLIP = {3: 3, 5: 8, 6: 6}
_HEAD_BYTES = 1 << 19
_TIFF_STARTS = {b"II": b"II*\0", b"MM": b"MM\0*"}


def is_raw(file: BinaryIO, name: str, kind: str | None) -> bool:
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


def decode_raw(file: BinaryIO, pixels: int) -> Picture:
    import rawpy

    file.seek(0)
    with rawpy.imread(file) as raw:
        width, height, flip = raw.sizes.width, raw.sizes.height, raw.sizes.flip
        check_size(width, height)
        # The camera's own preview is far quicker, and looks like its JPEGs.
        preview = _preview(raw)
        if preview and preview.width * preview.height >= pixels:
            picture = _previewed(preview, pixels, flip)
        else:
            try:
                picture = _developed(raw, pixels)
            except rawpy.LibRawError:  # Such as a compression that LibRaw lacks.
                if not preview:
                    raise
                picture = _previewed(preview, pixels, flip)
    return replace(
        picture,
        size=(height, width) if flip in {5, 6} else (width, height),
        capture=raw_capture(file),
        encoding=picture.encoding._replace(steps=(), extras=Extra.SENSOR_DATA),
    )


def raw_capture(file: BinaryIO) -> Capture:
    """From its tags alone. LibRaw's own way to the date unpacks the whole sensor."""
    for read in (_header_capture, _preview_capture):
        with suppress(Exception):  # As for any damaged metadata.
            file.seek(0)
            if (capture := read(file)).taken:
                return capture
    return Capture()


def _preview(raw: Any) -> Image.Image | None:
    import rawpy

    with suppress(rawpy.LibRawError, SyntaxError):
        if (embedded := raw.extract_thumb()).format == rawpy.ThumbFormat.JPEG:
            return open_image(io.BytesIO(embedded.data), "JPEG")
    return None


def _previewed(preview: Image.Image, pixels: int, flip: int) -> Picture:
    orientation = _ORIENTATION_OF_FLIP.get(flip) or orientation_of(preview)
    return reduced(preview, pixels, orientation=orientation)


def _developed(raw: Any, pixels: int) -> Picture:
    whole = raw.sizes.width * raw.sizes.height
    with lock_if_huge(whole):
        levels = raw.postprocess(half_size=whole > 4 * pixels, use_camera_wb=True)
    return picture_of(Image.fromarray(levels), pixels)


def _header_capture(file: BinaryIO) -> Capture:
    """Most formats are TIFFs, and the others have TIFF's tags near their start."""
    head = file.read(_HEAD_BYTES)
    if head[:4] in _TIFF_STARTS.values():
        file.seek(0)
        (tags := Image.Exif()).load_from_fp(file)
        return capture_of(tags)
    if head[:2] in _TIFF_STARTS:  # ORF and RW2 differ in their magic number.
        return capture_of(_tags_in(_TIFF_STARTS[head[:2]] + head[4:]))
    if head[4:12] == b"ftypcrx ":  # CR3 has a box for each directory of tags.
        details, gps = (dict(_tags_in(head.partition(name)[2])) for name in (b"CMT2", b"CMT4"))
        return capture_of(Image.Exif(), details, gps)
    return capture_of(_tags_in(head.partition(b"Exif\0\0")[2]))  # In a RAF's preview.


def _preview_capture(file: BinaryIO) -> Capture:
    """LibRaw gives a preview with no tags the time of capture, in the tag for an edit's."""
    import rawpy

    with rawpy.imread(file) as raw:
        preview = _preview(raw)
    capture = capture_of(preview.getexif()) if preview else Capture()
    is_known = capture.taken and capture.taken.year > 1970
    return capture._replace(source=DateSource.EXIF) if is_known else Capture()


def _tags_in(tiff: bytes) -> Image.Exif:
    (tags := Image.Exif()).load(tiff)
    return tags
