"""Open a photo's file, wherever it lies."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple

from exempla.photos import remote
from exempla.photos.files import PhotoFile, UnreadableError, has_settled, open_regular, stamp_of

MOST_BYTES = 2 << 30


class Opened(NamedTuple):
    content: io.BufferedReader | io.BytesIO
    stamp: str  # Empty if the content could change and leave it the same.
    device: str  # Empty for a URL.


@contextmanager
def opened(file: PhotoFile) -> Iterator[Opened]:
    """Raises `OSError` or `UnreadableError`, also afterwards if the file changed meanwhile."""
    if remote.is_url(file.path):
        _check_length(file.length)
        stamp = "" if file.stamp.endswith(remote.UNVERSIONED) else file.stamp
        yield Opened(io.BytesIO(remote.download(file.path, stamp)), stamp, "")
        return
    with open_regular(file.path) as content:
        status = os.fstat(content.fileno())
        _check_length(status.st_size)
        # The stamp is from the path, as a scan's is. On Windows `fstat` has another change time.
        by_path = os.stat(file.path)
        is_sure = os.path.samestat(status, by_path) and has_settled(status)
        yield Opened(content, stamp_of(by_path) if is_sure else "", str(status.st_dev))
        if stamp_of(os.fstat(content.fileno())) != stamp_of(status):
            raise UnreadableError("the file changed while it was read")


def content_of(path: str) -> BinaryIO:
    return io.BytesIO(remote.download(path)) if remote.is_url(path) else open_regular(path)


def _check_length(length: int) -> None:
    if length > MOST_BYTES:
        raise UnreadableError(f"the file is over the limit of {MOST_BYTES >> 30} GiB")
