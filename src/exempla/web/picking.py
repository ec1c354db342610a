"""Routes that record the user's decisions, and hand out the picks."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from exempla._base.errors import UsageError
from exempla._base.text import printable
from exempla.decisions.log import Entry
from exempla.export.archive import zipped_picks
from exempla.results.grouping import Grouping
from exempla.tasks.effects import Effect, effect_on_overview, effect_on_scenes
from exempla.tasks.scenes import group_scenes
from exempla.tasks.snapshot import Snapshot
from exempla.tasks.summarize import summarize
from exempla.web import models
from exempla.web.limits import Lane
from exempla.web.presenting import Presenter
from exempla.web.service import Served, Service

router = APIRouter(prefix="/api", tags=["Pick"])
_Author = Annotated[
    str | None, Query(pattern="^[0-9A-Za-z-]{1,64}$", description="Each undoes only their own.")
]


@router.post("/decisions")
async def decide(
    decision: models.NewDecision, service: Served, author: _Author = None
) -> models.Decided:
    """Keep, reject or clear a photo, make it the cover, split it off, merge or accept scenes.

    The decision is on disk when this answers.
    """
    if decision.action == "merge" and not decision.other:
        raise UsageError("A merge needs `other`.")
    other = bytes.fromhex(decision.other) if decision.other and decision.action == "merge" else None
    entry, view = (decision.action, bytes.fromhex(decision.id), other), decision.view

    def question(shown: Presenter) -> models.Decided:
        for digest in filter(None, entry[1:]):
            shown.now.position(digest)
        effect = Effect()
        if view and view.of == "scenes":
            finder = shown.now.scene_finder(service.matcher)
            effect = effect_on_scenes(finder, view.strictness, shown.log, entry)
        elif view:
            effect = effect_on_overview(shown.now, view.k, shown.log, entry)
        if not effect.is_void:
            service.decisions.add(*entry, author=author)
        return _decided(shown.now, entry, is_stored=not effect.is_void, note=printable(effect.note))

    return await service.answer(
        _lane(service, view), question, early=True, about=view.about if view else None
    )


@router.post("/decisions/undo")
def undo(service: Served, author: _Author = None) -> models.Undone:
    """Take back the last decision about a served photo. It stays in the log."""
    now = service.loaded(early=True).snapshot
    entry = service.decisions.undo(now.collection.position_of, author)
    return models.Undone(undone=entry and _decided(now, entry))


@router.post("/decisions/redo")
def redo(service: Served, author: _Author = None) -> models.Redone:
    """Restore the decision that was last taken back."""
    now = service.loaded(early=True).snapshot
    entry = service.decisions.redo(now.collection.position_of, author)
    return models.Redone(redone=entry and _decided(now, entry))


@router.get("/verdicts")
async def verdicts(service: Served) -> dict[str, Literal["keep", "reject"]]:
    """By id, for each served photo that is kept or rejected."""
    return await service.answer(service.quick, Presenter.verdicts, early=True)


@router.get("/picks")
async def picks(service: Served, page: Annotated[models.Page, Query()]) -> models.Photos:
    """What `picks.zip` holds. With a `limit` of 0, only how many they are."""

    def question(shown: Presenter) -> models.Photos:
        if page.limit:
            found = _result(service, shown, page).picks
            photos = shown.photos(found[page.offset :][: page.limit])
            return models.Photos(count=len(found), photos=photos)
        if page.of == "scenes":
            count = (
                shown.now.scene_finder(service.matcher)
                .scenes(page.strictness, shown.log)
                .pick_count
            )
        else:
            count = len(shown.now.overview().level(page.k, shown.log).summary.groups)
        return models.Photos(count=count, photos=[])

    return await _answer(service, page, question)


@router.get(
    "/picks.zip",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/zip": {}}}},
)
async def picks_zip(service: Served, view: Annotated[models.View, Query()]) -> StreamingResponse:
    """The exemplars, or each scene's picks, as their own files with what travels with them."""
    result = await _answer(service, view, lambda shown: _result(service, shown, view))
    return StreamingResponse(
        zipped_picks(result),
        media_type="application/zip",
        headers={"Content-Disposition": 'attachment; filename="picks.zip"'},
    )


async def _answer[Answer](
    service: Service, view: models.View, question: Callable[[Presenter], Answer]
) -> Answer:
    """With words, the picks are those that the page shows, of the photos searched so far."""
    lane = _lane(service, view)
    return await service.answer(lane, question, early=bool(view.about), about=view.about)


def _lane(service: Service, view: models.View | None) -> Lane:
    return service.scenes if view and view.of == "scenes" else service.quick


def _result(service: Service, shown: Presenter, view: models.View) -> Grouping:
    if view.of == "scenes":
        return group_scenes(shown.now, shown.log, service.matcher, view.strictness, "size")
    return summarize(shown.now, shown.log, view.k)


def _decided(now: Snapshot, entry: Entry, **more: Any) -> models.Decided:
    action, digest, other = entry
    name = printable(now.collection.photos[now.position(digest)].name)
    return models.Decided(
        action=action, id=digest.hex(), other=other.hex() if other else None, name=name, **more
    )
