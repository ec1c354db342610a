"""The picks as a contact sheet in one image."""

import io
import math
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps, PngImagePlugin

from exempla._base.errors import UsageError
from exempla._base.text import printable
from exempla.photos.formats import OUTPUT_COMMENT
from exempla.report.fonts import legible, usual_font
from exempla.report.output import check_replaceable, write_output
from exempla.report.thumbnails import Thumbnails
from exempla.results.grouping import Grouping

_CELL, _WIDEST = 380, 7000
_PAPER, _MOUNT, _INK, _FAINT = "#ffffff", "#f1f0ee", "#1c1b1a", "#6b6864"


def check_sheet(path: Path) -> None:
    if path.suffix.lower() not in {".jpg", ".jpeg", ".png"}:
        raise UsageError(f"A contact sheet must end in .jpg or .png, and {path} does not.")
    check_replaceable(path)


def write_sheet(result: Grouping, path: Path) -> Path:
    check_sheet(path)
    sheet, encoded = _draw(result), io.BytesIO()
    if path.suffix.lower() == ".png":
        notes = PngImagePlugin.PngInfo()
        notes.add_text("Comment", OUTPUT_COMMENT.decode())
        sheet.save(encoded, "PNG", pnginfo=notes)
    else:
        sheet.save(encoded, "JPEG", quality=90, comment=OUTPUT_COMMENT)
    return write_output(path, encoded.getvalue())


def _draw(result: Grouping) -> Image.Image:
    picks, size_of = result.picks, {group.exemplar: len(group) for group in result.groups}
    columns = math.ceil(math.sqrt(len(picks))) or 1
    cell = min(_CELL, _WIDEST // columns)
    gap, font = max(cell // 18, 1), usual_font(max(cell // 22, 8))
    step_x, step_y, top = cell + gap, cell + 3 * gap + int(font.size) // 2, 4 * gap + 8
    rows = math.ceil(len(picks) / columns)
    sheet = Image.new("RGB", (columns * step_x + gap, top + rows * step_y), _PAPER)
    draw = ImageDraw.Draw(sheet)
    draw.text((gap, top / 2), result.headline, _INK, usual_font(int(font.size * 1.3)), anchor="lm")
    jpegs = Thumbnails(result).jpegs(picks)
    for place, photo in enumerate(picks):
        x, y = gap + place % columns * step_x, top + place // columns * step_y
        picture = (
            Image.open(io.BytesIO(jpegs[photo]))
            if photo in jpegs
            else Image.new("RGB", (1, 1), _MOUNT)
        )
        sheet.paste(_mounted(picture, cell), (x, y))
        size, baseline = f"{size_of[photo]:,}" if photo in size_of else "", y + cell + gap // 2
        draw.text((x + cell, baseline), size, _INK, font, anchor="ra")
        name, own = legible(printable(photo.name), int(font.size))
        draw.text(
            (x, baseline), _shortened(name, own, cell - gap - font.getlength(size)), _FAINT, own
        )
    return sheet


def _mounted(picture: Image.Image, cell: int) -> Image.Image:
    """The whole picture, centred on a square."""
    scale = cell / max(picture.size)
    fitted = picture.resize(
        (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    )
    return ImageOps.pad(fitted, (cell, cell), color=_MOUNT)


def _shortened(text: str, font: ImageFont.FreeTypeFont, width: float) -> str:
    while len(text) > 1 and font.getlength(text) > width:
        text = text[:-2] + "…"
    return text
