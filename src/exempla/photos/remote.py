"""Photos behind fsspec URLs: in object stores, and in zip archives."""

import os
import re
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from exempla._base.errors import UsageError
from exempla.photos.files import UnreadableError, reason_for

UNVERSIONED = "?"
_URL = re.compile(r"[A-Za-z][\w+.-]+://")
_SECRET = re.compile(r"://[^/]*:[^:]*@|\bhttps?://[^/]*@|\bhttps?://[^?]*\?")
# What stores call the value that changes with an object's content, the surest first.
_VERSIONS = ("CRC", "ETag", "etag", "md5Hash", "mtime", "last_modified", "created")
_PAUSES = (0.2, 1, 3)  # Seconds before each further try.

_Result = TypeVar("_Result")


def is_url(path: str) -> bool:
    return path[:1] != "/" and bool(_URL.match(path))


def inner_path(path: str) -> str:
    """An archive's member goes by `zip://MEMBER::ARCHIVE`. Any other path is returned whole."""
    return path.rpartition("::")[0] if path.startswith("zip://") else path


def address_of(source: str) -> str:
    """The one spelling of a source: an absolute path or a URL."""
    if is_url(source) and _SECRET.search(source):
        raise UsageError(
            "A source's URL holds a password or a query, which would end up in the index and the "
            "report. Give credentials in the store's usual variables or files."
        )
    if source.startswith("zip://") and "::" in source:
        member, _, archive = source.rpartition("::")
        return f"{member}::{_located(archive)}"
    source = _located(source)
    is_archive = source.lower().endswith(".zip") and (is_url(source) or os.path.isfile(source))
    return f"zip://::{source}" if is_archive else source


def _located(source: str) -> str:
    return source if is_url(source) and source[:7] != "file://" else _local(source)


def _local(source: str) -> str:
    return os.path.abspath(source.removeprefix("file://"))


def listing(url: str) -> tuple[list[tuple[str, str]], Callable[[str], str], str]:
    """The paths and stamps of the objects under a URL, what makes a path a URL, and its path."""

    def find() -> tuple[Any, str, dict[str, Any]]:
        _opened_archive.cache_clear()
        system, path = _system_of(url)
        system.invalidate_cache()
        if not (found := system.find(path, detail=True)) and "*" in path:
            found = system.glob(path, detail=True)
        if not found and path:
            system.info(path)  # Raises the cause, if the place is not merely empty.
        return system, path, found

    system, top, found = _patiently(find)
    archive = url.rpartition("::")[2] if url.startswith("zip://") else None

    def url_of(path: str) -> str:
        return f"zip://{path}::{archive}" if archive else str(system.unstrip_protocol(path))

    stamps = [
        (path, f"{info['size'] or 0} {next(filter(None, map(info.get, _VERSIONS)), UNVERSIONED)}")
        for path, info in found.items()
        if info["type"] == "file"
    ]
    return sorted(stamps), url_of, top


def download(url: str, stamp: str | None = None, most: int | None = None) -> bytes:
    """An object's content, or its first `most` bytes."""

    def fetch() -> bytes:
        system, path = _system_of(url)
        if not url.startswith("zip://"):
            return bytes(system.cat_file(path, end=most))
        # A worker may still hold an archive as it was before it was replaced.
        if stamp and (not system.exists(path) or str(system.info(path)["CRC"]) not in stamp):
            _opened_archive.cache_clear()
            system, path = _system_of(url)
        with system.open(path) as member:
            return bytes(member.read(most or -1))

    return _patiently(fetch)


def _system_of(url: str) -> tuple[Any, str]:
    import fsspec

    if url.startswith("zip://"):
        member, _, archive = url.removeprefix("zip://").rpartition("::")
        return _opened_archive(archive), member.strip("/")
    system, path = fsspec.core.url_to_fs(url)
    return system, path


@lru_cache(maxsize=8)
def _opened_archive(url: str) -> Any:
    import fsspec

    system, path = _system_of(url) if is_url(url) else (fsspec.filesystem("file"), url)
    # Members are read out of order, so a long read ahead would be wasted.
    file = system.open(path, block_size=1 << 18, cache_type="blockcache")
    return fsspec.filesystem("zip", fo=file, skip_instance_cache=True)


def _patiently(request: Callable[[], _Result]) -> _Result:
    from zipfile import BadZipFile

    lasting = FileNotFoundError, PermissionError, ImportError, ValueError, KeyError, BadZipFile
    pauses = list(_PAUSES)
    while True:
        try:
            return request()
        except Exception as error:  # Each store's client has its own kinds.
            if isinstance(error, lasting) or not pauses:
                is_missing = isinstance(error, FileNotFoundError | KeyError)
                cause = "no such file or directory" if is_missing else reason_for(error)
                raise UnreadableError(cause) from error
            time.sleep(pauses.pop(0))
