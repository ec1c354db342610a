"""Fonts for the names on a contact sheet, in whatever script they are."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import ImageFont


def usual_font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_usual_path(), size)


def legible(text: str, size: int) -> tuple[str, ImageFont.FreeTypeFont]:
    """The installed font that has most of its letters, and the text with … for any others."""
    if text.isascii():
        return text, usual_font(size)
    best, letters = _usual_path(), set(text)
    for path in _system_fonts() if not letters <= _letters_in(best) else ():
        if len(letters & _letters_in(path)) > len(letters & _letters_in(best)):
            best = path
        if letters <= _letters_in(best):
            break
    shown = "".join(letter if letter in _letters_in(best) else "…" for letter in text)
    return re.sub("…+", "…", shown), ImageFont.truetype(best, size)


@cache
def _system_fonts() -> list[str]:
    from matplotlib.font_manager import findSystemFonts

    return sorted(findSystemFonts())


@cache
def _letters_in(path: str) -> frozenset[str]:
    from matplotlib.ft2font import FT2Font

    try:
        font = FT2Font(path)
    except OSError, RuntimeError:
        return frozenset()
    return frozenset(map(chr, font.get_charmap()) if font.scalable else ())


def _usual_path() -> str:
    """Matplotlib's DejaVu, which has far more scripts than Pillow's own, without importing it."""
    package = find_spec("matplotlib")
    assert package
    return str(Path(str(package.origin)).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf")
