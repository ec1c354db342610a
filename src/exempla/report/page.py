"""The report's HTML, whatever holds its pictures."""

import base64
import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import jinja2

from exempla.photos.formats import OUTPUT_COMMENT
from exempla.report.text import counted, printable
from exempla.tasks.results import Group, Photo
from exempla.tasks.summarize import Summary

CARD_PICTURES = 5  # The exemplar and four more.


class Tile(NamedTuple):
    """A photo as the page's script gets it."""

    label: str
    thumbnail: str
    original: str
    badge: str


class Card(NamedTuple):
    size: int
    tiles: list[Tile]  # May be fewer than `size`.
    pictures: list[str]


def card_of(
    group: Group,
    photos: Sequence[Photo],
    thumbnail: Callable[[Photo], str],
    original: Callable[[Photo], str],
) -> Card:
    tiles = [
        Tile(printable(photo.name), thumbnail(photo), original(photo), _badge(group, photo))
        for photo in photos
    ]
    first = tiles[:CARD_PICTURES]
    # The script takes these from the card, so that no embedded picture stands twice.
    tiles[:CARD_PICTURES] = [tile._replace(thumbnail="") for tile in first]
    return Card(len(group), tiles, [tile.thumbnail for tile in first])


def render(template: str, summary: Summary, cards: Sequence[Card], *, private: bool) -> str:
    """A `private` page names no folder above the collection's own, as it is meant for others."""
    paths = [photo.path for group in summary.groups for photo in group.members if photo.path]
    root = os.path.dirname(os.path.commonprefix(paths))  # noqa: RUF071 - dirname cuts it at a folder.
    skipped = [
        (os.path.basename(path) if private else path, reason) for path, reason in summary.skipped
    ]
    return (
        _environment()
        .get_template(template)
        .render(
            comment=OUTPUT_COMMENT.decode(),
            title=os.path.basename(root) or "Photos",
            summary=summary,
            cards=cards,
            skipped=skipped,
        )
    )


def data_url(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()


def _badge(group: Group, photo: Photo) -> str:
    return "Truncated" if photo.truncated else "Copy" if photo in group.copies else ""


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("exempla.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"printable": printable, "counted": counted}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
