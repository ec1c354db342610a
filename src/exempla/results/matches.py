"""The photos that match a query."""

from dataclasses import dataclass

from exempla._base.text import counted
from exempla.photos.photo import Photo
from exempla.results.grouping import Grouping


@dataclass(frozen=True)
class Match:
    photo: Photo
    score: float  # From 0 to 1. With the default matcher, about the chance of the same scene.
    confident: bool


@dataclass(frozen=True, kw_only=True)
class Matches(Grouping):
    """Its one group is the query, then the matches."""

    kind, noun = "matches", "search"

    matches: tuple[Match, ...] = ()  # The best first.
    confident: int = 0  # How many photos match, also beyond `matches`.

    @property
    def query(self) -> Photo:
        return self.groups[0].exemplar

    @property
    def headline(self) -> str:
        sure, shown = self.confident, len(self.matches)
        found = f"{sure or 'No'} confident match{'es' * (sure != 1)}"
        part = f", the best {shown:,} shown" if sure > shown else ""
        return f"{found} among {counted(self.stats.photos, 'photo')}{part}"
