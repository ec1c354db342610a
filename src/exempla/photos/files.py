"""A photo's file: what marks it as unchanged, and how to open it without hanging."""

import hashlib
import io
import os
import stat
import time
from typing import NamedTuple

_RECALLED_ON_WINDOWS = 0x400000 | 0x40000 | 0x1000  # On data access, on opening, or offline.
_DATALESS_ON_MACOS = 0x40000000


class UnreadableError(Exception):
    """A photo cannot be used. The message is the cause."""


class PhotoFile(NamedTuple):
    path: str
    stamp: str
    companions: tuple[str, ...] = ()  # The RAW files of the same shot.
    sidecars: tuple[PhotoFile, ...] = ()  # With no stamp, if one is not to be read.

    @property
    def length(self) -> int:
        return int(self.stamp.partition(" ")[0])

    @property
    def modified(self) -> int:
        """In nanoseconds, or 0 for a URL, whose stamp has a version in that place."""
        return 0 if "://" in self.path else int(self.stamp.split()[1])


class Skipped(NamedTuple):
    """A photo that could not be used, and why."""

    path: str
    reason: str


def stamp_of(status: os.stat_result) -> str:
    """Changes with any write. The change time and inode also catch swaps and restored dates."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def stamp_digest(path: str, stamp: str) -> bytes:
    """Names one state of one file, without reading it."""
    return hashlib.sha256(os.fsencode(f"{path}\0{stamp}")).digest()


def has_settled(status: os.stat_result) -> bool:
    """Whether a write from now on must change the stamp, given the file system's clock ticks."""
    last_change = max(status.st_mtime_ns, status.st_ctime_ns)
    tick = 20_000_000 if last_change % 1_000_000_000 else 2_000_000_000
    return abs(time.time_ns() - last_change) > tick


def is_placeholder(status: os.stat_result) -> bool:
    """Whether the file is online only, so that reading it would download it."""
    attributes, flags = (getattr(status, name, 0) for name in ("st_file_attributes", "st_flags"))
    return bool(attributes & _RECALLED_ON_WINDOWS or flags & _DATALESS_ON_MACOS)


def open_regular(path: str) -> io.BufferedReader:
    # Opening a named pipe would otherwise wait for a writer.
    no_wait = getattr(os, "O_NONBLOCK", 0)
    file = open(path, "rb", opener=lambda name, flags: os.open(name, flags | no_wait))  # noqa: SIM115
    if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        file.close()
        raise UnreadableError("not a regular file")
    return file


def reason_for(error: BaseException) -> str:
    cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    if error.args and isinstance(error.args[0], bytes):  # From LibRaw.
        cause = error.args[0].decode(errors="replace")
    if not cause:
        return type(error).__name__
    return cause[0].lower() + cause[1:] if cause[1:2].islower() else cause
