"""A result made of groups, which reports and exports take."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar

from exempla.errors import UsageError
from exempla.photos.files import Skipped
from exempla.tasks.collection import Collection
from exempla.tasks.results import Group, Photo, Stats
from exempla.tasks.thumbnails import Thumbnails
from exempla.text import counted

ORDERS = ("size", "time")


@dataclass(frozen=True)
class Grouping:
    noun: ClassVar[str]  # What a group is counted as.

    groups: tuple[Group, ...]
    skipped: tuple[Skipped, ...]
    stats: Stats
    notes: tuple[str, ...]  # What the user should know, such as why there are fewer than k.
    thumbnails: Thumbnails = field(repr=False, compare=False)
    order: str = "size"
    rejected: frozenset[Photo] = field(default=frozenset(), repr=False)  # By the user.

    @property
    def exemplars(self) -> list[Photo]:
        return [group.exemplar for group in self.groups]

    @property
    def picks(self) -> list[Photo]:
        """What an export takes."""
        return self.exemplars

    @property
    def headline(self) -> str:
        return f"{counted(len(self.groups), self.noun)} of {counted(self.stats.photos, 'photo')}"


def check_order(order: str) -> None:
    if order not in ORDERS:
        raise UsageError(f"The order must be size or time, not {order!r}.")


def ordered(groups: Sequence[Group], order: str, collection: Collection) -> tuple[Group, ...]:
    """The largest first, or the earliest exemplar first and the undated last."""
    if order == "size":
        return tuple(sorted(groups, key=lambda group: -len(group)))
    dates = collection.dates_of([group.exemplar for group in groups])
    keys = [
        (taken or datetime.max, str(group.exemplar))
        for taken, group in zip(dates, groups, strict=True)
    ]
    return tuple(groups[at] for at in sorted(range(len(groups)), key=keys.__getitem__))
