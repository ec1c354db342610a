"""The files that belong to a photo and are none: videos, adjustments, XMP and Takeout's JSON."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from exempla.photos.capture import Capture, DateSource, place_at, xmp_date
from exempla.photos.formats import suffix_of
from exempla.photos.names import stem_of, unedited

DESCRIBING = frozenset({"xmp", "json"})
SUFFIXES = DESCRIBING | {"mov", "mp4", "aae"}
# A Live Photo's video from iCloud, and the adjustments of an original that was also edited.
_APPLES_MARKS = re.compile(r"_HEVC$|(?<=^IMG_)O(?=\d)")
_NUMBERED = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)
_TAKEOUT_WORDS, _TAKEOUT_LETTERS = "supplemental-metadata", 46  # It cuts longer names there.


class Sidecars:
    """Those among the names in one folder."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_stem: dict[str, list[str]] = {}
        self._by_takeout_name: dict[tuple[str, str], str] = {}
        for name in names:
            if (suffix := suffix_of(name)) == "json":
                described, number = _without_number(stem_of(name))
                start, dot, words = described.rpartition(".")
                described = start if dot and _TAKEOUT_WORDS.startswith(words) else described
                self._by_takeout_name[described, number] = name
            elif suffix in SUFFIXES:
                for stem in {stem_of(name), _APPLES_MARKS.sub("", stem_of(name))}:
                    self._by_stem.setdefault(stem, []).append(name)

    def of(self, photo: str) -> list[str]:
        stem = stem_of(photo)
        found = self._by_stem.get(stem, []) + self._by_stem.get(photo, [])
        return sorted({*found, *self._takeout(stem, photo[len(stem) :])})

    def _takeout(self, stem: str, suffix: str) -> list[str]:
        """`a(1).jpg` has `a.jpg(1).json`, and an edit has none of its own."""
        for own in (stem, unedited(stem)) if self._by_takeout_name else ():
            for start, number in ((own, ""), _without_number(own)):
                for described in (start + suffix, (start + suffix)[:_TAKEOUT_LETTERS]):
                    if name := self._by_takeout_name.get((described, number)):
                        return [name]
        return []


def capture_in_sidecar(name: str, content: bytes) -> Capture:
    if suffix_of(name) == "xmp":
        taken = xmp_date(content)
        return Capture(taken, source=DateSource.XMP) if taken else Capture()
    capture, damage = Capture(), (ValueError, LookupError, TypeError, OverflowError, RecursionError)
    with suppress(*damage):
        described = json.loads(content)
        spots = (described[key] for key in ("geoData", "geoDataExif") if key in described)
        places = (place_at(spot["latitude"], spot["longitude"]) for spot in spots)
        capture = Capture(place=next(filter(None, places), None))
        if seconds := int(described["photoTakenTime"]["timestamp"]):
            taken = datetime(1970, 1, 1) + timedelta(seconds=seconds)  # It names no time zone.
            capture = capture._replace(taken=taken, source=DateSource.TAKEOUT)
    return capture


def _without_number(stem: str) -> tuple[str, str]:
    found = _NUMBERED.fullmatch(stem)
    assert found
    return found[1], found[2] or ""
