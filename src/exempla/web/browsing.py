"""Routes that show the served photos: all of them, the overview, duplicates and clutter."""

from datetime import datetime
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query

from exempla._base.arrays import indices_where
from exempla._base.text import printable
from exempla.report.headings import day_headings
from exempla.tasks.duplicates import find_duplicates
from exempla.tasks.summarizing.membership import Members
from exempla.web import models
from exempla.web.limits import MOST_ITEMS
from exempla.web.parameters import About, Count, Early, Limit, Offset, Order
from exempla.web.presenting import Presenter
from exempla.web.service import Served

router = APIRouter(prefix="/api", tags=["Browse"])


@router.get("/health")
def health(service: Served) -> models.Health:
    """Whether the server is up, and how far it is with its photos."""
    return service.health()


@router.get("/photos")
async def photos(service: Served, offset: Offset = 0, limit: Limit = 1000) -> list[models.Photo]:
    """The served photos with their ids, in the order of those."""
    return await service.answer(
        service.quick, lambda shown: shown.photos(shown.now.collection.photos[offset:][:limit])
    )


@router.get("/skipped")
async def skipped(service: Served, early: Early = False) -> list[models.Unread]:
    """The files that could not be read, and why."""
    files = service.loaded(early=early).skipped[:MOST_ITEMS]
    return [models.Unread(name=printable(path), reason=printable(cause)) for path, cause in files]


@router.get("/overview")
async def overview(
    service: Served,
    k: Count = 20,
    path: Annotated[list[models.Id], Query(max_length=32)] = [],  # noqa: B006 - FastAPI copies it.
    order: Order = "size",
    draft: Annotated[bool, Query(description="From a sample, with estimated sizes.")] = False,
    about: About = None,
    early: Early = False,
) -> models.Overview:
    """`k` exemplars. Each id in `path` opens the group that holds it, summarised if it is large."""

    def question(shown: Presenter) -> models.Overview:
        now, summarizer = shown.now, shown.now.summarizer()
        opened = tuple(now.position(bytes.fromhex(id)) for id in path)
        photos, (groups, aside, notes), scale = (
            now.overview().draft(k, shown.log)
            if draft and not opened
            else now.overview().level(k, shown.log, opened)
        )
        days, everyone = [""] * len(groups), now.collection.photos
        if order == "time":
            groups = sorted(groups, key=lambda at: everyone[at.photos[0]].taken or datetime.max)
            days = day_headings([everyone[at.photos[0]] for at in groups], summarizer.roll.events)

        def card(group: Members, day: str) -> models.Group:
            on_card = summarizer.group_of(np.append(group.photos[0], group.previews))
            return shown.group(on_card, size=round(scale * len(group.photos)), day=day)

        return models.Overview(
            size=len(photos),
            groups=list(map(card, groups, days, strict=True)),
            photos=[] if groups else shown.group(summarizer.group_of(photos[:MOST_ITEMS])).photos,
            set_aside=len(aside),
            notes=notes,
        )

    return await service.answer(service.quick, question, early=early, about=about)


@router.get("/set-aside")
async def set_aside(
    service: Served, offset: Offset = 0, limit: Limit = 1000, early: Early = False
) -> models.Photos:
    """The pictures that are no photos, by kind. Those that were kept are listed too."""

    def question(shown: Presenter) -> models.Photos:
        summarizer, first = shown.now.summarizer(), shown.now.collection.first_identical
        clutter = np.unique(first[indices_where(summarizer.roll.is_clutter)])
        page = clutter[np.argsort(summarizer.roll.kinds[clutter], kind="stable")][offset:][:limit]
        photos = shown.group(summarizer.group_of(page)).photos if len(page) else []
        return models.Photos(count=len(clutter), photos=photos)

    return await service.answer(service.quick, question, early=early)


@router.get("/duplicates")
async def duplicates(service: Served, offset: Offset = 0, limit: Count = 100) -> models.Duplicates:
    """Each original with its copies, as `exempla duplicates` lists them."""

    def question(shown: Presenter) -> models.Duplicates:
        found = find_duplicates(shown.now, shown.log, edits=False)
        groups = list(map(shown.group, found.groups[offset:][:limit]))
        return models.Duplicates(count=len(found.groups), about=found.headline, groups=groups)

    return await service.answer(service.quick, question)
