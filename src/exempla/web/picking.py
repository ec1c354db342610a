"""Routes that record the user's decisions, and hand out the picks."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from exempla._base.errors import UsageError
from exempla.export.archive import zipped_picks
from exempla.results.grouping import Grouping
from exempla.web import models
from exempla.web.browsing import Count, Strictness
from exempla.web.service import Served

router = APIRouter(prefix="/api", tags=["Pick"])


@router.post("/decisions")
def decide(decision: models.Decision, service: Served) -> models.Decision:
    """Keep, reject or clear a photo, make it the cover, split it off, or merge two scenes.

    The decision is on disk when this answers.
    """
    if decision.action == "merge" and not decision.other:
        raise UsageError("A merge needs `other`.")
    digests = [bytes.fromhex(name) for name in (decision.id, decision.other) if name]
    for digest in digests:
        service.loaded().snapshot.position(digest)
    service.decisions.add(decision.action, *digests)
    return decision


@router.post("/decisions/undo")
def undo(service: Served) -> models.Undone:
    """Take back the last decision about a served photo."""
    last = service.decisions.undo(service.loaded().snapshot.collection.position_of)
    return models.Undone(
        undone=last and models.Decision(action=last[0], id=last[1].hex(), other=None)
    )


@router.get(
    "/picks.zip",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/zip": {}}}},
)
async def picks(
    service: Served,
    of: Literal["overview", "scenes"] = "overview",
    k: Count = 20,
    strictness: Strictness = 0.5,
) -> StreamingResponse:
    """The exemplars, or each scene's picks, as their own files with what travels with them."""
    library = service.loaded(scenes=of == "scenes")

    def work() -> Grouping:
        if of == "scenes":
            return library.group_scenes(matcher=service.matcher, strictness=strictness)
        return library.summarize(k)

    return StreamingResponse(
        zipped_picks(await service.slow.run(work)),
        media_type="application/zip",
        headers={"Content-Disposition": 'attachment; filename="picks.zip"'},
    )
