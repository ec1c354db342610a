"""Zip and tar archives, whose members go by tidy paths however they were packed."""

import posixpath
import shutil
import tarfile
import tempfile
import threading
import zipfile
from typing import IO, Protocol, cast

from exempla.photos.files import UnreadableError

_ENCRYPTED = 1
_ZIP_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA}
_DEFLATE64 = 9


class Archive(Protocol):
    stamps: dict[str, str]  # By each file's path: its length, and what changes with its content.

    def read(self, path: str, most: int | None) -> bytes: ...


class Zip:
    def __init__(self, file: IO[bytes]) -> None:
        self._zip = zipfile.ZipFile(file)
        self._members = {tidy(at.filename): at for at in self._zip.infolist() if not at.is_dir()}
        self.stamps = {path: f"{at.file_size} {at.CRC}" for path, at in self._members.items()}

    def read(self, path: str, most: int | None) -> bytes:
        member = self._members[path]
        if member.flag_bits & _ENCRYPTED:
            raise UnreadableError("it is encrypted, so unpack the archive first")
        if (method := member.compress_type) not in _ZIP_METHODS:
            name = "Deflate64" if method == _DEFLATE64 else f"method {method}"
            raise UnreadableError(f"it is compressed with {name}, so unpack the archive first")
        with self._zip.open(member) as content:
            return content.read(most or -1)


class Tar:
    def __init__(self, file: IO[bytes], version: str) -> None:
        """`version` is the archive's own, as a tar has no checksums of its members."""
        self._tar, self._lock = tarfile.open(fileobj=file), threading.Lock()  # noqa: SIM115
        if (stream := self._tar.fileobj) is not file:
            # Each step back in a compressed one would start again from its beginning.
            stream.seek(0)
            plain = tempfile.TemporaryFile()  # noqa: SIM115
            shutil.copyfileobj(cast(IO[bytes], stream), plain)
            plain.seek(0)
            self._tar = tarfile.open(fileobj=plain)  # noqa: SIM115
        self._members = {tidy(at.name): at for at in self._tar if at.isfile()}
        self.stamps = {path: f"{at.size} {version}" for path, at in self._members.items()}

    def read(self, path: str, most: int | None) -> bytes:
        with self._lock:
            content = self._tar.extractfile(self._members[path])
            assert content
            return content.read(most or -1)


def tidy(path: str) -> str:
    """
    >>> tidy("./a/b.jpg"), tidy("/a//b.jpg"), tidy("")
    ('a/b.jpg', 'a/b.jpg', '')
    """
    return posixpath.normpath(f"/{path.lstrip('/')}")[1:]
