"""Replay the log's rows, to see which decisions stand and which were taken back."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

from exempla.decisions.log import Action, Entry


class Row(NamedTuple):
    turn: int
    action: str
    digest: bytes
    other: bytes | None
    author: str | None
    target: int | None

    @property
    def entry(self) -> Entry:
        return cast(Action, self.action), self.digest, self.other


class History:
    """`standing` has the decisions that count by their turns, in the order in which they apply."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.standing: dict[int, Row] = {}
        self._undone: dict[str | None, dict[int, Row]] = {}  # By who took them back.
        for row in rows:
            undone = self._undone.setdefault(row.author, {})
            if row.target is None:
                self.standing[row.turn] = row
                undone.clear()
            elif row.action == "undo":
                undone[row.target] = self.standing.pop(row.target)
            else:
                self.standing[row.target] = undone.pop(row.target)

    def undoable(self, author: str | None) -> Iterator[Row]:
        """The latest first."""
        return (row for row in reversed(self.standing.values()) if author in {None, row.author})

    def redoable(self, author: str | None) -> Iterator[Row]:
        return reversed(self._undone.get(author, {}).values())
