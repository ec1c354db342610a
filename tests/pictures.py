"""Generated photos."""

import io
import struct
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

TINTS = {"red": (200, 40, 30), "green": (30, 170, 60), "blue": (30, 60, 200)}


def picture(seed, tint=None, size=(240, 180)):
    """Soft shapes, different for each seed and with no symmetry."""
    rng = np.random.default_rng(seed)
    image = Image.fromarray(rng.integers(40, 216, (3, 4, 3), dtype=np.uint8)).resize(size)
    draw = ImageDraw.Draw(image)
    for _ in range(14):
        corners = rng.random(2) * size + rng.normal(size=(3, 2)) * min(size) / 5
        draw.polygon(corners.ravel().tolist(), tuple(rng.integers(0, 256, 3).tolist()))
    image = image.filter(ImageFilter.GaussianBlur(1))
    return Image.blend(image, Image.new("RGB", size, TINTS[tint]), 0.75) if tint else image


@cache
def sample(name):
    """An openly licensed photo that scikit-image ships."""
    from skimage import data

    return Image.fromarray(getattr(data, name)()).convert("RGB")


def view(name, take, blur=0):
    """Four fifths of a sample, framed and tilted differently for each take."""
    rng, whole = np.random.default_rng(take), sample(name)
    left, top = rng.uniform(0.02, 0.18, 2) * whole.size
    box = left, top, left + 0.8 * whole.width, top + 0.8 * whole.height
    tilted = whole.rotate(rng.uniform(-2, 2), Image.Resampling.BICUBIC)
    return tilted.crop(box).filter(ImageFilter.GaussianBlur(blur))


def tags(taken=None, place=None):
    exif = Image.Exif()
    if taken:
        exif[0x8769] = {0x9003: taken}
    if place:
        north, east = place
        exif[0x8825] = {
            1: "NS"[north < 0],
            2: (abs(north), 0, 0),
            3: "EW"[east < 0],
            4: (abs(east), 0, 0),
        }
    return exif


def encoded(image, kind="JPEG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def gap(first, second):
    """The mean difference in levels, at the second's size."""
    return np.abs(np.asarray(first.resize(second.size), float) - np.asarray(second, float)).mean()


def swapped_profile():
    """An ICC profile whose red and blue channels are sRGB's blue and red."""
    from PIL import ImageCms

    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return srgb.replace(b"rXYZ", b"_XYZ").replace(b"bXYZ", b"rXYZ").replace(b"_XYZ", b"bXYZ")


def raw_file(image, orientation=1, taken=None):
    """A DNG whose Bayer sensor saw this image."""
    import tifffile

    light = (np.asarray(image) / 255) ** 2.2 * 60000
    mosaic = light[..., 1].astype(np.uint16)
    mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    xyz_to_srgb = [3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.2040, 1.0570]
    tags = [
        (274, "H", 1, orientation),
        (33421, "H", 2, (2, 2)),
        (33422, "B", 4, struct.pack("4B", 0, 1, 1, 2)),
        (50706, "B", 4, struct.pack("4B", 1, 4, 0, 0)),
        (50721, "2i", 9, [part for value in xyz_to_srgb for part in (round(value * 1e4), 10000)]),
        (50728, "2I", 3, [1] * 6),
    ]
    file = io.BytesIO()
    tifffile.imwrite(file, mosaic, photometric="cfa", extratags=tags, datetime=taken)
    return file.getvalue()
