"""A photo as the features see it: small, upright and in sRGB."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import ExifTags, Image

from exempla.photos.capture import Capture, capture_in
from exempla.photos.colour import VideoColour, in_srgb, profile_of, resizable
from exempla.photos.encoding import Encoding, encoding_of
from exempla.photos.files import UnreadableError

# Part of every feature's key. Raise it when a file would give other pixels or tags than before.
DECODER = "decoder-2"
LARGER = 3
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Picture:
    """What a photo shows, as pixels, with what its file says of it."""

    image: Image.Image  # With about the pixels that were asked for.
    size: tuple[int, int]  # Of the whole photo, upright.
    # With some LARGER times the pixels if the photo has them, for judging sharpness. As stored.
    larger: Image.Image
    capture: Capture
    encoding: Encoding
    truncated: bool = False
    is_preview: bool = False  # Whether its pixels are those of a thumbnail inside the file.
    file_length: int = 0
    # For extractors that share one computation.
    shared: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def grey(self) -> Image.Image:
        """The levels of `larger` with no colour profile applied, upright."""
        plain = self.larger if self.larger.mode == "L" else in_srgb(self.larger, None, None)
        return upright(plain.convert("L"), self.encoding.orientation)


def size_within(size: tuple[int, int], pixels: float) -> tuple[int, int]:
    """The same shape with no more than about so many pixels. A panorama keeps its share."""
    scale = min(1.0, math.sqrt(pixels / (size[0] * size[1])))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def orientation_of(image: Image.Image) -> int:
    """The EXIF orientation that is still to be applied to a loaded image."""
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Pillow raises many kinds on damaged metadata, and the pixels are sound.
        return 1


def upright(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(_UPRIGHT[orientation]) if orientation in _UPRIGHT else image


def as_stored(image: Image.Image, orientation: int) -> Image.Image:
    """The reverse of `upright`. All but the two quarter turns undo themselves."""
    return upright(image, {6: 8, 8: 6}.get(orientation, orientation))


def picture_of(
    image: Image.Image,
    pixels: int,
    *,
    size: tuple[int, int] | None = None,
    box: tuple[float, float, float, float] | None = None,
    orientation: int | None = None,
    video: VideoColour | None = None,
    in_place: bool = False,
) -> Picture:
    """Shrink to about `pixels` first, so that the other steps are cheap.

    If `image` is a reduced decode, `size` is the whole photo's as stored, and `box` is the part of
    `image` that it covers. `in_place` is for a whole huge image, which is changed and not copied.
    """
    capture = capture_in(image)
    image.load()
    size, orientation = size or image.size, orientation or orientation_of(image)
    factor = max(1, math.isqrt(image.width * image.height // (LARGER * pixels)))
    small = larger = resizable(image)
    if not in_place:
        larger = larger.reduce(factor)
        left, top, right, bottom = (side / factor for side in box or (0, 0, *image.size))
        small = larger.resize(
            size_within(image.size, pixels), Image.Resampling.BICUBIC, (left, top, right, bottom)
        )
    encoding = encoding_of(image, larger, orientation)
    small = upright(in_srgb(small, profile_of(image), video), orientation)
    small.info = {}
    size = (size[1], size[0]) if 5 <= orientation <= 8 else size
    return Picture(small, size, larger, capture, encoding)


def image_of(array: ArrayLike) -> Image.Image:
    """An image from height × width (× 1, 3 or 4) levels: 0 to 255, 0.0 to 1.0, or 16 bits."""
    levels = np.asarray(array)
    if levels.ndim == 3 and levels.shape[2] == 1:
        levels = levels[..., 0]
    if (
        levels.ndim < 2
        or levels.shape[2:] not in {(), (3,), (4,)}
        or not levels.size
        or levels.dtype.kind not in "biuf"
    ):
        raise UnreadableError(
            f"an array of {levels.dtype} and shape {levels.shape} is not height × width (× 3 or 4)"
        )
    if levels.dtype == np.uint8:
        return Image.fromarray(levels)
    full = (
        65535
        if levels.dtype == np.uint16
        else 1
        if levels.dtype.kind in "bf" and levels.max() < 2
        else 255
    )
    if not (levels.min() >= -0.01 * full and levels.max() <= 1.01 * full):
        raise UnreadableError(
            f"levels from {levels.min():g} to {levels.max():g} do not fit 0 to {full}"
        )
    return Image.fromarray((levels * (255 / full)).round().clip(0, 255).astype(np.uint8))
