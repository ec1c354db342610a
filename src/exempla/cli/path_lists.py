"""The paths that a command is given, where "-" stands for a list on standard input."""

import os
import sys

from exempla._base.errors import UsageError


def paths_of(sources: list[str]) -> list[str]:
    return [path for source in sources for path in (_listed() if source == "-" else [source])]


def _listed() -> list[str]:
    """One path a line, or with a NUL after each."""
    content = sys.stdin.buffer.read().removeprefix(b"\xef\xbb\xbf")
    entries = content.split(b"\0") if b"\0" in content else content.splitlines()
    return [_path_in(entry) for entry in entries if entry.strip()]


def _path_in(entry: bytes) -> str:
    """Spaces and quotes around a path, and bytes that are not UTF-8, count if a file has them."""
    if os.path.lexists(entry):
        return os.fsdecode(entry)
    try:
        path = entry.decode().strip()
    except UnicodeDecodeError as error:
        raise UsageError("The list on standard input is not UTF-8. Save it as UTF-8.") from error
    return path[1:-1] if len(path) > 2 and path[0] == path[-1] and path[0] in "\"'" else path
