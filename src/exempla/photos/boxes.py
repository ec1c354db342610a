"""The boxes that HEIC and JPEG XL files are made of (ISO/IEC 14496-12)."""

import io
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple


class Box(NamedTuple):
    name: bytes
    start: int  # Of its content.
    end: int  # As its header says, which in a truncated file is past the file's end.


def boxes_in(file: BinaryIO) -> Iterator[Box]:
    """Those at the top level."""
    length, at = file.seek(0, io.SEEK_END), 0
    while at + 8 <= length:
        file.seek(at)
        size, name = int.from_bytes(file.read(4)) or length - at, file.read(4)
        size = int.from_bytes(file.read(8)) if size == 1 else size
        yield Box(name, file.tell(), at := at + max(size, 8))
