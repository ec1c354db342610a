"""The user's decisions as plain data, and what they add up to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self

type Action = Literal["keep", "reject", "clear", "cover", "split", "merge", "accept"]
# The action, the photo's digest, and for a merge the other photo's.
type Entry = tuple[Action, bytes, bytes | None]


@dataclass(frozen=True)
class DecisionLog:
    entries: tuple[Entry, ...] = ()  # In order.
    # The photos whose scenes were reviewed. That changes no result, so equal logs may differ in it.
    accepted: frozenset[bytes] = field(default=frozenset(), compare=False)

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> Self:
        listed = list(entries)
        accepted = frozenset(digest for action, digest, _ in listed if action == "accept")
        return cls(tuple(entry for entry in listed if entry[0] != "accept"), accepted)

    @cached_property
    def verdicts(self) -> dict[bytes, str]:
        """By digest, "keep" or "reject". Making a photo a cover ends its rejection."""
        verdicts: dict[bytes, str] = {}
        for action, digest, _ in self.entries:
            if action in {"keep", "reject"}:
                verdicts[digest] = action
            elif action == "clear" or (action, verdicts.get(digest)) == ("cover", "reject"):
                verdicts.pop(digest, None)
        return verdicts

    @property
    def covers(self) -> list[bytes]:
        """The photos that were chosen to lead their group, in order. The last one wins."""
        return [digest for action, digest, _ in self.entries if action == "cover"]

    @property
    def regroupings(self) -> list[tuple[bytes, bytes | None]]:
        """In order: (photo, None) for a split, and (photo, other photo) for a merge."""
        return [
            (digest, other)
            for action, digest, other in self.entries
            if action in {"split", "merge"}
        ]
