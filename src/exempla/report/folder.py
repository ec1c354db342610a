"""The report as a page beside a folder of thumbnails, which it loads as they come into view."""

import os
import re
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from exempla.errors import UsageError
from exempla.photos.formats import OUTPUT_MARKER, suffix_of
from exempla.photos.remote import is_url
from exempla.progress import Progress, unwatched
from exempla.report.output import check_replaceable, write_output, writing
from exempla.report.page import cards_of, render, tiled
from exempla.tasks.grouping import Grouping
from exempla.tasks.results import Photo

_PAGE, _THUMBNAILS = "index.html", "thumbnails"
_OUR_FILES = re.compile(r"[0-9a-f]{24}\.(jpg|\d+)")
_BROWSER_SUFFIXES = frozenset({"jpg", "jpeg", "png", "webp", "gif", "avif", "bmp"})
# When thumbnails cost a decode, a group gets this many, and the rest load from their own files.
_DECODED_PER_GROUP = 12


def check_folder(folder: Path) -> None:
    """Refuse before any long work, if a report here would replace what is not ours."""
    check_replaceable(folder / _PAGE)
    thumbnails = folder / _THUMBNAILS
    with writing(folder):
        if (
            thumbnails.exists()
            and not (thumbnails / OUTPUT_MARKER).exists()
            and any(thumbnails.iterdir())
        ):
            raise UsageError(
                f"{thumbnails} exists, and Exempla did not make it. Choose another place."
            )


def write_folder(result: Grouping, folder: Path, progress: Progress = unwatched) -> Path:
    """Write or update the report, and return its page."""
    check_folder(folder)
    limit = None if result.thumbnails.are_indexed else _DECODED_PER_GROUP
    shown = {at: list(tiled(result, group)) for at, group in enumerate(result.groups)}
    digests = result.thumbnails.digests(
        [photo for photos in shown.values() for photo in photos[:limit]], progress
    )
    files = {_file_name(digest): digest for digest in digests.values()}

    def thumbnail(photo: Photo) -> str:
        return f"{_THUMBNAILS}/{_file_name(digests[photo])}" if photo in digests else ""

    thumbnails = folder / _THUMBNAILS
    with writing(folder):
        thumbnails.mkdir(parents=True, exist_ok=True)
        (thumbnails / OUTPUT_MARKER).touch()
        present = set(filter(_OUR_FILES.fullmatch, os.listdir(thumbnails)))
        missing = [name for name in files if name not in present]
        jpegs = result.thumbnails.load([files[name] for name in missing])
        for done, (name, jpeg) in enumerate(zip(missing, jpegs, strict=True), 1):
            # Whole or absent, since a later run trusts what it finds.
            partial = (thumbnails / name).with_suffix(f".{os.getpid()}")
            partial.write_bytes(jpeg)
            partial.replace(thumbnails / name)
            progress("Writing the report", done, len(missing))
        cards = cards_of(result, shown, thumbnail, _original, private=False)
        page = write_output(
            folder / _PAGE, render("report.html", result, cards, private=False).encode()
        )
        for name in present - files.keys():
            if name.endswith(".jpg"):  # Another run may be writing the others.
                (thumbnails / name).unlink(missing_ok=True)
    return page


def _file_name(digest: bytes) -> str:
    return f"{digest[:12].hex()}.jpg"


def _original(photo: Photo) -> str:
    """The photo's own file, if a browser can show it."""
    if not photo.path or is_url(photo.path) or suffix_of(photo.path) not in _BROWSER_SUFFIXES:
        return ""
    folder, name = os.path.split(photo.path)
    return _address_of(folder) + quote(os.fsencode(name))


@lru_cache(maxsize=4096)
def _address_of(folder: str) -> str:
    return Path(folder).as_uri().rstrip("/") + "/"
