"""Made-up screenshots of many kinds of program, each put together at random from common parts."""

import random
import textwrap
from functools import cache
from pydoc_data.topics import topics

from PIL import Image, ImageDraw, ImageFilter, ImageOps

from benchmarks.pages import any_font, colour, font

_SIZES = (540, 1170), (540, 1200), (540, 960), (768, 1024), (1280, 720), (1280, 800), (900, 640)
_SYMBOLS = "☰⚙★♥✉☎⌂✎✓✕▶◀●♫☀☁⚑✈☺➤↻"


@cache
def _manual():
    return " ".join(topics.values()).split()


def prose(rng, count):
    """So many words of real English, from Python's manual."""
    start = rng.randrange(len(_manual()) - count)
    return " ".join(_manual()[start : start + count])


class _Screen:
    """Each part draws itself at `top`, and moves that down."""

    def __init__(self, seed, photos):
        self.rng = rng = random.Random(f"screen/{seed}")
        self.photos, (self.width, self.height) = photos, rng.choice(_SIZES)
        light, dark = colour(rng, 240), colour(rng, 0, 35)
        self.paper, self.ink = rng.choice(
            [(light, dark), ("white", dark), (dark, light), (colour(rng, 20, 170), light)]
        )
        self.image = Image.new("RGB", (self.width, self.height), self.paper)
        self.draw, self.accent = ImageDraw.Draw(self.image), colour(rng, 20, 230)
        self.size = rng.randint(12, 24)
        self.face = rng.choice([font("DejaVuSans", self.size), any_font(rng, self.size)])
        self.left, self.right, self.top = 20, self.width - 20, rng.randint(90, 130)

    def text(self, x, y, count, ink=None, anchor="la"):
        self.draw.text((x, y), prose(self.rng, count), ink or self.ink, self.face, anchor)

    def symbol(self, x, y, size=26, ink=None):
        face = font("DejaVuSans", size)
        self.draw.text((x, y), self.rng.choice(_SYMBOLS), ink or self.ink, face, "mm")

    def photo(self, x, y, width, height):
        self.image.paste(ImageOps.fit(self.rng.choice(self.photos)(), (width, height)), (x, y))

    def paragraph(self):
        title = any_font(self.rng, self.size + self.rng.randint(2, 16))
        self.draw.text((self.left, self.top), prose(self.rng, 3).title(), self.ink, title)
        letters = int((self.right - self.left) / self.size * 1.7)
        self.top += 50
        for line in textwrap.wrap(prose(self.rng, self.rng.randint(8, 90)), letters):
            self.draw.text((self.left, self.top), line, self.ink, self.face)
            self.top += int(self.size * 1.5)

    def picture(self):
        width = min(self.right - self.left, self.rng.randint(400, 700))
        height = int(min(width, self.height / 2) * self.rng.uniform(0.5, 1))
        self.photo(self.left, self.top, width, height)
        for x in range(self.left + 20, self.left + 170, 50):
            self.symbol(x, self.top + height + 24)
        self.text(self.left, self.top + height + 50, 6)
        self.top += height + 80

    def gallery(self):
        side = (self.right - self.left) // self.rng.randint(3, 6)
        for x in range(self.left, self.right - side + 1, side):
            self.photo(x, self.top, side - 8, side * 3 // 4)
            self.text(x, self.top + side * 3 // 4 + 4, 1)
        self.top += side * 3 // 4 + 30

    def rows(self):
        step, style = self.rng.randint(56, 90), self.rng.randrange(3)
        for _ in range(self.rng.randint(2, 8)):
            y = self.top
            if style:
                self.symbol(self.left + 20, y + 22, 32, self.accent)
            else:
                self.photo(self.left, y, 46, 46)
            self.text(self.left + 60, y, 2)
            self.text(self.left + 60, y + self.size + 4, 4, "grey")
            if style == 1:
                self.draw.rounded_rectangle((self.right - 56, y, self.right, y + 30), 15, "green")
                self.draw.circle((self.right - 15, y + 15), 13, "white")
            self.draw.line((self.left, y + step - 6, self.right, y + step - 6), "grey")
            self.top += step

    def buttons(self):
        for _ in range(self.rng.randint(1, 3)):
            box, fill = (self.left, self.top, self.right, self.top + 50), self.rng.random() < 0.5
            self.draw.rounded_rectangle(box, 10, self.accent if fill else None, "grey")
            self.text((self.left + self.right) / 2, self.top + 25, 2, anchor="mm")
            self.top += 70

    def chart(self):
        xs = range(self.left, self.right, self.rng.randint(8, 50))
        points = [(x, self.top + self.rng.uniform(20, 200)) for x in xs]
        for y in range(self.top, self.top + 201, 50):
            self.draw.line((self.left, y, self.right, y), "grey")
        self.draw.line(points, self.accent, 3)
        self.top += 220

    def keys(self):
        step = (self.right - self.left) // self.rng.choice([4, 7, 10])
        for _ in range(4):
            for x in range(self.left, self.right - step + 1, step):
                box = x, self.top, x + step - 6, self.top + 54
                self.draw.rounded_rectangle(box, 6, outline="grey")
                key = str(self.rng.randint(1, 31))
                self.draw.text((x + step / 2, self.top + 27), key, self.ink, self.face, "mm")
            self.top += 62

    def code(self):
        face = font("DejaVuSansMono", self.size)
        for _ in range(self.rng.randint(8, 30)):
            x = self.left + 30 * self.rng.randrange(3)
            for word in prose(self.rng, self.rng.randint(1, 8)).split():
                self.draw.text((x, self.top), word, self.rng.choice([self.ink, self.accent]), face)
                x += face.getlength(f"{word} ")
            self.top += self.size + 5

    def gap(self):
        self.top += self.rng.randint(100, 600)

    def home(self):
        self.photo(0, 0, self.width, self.height)
        self.image.paste(self.image.filter(ImageFilter.GaussianBlur(self.rng.choice([0, 2, 30]))))
        for y in range(self.top, self.rng.randint(self.height // 2, self.height - 100), 140):
            for x in range(36, min(self.width - 90, 520), 126):
                self.draw.rounded_rectangle((x, y, x + 88, y + 88), 22, colour(self.rng))
                self.symbol(x + 44, y + 44, 50, "white")
                self.text(x + 44, y + 94, 1, "white", "ma")
        self.top = self.height

    def street_map(self):
        rng, size = self.rng, (self.width, self.height)
        self.draw.rectangle((0, 0, *size), colour(rng, 225, 242))
        spots = [tuple(rng.uniform(0, side) for side in size) for _ in range(90)]
        for spot in spots[:8]:
            area = rng.choice(["#aad3f5", "#c5e8c0"])
            self.draw.regular_polygon((spot, rng.randint(40, 200)), 5, rng.randrange(90), area)
        for number, (x, y) in enumerate(spots):
            across, down = rng.choice([(400, 90), (-90, 400), (rng.gauss(0, 300), 200)])
            road = ("white", 6) if number % 12 else (rng.choice(["#f7d060", "#4285f4"]), 10)
            self.draw.line((x - across, y - down, x + across, y + down), *road)
        for x, y in spots[:16]:
            self.draw.circle((x - 12, y + 8), 8, self.accent)
            self.text(x, y, 1, "#555")
        self.top = rng.choice([self.height, self.height * 3 // 4])
        self.draw.rectangle((0, self.top, *size), self.paper)

    def sidebar(self):
        self.left = self.rng.randint(180, 300)
        self.draw.rectangle((0, 0, self.left - 20, self.height), self.rng.choice([None, "grey"]))
        for y in range(self.top, self.rng.randint(300, self.height), self.size * 2):
            self.text(16, y, 1)

    def bars(self):
        fill = self.rng.choice([self.accent, self.paper, self.paper])
        self.draw.rectangle((0, 0, self.width, self.rng.randint(40, 88)), fill)
        self.draw.text((20, 6), f"9:{self.rng.randint(10, 59)}", self.ink, self.face)
        self.draw.text((self.width - 16, 6), "▂▄▆ ▮", self.ink, font("DejaVuSans", 16), "ra")
        self.symbol(30, 60)
        self.text(64, 50, 2)
        if self.rng.random() < 0.7:
            self.draw.rectangle((0, self.height - 60, self.width, self.height), self.paper)
            for x in range(60, self.width, self.width // self.rng.randint(3, 6)):
                self.symbol(x, self.height - 30)


def screen(seed, photos):
    """`photos` are functions that each load one."""
    made = _Screen(seed, photos)
    if backdrop := made.rng.choice([made.home, made.street_map, *[None] * 7]):
        backdrop()
    elif made.width > made.height and made.rng.random() < 0.6:
        made.sidebar()
    parts = made.paragraph, made.picture, made.gallery, made.rows, made.buttons, made.chart
    parts = made.rng.sample([*parts, made.keys, made.code, made.gap], made.rng.randint(2, 4))
    while made.top < made.height:
        made.rng.choice(parts)()
        made.top += 16
    made.bars()
    return made.image
