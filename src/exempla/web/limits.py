"""How much one request may ask, and how much work may wait."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import HTTPException

MOST_BYTES = 64 << 20
MOST_PLAIN_BYTES = 2 << 20  # Of JSON that is parsed whole. The longest lists of ids fit.
MOST_PAUSE_SECONDS, MOST_UPLOAD_SECONDS = 10, 600
MOST_LARGE_BODIES = 20  # Over a megabyte, at once.
MOST_ITEMS = 10_000
MOST_WIDTH = 4096
MOST_LETTERS = 1000  # Of words to look for, or of an item's text.
MOST_PICKS = 500
MOST_WAITING = 64


def busy() -> HTTPException:
    return HTTPException(429, "Too much work is waiting. Try again.", {"Retry-After": "1"})


class Lane:
    """Threads for one kind of work, so that a long job holds up no other kind."""

    def __init__(self, threads: int) -> None:
        self._pool, self._waiting = ThreadPoolExecutor(threads, "exempla-lane"), 0

    async def run[Result](self, work: Callable[..., Result], *arguments: Any) -> Result:
        if self._waiting >= MOST_WAITING:
            raise busy()
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._pool.submit(work, *arguments))
        finally:
            self._waiting -= 1
