"""Users' text made safe to show."""

import re

# Control characters, the ones that reorder text, and bytes that were not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    r"""The text on one line, with what a terminal or a page cannot show spelled out.

    >>> print(printable("a\x1b[2J\udcffb\n"))
    a\x1b[2J\xffb\n
    """
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1].replace("udc", "x"), str(text))


def printable_lines(text: object) -> str:
    """Like `printable`, for a message of several lines."""
    return "\n".join(map(printable, str(text).split("\n")))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def in_bytes(count: int) -> str:
    """
    >>> in_bytes(512), in_bytes(999_999), in_bytes(2_340_000_000)
    ('512 bytes', '1.0 MB', '2.3 GB')
    """
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= 0.9995 * size:
            return f"{count / size:.{1 if count < 9.95 * size else 0}f} {unit}"
    return counted(count, "byte")
