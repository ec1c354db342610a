"""How many pixels a photo may have."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image

from exempla.photos.files import UnreadableError

MOST_PIXELS = 300_000_000
_OVER = f"over the limit of {MOST_PIXELS // 10**6} megapixels"

_lock = threading.Lock()
_limits_before: list[int | None] = []


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise UnreadableError(f"{width} × {height} pixels is {_OVER}")


@contextmanager
def in_place_of_pillows() -> Iterator[None]:
    """Pillow's limit refuses a 200-megapixel phone photo. It is global, so it is put back."""
    with _lock:
        _limits_before.append(Image.MAX_IMAGE_PIXELS)
        Image.MAX_IMAGE_PIXELS = MOST_PIXELS
    try:
        yield
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise UnreadableError(f"the picture is {_OVER}") from error
    finally:
        with _lock:
            Image.MAX_IMAGE_PIXELS = _limits_before.pop()
