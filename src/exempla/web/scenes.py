"""Routes that show scenes, and how far their review is."""

from datetime import datetime
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query

from exempla._base.arrays import Ints, all_indices
from exempla.report.cards import CARD_PICTURES
from exempla.report.headings import day_headings
from exempla.tasks.alignment import frame_maps
from exempla.web import models
from exempla.web.parameters import Count, Offset, Order, PhotoId, Strictness
from exempla.web.presenting import Presenter
from exempla.web.service import Served, Service

router = APIRouter(prefix="/api", tags=["Scenes"])


class _Listing:
    """The scenes in one order. A place is a position in that order."""

    def __init__(self, service: Service, shown: Presenter, strictness: float, order: str) -> None:
        self.finder, self._collection = (
            shown.now.scene_finder(service.matcher),
            shown.now.collection,
        )
        self.scenes = scenes = self.finder.scenes(strictness, shown.log)
        self.numbers: Ints = scenes.by_time if order == "time" else all_indices(len(scenes))
        accepted = (self._collection.position_of.get(digest, -1) for digest in shown.log.accepted)
        positions = np.fromiter(accepted, np.int32)
        self.is_reviewed = scenes.holding(positions[positions >= 0])[self.numbers]

    def id_at(self, place: int) -> str | None:
        """Of any of that scene's photos."""
        if not 0 <= place < len(self.numbers):
            return None
        first = int(self.scenes.members(self.numbers[place])[0])
        return self._collection.photos[first].digest.hex()

    def review(self, after: int = -1) -> dict[str, Any]:
        """The fields of a `Review`, which goes on after this place and then wraps round."""
        waiting = np.flatnonzero(~self.is_reviewed)
        waiting = np.concatenate([waiting[waiting > after], waiting[waiting < after]])
        return {
            "count": len(self.numbers),
            "reviewed": int(self.is_reviewed.sum()),
            "unreviewed": self.id_at(waiting[0]) if len(waiting) else None,
        }


@router.get("/scenes")
async def scenes(
    service: Served,
    strictness: Strictness = 0.5,
    offset: Offset = 0,
    limit: Count = 100,
    order: Order = "size",
) -> models.Scenes:
    """The scenes, the largest or the earliest first, each led by its best shot."""

    def question(shown: Presenter) -> models.Scenes:
        listing = _Listing(service, shown, strictness, order)
        groups = listing.scenes.groups(listing.numbers[offset:][:limit].tolist())
        days = [""] * len(groups)
        if order == "time":
            firsts = [min(at.members, key=lambda own: own.taken or datetime.max) for at in groups]
            days = day_headings(firsts, listing.finder.roll.events)
        cards = [
            shown.group(group, CARD_PICTURES, day=day, is_reviewed=bool(is_reviewed))
            for group, day, is_reviewed in zip(
                groups, days, listing.is_reviewed[offset:], strict=False
            )
        ]
        return models.Scenes(scenes=cards, **listing.review())

    return await service.answer(service.scenes, question)


@router.get("/photos/{id}/scene")
async def scene(
    id: PhotoId, service: Served, strictness: Strictness = 0.5, order: Order = "size"
) -> models.Scene:
    """The scene that holds a photo, with all its takes."""

    def question(shown: Presenter) -> models.Scene:
        listing = _Listing(service, shown, strictness, order)
        number = int(listing.scenes.scene_of[shown.now.position(bytes.fromhex(id))])
        place, (group,) = int((listing.numbers == number).argmax()), listing.scenes.groups([number])
        return models.Scene(
            **dict(shown.group(group, is_reviewed=bool(listing.is_reviewed[place]))),
            **listing.review(place),
            number=place + 1,
            previous=listing.id_at(place - 1),
            next=listing.id_at(place + 1),
            related=shown.photos(group.related),
        )

    return await service.answer(service.scenes, question)


@router.get("/alignment")
async def alignment(
    id: Annotated[list[models.Id], Query(min_length=1, max_length=4)], service: Served
) -> list[list[list[float]]]:
    """For each take, the 2×3 affine map from the first one's frame to its own. Sides run 0 to 1."""

    def question(shown: Presenter) -> list[list[list[float]]]:
        takes = np.array([shown.now.position(bytes.fromhex(each)) for each in id], np.int32)
        return list(frame_maps(shown.now, takes, service.matcher).tolist())

    return await service.answer(service.quick, question, early=True)
