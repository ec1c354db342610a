"""Results as JSON documents."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from exempla.photos.files import Skipped
from exempla.tasks.results import Group, Stats


def document(skipped: Iterable[Skipped], stats: Stats, **result: Any) -> dict[str, Any]:
    """A result's own keys, then those that all share."""
    return result | {"skipped": [entry._asdict() for entry in skipped], "stats": asdict(stats)}


def group_document(group: Group) -> dict[str, Any]:
    return {
        "exemplar": str(group.exemplar),
        "members": list(map(str, group.members)),
        "distances": [round(distance, 6) for distance in group.distances],
        "copies": [str(photo) for photo in group.members if photo in group.copies],
        "truncated": [str(photo) for photo in group.members if photo.truncated],
        "companions": {
            str(photo): list(photo.companions) for photo in group.members if photo.companions
        },
    }
