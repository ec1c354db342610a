"""The report as a page beside a folder of thumbnails, which it loads as they come into view."""

import os
import re
from collections.abc import Container, Iterable
from functools import cache, lru_cache, partial
from pathlib import Path
from urllib.parse import quote

import numpy as np

from exempla._base.errors import UsageError
from exempla._base.progress import Progress, unwatched
from exempla.features import index_key
from exempla.features.provenance import Provenance
from exempla.index import Index
from exempla.photos.formats import OUTPUT_MARKER, suffix_of
from exempla.photos.photo import Photo
from exempla.photos.remote import is_url
from exempla.report.cards import Original, carded, cards_of, on_card, tiled
from exempla.report.output import check_replaceable, write_output, writing
from exempla.report.page import render
from exempla.report.thumbnails import Thumbnails
from exempla.results.grouping import Grouping

_PAGE, _THUMBNAILS = "index.html", "thumbnails"
_OUR_FILES = re.compile(r"[0-9a-f]{24}\.(jpg|\d+)")
_BROWSER_SUFFIXES = frozenset({"jpg", "jpeg", "png", "webp", "gif", "avif", "bmp"})
# Of photos that were never read, a group gets so many thumbnails. The rest show their own files.
_DECODED_PER_GROUP = 12


def check_folder(folder: Path) -> None:
    """Refuse before any long work, if a report here would replace what is not ours."""
    check_replaceable(folder / _PAGE)
    thumbnails = folder / _THUMBNAILS
    with writing(folder):
        names = os.listdir(thumbnails) if thumbnails.exists() else []
        if names and OUTPUT_MARKER not in names:
            raise UsageError(
                f"{thumbnails} exists, and Exempla did not make it. Choose another place."
            )


def write_folder(result: Grouping, folder: Path, progress: Progress = unwatched) -> Path:
    """Write or update the report, and return its page."""
    check_folder(folder)
    groups = carded(result)
    shown = {at: list(tiled(result, group)) for at, group in enumerate(groups)}
    thumbnails, place = Thumbnails(result, progress), folder / _THUMBNAILS
    digests = thumbnails.digests(
        photo
        for group, photos in zip(groups, shown.values(), strict=True)
        for rank, photo in enumerate(dict.fromkeys([*on_card(group), *photos]))
        if photo.digest or rank < _DECODED_PER_GROUP
    )
    wanted = {_file_name(digest): digest for digest in digests.values()}

    original = partial(_original, _turned(result, digests))

    @cache
    def page_with(present: frozenset[str]) -> bytes:
        def address(photo: Photo) -> str:
            name = _file_name(digests.get(photo, b""))
            return f"{_THUMBNAILS}/{name}" if name in present else ""

        cards = cards_of(result, shown, address, original, private=False)
        return render("report.html", result, cards, private=False).encode()

    with writing(folder):
        place.mkdir(parents=True, exist_ok=True)
        (place / OUTPUT_MARKER).touch()
        page, present = (folder / _PAGE).absolute(), _thumbnails_in(place)
        if present == wanted.keys() and page.exists() and page.read_bytes() == page_with(present):
            return page
        from filelock import FileLock

        # Runs take turns, as each removes the thumbnails that its own page does not show.
        with FileLock(place / f"{OUTPUT_MARKER}.lock"):
            present = _thumbnails_in(place)
            missing = [digest for name, digest in wanted.items() if name not in present]
            for done, (digest, jpeg) in enumerate(thumbnails.load(missing), 1):
                # Whole or absent, since a later run trusts what it finds.
                (unfinished := place / f"{digest[:12].hex()}.{os.getpid()}").write_bytes(jpeg)
                unfinished.replace(place / _file_name(digest))
                progress("Writing the report", done, len(missing))
            write_output(page, page_with(present := _thumbnails_in(place)))
            for name in present - wanted.keys():
                (place / name).unlink(missing_ok=True)
    return page


def _thumbnails_in(place: Path) -> frozenset[str]:
    return frozenset(filter(_OUR_FILES.fullmatch, os.listdir(place)))


def _file_name(digest: bytes) -> str:
    return f"{digest[:12].hex()}.jpg"


def _original(turned: Container[Photo], photo: Photo) -> Original:
    if not photo.path or is_url(photo.path):
        return Original()
    folder, name = os.path.split(photo.path)
    is_fit = suffix_of(name) in _BROWSER_SUFFIXES and photo not in turned
    return Original(_address_of(folder) + quote(os.fsencode(name)), is_fit)


def _turned(result: Grouping, photos: Iterable[Photo]) -> set[Photo]:
    """The PNG and WebP files that EXIF turns, which not every browser follows."""
    asked = [photo for photo in photos if suffix_of(photo.path or "") in {"png", "webp"}]
    index = Index(result.thumbnail_sources.index_folder)
    found = (
        index.values(index_key(Provenance()), [photo.digest for photo in asked]) if asked else {}
    )
    records = {digest: np.frombuffer(value, Provenance.dtype)[0] for digest, value in found.items()}
    return {at for at in asked if at.digest in records and records[at.digest]["orientation"] > 1}


@lru_cache(maxsize=4096)
def _address_of(folder: str) -> str:
    return Path(folder).as_uri().rstrip("/") + "/"
