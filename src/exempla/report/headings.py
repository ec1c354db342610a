"""The headings of groups that are in the order of time."""

from collections.abc import Sequence
from datetime import date

from exempla.photos.photo import Photo
from exempla.results.event import Event

_MOST_TOWNS = 4


def day_headings(photos: Sequence[Photo], events: Sequence[Event]) -> list[str]:
    """For each photo, its day with that day's towns."""
    days = [photo.taken and photo.taken.date() for photo in photos]
    towns: dict[date, list[str]] = {}
    for event in events:
        for day in {event.start.date(), event.end.date()} if event.town else ():
            towns.setdefault(day, []).append(event.town)
    return [_heading(day, towns.get(day, [])) if day else "Undated" for day in days]


def _heading(day: date, towns: list[str]) -> str:
    names = list(dict.fromkeys(towns))
    if len(names) > _MOST_TOWNS:
        names[_MOST_TOWNS - 1 : -1] = ["…"]
    return " · ".join(filter(None, [f"{day:%A} {day.day} {day:%B %Y}", ", ".join(names)]))
