"""What all results share, and what reports and exports take."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Literal

from exempla._base.text import counted
from exempla.collection.in_memory import GivenImage
from exempla.photos.files import PhotoFile, Skipped
from exempla.photos.photo import Photo
from exempla.results.event import Event
from exempla.results.group import Group
from exempla.results.set_aside import SetAside


@dataclass(frozen=True)
class Stats:
    """For a `Library`, the work is counted from when it was made."""

    photos: int
    decoded: int  # The photos whose pixels had to be decoded.
    compared: int = 0  # The checks of pairs that the index did not have.
    undated: int = 0  # The photos that `since` or `until` left out for having no date.


@dataclass(frozen=True)
class ThumbnailSources:
    """Where a report finds its pictures."""

    index_folder: Path
    # For each `Photo.index`: its file, its thumbnail, or an image that was never read.
    inputs: tuple[PhotoFile | bytes | GivenImage | None, ...]


@dataclass(frozen=True, kw_only=True)
class Grouping:
    """A result that is made of groups."""

    kind: ClassVar[Literal["summary", "scenes", "duplicates", "matches"]]  # For page templates.
    noun: ClassVar[str]  # What a reader calls one of its groups.

    groups: tuple[Group, ...]
    skipped: tuple[Skipped, ...]
    stats: Stats
    notes: tuple[str, ...]  # What the user should know, such as why there are fewer than k.
    thumbnail_sources: ThumbnailSources = field(repr=False, compare=False)
    title: str = field(default="Photos", repr=False)  # From the sources' names.
    order: str = "size"
    rejected: frozenset[Photo] = field(default=frozenset(), repr=False)  # By the user.
    kept: frozenset[Photo] = field(default=frozenset(), repr=False)
    set_aside: tuple[SetAside, ...] = field(default=(), repr=False)  # By a summary.
    events: tuple[Event, ...] = field(default=(), repr=False)  # Of a summary or of scenes.

    @cached_property
    def event_of(self) -> dict[Photo, Event]:
        """For each photo that has a sound date."""
        return {photo: event for event in self.events for photo in event.photos}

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
