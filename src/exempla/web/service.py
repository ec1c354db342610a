"""What the server holds: the library, loaded in the background, and the lanes for work."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Annotated, Unpack

from fastapi import Depends, HTTPException, Request

from exempla._base.errors import ExemplaError
from exempla._base.meter import Pace
from exempla._base.text import printable, printable_lines
from exempla._base.threads import thread_count
from exempla.api import Library
from exempla.decisions import Decisions
from exempla.features import embedder_named
from exempla.index import Index
from exempla.matching import matcher_named
from exempla.report.page import title_of
from exempla.tasks.library import Options
from exempla.tasks.precompile import precompile_summaries
from exempla.tasks.snapshot import Snapshot
from exempla.web.limits import Lane
from exempla.web.models import Health


class Service:
    def __init__(
        self, sources: Sequence[str] = (), features: str | None = None, **options: Unpack[Options]
    ) -> None:
        self.index, self.decisions, self.embedder = Index(), Decisions(), embedder_named(features)
        # Whoever chose other features may have no way to download DINOv2.
        self.matcher = matcher_named("auto" if features in {None, "dinov2"} else "semd")
        self._sources = sources
        self._options = options | Options(index=self.index, decisions=self.decisions)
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
        if self.library:
            self.library.close()

    def loaded(self, scenes: bool = False) -> Library:
        if self.library and (self.health.state == "ready" or not scenes):
            return self.library
        reasons = {"empty": "The server has no photos of its own.", "failed": self.health.error}
        raise HTTPException(409, reasons.get(self.health.state, "Still indexing. See /api/health."))

    async def answer[Answer](self, lane: Lane, question: Callable[[Snapshot], Answer]) -> Answer:
        """Put a question to the served photos. One on the lane for scenes needs those found."""
        return await lane.run(self.loaded(scenes=lane is self.scenes).answer, question)

    def current_health(self) -> Health:
        if self.library:  # It drops the photos that have vanished.
            self.health.photos, self.health.skipped = len(self.library), len(self.library.skipped)
        return self.health

    def _load(self) -> None:
        try:
            if not self._sources:  # So that the first request does not wait for compiling.
                precompile_summaries()
                return
            options = self._options | Options(progress=self._watch)
            library = Library(self._sources, features=self.embedder, **options)
            log = library.decision_log()
            library.answer(lambda now: now.overview().level(20, log))
            paths = list(map(str, library.snapshot.collection.photos))
            self.health.title = printable(title_of(paths))
            self.library, self.health.state = library, "finding scenes"
            library.answer(lambda now: now.scene_finder(self.matcher).scenes(0.5, log))
            self.health.state = "ready"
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
