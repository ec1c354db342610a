"""Photos and groups as the API shows them."""

import os
from collections.abc import Iterable
from itertools import islice
from typing import Any, Literal

from exempla._base.arrays import indices_where
from exempla._base.text import printable
from exempla.decisions.log import DecisionLog
from exempla.features.fingerprint import Fingerprint
from exempla.photos.files import PhotoFile
from exempla.photos.photo import Photo
from exempla.report.cards import about_group, badge_of
from exempla.results.group import Group
from exempla.results.matches import Match
from exempla.tasks.snapshot import Snapshot
from exempla.tasks.verdicts import Verdicts
from exempla.web import models
from exempla.web.limits import MOST_ITEMS


class Presenter:
    def __init__(self, now: Snapshot, log: DecisionLog) -> None:
        self.now, self.log = now, log
        self._verdicts = Verdicts(now.collection, now.originals(), log)

    def photos(self, photos: Iterable[Photo]) -> list[models.Photo]:
        return [models.Photo(**self._fields(photo)) for photo in photos]

    def match(self, match: Match) -> models.Match:
        return models.Match(
            **self._fields(match.photo), score=match.score, confident=match.confident
        )

    def group(self, group: Group, most: int = MOST_ITEMS, **more: Any) -> models.Group:
        shown = [
            models.Photo(
                **self._fields(photo),
                badge=badge_of(group, photo),
                files=list(map(printable, files[:MOST_ITEMS])) if len(files) > 1 else [],
            )
            for photo, files in islice(group.files.items(), most)
        ]
        own: dict[str, Any] = {
            "size": len(group),
            "reason": group.reason,
            "about": about_group(group),
        }
        return models.Group(photos=shown, **own | more)

    def verdicts(self) -> dict[str, Literal["keep", "reject"]]:
        photos, is_kept = self.now.collection.photos, self._verdicts.kept
        decided = indices_where(is_kept | self._verdicts.rejected).tolist()
        return {photos[at].digest.hex(): "keep" if is_kept[at] else "reject" for at in decided}

    def _fields(self, photo: Photo) -> dict[str, Any]:
        collection, verdicts = self.now.collection, self._verdicts
        at, file = collection.position_of[photo.digest], collection.inputs[photo.index]
        size, original = collection.features.table(Fingerprint())[at], self.now.originals()[at]
        return {
            "id": photo.digest.hex(),
            "name": printable(photo.name),
            "path": printable(photo),
            "folder": printable(str(photo).partition("::")[2] or os.path.dirname(photo)),
            "taken": photo.taken,
            "width": size["width"].item(),
            "height": size["height"].item(),
            "bytes": file.length if isinstance(file, PhotoFile) else 0,
            "verdict": "keep" if verdicts.kept[at] else "reject" if verdicts.rejected[at] else None,
            "duplicate_of": printable(collection.photos[original]) if original != at else None,
        }
