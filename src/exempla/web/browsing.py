"""Routes that show the served photos: the overview, scenes and matches."""

from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Path, Query, UploadFile

from exempla.decisions import read_decisions
from exempla.index.shelf import Shelf
from exempla.report.page import CARD_PICTURES, about_group, badge_of
from exempla.tasks.library import Library
from exempla.tasks.results import Group, Photo
from exempla.tasks.search import matches_of
from exempla.text import printable
from exempla.web import models
from exempla.web.limits import MOST_ITEMS, MOST_PICKS
from exempla.web.service import Served
from exempla.web.summarizing import uploaded

router = APIRouter(prefix="/api", tags=["Browse"])
PhotoId = Annotated[models.Id, Path()]
Count = Annotated[int, Query(ge=1, le=MOST_PICKS)]
Strictness = Annotated[float, Query(ge=0, le=1)]
_Offset = Annotated[int, Query(ge=0)]


@router.get("/health")
async def health(service: Served) -> models.Health:
    """Whether the server is up, and how far it is with its photos."""
    return service.health


@router.get("/photos")
async def photos(
    service: Served, offset: _Offset = 0, limit: Annotated[int, Query(ge=1, le=MOST_ITEMS)] = 1000
) -> list[models.Photo]:
    """The served photos with their ids, in the order of those."""
    shown = service.loaded().collection.photos[offset : offset + limit]
    return await service.quick.run(_photos, shown)


@router.get("/skipped")
async def skipped(service: Served) -> list[models.Unread]:
    """The files that could not be read, and why."""
    files = service.loaded().collection.skipped[:MOST_ITEMS]
    return [models.Unread(name=printable(path), reason=printable(cause)) for path, cause in files]


@router.get("/overview")
async def overview(
    service: Served,
    k: Count = 20,
    path: Annotated[list[models.Id], Query(max_length=32)] = [],  # noqa: B006 - FastAPI copies it.
) -> models.Overview:
    """`k` exemplars. Each id in `path` opens the group that holds it, summarised if it is large."""
    library = service.loaded()

    def work() -> models.Overview:
        level, verdicts = library.level(k, list(map(bytes.fromhex, path))), _verdicts()
        groups = [
            _group(
                library.summarizer.group(members[:CARD_PICTURES], distances), verdicts, len(members)
            )
            for members, distances in level.groups
        ]
        shown = []
        if not groups:
            listed = library.summarizer.group(level.photos[:MOST_ITEMS], np.empty(0))
            shown = _group(listed, verdicts).photos
        return models.Overview(
            size=len(level.photos), groups=groups, photos=shown, notes=level.notes
        )

    return await service.quick.run(work)


@router.get("/scenes")
async def scenes(
    service: Served, strictness: Strictness = 0.5, offset: _Offset = 0, limit: Count = 100
) -> models.Scenes:
    """The scenes, the largest first, each led by its best shot."""
    library = service.loaded(scenes=True)

    def work() -> models.Scenes:
        found, verdicts = library.scenes(strictness), _verdicts()
        groups = found.groups(range(len(found))[offset:][:limit])
        shown = [_group(group, verdicts, most=CARD_PICTURES) for group in groups]
        return models.Scenes(count=len(found), scenes=shown)

    return await service.scenes.run(work)


@router.get("/photos/{id}/scene")
async def scene(id: PhotoId, service: Served, strictness: Strictness = 0.5) -> models.Scene:
    """The scene that holds a photo, with all its takes."""
    library = service.loaded(scenes=True)

    def work() -> models.Scene:
        found = library.scenes(strictness)
        number = int(found.scene_of[library.position(bytes.fromhex(id))])
        around = range(len(found))[max(number - 1, 0) : number + 2]
        groups = dict(zip(around, found.groups(around), strict=True))
        before, after = (
            groups[other].exemplar.digest.hex() if other in groups else None
            for other in (number - 1, number + 1)
        )
        own = dict(_group(groups[number], _verdicts()))
        own |= {"related": _photos(groups[number].related)}
        return models.Scene(**own, number=number + 1, count=len(found), previous=before, next=after)

    return await service.scenes.run(work)


@router.get("/photos/{id}/matches")
async def matches(id: PhotoId, service: Served, top: Count = 24) -> models.Matches:
    """The photos most like this one."""
    library = service.loaded()
    own = library.position(bytes.fromhex(id))
    query = library.collection.shelf.subset(np.array([own]))
    return await service.slow.run(_matches, library, query, [own], top)


@router.post("/search")
async def search(image: UploadFile, service: Served, top: Count = 24) -> models.Matches:
    """The photos most like an uploaded one, which is not stored."""
    library = service.loaded()
    return await service.slow.run(
        lambda: _matches(library, uploaded([image], service).shelf, [], top)
    )


def _matches(library: Library, query: Shelf, own: list[int], top: int) -> models.Matches:
    found, verdicts = matches_of(query, library.collection, own, top, library.matcher), _verdicts()
    return models.Matches(
        matches=[
            models.Match(
                **_fields(match.photo, verdicts), score=match.score, confident=match.confident
            )
            for match in found
        ]
    )


def _verdicts() -> dict[bytes, str]:
    return read_decisions().verdicts


def _photos(shown: Sequence[Photo]) -> list[models.Photo]:
    verdicts = _verdicts()
    return [models.Photo(**_fields(photo, verdicts)) for photo in shown]


def _fields(photo: Photo, verdicts: dict[bytes, str]) -> dict[str, Any]:
    names = {"id": photo.digest.hex(), "name": printable(photo.name), "path": printable(photo)}
    return names | {"taken": photo.taken, "verdict": verdicts.get(photo.digest)}


def _group(
    group: Group, verdicts: dict[bytes, str], size: int = 0, most: int = MOST_ITEMS
) -> models.Group:
    shown = [
        models.Photo(
            **_fields(photo, verdicts),
            badge=badge_of(group, photo),
            files=list(map(printable, files[:MOST_ITEMS])) if len(files) > 1 else [],
        )
        for photo, files in islice(group.files.items(), most)
    ]
    return models.Group(
        size=size or len(group), photos=shown, reason=group.reason, about=about_group(group)
    )
