"""Load the served photos in the background, a growing sample at a time, and again on changes."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from itertools import count
from typing import Literal

from exempla._base.errors import ExemplaError
from exempla._base.meter import Pace
from exempla._base.progress import Progress
from exempla._base.text import printable_lines
from exempla.api import Library
from exempla.collection.selection import NoPhotosError
from exempla.web.watching import watch_sources

_FIRST_SAMPLE = 24


class Loader:
    """`open_library` takes a `most_new` and a progress. Each `prepare` works ahead of requests."""

    def __init__(
        self,
        sources: Sequence[str],
        open_library: Callable[[int, Progress], Library],
        prepare_overview: Callable[[Library], object],
        prepare_scenes: Callable[[Library], object],
    ) -> None:
        self.library: Library | None = None
        self.state: Literal["indexing", "finding scenes", "ready", "failed"] = "indexing"
        self.activity, self.error, self.done = "", "", 0
        self.total: int | None = None
        self._open, self._prepare_overview = open_library, prepare_overview
        self._prepare_scenes, self._pace = prepare_scenes, Pace()
        self._stopping, self._changed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="exempla-loader", daemon=True)
        arguments = sources, self._changed.set, self._stopping
        self._watcher = threading.Thread(target=watch_sources, args=arguments, daemon=True)

    def start(self) -> None:
        self._watcher.start()
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._changed.set()
        for thread in (self._watcher, self._thread):
            thread.join(10)
        if self.library:
            self.library.close()

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                (self._refresh if self.state == "ready" else self._load)()
            except CancelledError:
                return
            except Exception as error:
                self.error, self.state = printable_lines(error), "failed"
                if not isinstance(error, ExemplaError):
                    raise
            self._changed.wait()
            self._changed.clear()

    def _load(self) -> None:
        self.library, self.error, self.state = None, "", "indexing"
        for most_new in (_FIRST_SAMPLE << doublings for doublings in count()):
            try:
                if self.library:
                    self.library.refresh(most_new)
                library = self.library or self._open(most_new, self._watch)
            except NoPhotosError as error:
                if error.unread:
                    continue
                raise
            self._prepare_overview(library)
            self.library = library
            if not library.unread:
                break
        self.state = "finding scenes"
        self._prepare_scenes(library)
        self.state = "ready"

    def _refresh(self) -> None:
        assert self.library
        self.library.refresh()
        self._prepare_overview(self.library)
        self._prepare_scenes(self.library)

    def _watch(self, activity: str, done: int = 0, total: int | None = None) -> None:
        if self._stopping.is_set():
            raise CancelledError
        if threading.current_thread() is self._thread:
            self._pace.starts(activity)
            self.activity = ": ".join(filter(None, [activity, self._pace.status(done, total)]))
            self.done, self.total = done, total
