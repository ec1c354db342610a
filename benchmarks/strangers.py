"""Unrelated photos made to share something. Each function takes a photo and its family's seed."""

import random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from benchmarks.pages import any_font, colour, words


def with_bars(photo, family, number):
    """A video's bars at the sides or above and below, or a border all round."""
    style = random.Random(family)
    inner, outer = style.choice(
        [((270, 480), (854, 480)), ((640, 360), (640, 640)), ((560, 400), (680, 520))]
    )
    frame = Image.new("RGB", outer, style.choice(["black", "black", "white"]))
    corner = (outer[0] - inner[0]) // 2, (outer[1] - inner[1]) // 2
    frame.paste(ImageOps.fit(photo, inner), corner)
    return frame


def with_watermark(photo, family, number):
    """A studio's name at the foot or in the middle, or an agency's all over."""
    style, photo = random.Random(family), ImageOps.contain(photo, (640, 640)).convert("RGBA")
    width, height = photo.size
    is_tiled, text = family % 3 == 0, words(style, 2).title() + " 2025"
    places = (
        [(x + y % 160, y) for x in range(0, 700, 330) for y in range(40, height, 80)]
        if is_tiled
        else [(width / 2, height * style.choice([0.5, 0.9, 0.9]))]
    )
    layer, face = Image.new("RGBA", photo.size), any_font(style, 26 if is_tiled else 48)
    opacity, stroke = style.randint(110, 200) if is_tiled else 255, style.randint(0, 2)
    for place in places:
        ImageDraw.Draw(layer).text(
            place, text, (255, 255, 255, opacity), face, "mm",
            stroke_width=stroke, stroke_fill=(0, 0, 0, opacity),
        )  # fmt: skip
    return Image.alpha_composite(photo, layer).convert("RGB")


def with_stamp(photo, family, number):
    """A camera's date in the corner, or a trail camera's strip of readings."""
    style, photo = random.Random(family), ImageOps.contain(photo, (640, 640))
    draw, text = ImageDraw.Draw(photo), f"2009/07/{10 + family % 20} 10:{number % 60:02}"
    if family % 2:
        draw.rectangle((0, photo.height - 40, *photo.size), "black")
        text = f"{words(style, 2).upper()}  21C  {text}"
    corner = photo.width - 20, photo.height - 12
    draw.text(corner, text, "orange", any_font(style, style.randint(18, 28)), "rs")
    return photo


def on_plain_background(photo, family, number):
    """The photo's middle as an object in a studio, or as all that is lit in the dark."""
    style, own = random.Random(family), random.Random(f"{family}/{number}")
    is_dark = family % 2
    top, bottom = (colour(style, 0, 14) if is_dark else colour(style, 205) for _ in range(2))
    levels = np.linspace(top, bottom, 480)[:, None] + np.random.default_rng(number).normal(
        0, 1.5, (480, 640, 1)
    )
    frame = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    side = style.randint(130, 300)
    mask = Image.new("L", (side + own.randint(0, 40), side + own.randint(0, 40)))
    ImageDraw.Draw(mask).rounded_rectangle(
        (8, 8, mask.width - 8, mask.height - 8), style.choice([10, side]), 255
    )
    corner = (640 - mask.width) // 2 + own.randint(-15, 15), (480 - mask.height) // 2
    soft = mask.filter(ImageFilter.GaussianBlur(4 if is_dark else 1))
    frame.paste(ImageOps.fit(photo, mask.size), corner, soft)
    return frame


SHARED = {
    "bars": with_bars,
    "a watermark": with_watermark,
    "a date stamp": with_stamp,
    "a plain background": on_plain_background,
}
