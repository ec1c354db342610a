"""Made-up pictures that a summary should set aside. Each takes a seed, and functions that each
load a photo."""

import random
import textwrap

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from benchmarks import pages
from benchmarks.pages import any_font, colour, font
from benchmarks.screens import prose, screen


def with_noise(levels, seed, deviation):
    noise = np.random.default_rng(seed).normal(0, deviation, np.shape(levels))
    return Image.fromarray((levels + noise).round().clip(0, 255).astype(np.uint8))


def shaken(photo, rng, length):
    """Along a straight or bent path, whose `length` is a share of the photo's longer side."""
    steps = max(3, round(length * max(photo.size)))
    turns = rng.uniform(0, np.pi) + rng.choice([0, 0, 1.5]) * np.linspace(0, 1, steps) ** 2
    path = np.cumsum([np.cos(turns), np.sin(turns)], axis=1)
    x, y = (path - path.min(axis=1, keepdims=True)).round().astype(int)
    trail = np.zeros((y.max() + 1, x.max() + 1))
    np.add.at(trail, (y, x), 1 / steps)
    gamma = rng.choice([1, 2.2, 4])  # The higher, the more that lights leave trails.
    light = cv2.filter2D((np.asarray(photo, np.float32) / 255) ** gamma, -1, trail).clip(0, 1)
    return Image.fromarray((255 * light ** (1 / gamma)).round().astype(np.uint8))


def screenshot(seed, photos):
    return screen(seed, photos) if seed % 4 else pages.screenshot(seed, 0, photos)


def _receipt(rng):
    page = Image.new("RGB", (520, rng.randint(800, 1600)), colour(rng, 238))
    draw, ink = ImageDraw.Draw(page), (rng.randint(0, 110),) * 3
    face = rng.choice([font("DejaVuSansMono", 22), font("cmtt10", 24), any_font(rng, 20)])
    for top in range(50, page.height - 180, 30):
        text = prose(rng, rng.randint(1, 4)).upper()[:24]
        if top < 200 or rng.random() < 0.15:
            draw.text((260, top), rng.choice([text, text, "-" * 34]), ink, face, "ma")
        elif rng.random() < 0.85:
            draw.text((30, top), text, ink, face)
            draw.text((490, top), f"{rng.uniform(1, 99):.2f}", ink, face, "ra")
    for x in range(90, 430, 7) if rng.random() < 0.5 else ():
        draw.line((x, page.height - 140, x, page.height - 60), ink, rng.randint(1, 5))
    return page


def _book_page(rng):
    page = Image.new("RGB", (900, 1270), colour(rng, 232))
    draw, size, columns = ImageDraw.Draw(page), rng.randint(13, 24), rng.choice([1, 1, 2])
    face = any_font(rng, size)
    draw.text((450, 60), prose(rng, 4).title(), "black", any_font(rng, 32), "ma")
    for left in range(80, 800, 760 // columns):
        lines = textwrap.wrap(prose(rng, 1500), int(720 / columns / face.getlength("n")))
        for top, line in zip(range(140, 1180, int(1.4 * size)), lines, strict=False):
            draw.text((left, top), line * (rng.random() < 0.92), "black", face)
    return page


def _note(rng):
    page = Image.new("RGB", (900, 1200), colour(rng, 225))
    draw, ink = ImageDraw.Draw(page), rng.choice(["navy", "black"])
    for top in range(120, 1150, 56):
        draw.line((0, top + 22, 900, top + 22), "lightblue", 2)
        for left in range(70, rng.randint(0, 800), 130):
            turns = np.cumsum([rng.uniform(0.3, 1.2) for _ in range(rng.randint(20, 55))])
            xs = left + 2 * np.arange(len(turns)) + 6 * np.cos(turns)
            ys = top + np.sin(turns) * [rng.uniform(6, 16) for _ in turns]
            draw.line(list(zip(xs, ys, strict=True)), ink, 2)
    return page


def document(seed, photos):
    """A receipt, book page, note, form or slide, scanned or photographed."""
    rng = random.Random(f"document/{seed}")
    others = (lambda _: pages.form(seed, 0)), (lambda _: pages.slide(seed, 0))
    make = rng.choice([_receipt, _receipt, _book_page, _note, *others])
    page = make(rng)
    if rng.random() < 0.6 or make is others[1]:  # A slide as it was drawn is a screenshot.
        table = rng.choice([rng.choice(photos)(), Image.new("RGB", (8, 8), colour(rng, 20, 200))])
        page = pages.photographed(page, table, seed)
    else:
        page = page.rotate(rng.uniform(-2, 2), Image.Resampling.BICUBIC, fillcolor="white")
    return page.rotate(90 * (rng.random() < 0.1), expand=True)


def blank(seed, photos):
    """A lens cap, a pocket, a finger over the lens, a bare wall, or a frame that is burnt out."""
    rng = random.Random(f"blank/{seed}")
    level, shading = rng.choice(
        [
            ((rng.randint(0, 14),) * 3, 0),
            (colour(rng, 0, 20), 0.5),
            ((rng.randint(60, 220), rng.randint(5, 50), rng.randint(0, 30)), 0.5),
            (colour(rng, 150, 200), 0.12),
            ((rng.randint(246, 270),) * 3, 0.01),
        ]
    )
    light = 1 + shading * np.random.default_rng(seed).uniform(-1, 1, (2, 2))
    size = rng.choice([(640, 480), (768, 1024), (1600, 1200)])
    light = cv2.resize(light, size, interpolation=cv2.INTER_CUBIC)
    return with_noise(light[..., None] * level, seed, rng.choice([0, 1, 2, 4, 6]))


def smear(seed, photos):
    """A photo that is shaken or defocused until little of it can be made out."""
    rng = random.Random(f"smear/{seed}")
    photo = ImageOps.contain(rng.choice(photos)(), (640, 640))
    if seed % 3:
        photo = shaken(photo, rng, rng.uniform(0.045, 0.2))
        photo = photo.filter(ImageFilter.GaussianBlur(rng.choice([0, 0, 1, 3])))
    else:
        photo = photo.filter(ImageFilter.GaussianBlur(640 * rng.uniform(0.009, 0.035)))
    return with_noise(np.asarray(photo) * rng.choice([1, 1, 0.5]), seed, rng.uniform(0, 3))


CLUTTER = {"screenshot": screenshot, "document": document, "blank": blank, "smear": smear}
