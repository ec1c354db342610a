"""What the server holds: the library, loaded in the background, and the lanes for work."""

import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request

from exempla.errors import ExemplaError
from exempla.features import Extractor, embedder_named
from exempla.matching import matcher_named
from exempla.report.meter import Pace
from exempla.report.page import title_of
from exempla.tasks.collection import collect
from exempla.tasks.library import Library
from exempla.tasks.rehearsal import rehearse_summaries
from exempla.tasks.scope import scope_of
from exempla.text import printable, printable_lines
from exempla.threads import thread_count
from exempla.web.limits import Lane
from exempla.web.models import Health


class Service:
    def __init__(
        self, sources: Sequence[str] = (), features: str | None = None, **reading: Any
    ) -> None:
        self._sources, self._reading = sources, reading
        self.embedder: Extractor = embedder_named(features or "dinov2")
        # Whoever chose other features may have no way to download DINOv2.
        self.matcher = matcher_named("auto" if features in {None, "dinov2"} else "semd")
        self.library: Library | None = None
        self.health = Health(state="indexing" if sources else "empty")
        self.quick, self.pictures = Lane(thread_count()), Lane(2)
        self.slow, self.scenes = Lane(1), Lane(1)
        self._pace, self._stopping = Pace(), threading.Event()
        self._thread = threading.Thread(target=self._load, name="exempla-loader", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(10)

    def loaded(self, scenes: bool = False) -> Library:
        if self.library and (self.health.state == "ready" or not scenes):
            return self.library
        reasons = {"empty": "The server has no photos of its own.", "failed": self.health.error}
        raise HTTPException(409, reasons.get(self.health.state, "Still indexing. See /api/health."))

    def _load(self) -> None:
        try:
            if not self._sources:  # So that the first request does not wait for compiling.
                rehearse_summaries()
                return
            with scope_of(**self._reading, progress=self._watch) as scope:
                collection = collect(self._sources, self.embedder, scope)
                library = Library(collection, self.matcher)
                library.level(20)
                self.health.title = printable(title_of(list(map(str, collection.photos))))
                self.health.photos = len(collection.photos)
                self.health.skipped = len(collection.skipped)
                self.library, self.health.state = library, "finding scenes"
                library.scenes(0.5)
                self.health.state = "ready"
                self._stopping.wait()  # Later searches use the scope's workers too.
        except CancelledError:
            pass
        except Exception as error:
            self.health.error = printable_lines(error)
            self.health.state = "failed"
            if not isinstance(error, ExemplaError):
                raise

    def _watch(self, activity: str, done: int = 0, total: int | None = None) -> None:
        if self._stopping.is_set():
            raise CancelledError
        if threading.current_thread() is self._thread:
            self._pace.starts(activity)
            self.health.activity = ": ".join(
                filter(None, [activity, self._pace.status(done, total)])
            )
            self.health.done, self.health.total = done, total


async def _service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service_of)]
