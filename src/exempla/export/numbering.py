"""Give families of one name a number each, in time that grows only with their count."""

from collections.abc import Iterator
from itertools import count

from exempla.export.families import Relative


class Numbering:
    """For one folder. Names that differ only in case count as one, as on many drives."""

    def __init__(self) -> None:
        self._counters: dict[str, Iterator[int]] = {}
        self._taken: set[str] = set()

    def untried(self, relatives: list[Relative]) -> Iterator[int]:
        """The numbers that no family of this name has been offered yet."""
        return self._counters.setdefault(relatives[0].stem.casefold(), count(1))

    def take(self, relatives: list[Relative], number: int) -> bool:
        """False if another family has one of these names, or the photo's stem."""
        names = {each.name(number).casefold() for each in relatives}
        names.add(relatives[0]._replace(ending="").name(number).casefold())
        if is_free := self._taken.isdisjoint(names):
            self._taken |= names
        return is_free
