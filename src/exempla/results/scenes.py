"""The scenes of a collection, each led by its best shot."""

from dataclasses import dataclass

from exempla._base.text import counted
from exempla.photos.photo import Photo
from exempla.results.grouping import Grouping


@dataclass(frozen=True, kw_only=True)
class Scenes(Grouping):
    kind, noun = "scenes", "scene"

    @property
    def picks(self) -> list[Photo]:
        """The best shots that the user did not reject, and other takes that the user kept."""
        return [
            photo
            for group in self.groups
            for rank, photo in enumerate(group.members)
            if photo in self.kept or not (rank or photo in self.rejected)
        ]

    @property
    def headline(self) -> str:
        found = f"{counted(len(self.groups), self.noun)} in {self._photos}"
        is_decided = self.kept or self.rejected
        return f"{found}, with {counted(len(self.picks), 'pick')}" if is_decided else found
