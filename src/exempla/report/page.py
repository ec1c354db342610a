"""The report's HTML, whatever holds its pictures."""

import base64
import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import jinja2

from exempla.photos.formats import OUTPUT_COMMENT
from exempla.tasks.grouping import Grouping
from exempla.tasks.results import Group, Photo
from exempla.tasks.search import Matches
from exempla.text import counted, printable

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
    about: str


def card_of(
    result: Grouping,
    group: Group,
    photos: Sequence[Photo],
    thumbnail: Callable[[Photo], str],
    original: Callable[[Photo], str],
) -> Card:
    badges = [badge_of(group, photo) for photo in photos]
    about = about_group(group)
    if isinstance(result, Matches):
        verdicts = (
            ("Unsure", "Match")[match.confident] + f" {match.score:.2f}" for match in result.matches
        )
        badges, about = ["Query", *verdicts], result.headline
    elif len(group) > 1:
        badges[0] = "Best shot" if group.reason else "Exemplar"
    tiles = [
        Tile(printable(photo.name), thumbnail(photo), original(photo), badge)
        for photo, badge in zip(photos, badges, strict=False)
    ]
    first = tiles[:CARD_PICTURES]
    # The script takes these from the card, so that no embedded picture stands twice.
    tiles[:CARD_PICTURES] = [tile._replace(thumbnail="") for tile in first]
    return Card(len(group), tiles, [tile.thumbnail for tile in first], about)


def about_group(group: Group) -> str:
    taken = group.exemplar.taken
    parts = taken and f"{taken.day} {taken:%b %Y, %H:%M}", len(group) > 1 and group.reason
    return " · ".join(part for part in parts if part)


def badge_of(group: Group, photo: Photo) -> str:
    kind = group.duplication(photo)
    return "Truncated" if photo.truncated else kind and f"{kind.capitalize()} duplicate"


def title_of(paths: list[str]) -> str:
    """The name of the folder that holds them all."""
    root = os.path.dirname(os.path.commonprefix(paths))  # noqa: RUF071 - dirname cuts it at a folder.
    return os.path.basename(root) or "Photos"


def render(template: str, result: Grouping, cards: Sequence[Card], *, private: bool) -> str:
    """A `private` page names no folder above the collection's own, as it is meant for others."""
    paths = [photo.path for group in result.groups for photo in group.members if photo.path]
    skipped = [
        (os.path.basename(path) if private else path, reason) for path, reason in result.skipped
    ]
    return (
        environment()
        .get_template(template)
        .render(
            comment=OUTPUT_COMMENT.decode(),
            title=result.query.name if isinstance(result, Matches) else title_of(paths),
            result=result,
            cards=cards,
            skipped=skipped,
        )
    )


def data_url(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()


@cache
def environment() -> jinja2.Environment:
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
