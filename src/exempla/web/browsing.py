"""Routes that show the served photos: the overview, scenes and matches."""

import io
from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Path, Query, UploadFile

from exempla._base.arrays import Ints
from exempla._base.text import printable
from exempla.api import Library
from exempla.decisions.log import DecisionLog
from exempla.photos.photo import Photo
from exempla.report.cards import CARD_PICTURES, about_group, badge_of
from exempla.results.group import Group
from exempla.results.matches import Match
from exempla.tasks.search import matches_of
from exempla.tasks.snapshot import Snapshot
from exempla.web import models
from exempla.web.limits import MOST_ITEMS, MOST_PICKS
from exempla.web.service import Served

router = APIRouter(prefix="/api", tags=["Browse"])
PhotoId = Annotated[models.Id, Path()]
Count = Annotated[int, Query(ge=1, le=MOST_PICKS)]
Strictness = Annotated[float, Query(ge=0, le=1)]
_Offset = Annotated[int, Query(ge=0)]


@router.get("/health")
async def health(service: Served) -> models.Health:
    """Whether the server is up, and how far it is with its photos."""
    return service.current_health()


@router.get("/photos")
async def photos(
    service: Served, offset: _Offset = 0, limit: Annotated[int, Query(ge=1, le=MOST_ITEMS)] = 1000
) -> list[models.Photo]:
    """The served photos with their ids, in the order of those."""

    def question(now: Snapshot) -> list[models.Photo]:
        shown = now.collection.photos[offset : offset + limit]
        return _photos(shown, service.loaded().decision_log())

    return await service.answer(service.quick, question)


@router.get("/skipped")
async def skipped(service: Served) -> list[models.Unread]:
    """The files that could not be read, and why."""
    files = service.loaded().skipped[:MOST_ITEMS]
    return [models.Unread(name=printable(path), reason=printable(cause)) for path, cause in files]


@router.get("/overview")
async def overview(
    service: Served,
    k: Count = 20,
    path: Annotated[list[models.Id], Query(max_length=32)] = [],  # noqa: B006 - FastAPI copies it.
    draft: Annotated[bool, Query(description="Choose among 3,000 photos, to be quick.")] = False,
) -> models.Overview:
    """`k` exemplars. Each id in `path` opens the group that holds it, summarised if it is large."""

    def question(now: Snapshot) -> models.Overview:
        log, summarizer = service.loaded().decision_log(), now.summarizer()

        def shown(photos: Ints, size: int = 0) -> models.Group:
            return _group(summarizer.group_of(photos), log, size)

        opened = tuple(now.position(bytes.fromhex(id)) for id in path)
        photos, (groups, aside, notes) = now.overview().level(k, log, opened, is_draft=draft)
        cards = [shown(np.append(own[0], previews), len(own)) for own, _, previews in groups]
        aside_card = shown(aside[:CARD_PICTURES], len(aside)) if len(aside) else None
        return models.Overview(
            size=len(photos),
            groups=cards,
            photos=[] if groups else shown(photos[:MOST_ITEMS]).photos,
            set_aside=aside_card and aside_card.model_copy(update={"about": "Set aside"}),
            is_set_aside=bool(opened and summarizer.set_aside(log)[opened[-1]]),
            notes=notes,
        )

    return await service.answer(service.quick, question)


@router.get("/scenes")
async def scenes(
    service: Served, strictness: Strictness = 0.5, offset: _Offset = 0, limit: Count = 100
) -> models.Scenes:
    """The scenes, the largest first, each led by its best shot."""

    def question(now: Snapshot) -> models.Scenes:
        log = service.loaded().decision_log()
        found = now.scene_finder(service.matcher).scenes(strictness, log)
        groups = found.groups(range(len(found))[offset:][:limit])
        shown = [_group(group, log, most=CARD_PICTURES) for group in groups]
        return models.Scenes(count=len(found), scenes=shown)

    return await service.answer(service.scenes, question)


@router.get("/photos/{id}/scene")
async def scene(id: PhotoId, service: Served, strictness: Strictness = 0.5) -> models.Scene:
    """The scene that holds a photo, with all its takes."""

    def question(now: Snapshot) -> models.Scene:
        log = service.loaded().decision_log()
        found = now.scene_finder(service.matcher).scenes(strictness, log)
        number = int(found.scene_of[now.position(bytes.fromhex(id))])
        around = range(len(found))[max(number - 1, 0) : number + 2]
        groups = dict(zip(around, found.groups(around), strict=True))
        before, after = (
            groups[other].exemplar.digest.hex() if other in groups else None
            for other in (number - 1, number + 1)
        )
        own = dict(_group(groups[number], log))
        own["related"] = _photos(groups[number].related, log)
        return models.Scene(**own, number=number + 1, count=len(found), previous=before, next=after)

    return await service.answer(service.scenes, question)


@router.get("/photos/{id}/matches")
async def matches(id: PhotoId, service: Served, top: Count = 24) -> models.Matches:
    """The photos most like this one."""

    def question(now: Snapshot) -> models.Matches:
        own = now.position(bytes.fromhex(id))
        query = now.collection.features.subset(np.array([own]))
        return _matches(matches_of(now, query, [own], top, service.matcher), service.loaded())

    return await service.answer(service.slow, question)


@router.post("/search")
async def search(image: UploadFile, service: Served, top: Count = 24) -> models.Matches:
    """The photos most like an uploaded one, which is not stored."""
    library = service.loaded()

    def work() -> models.Matches:
        found = library.search(io.BytesIO(image.file.read()), top, matcher=service.matcher)
        return _matches(found.matches, library)

    return await service.slow.run(work)


def _matches(found: Sequence[Match], library: Library) -> models.Matches:
    log = library.decision_log()
    return models.Matches(
        matches=[
            models.Match(**_fields(match.photo, log), score=match.score, confident=match.confident)
            for match in found
        ]
    )


def _photos(shown: Sequence[Photo], log: DecisionLog) -> list[models.Photo]:
    return [models.Photo(**_fields(photo, log)) for photo in shown]


def _fields(photo: Photo, log: DecisionLog) -> dict[str, Any]:
    names = {"id": photo.digest.hex(), "name": printable(photo.name), "path": printable(photo)}
    return names | {"taken": photo.taken, "verdict": log.verdicts.get(photo.digest)}


def _group(group: Group, log: DecisionLog, size: int = 0, most: int = MOST_ITEMS) -> models.Group:
    shown = [
        models.Photo(
            **_fields(photo, log),
            badge=badge_of(group, photo),
            files=list(map(printable, files[:MOST_ITEMS])) if len(files) > 1 else [],
        )
        for photo, files in islice(group.files.items(), most)
    ]
    return models.Group(
        size=size or len(group), photos=shown, reason=group.reason, about=about_group(group)
    )
