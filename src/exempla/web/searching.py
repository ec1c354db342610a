"""Routes that find photos, by another photo or by words."""

import io
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, UploadFile

from exempla._base.errors import UsageError
from exempla._base.text import printable
from exempla.collection.selection import NoPhotosError
from exempla.results.matches import Match
from exempla.tasks.find import find
from exempla.tasks.search import matches_of, query_of
from exempla.web import models
from exempla.web.limits import MOST_ITEMS
from exempla.web.parameters import Count, Early, Offset, PhotoId
from exempla.web.presenting import Presenter
from exempla.web.service import Served

router = APIRouter(prefix="/api", tags=["Search"])
_AllConfident = Annotated[bool, Query(description="Give more than `top`, if more are confident.")]


@router.get("/photos/{id}/matches")
async def matches(
    id: PhotoId, service: Served, top: Count = 24, all_confident: _AllConfident = False
) -> models.Matches:
    """The photos most like this one."""

    def question(shown: Presenter) -> models.Matches:
        own, collection = shown.now.position(bytes.fromhex(id)), shown.now.collection
        query = collection.features.subset(np.array([own]))
        found = matches_of(shown.now, query, [own], top, service.matcher)
        answer = _matches(shown, found, MOST_ITEMS if all_confident else top)
        (answer.query,) = shown.photos([collection.photos[own]])
        return answer

    return await service.answer(service.slow, question)


@router.post("/search")
async def search(
    image: UploadFile, service: Served, top: Count = 24, all_confident: _AllConfident = False
) -> models.Matches:
    """The photos most like an uploaded one, which is not stored."""
    content = await image.read()

    def question(shown: Presenter) -> models.Matches:
        try:
            query = query_of(shown.now, io.BytesIO(content), service.matcher).features
        except NoPhotosError as error:
            name, cause = printable(image.filename or "the upload"), error.skipped[0].reason
            raise UsageError(f"Cannot read {name}: {cause}.") from error
        found = matches_of(shown.now, query, [], top, service.matcher)
        return _matches(shown, found, MOST_ITEMS if all_confident else top)

    return await service.answer(service.slow, question)


@router.get("/find")
async def find_by_words(
    words: Annotated[models.Phrase, Query()],
    service: Served,
    top: Count = 24,
    offset: Annotated[Offset, Query(le=MOST_ITEMS)] = 0,
    early: Early = False,
) -> models.Found:
    """The photos that best match some words. The first such request downloads a model of 1.5 GB."""

    def question(shown: Presenter) -> models.Found:
        service.search_for(words, shown.now, early=early)
        found = find(shown.now, shown.log, words, offset + top, service.matcher)
        matches = list(map(shown.match, found.matches[offset:]))
        return models.Found(matches=matches, confident=found.confident, waiting=found.waiting)

    return await service.answer(service.scenes, question)


def _matches(shown: Presenter, found: tuple[Match, ...], most: int) -> models.Matches:
    confident = sum(match.confident for match in found)
    return models.Matches(matches=list(map(shown.match, found[:most])), confident=confident)
