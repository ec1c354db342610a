"""The photos that match a query, the best first."""

from dataclasses import dataclass

from exempla._base.text import counted
from exempla.photos.photo import Photo
from exempla.results.grouping import Grouping


@dataclass(frozen=True)
class Match:
    photo: Photo
    score: float  # From 0 to 1. With the default matcher, about the chance that it matches.
    confident: bool


@dataclass(frozen=True, kw_only=True)
class Ranking(Grouping):
    """What a search by a photo and one by words share."""

    matches: tuple[Match, ...] = ()  # The best first.
    confident: int = 0  # How many match, also beyond `matches`.

    @property
    def picks(self) -> list[Photo]:
        """The confident matches that the user did not reject."""
        return [at.photo for at in self.matches if at.confident and at.photo not in self.rejected]

    @property
    def headline(self) -> str:
        sure, shown = self.confident, len(self.matches)
        found = f"{f'{sure:,}' if sure else 'No'} confident match{'es' * (sure != 1)}{self._sought}"
        part = f", the best {shown:,} shown" if sure > shown else ""
        return f"{found} among {counted(self.stats.photos, 'photo')}{part}"

    @property
    def _sought(self) -> str:
        return ""


@dataclass(frozen=True, kw_only=True)
class Matches(Ranking):
    """Its one group is the query, then the matches."""

    kind, noun = "matches", "search"

    @property
    def query(self) -> Photo:
        return self.groups[0].exemplar

    @property
    def unwanted(self) -> frozenset[Photo]:
        return frozenset(self.groups[0].members).difference(self.picks)
