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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
