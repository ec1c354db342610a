"""Files that cannot be decoded, remembered so that they are not tried on every run."""

from collections.abc import Sequence
from functools import cache

from exempla.index.store import Feature, Store
from exempla.photos.decoding import library_versions
from exempla.photos.files import PhotoFile, stamp_digest
from exempla.photos.picture import DECODER


def known_failures(store: Store, files: Sequence[PhotoFile]) -> dict[str, str]:
    """By path, the reason for each file that failed when it was as it is now."""
    path_of = {stamp_digest(file.path, file.stamp): file.path for file in files}
    found = store.values(_key(), sorted(path_of)) if files else {}
    return {path_of[name]: reason.decode(errors="replace") for name, reason in found.items()}


def failure_row(path: str, stamp: str, reason: str) -> Feature:
    """It goes by the path and not the content, since a RAW file is known by its name."""
    return _key(), stamp_digest(path, stamp), reason.encode(errors="replace")


@cache
def _key() -> str:
    """A library that is new or upgraded gets its chance."""
    return f"failure-1:{library_versions()}/{DECODER}"
