"""How long work tells its caller where it is."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, activity: str, done: int = 0, total: int | None = None) -> None: ...


class Notice(str):
    """An activity that the user must hear of however soon it ends, such as a download."""


def unwatched(activity: str, done: int = 0, total: int | None = None) -> None:
    """The progress of work that nobody is watching."""
