"""What all results share, and what reports and exports take."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from exempla._base.text import counted, printable
from exempla.collection.inputs import ThumbnailInput
from exempla.photos.files import Skipped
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
    inputs: tuple[ThumbnailInput, ...]  # For each `Photo.index`.


@dataclass(frozen=True, kw_only=True)
class Grouping:
    """A result that is made of groups."""

    kind: ClassVar[str]  # For page templates.
    noun: ClassVar[str]  # What a reader calls one of its groups.

    groups: tuple[Group, ...]
    skipped: tuple[Skipped, ...]
    stats: Stats
    notes: tuple[str, ...]  # What the user should know, such as why there are fewer than k.
    thumbnail_sources: ThumbnailSources = field(repr=False, compare=False)
    title: str = field(default="Photos", repr=False)  # From the sources' names.
    about: str = ""  # The words that its photos were chosen by.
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
    def unwanted(self) -> frozenset[Photo]:
        """What even an export of whole groups leaves out."""
        return self.rejected

    @property
    def headline(self) -> str:
        return f"{counted(len(self.groups), self.noun)} of {self._photos}"

    @property
    def _photos(self) -> str:
        about = f" about “{printable(self.about)}”" if self.about else ""
        return counted(self.stats.photos, "photo") + about
