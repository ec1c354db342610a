"""Make the served photos searchable by words, in the background, once someone asks with words."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress

from fastapi import HTTPException

from exempla._base.errors import ExemplaError
from exempla._base.text import printable_lines
from exempla.api import Library
from exempla.features.siglip import model
from exempla.features.siglip.text import text_vector
from exempla.tasks.snapshot import Snapshot
from exempla.web import models

_ROUND = 32  # Photos, after which newer words get their turn.


class WordLoader:
    def __init__(self, library: Callable[[], Library | None]) -> None:
        self._library, self._words, self._lock = library, "", threading.Lock()
        self._is_working, self._activity, self._error = False, "", ""
        # The snapshot that was last worked on, by number, and how far that is.
        self._number, self._searched, self._waiting = 0, 0, 0

    def status(self) -> models.Words:
        return models.Words(
            download="" if model.is_installed() else model.DOWNLOAD_SIZE,
            activity=self._activity,
            searched=self._searched,
            waiting=self._waiting,
        )

    def ask(self, words: str, now: Snapshot, *, early: bool) -> bool:
        """Start whatever work these words need, and say whether they can be answered now."""
        with self._lock:
            # A failure is told once, and the next request tries again.
            if error := self._error:
                self._error = ""
                raise HTTPException(503, error)
            self._words, is_known = words, self._number == now.number
            if not self._is_working and (self._waiting or not is_known):
                self._is_working, self._activity = True, "Starting"
                threading.Thread(target=self._run, name="exempla-words", daemon=True).start()
            return is_known and (early or not self._waiting)

    def _run(self) -> None:
        error = ""
        try:
            with suppress(CancelledError):
                model.install(self._watch)
                self._watch("Looking through the photos")
                while (library := self._library()) and library.answer(self._embed_some):
                    pass
        except Exception as failure:
            error = printable_lines(failure)
            if not isinstance(failure, ExemplaError):
                raise
        finally:
            with self._lock:
                self._is_working, self._activity, self._error = False, "", error

    def _embed_some(self, now: Snapshot) -> bool:
        """Returns whether any photos are left."""
        index = now.word_index()
        text_vector(self._words)  # The first takes seconds, which no request should wait for.
        # What the index has is shown before any more is embedded.
        if self._number == now.number or index.waiting == len(index):
            index.embed(self._words, _ROUND)
        with self._lock:
            self._number, self._waiting = now.number, index.waiting
            self._searched = len(index) - index.waiting
        return bool(index.waiting)

    def _watch(self, activity: str, done: int = 0, total: int | None = None) -> None:
        self._activity = activity
