"""The days of a report that is in the order of time."""

from datetime import date

from exempla.results.grouping import Grouping

_MOST_TOWNS = 4


def headings_of(result: Grouping) -> list[str]:
    """For each group, its exemplar's day with that day's towns. Empty in any other order."""
    days = [photo.taken and photo.taken.date() for photo in result.exemplars]
    if result.order != "time" or not any(days):
        return [""] * len(days)
    towns: dict[date, list[str]] = {}
    for event in result.events:
        for day in {event.start.date(), event.end.date()} if event.town else ():
            towns.setdefault(day, []).append(event.town)
    return [_heading(day, towns.get(day, [])) if day else "Undated" for day in days]


def _heading(day: date, towns: list[str]) -> str:
    names = list(dict.fromkeys(towns))
    if len(names) > _MOST_TOWNS:
        names[_MOST_TOWNS - 1 : -1] = ["…"]
    return " · ".join(filter(None, [f"{day:%A} {day.day} {day:%B %Y}", ", ".join(names)]))
