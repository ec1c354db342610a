"""The user's decisions as plain data, and what they add up to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

type Action = Literal["keep", "reject", "clear", "cover", "split", "merge"]


@dataclass(frozen=True)
class DecisionLog:
    # In order: the action, the photo's digest, and for a merge the other photo's.
    entries: tuple[tuple[Action, bytes, bytes | None], ...] = ()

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
