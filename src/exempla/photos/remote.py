"""Photos behind fsspec URLs: in object stores, and in archives."""

import os
import re
import sys
import time
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from exempla._base.errors import UsageError
from exempla.photos.files import UnreadableError, reason_for
from exempla.photos.formats import PHOTO_SUFFIXES, suffix_of

if TYPE_CHECKING:
    from exempla.photos.archives import Archive

UNVERSIONED = "?"
_ARCHIVES = "zip://", "tar://"
_URL = re.compile(r"[A-Za-z][\w+.-]+://")
_SECRET = re.compile(r"://[^/]*:[^:]*@|\bhttps?://[^/]*@|\bhttps?://[^?]*\?")
# What stores call the value that changes with an object's content, the surest first.
_VERSIONS = ("ETag", "etag", "md5Hash", "mtime", "Last-Modified", "last_modified", "created")
_PAUSES = (0.2, 1, 3)  # Seconds before each further try.


def is_url(path: str) -> bool:
    return path[:1] != "/" and bool(_URL.match(path))


def inner_path(path: str) -> str:
    """An archive's member goes by `zip://MEMBER::ARCHIVE`. Any other path is returned whole."""
    return path.rpartition("::")[0] if path.startswith(_ARCHIVES) else path


def address_of(source: str) -> str:
    """The one spelling of a source: an absolute path or a URL."""
    if is_url(source) and _SECRET.search(source):
        raise UsageError(
            "A source's URL holds a password or a query, which would end up in the index and the "
            "report. Give credentials in the store's usual variables or files."
        )
    if source.startswith(_ARCHIVES) and "::" in source:
        member, _, archive = source.rpartition("::")
        return f"{member}::{_located(archive)}"
    source = _located(source)
    ending = re.search(r"\.(zip|tar)$", source.lower())
    is_archive = ending and (is_url(source) or os.path.isfile(source))
    return f"{ending[1]}://::{source}" if ending and is_archive else source


def _located(source: str) -> str:
    if source.startswith("file://"):
        from urllib.request import url2pathname

        return os.path.abspath(url2pathname(re.sub("^file://(localhost(?=/))?", "", source)))
    return source if is_url(source) else os.path.abspath(source)


def listing(url: str) -> tuple[list[tuple[str, str]], Callable[[str], str], str]:
    """The paths and stamps of the objects under a URL, what makes a path a URL, and its path."""
    return _patiently(lambda: (_members if url.startswith(_ARCHIVES) else _objects)(url))


def download(url: str, stamp: str | None = None, most: int | None = None) -> bytes:
    """An object's content, or its first `most` bytes."""

    def fetch() -> bytes:
        if not url.startswith(_ARCHIVES):
            system, path = _system_of(url)
            return bytes(system.cat_file(path, end=most))
        kind, member, place = _parts_of(url)
        # A worker may still hold an archive as it was before it was replaced.
        if stamp and _opened_archive(kind, place).stamps.get(member) != stamp:
            _opened_archive.cache_clear()
        return _opened_archive(kind, place).read(member, most)

    return _patiently(fetch)


def _objects(url: str) -> tuple[list[tuple[str, str]], Callable[[str], str], str]:
    system, top = _system_of(url)
    system.invalidate_cache()
    if url.startswith("http") and suffix_of(top) in PHOTO_SUFFIXES and "*" not in top:
        found = {top: system.info(top)}  # Listing it would search the photo for links.
    elif not (found := system.find(top, detail=True)) and "*" in top:
        found = system.glob(top, detail=True)
    if not found and top:
        found = {top: system.info(top)}  # Raises the cause, if the place is not merely empty.
    stamps = [
        (path, f"{info.get('size') or 0} {_version_in(info)}")
        for path, info in found.items()
        if info["type"] == "file"
    ]
    return sorted(stamps), system.unstrip_protocol, top


def _members(url: str) -> tuple[list[tuple[str, str]], Callable[[str], str], str]:
    from fsspec.utils import glob_translate

    _opened_archive.cache_clear()
    kind, top, place = _parts_of(url)
    stamps = _opened_archive(kind, place).stamps
    paths = [path for path in stamps if not top or f"{path}/".startswith(f"{top}/")]
    if not paths and "*" in top:
        paths = list(filter(re.compile(glob_translate(top)).match, stamps))
    if not paths and top:
        raise FileNotFoundError
    return sorted((at, stamps[at]) for at in paths), lambda at: f"{kind}://{at}::{place}", top


def _parts_of(url: str) -> tuple[str, str, str]:
    """The kind of archive, the member's path, and where the archive is."""
    from exempla.photos.archives import tidy

    kind, _, rest = url.partition("://")
    member, _, place = rest.rpartition("::")
    return kind, tidy(member), place


def _system_of(url: str) -> tuple[Any, str]:
    import fsspec

    system, path = fsspec.core.url_to_fs(url) if is_url(url) else (fsspec.filesystem("file"), url)
    return system, path


def _version_in(info: dict[str, Any]) -> str:
    return str(next(filter(None, map(info.get, _VERSIONS)), UNVERSIONED))


@lru_cache(maxsize=8)
def _opened_archive(kind: str, place: str) -> Archive:
    from exempla.photos.archives import Tar, Zip

    system, path = _system_of(place)
    # Members are read out of order, so a long read ahead would be wasted.
    file = system.open(path, block_size=1 << 18, cache_type="blockcache")
    return Zip(file) if kind == "zip" else Tar(file, _version_in(system.info(path)))


def _patiently[Result](request: Callable[[], Result]) -> Result:
    pauses = list(_PAUSES)
    while True:
        try:
            return request()
        except Exception as error:  # Each store's client has its own kinds.
            if not pauses or not _may_pass(error):
                is_missing = isinstance(error, FileNotFoundError | KeyError)
                cause = "no such file or directory" if is_missing else reason_for(error)
                raise UnreadableError(cause) from error
            time.sleep(pauses.pop(0))


def _may_pass(error: Exception) -> bool:
    """Whether it is the network's or the server's, and not the request's or the content's."""
    if isinstance(status := getattr(error, "status", None), int):
        return status in {408, 429} or status >= 500
    if isinstance(error, OSError):
        return not isinstance(error, FileNotFoundError | PermissionError | IsADirectoryError)
    package = type(error).__module__.partition(".")[0]
    return package not in {*sys.stdlib_module_names, "exempla"}
