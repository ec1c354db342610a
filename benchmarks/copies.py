"""Copies and edits of a photo, as people's programs make them."""

import io

import numpy as np
import pillow_heif
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

_FILTERS = Image.Resampling


def encoded(image, kind="JPEG", **options):
    """The file's content, with none of the photo's tags."""
    file, image = io.BytesIO(), Image.fromarray(np.asarray(image))
    if kind == "HEIC":
        pillow_heif.from_pillow(image).save(file, enc_params={"preset": "ultrafast"}, **options)
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def scaled(image, scale, resampling=_FILTERS.BICUBIC):
    return image.resize((round(image.width * scale), round(image.height * scale)), resampling)


def noisy(image, levels):
    noise = np.random.default_rng(0).normal(0, levels, np.shape(image))
    return Image.fromarray((np.asarray(image) + noise).round().clip(0, 255).astype(np.uint8))


def cropped(image, left, top, right, bottom):
    return image.crop(np.multiply((left, top, right, bottom), image.size * 2).tolist())


COPIES = {
    "half size": lambda image: encoded(scaled(image, 0.5), quality=85),
    "three quarters": lambda image: encoded(scaled(image, 0.75, _FILTERS.LANCZOS), quality=75),
    "a third": lambda image: encoded(scaled(image, 0.33, _FILTERS.BILINEAR), quality=80),
    "enlarged": lambda image: encoded(scaled(image, 1.5), quality=90),
    "quality 40": lambda image: encoded(image, quality=40),
    "quality 60": lambda image: encoded(image, quality=60),
    "quality 95": lambda image: encoded(image, quality=95),
    "PNG": lambda image: encoded(image, "PNG", compress_level=1),
    "WebP": lambda image: encoded(image, "WEBP", quality=80, method=2),
    "AVIF": lambda image: encoded(image, "AVIF", quality=70, speed=10),
    "HEIC": lambda image: encoded(image, "HEIC", quality=55),
}
ALTERED = {
    "shrunk and sharpened": lambda image: encoded(
        scaled(image, 0.6).filter(ImageFilter.UnsharpMask(1, 60)), quality=90
    ),
    "noisy": lambda image: encoded(noisy(image, 5), quality=92),
}
EDITS = {
    "trimmed": lambda image: cropped(image, 0.05, 0.04, 0.96, 0.93),
    "cropped to half": lambda image: cropped(image, 0.25, 0.1, 0.95, 0.8),
    "cropped square and shrunk": lambda image: ImageOps.fit(image, [min(image.size) * 3 // 4] * 2),
    "flipped": ImageOps.mirror,
    "flipped and cropped": lambda image: ImageOps.mirror(cropped(image, 0.1, 0.1, 0.95, 0.9)),
    "turned": lambda image: image.rotate(90, expand=True),
    "grey": ImageOps.grayscale,
    "brightened": lambda image: ImageEnhance.Brightness(image).enhance(1.35),
    "more contrast": lambda image: ImageEnhance.Contrast(image).enhance(1.4),
    "squashed": lambda image: image.resize((image.width, image.height * 2 // 3)),
}
