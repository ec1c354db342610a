"""From any pixel format and colour space to 8-bit sRGB."""

import io
import struct
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageStat

from exempla._base.arrays import Floats

_PQ, _HLG = 16, 18
# Linear light to sRGB's primaries, by ITU-T H.273 code: BT.2020 and Display P3.
_TO_SRGB = {
    9: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    12: [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]],
}
_ADOBE_GAMMA = 563 / 256
_ADOBE_PRIMARIES = {  # In XYZ, under D50.
    b"r": (0.60974, 0.31111, 0.01947),
    b"g": (0.20528, 0.62567, 0.06087),
    b"b": (0.14919, 0.06322, 0.74457),
}


class VideoColour(NamedTuple):
    """How HEIC and AVIF name a colour space when they carry no profile (ITU-T H.273)."""

    primaries: int
    transfer: int


def resizable(image: Image.Image) -> Image.Image:
    """The image in a mode that can be resampled: 8 bits, no palette, transparency as a channel."""
    if image.mode.startswith(("I", "F")):
        return _eight_bit_grey(np.asarray(image))
    if image.has_transparency_data:
        return image if image.mode in {"LA", "RGBA"} else image.convert("RGBA")
    if image.mode in {"L", "RGB", "CMYK"}:
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def profile_of(image: Image.Image) -> bytes | None:
    """Its ICC profile. A camera embeds none for Adobe RGB, and only sets a tag."""
    if profile := image.info.get("icc_profile"):
        return bytes(profile)
    with suppress(Exception):  # Pillow raises many kinds on damaged metadata.
        tags = image.getexif()
        is_srgb = tags.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) == 1
        index = tags.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex)
        return _adobe_rgb() if index == "R03" and not is_srgb else None
    return None


@cache
def _adobe_rgb() -> bytes:
    """Pillow makes no such profile, so this is its sRGB one with other primaries and curves."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for channel, primary in _ADOBE_PRIMARIES.items():
        # In the table of tags, a name is followed by its place. The first 8 bytes there are a type.
        xyz, curve = (
            8 + struct.unpack_from(">I", profile, profile.index(channel + name) + 4)[0]
            for name in (b"XYZ", b"TRC")
        )
        struct.pack_into(">3i", profile, xyz, *(round(value * 65536) for value in primary))
        struct.pack_into(">2i", profile, curve, 0, round(_ADOBE_GAMMA * 65536))
    return bytes(profile)


def in_srgb(image: Image.Image, profile: bytes | None, video: VideoColour | None) -> Image.Image:
    """Opaque sRGB from a `resizable` image, whose own pixels may change."""
    alpha = image.getchannel("A") if image.mode in {"LA", "RGBA"} else None
    if alpha:
        image = image.convert(image.mode[:-1])
    if profile and (transform := _transform(profile, image.mode)):
        image = transform.apply(image, image if image.mode == "RGB" else None)
    elif video and (video.transfer in {_PQ, _HLG} or video.primaries in _TO_SRGB):
        image = _from_video_colour(image.convert("RGB"), video)
    image = image if image.mode == "RGB" else image.convert("RGB")
    if not alpha:
        return image
    # On white, as viewers show it, unless the picture itself is white.
    is_white = alpha.getbbox() and ImageStat.Stat(image.convert("L"), alpha).mean[0] > 235
    background = "#404040" if is_white else "white"
    return Image.composite(image, Image.new("RGB", image.size, background), alpha)


def _eight_bit_grey(levels: Floats) -> Image.Image:
    levels = (
        np.nan_to_num(levels.astype(np.float32), copy=False, posinf=0, neginf=0)
        if levels.dtype.kind == "f"
        else levels
    )
    low, high = float(levels.min()), float(levels.max())
    full = 1.0 if levels.dtype.kind == "f" else 65535.0
    # Instruments fill a sliver of the range, which would look black. Pictures fill most of it.
    if low == high or (low >= 0 and full / 16 <= high <= full):
        low, high = 0.0, full
    scaled = levels.astype(np.float32)
    scaled -= low
    scaled *= 255 / (high - low)
    return Image.fromarray(scaled.round(out=scaled).clip(0, 255, out=scaled).astype(np.uint8))


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is damaged or made for another mode, which viewers also ignore."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        # Its one-pixel cache is not safe to share between threads.
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except OSError, ImageCms.PyCMSError:
        return None


def _from_video_colour(image: Image.Image, colour: VideoColour) -> Image.Image:
    light = _linear_light(np.arange(256) / 255, colour.transfer).astype(np.float32)[
        np.asarray(image)
    ]
    if colour.primaries in _TO_SRGB:
        light = np.einsum(
            "ij,yxj->yxi", np.array(_TO_SRGB[colour.primaries], np.float32), light
        ).clip(0)
    if colour.transfer in {_PQ, _HLG}:
        # Keep what is below three quarters of paper white, and roll the rest off, keeping hue.
        peak = light.max(axis=2, keepdims=True).clip(0.75)
        light *= (1 - 0.0625 / (peak - 0.5)) / peak
    signal = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray((255 * signal).round().clip(0, 255).astype(np.uint8))


def _linear_light(signal: Floats, transfer: int) -> Floats:
    """With paper white at 1: 203 nits in PQ, and a signal of 0.75 in HLG (ITU-R BT.2408)."""
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        light: Floats = ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (
            16384 / 2610
        )
        return light * (10000 / 203)
    if transfer == _HLG:
        scene = np.where(
            signal < 0.5,
            signal**2 / 3,
            (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12,
        )
        return (scene / 0.265) ** 1.2
    return np.where(signal < 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
