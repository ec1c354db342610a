"""Routes that find the photos like a given one."""

import io
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, UploadFile

from exempla._base.errors import UsageError
from exempla._base.text import printable
from exempla.collection.selection import NoPhotosError
from exempla.results.matches import Match
from exempla.tasks.search import matches_of, query_of
from exempla.web import models
from exempla.web.limits import MOST_ITEMS
from exempla.web.parameters import Count, PhotoId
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


def _matches(shown: Presenter, found: tuple[Match, ...], most: int) -> models.Matches:
    confident = sum(match.confident for match in found)
    return models.Matches(matches=list(map(shown.match, found[:most])), confident=confident)
