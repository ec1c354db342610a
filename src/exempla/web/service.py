"""What the server holds: the library, loaded in the background, and the lanes for work."""

import threading
from collections.abc import Callable, Sequence
from typing import Annotated, Unpack

from fastapi import Depends, HTTPException, Request

from exempla._base.progress import Progress
from exempla._base.text import printable
from exempla._base.threads import thread_count
from exempla.api import Library
from exempla.decisions import Decisions
from exempla.features import embedder_named
from exempla.index import Index
from exempla.matching import matcher_named
from exempla.tasks.library import Options
from exempla.tasks.precompile import precompile_summaries
from exempla.tasks.snapshot import Snapshot
from exempla.web.limits import Lane
from exempla.web.loading import Loader
from exempla.web.models import Health, View
from exempla.web.presenting import Presenter
from exempla.web.words import WordLoader


class Service:
    def __init__(
        self, sources: Sequence[str] = (), features: str | None = None, **options: Unpack[Options]
    ) -> None:
        self.index, self.decisions, self.embedder = Index(), Decisions(), embedder_named(features)
        # Whoever chose other features may have no way to download DINOv2.
        self.matcher = matcher_named("auto" if features in {None, "dinov2"} else "semd")
        self.quick, self.pictures = Lane(thread_count()), Lane(2)
        self.slow, self.scenes = Lane(1), Lane(1)

        def open_library(most_new: int, progress: Progress) -> Library:
            own = options | Options(index=self.index, decisions=self.decisions, progress=progress)
            return Library(sources, features=self.embedder, most_new=most_new, **own)

        steps = open_library, self._prepare_overview, self._prepare_scenes
        self.loader = Loader(sources, *steps) if sources else None
        self.words = WordLoader(lambda: self.library)

    def start(self) -> None:
        if self.loader:
            self.loader.start()
        else:  # So that the first request does not wait for compiling.
            threading.Thread(target=precompile_summaries, daemon=True).start()

    def stop(self) -> None:
        if self.loader:
            self.loader.stop()

    @property
    def library(self) -> Library | None:
        """While indexing, it has the photos read so far."""
        return self.loader.library if self.loader else None

    def loaded(self, *, early: bool = False, scenes: bool = False) -> Library:
        if not self.loader:
            raise HTTPException(409, "The server has no photos of its own.")
        library, state = self.library, self.loader.state
        if state == "failed":
            raise HTTPException(409, self.loader.error)
        if not library or (state == "indexing" and (scenes or not early)):
            raise HTTPException(409, "The photos are still being read.")
        if scenes and state != "ready":
            raise HTTPException(409, "The scenes are still being found.")
        return library

    async def answer[Answer](
        self,
        lane: Lane,
        question: Callable[[Presenter], Answer],
        *,
        early: bool = False,
        about: str | None = None,
    ) -> Answer:
        """Put a question to the served photos, or to those that match the words `about`.

        One on the lane for scenes needs those found.
        """
        library = self.loaded(early=early and not about, scenes=lane is self.scenes)

        def put(now: Snapshot) -> Answer:
            if about:
                self.search_for(about, now, early=early)
            return question(Presenter(now.about(about) if about else now, library.decision_log()))

        return await lane.run(library.answer, put)

    def search_for(self, words: str, now: Snapshot, *, early: bool) -> None:
        """Refuse for as long as the photos cannot be searched by words, and see that they can."""
        if not self.words.ask(words, now, early=early):
            raise HTTPException(409, f"{self.words.status().activity}. Ask again in a moment.")

    def health(self) -> Health:
        if not (loader := self.loader):
            return Health(state="empty")
        progress = {name: getattr(loader, name) for name in ("activity", "done", "total", "error")}
        health = Health(state=loader.state, words=self.words.status(), **progress)
        if library := loader.library:
            now = library.snapshot
            health.title, health.photos = (
                printable(now.collection.title),
                len(now.collection.photos),
            )
            health.skipped, health.unread = len(now.collection.skipped), now.collection.unread
            health.revision = f"{now.number}.{self.decisions.last_turn()}"
        return health

    def _prepare_overview(self, library: Library) -> None:
        library.answer(lambda now: now.overview().level(View().k, library.decision_log()))

    def _prepare_scenes(self, library: Library) -> None:
        log, strictness = library.decision_log(), View().strictness
        library.answer(lambda now: now.scene_finder(self.matcher).links())  # For the slider.
        library.answer(lambda now: now.scene_finder(self.matcher).scenes(strictness, log))


async def _service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service_of)]
