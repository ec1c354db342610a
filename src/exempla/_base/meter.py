"""Show progress on standard error: a bar in a terminal, and plain lines elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from exempla._base.progress import Notice, Progress, unwatched

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def meter() -> Iterator[Progress]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield _Lines()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.SpinnerColumn(), "{task.description}", bars.BarColumn(), "{task.fields[status]}"
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as display:
        pace, tasks = Pace(), [display.add_task("Starting", total=None, status="")]

        def show(activity: str, done: int = 0, total: int | None = None) -> None:
            if isinstance(activity, Notice):
                display.console.print(activity, markup=False, highlight=False, soft_wrap=True)
            if pace.starts(activity):  # A task cannot lose its total.
                display.remove_task(tasks.pop())
                tasks.append(display.add_task(activity, total=total, status=""))
            display.update(tasks[0], completed=done, status=pace.status(done, total))

        yield show


class Watcher:
    """Progress for an object that works now and then. True shows a `meter` while it does."""

    def __init__(self, progress: bool | Progress) -> None:
        self._wants_meter = progress is True
        self._progress = unwatched if isinstance(progress, bool) else progress or unwatched

    def __call__(self, activity: str, done: int = 0, total: int | None = None) -> None:
        self._progress(activity, done, total)

    @contextmanager
    def showing(self) -> Iterator[None]:
        if not self._wants_meter or self._progress is not unwatched:
            yield
            return
        try:
            with meter() as self._progress:
                yield
        finally:
            self._progress = unwatched


class Pace:
    """How long the current activity has left, at its pace so far."""

    def __init__(self) -> None:
        self._activity, self._started = "", 0.0

    def starts(self, activity: str) -> bool:
        if activity == self._activity:
            return False
        self._activity, self._started = activity, time.monotonic()
        return True

    def status(self, done: int, total: int | None) -> str:
        if not total or not done:
            return f"{done:,}" if done else ""
        left = (time.monotonic() - self._started) * (total - done) / done
        return f"{done:,} of {total:,}, {timedelta(seconds=round(left))} left"


class _Lines:
    """Silent about work that ends within a second or two."""

    def __init__(self) -> None:
        self._pace, self._next_line = Pace(), time.monotonic() + 2

    def __call__(self, activity: str, done: int = 0, total: int | None = None) -> None:
        self._pace.starts(activity)
        status = self._pace.status(done, total)
        if isinstance(activity, Notice) or (status and time.monotonic() > self._next_line):
            print(f"{activity}: {status}" if status else activity, file=sys.stderr, flush=True)
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES * bool(status)
