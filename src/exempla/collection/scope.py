"""The names, dates and kinds that narrow down which photos count."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from exempla._base.errors import UsageError
from exempla.quality.kinds import KINDS

type When = date | str | None


@dataclass(frozen=True)
class Scope:
    exclude: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None  # The last second that counts.
    kinds: Sequence[str] = ()  # Empty for all.
    download: bool = False  # Whether files that are online only count.
    most_new: int | None = None  # Of the files that the index lacks, a sample of so many is read.

    @property
    def is_dated(self) -> bool:
        return bool(self.since or self.until)

    def includes(self, taken: datetime | None) -> bool:
        first, last = self.since or datetime.min, self.until or datetime.max
        return not self.is_dated or bool(taken and first <= taken <= last)


def scope_of(
    exclude: str | Sequence[str] | None = None,
    since: When = None,
    until: When = None,
    kind: str | Sequence[str] | None = None,
    download: bool = False,
) -> Scope:
    first, last = _span(since, "since")[0], _span(until, "until")[1]
    if first and last and first > last:
        raise UsageError(f"since, {since}, is after until, {until}.")
    globs, kinds = ([each] if isinstance(each, str) else each or () for each in (exclude, kind))
    for name in kinds:
        if name not in KINDS:
            raise UsageError(f"A kind must be one of {', '.join(KINDS)}, not {name!r}.")
    return Scope(globs, first, last, kinds, download)


def _span(when: When, name: str) -> tuple[datetime | None, datetime | None]:
    """The first and last second of a year, a month, a day or a moment, by the camera's clock."""
    if when is None:
        return None, None
    text = when.isoformat() if isinstance(when, date) else str(when).strip()
    try:
        if len(text) > 10:
            moment = datetime.fromisoformat(text).replace(tzinfo=None)
            return moment, moment
        first = last = date.fromisoformat(text + {4: "-01-01", 7: "-01"}.get(len(text), ""))
        if len(text) == 4:
            last = first.replace(month=12, day=31)
        elif len(text) == 7:
            last = (first + timedelta(31)).replace(day=1) - timedelta(1)
    except ValueError, OverflowError:
        raise UsageError(
            f"{name} must be like 2026, 2026-07, 2026-07-14 or 2026-07-14T18:30, not {text!r}."
        ) from None
    return datetime.combine(first, time.min), datetime.combine(last, time(23, 59, 59))
