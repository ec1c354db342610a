"""Made-up further takes of a real photo."""

import random

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter


def reframed(photo, rng):
    zoom = rng.uniform(0.85, 0.98)
    left, top = (rng.uniform(0, 1 - zoom) * side for side in photo.size)
    box = left, top, left + zoom * photo.width, top + zoom * photo.height
    return photo.rotate(rng.uniform(-3, 3), Image.Resampling.BICUBIC).resize(photo.size, box=box)


def spoilt(photo, seed):
    """Defocused, shaken, too dark or too bright. Every second one is also framed differently."""
    import cv2

    rng = random.Random(seed)
    photo = reframed(photo, rng) if seed % 2 else photo
    if seed % 3 == 0:
        return photo.filter(ImageFilter.GaussianBlur(photo.width * rng.uniform(0.003, 0.012)))
    if seed % 3 == 1:
        length = int(photo.width * rng.uniform(0.015, 0.05))
        trail = cv2.line(np.zeros((length, length)), (0, 0), (length, rng.randrange(length)), 1)
        return Image.fromarray(cv2.filter2D(np.asarray(photo), -1, trail / trail.sum()))
    return ImageEnhance.Brightness(photo).enhance(rng.choice([0.15, 0.3, 2.5]))


def tripod_frame(photo, family, number):
    """The same view with fresh noise, and one small thing that moves from frame to frame."""
    style, own = random.Random(family), random.Random(f"{family}/{number}")
    frame, radius = photo.copy(), max(3, round(photo.width * style.uniform(0.004, 0.02)))
    x, y = (round(own.uniform(0.1, 0.9) * side) for side in photo.size)
    box = x - radius, y - radius, x + radius, y + radius
    behind, contrast = np.asarray(photo.crop(box)).mean(axis=(0, 1)), style.randint(40, 120)
    shade = behind + contrast * (1 if behind.mean() < 128 else -1)
    ImageDraw.Draw(frame).ellipse(box, tuple(shade.clip(0, 255).astype(int).tolist()))
    noise = np.random.default_rng([family, number]).normal(0, 1.5, (photo.height, photo.width, 1))
    return Image.fromarray((np.asarray(frame) + noise).round().clip(0, 255).astype(np.uint8))
