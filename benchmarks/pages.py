"""Made-up documents and screenshots, in families that share a layout and differ in content.

`layout` and `content` are seeds. Pages of one layout are different pictures, however alike.
"""

import random
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

_FACES = ("DejaVuSans", "DejaVuSerif", "DejaVuSansMono", "DejaVuSans-Bold", "STIXGeneral", "cmss10")


@cache
def font(face, size):
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf", f"{face}.ttf"), size)


def any_font(rng, size):
    return font(rng.choice(_FACES), size)


def words(rng, count):
    letters = "eeettaaooiinnsshrdlcumwfgypb"
    return " ".join("".join(rng.choices(letters, k=rng.randint(2, 9))) for _ in range(count))


def colour(rng, low=0, high=255):
    return tuple(rng.randint(low, high) for _ in range(3))


def form(layout, content):
    """An invoice, statement or letter. Of some only the figures differ, and of others the text."""
    style, own = random.Random(layout), random.Random(f"{layout}/{content}")
    width, height = style.choice([(1240, 1754), (1240, 1754), (600, 1500), (1754, 1240)])
    page = Image.new("RGB", (width, height), colour(style, 244))
    draw, size = ImageDraw.Draw(page), style.randint(18, 30)
    body, wording = any_font(style, size), style if style.random() < 0.5 else own
    if style.random() < 0.5:
        draw.rectangle((0, 0, width, style.randint(130, 200)), colour(style, 40))
    draw.text((70, 50), words(style, 2).upper(), "black", any_font(style, style.randint(36, 64)))
    draw.text((70, 220), f"No. {own.randint(10000, 99999)}", "black", body)
    is_ruled, step = style.random() < 0.5, int(size * style.uniform(1.4, 3))
    length = style.randint(2, width // (5 * size))
    for top in range(320, int(height * style.uniform(0.5, 0.93)), step):
        if is_ruled:
            draw.line((60, top, width - 60, top), "grey")
        draw.text((70, top + 4), words(wording, length), "black", body)
        draw.text((width - 70, top + 4), f"{own.uniform(10, 999):.2f}", "black", body, "ra")
    return page


def screenshot(layout, content, photos=()):
    """A list, chat, feed, table or chart, on a phone or a desktop, light or dark."""
    style, own = random.Random(layout), random.Random(f"{layout}/{content}")
    width, height = style.choice([(720, 1560), (750, 1334), (1600, 900), (1440, 900)])
    is_dark, accent = style.random() < 0.35, colour(style, 30, 220)
    paper, ink = (colour(style, 0, 35), "white") if is_dark else (colour(style, 235), "black")
    screen = Image.new("RGB", (width, height), paper)
    draw, body = ImageDraw.Draw(screen), any_font(style, style.randint(18, 30))
    left, view = style.choice([0, 260, 340]) * (width > height), style.randrange(4 + bool(photos))
    draw.rectangle((0, 0, width, style.randint(60, 130)), style.choice([accent, paper, "grey"]))
    draw.text((20, 8), f"{own.randint(0, 23)}:{own.randint(10, 59)}", ink, body)
    draw.text((width / 2, 40), words(style, 2).title(), ink, body, "ma")
    draw.rectangle((0, 130, left, height), style.choice([accent, paper]))
    for top in range(160, height // 2, 50) if left else ():
        draw.text((24, top), words(style, 2), ink, body)
    for x in range(left + 50, width - 50, (width - left) // 5):
        draw.regular_polygon((x + 20, height - 45, 22), style.randint(3, 8), outline=ink, width=3)
    step, span = style.randint(60, 130), width - left
    rows = range(160, height - 100 - step, step)
    if view == 0:
        for top in rows:
            draw.ellipse((left + 20, top, left + 70, top + 50), colour(style, 60))
            draw.text((left + 90, top + 10), words(own, own.randint(1, span // 190)), ink, body)
    elif view == 1:
        for top in rows:
            text, is_ours = words(own, own.randint(1, span // 230)), own.random() < 0.5
            x = width - 50 - body.getlength(text) if is_ours else left + 40
            box = x - 16, top, x + body.getlength(text) + 16, top + 52
            draw.rounded_rectangle(box, 20, accent if is_ours else "grey")
            draw.text((x, top + 10), text, ink, body)
    elif view == 2:
        for top in range(160, height - 140, 44):
            draw.line((left, top, width, top), "grey")
            for x in range(left + 20, width - 120, 170):
                draw.text((x, top + 8), f"{own.uniform(0, 9999):.1f}", ink, body)
    elif view == 3:
        for top in rows:
            draw.text((left + 20, top), words(style, 1), ink, body)
            draw.rectangle((left + 200, top, left + own.uniform(220, span - 30), top + 36), accent)
    else:
        size = span - 40, int(height * style.uniform(0.3, 0.55))
        screen.paste(ImageOps.fit(own.choice(photos)(), size), (left + 20, 170))
        for top in range(200 + size[1], height - 140, 44):
            draw.text((left + 20, top), words(own, span // 170), ink, body)
    return screen


def slide(layout, content):
    """A talk's slide, or a board with handwriting and a sketch."""
    style, own = random.Random(layout), random.Random(f"{layout}/{content}")
    paper, ink = style.choice([(colour(style, 225), "black"), (colour(style, 0, 90), "white")])
    page = Image.new("RGB", (1280, style.choice([720, 960])), paper)
    draw, body = ImageDraw.Draw(page), any_font(style, style.randint(30, 50))
    is_handwritten = style.random() < 0.35
    if not is_handwritten:
        draw.rectangle((0, 0, 1280, style.randint(20, 140)), colour(style))
        draw.text((60, 50), words(own, 3).title(), ink, any_font(style, 56))
    for top in range(190, own.randint(350, page.height - 80), style.randint(60, 100)):
        if not is_handwritten:
            draw.text((80, top), f"- {words(own, own.randint(2, 5))}", ink, body)
            continue
        for left in range(80, own.randint(300, 900), 150):
            xs = range(left, left + own.randint(50, 120), 4)
            stroke = [(x + own.gauss(0, 4), top + own.gauss(0, 10)) for x in xs]
            draw.line(stroke, ink, 3, "curve")
    for _ in range(own.randrange(4)):
        spot = own.randint(980, 1180), own.randint(250, 600), own.randint(30, 90)
        draw.regular_polygon(spot, own.randint(3, 9), outline=ink, width=4)
    return page


def photographed(page, table, seed):
    """The page as a phone sees it, lying on a `table`: askew, unevenly lit and a little soft."""
    import cv2

    rng, size = (
        np.random.default_rng(seed),
        (768, 1024) if page.height > page.width else (1024, 768),
    )
    page = ImageOps.contain(page, size)
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]])
    placed = (corners - 0.5) * page.size * rng.uniform(0.75, 1.0) + np.divide(size, 2)
    placed += rng.normal(0, 22, (4, 2))
    warp = cv2.getPerspectiveTransform(np.float32(corners * page.size), np.float32(placed))
    levels = np.array(ImageOps.fit(table, size))
    cv2.warpPerspective(np.asarray(page), warp, size, levels, borderMode=cv2.BORDER_TRANSPARENT)
    light = cv2.resize(rng.uniform(0.6, 0.98, (2, 2)), size)[..., None] * rng.uniform(0.88, 1, 3)
    levels = (levels * light + rng.normal(0, 2, levels.shape)).clip(0, 255)
    return Image.fromarray(levels.astype(np.uint8)).filter(ImageFilter.GaussianBlur(0.6))
