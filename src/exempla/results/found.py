"""The photos that match some words."""

from dataclasses import dataclass

from exempla._base.text import printable
from exempla.photos.photo import Photo
from exempla.results.matches import Ranking


@dataclass(frozen=True, kw_only=True)
class Found(Ranking):
    """It has a group for each match, with the other takes and the copies of its scene."""

    kind, noun = "found", "match"

    words: str
    waiting: int = 0  # The photos that `most_new` has left unsearched.

    @property
    def unwanted(self) -> frozenset[Photo]:
        doubted = (
            at for at, match in zip(self.groups, self.matches, strict=True) if not match.confident
        )
        return self.rejected.union(*(group.members for group in doubted))

    @property
    def _sought(self) -> str:
        return f" for “{printable(self.words)}”"
