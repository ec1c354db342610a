"""Made-up photos that could pass for clutter. Each takes a seed, and functions that each load a
photo."""

import random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from benchmarks import strangers
from benchmarks.clutter import shaken, with_noise
from benchmarks.pages import any_font, colour
from benchmarks.screens import prose


def _photo(rng, photos):
    return ImageOps.contain(rng.choice(photos)(), (640, 640))


def night_sky(rng, photos):
    """Stars, a moon, or both, and sometimes a ridge below."""
    levels = np.linspace(colour(rng, 0, 12), colour(rng, 0, 40), 768)[:, None].repeat(1024, 1)
    sky = Image.fromarray(levels.astype(np.uint8))
    draw, stars = ImageDraw.Draw(sky), rng.choice([0, 30, 200, 1500])
    for _ in range(stars):
        spot = rng.uniform(0, 1024), rng.uniform(0, 768)
        draw.circle(spot, rng.choice([0.5, 0.5, 1, 1.5]), (rng.randint(60, 255),) * 3)
    if not stars or rng.random() < 0.2:
        draw.circle((rng.uniform(200, 800), rng.uniform(100, 500)), rng.uniform(5, 60), "ivory")
    if rng.random() < 0.4:
        ridge = [(x, rng.uniform(600, 700)) for x in range(0, 1025, 64)]
        draw.polygon([*ridge, (1024, 768), (0, 768)], "black")
    soft = sky.filter(ImageFilter.GaussianBlur(0.6))
    return with_noise(np.asarray(soft), rng.randrange(10**6), rng.uniform(0, 4))


def fog(rng, photos):
    photo = _photo(rng, photos).filter(ImageFilter.GaussianBlur(rng.uniform(0, 1.5)))
    clear = np.linspace(rng.uniform(0, 0.15), rng.uniform(0.12, 0.4), photo.height)[:, None, None]
    levels = clear * np.asarray(photo) + (1 - clear) * rng.randint(150, 235)
    return with_noise(levels, rng.randrange(10**6), 1)


def snow(rng, photos):
    """All but the darkest parts are nearly white."""
    levels = np.asarray(ImageOps.equalize(_photo(rng, photos).convert("L"))) / 255
    levels = np.interp(levels, [0, rng.uniform(0.01, 0.15), 1], [40, 215, 250])
    return with_noise(levels[..., None] * [0.96, 0.98, 1], rng.randrange(10**6), 1)


def _with_sharp_subject(photo, background, rng):
    mask, share = Image.new("L", photo.size), rng.uniform(0.12, 0.3)
    x, y = (rng.uniform(0.35, 0.65) for _ in range(2))
    box = np.array([x - share, y - share, x + share, y + share]) * (photo.size * 2)
    ImageDraw.Draw(mask).ellipse(box.tolist(), 255)
    return Image.composite(photo, background, mask.filter(ImageFilter.GaussianBlur(4)))


def panning(rng, photos):
    photo = _photo(rng, photos)
    return _with_sharp_subject(photo, shaken(photo, rng, rng.uniform(0.05, 0.25)), rng)


def shallow_focus(rng, photos):
    photo = _photo(rng, photos)
    soft = photo.filter(ImageFilter.GaussianBlur(rng.uniform(6, 25)))
    return _with_sharp_subject(photo, soft, rng)


def slightly_soft(rng, photos):
    photo = shaken(_photo(rng, photos), rng, rng.uniform(0, 0.015))
    return photo.filter(ImageFilter.GaussianBlur(rng.uniform(0, 2.5)))


def badly_exposed(rng, photos):
    levels = np.asarray(_photo(rng, photos)) * rng.choice([0.08, 0.15, 0.3, 2.5])
    return with_noise(levels, rng.randrange(10**6), 1.5)


def black_and_white(rng, photos):
    return ImageOps.autocontrast(_photo(rng, photos).convert("L"), rng.uniform(0, 15)).convert(
        "RGB"
    )


def with_sign(rng, photos):
    photo = _photo(rng, photos)
    width, height = (int(side * rng.uniform(0.2, 0.45)) for side in photo.size)
    paper, ink = rng.choice([(colour(rng, 215), "black"), (colour(rng, 0, 130), "white")])
    sign, lines = Image.new("RGBA", (width, height), paper), rng.randint(1, 4)
    draw, face = ImageDraw.Draw(sign), any_font(rng, min(height // (lines + 1), width // 7))
    draw.rectangle((4, 4, width - 5, height - 5), outline=ink, width=2)
    text = "\n".join(prose(rng, 2).upper()[:10] for _ in range(lines))
    draw.text((width / 2, height / 2), text, ink, face, "mm", align="center")
    sign = sign.rotate(rng.uniform(-6, 6), Image.Resampling.BICUBIC, expand=True)
    x, y = rng.randrange(photo.width - width), rng.randrange(photo.height // 2)
    post = x + width // 2, y + height // 2, x + width // 2, photo.height
    ImageDraw.Draw(photo).line(post, "#444", 8)
    photo.paste(sign, (x, y), sign)
    return photo


def marked(rng, photos):
    mark = rng.choice(list(strangers.SHARED.values()))
    return mark(_photo(rng, photos), rng.randrange(10**6), 0)


HARD = night_sky, fog, snow, panning, shallow_focus, slightly_soft, badly_exposed
HARD += black_and_white, with_sign, marked


def hard_photo(seed, photos):
    return HARD[seed % len(HARD)](random.Random(f"hard/{seed}"), photos)
