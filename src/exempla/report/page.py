"""The report's HTML, whatever holds its pictures."""

import base64
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import jinja2

from exempla._base.text import counted, in_bytes, printable
from exempla.photos.formats import OUTPUT_COMMENT
from exempla.photos.photo import Photo
from exempla.results.duplicates import CopyGroup
from exempla.results.group import Group
from exempla.results.grouping import Grouping
from exempla.results.matches import Matches

CARD_PICTURES = 5  # The exemplar and four more.


class Tile(NamedTuple):
    """A photo as the page's script gets it."""

    label: str
    thumbnail: str
    original: str
    badge: str
    files: list[str]  # Where it is, if that needs saying: identical files share a tile.


class Card(NamedTuple):
    size: int  # In photos.
    tiles: list[Tile]
    pictures: list[str]
    about: str
    left_out: int = 0  # The tiles that did not fit.
    related: Sequence[int] = ()  # Cards, counted from 1.


def cards_of(
    result: Grouping,
    shown: Mapping[int, Sequence[Photo]],
    thumbnail: Callable[[Photo], str],
    original: Callable[[Photo], str],
    *,
    private: bool,
) -> list[Card]:
    """`shown` has the photos to show by their group's position, each led by its exemplar."""
    number_of = {photos[0]: number for number, photos in enumerate(shown.values(), 1)}
    cards = []
    for at, photos in shown.items():
        group = result.groups[at]
        badges, files = _badges(result, group), tiled(result, group)
        tiles = [
            Tile(
                printable(photo.name),
                thumbnail(photo),
                original(photo),
                badges[photo],
                _places(group, files[photo], private),
            )
            for photo in photos
        ]
        first = tiles[:CARD_PICTURES]
        # The script takes these from the card, so that no embedded picture stands twice.
        tiles[:CARD_PICTURES] = [tile._replace(thumbnail="") for tile in first]
        about = result.headline if isinstance(result, Matches) else about_group(group)
        related = [number_of[other] for other in group.related if other in number_of]
        pictures = [tile.thumbnail for tile in first]
        cards.append(Card(len(group), tiles, pictures, about, len(files) - len(tiles), related))
    return cards


def tiled(result: Grouping, group: Group) -> Mapping[Photo, Sequence[Photo]]:
    """The photos that get a tile, and the files that each stands for. Every match gets its own."""
    return (
        {photo: [photo] for photo in group.members} if isinstance(result, Matches) else group.files
    )


def _badges(result: Grouping, group: Group) -> dict[Photo, str]:
    if isinstance(result, Matches):
        return {result.query: "Query"} | {
            match.photo: f"{'Match' if match.confident else 'Unsure'} {match.score:.2f}"
            for match in result.matches
        }
    lead = (
        "Original" if isinstance(group, CopyGroup) else "Best shot" if group.reason else "Exemplar"
    )
    badges = {photo: badge_of(group, photo) for photo in group.files}
    if len(badges) > 1:
        badges[group.exemplar] = _joined(lead, badges[group.exemplar])
    return badges | {
        photo: _joined("Rejected", badges[photo]) for photo in badges.keys() & result.rejected
    }


def _places(group: Group, files: Sequence[Photo], private: bool) -> list[str]:
    names = [printable(file.name if private else file) for file in files]
    if isinstance(group, CopyGroup):
        kinds = (group.duplication(file) or "original" for file in files)
        size = in_bytes(group.bytes[files[0]])
        return [_joined(name, kind, size) for name, kind in zip(names, kinds, strict=True)]
    return names if len(names) > 1 else []


def about_group(group: Group) -> str:
    if isinstance(group, CopyGroup):
        copies, spare = len(group.copies) - len(group.edits), in_bytes(group.spare_bytes)
        edits = counted(len(group.edits), "edit") if group.edits else ""
        return _joined(f"{counted(copies, 'copy', 'copies')}, {spare}" if copies else "", edits)
    taken = group.exemplar.taken
    return _joined(
        f"{taken.day} {taken:%b %Y, %H:%M}" if taken else "",
        group.reason if len(group) > 1 else "",
        counted(len(group.related), "related scene") if group.related else "",
    )


def badge_of(group: Group, photo: Photo) -> str:
    """For one of the group's `files`."""
    kinds = {"": "", "exact": "Exact duplicate", "near": "Near duplicate", "edit": "Edit"}
    kind, files = kinds[group.duplication(photo)], len(group.files[photo])
    return _joined(
        "Truncated" if photo.truncated else kind, f"{files:,} files" if files > 1 else ""
    )


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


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
