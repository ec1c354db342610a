"""Write a file so that no reader, and no crash, ever finds half of it."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


def write_atomically(path: Path, content: bytes) -> None:
    with _partial_for(path) as partial:
        with partial.open("xb") as file:
            file.write(content)
            _flush(file)
        partial.replace(path)


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """A file that gets its name when the block ends, or `FileExistsError` if that is taken."""
    nameless = None
    # Where the system has files with no name, a killed process leaves nothing at all.
    with suppress(AttributeError, OSError):
        os.stat("/proc/self/fd")
        nameless = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    if nameless is not None:
        with open(nameless, "wb") as file:
            yield file
            _flush(file)
            os.link(f"/proc/self/fd/{nameless}", path, src_dir_fd=nameless, follow_symlinks=True)
        return
    with _partial_for(path) as partial:
        with partial.open("xb") as file:
            yield file
            _flush(file)
        try:
            os.link(partial, path)
        except OSError as error:  # Memory cards have no links, and only a link cannot overwrite.
            if os.path.lexists(path):
                raise FileExistsError(errno.EEXIST, "File exists", str(path)) from error
            partial.rename(path)


@contextmanager
def _partial_for(path: Path) -> Iterator[Path]:
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)


def _flush(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())
