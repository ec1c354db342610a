"""What phones and photo programs say through the names that they give files."""

import os
import re
from contextlib import suppress
from datetime import datetime

from exempla.photos import remote

_DATE = re.compile(
    r"""(?<![a-z0-9]) (?P<word>[a-z]{3,}[-_]?)?
    (?P<year>(?:19[7-9]|20[0-4])\d) (?P<gap>[-_.]?) (?P<month>\d\d) (?P=gap) (?P<day>\d\d)
    (?: (?:[-_\ T]|\ [a-z]{1,6}\ )? (?P<hour>\d\d|\d(?=\.)) (?P<colon>[-_.:]?) (?P<minute>\d\d)
        (?P=colon) (?P<second>\d\d) (?:\d{3})? (?:\s?(?P<half>[ap])m)? )?
    (?![a-z0-9])""",
    re.IGNORECASE | re.VERBOSE,
)
# Google Photos' word in its commonest languages, which Lightroom's "-Edit" also fits.
_EDITED = re.compile(
    r"-(?:edit(?:ed|ado|at)?|bearbeitet|modifi(?:é|e\u0301|cato)|bewerkt|edytowane|redigerad|編集済み)"
    r"(?=(?:\(\d+\))?$)|(?<=^IMG_)E(?=\d+)",
    re.IGNORECASE,
)
_PIXEL_PART = re.compile(r"\.RAW-\d+\..*")


def split_path(path: str) -> tuple[str, str]:
    """Something that names the file's folder, also inside an archive, and the file's name."""
    inner = remote.inner_path(path)
    cut = 1 + max(inner.rfind("/"), inner.rfind(os.sep))
    return inner[:cut] + path[len(inner) :], inner[cut:]


def stem_of(name: str) -> str:
    return name.rpartition(".")[0] or name


def date_in_name(name: str) -> datetime | None:
    """Eight digits on their own may be any number, so they need a time, or a word before them.

    >>> print(date_in_name("IMG-20220314-WA0007.jpg"), date_in_name("20011123.jpg"))
    2022-03-14 00:00:00 None
    """
    found = _DATE.search(name)
    if not found or not (found["gap"] or found["hour"] or found["word"]):
        return None
    parts = (int(found[part] or 0) for part in ("year", "month", "day", "hour", "minute", "second"))
    year, month, day, hour, minute, second = parts
    if half := found["half"]:
        hour = hour % 12 + 12 * (half in "pP")
    with suppress(ValueError):
        return datetime(year, month, day, hour, minute, second)
    return None


def may_name_edit(path: str) -> bool:
    """A quick test that spares most paths a closer look."""
    name = remote.inner_path(path).rpartition("/")[2]
    return "-" in name or "_e" in name.lower()


def unedited(stem: str) -> str:
    """The stem of the photo that this is an edit of, by its name, or else the same.

    >>> unedited("IMG_E0001"), unedited("beach-edited(1)"), unedited("beach")
    ('IMG_0001', 'beach(1)', 'beach')
    """
    return _EDITED.sub("", stem)


def shot_name(name: str) -> str:
    """What the names of a RAW file and of its JPEG have in common.

    >>> shot_name("PXL_1.RAW-01.COVER.jpg"), shot_name("PXL_1.RAW-02.ORIGINAL.dng")
    ('PXL_1', 'PXL_1')
    """
    return _PIXEL_PART.sub("", stem_of(name))
