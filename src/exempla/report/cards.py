"""What a report says of each group and of each photo."""

from collections.abc import Callable, Mapping, Sequence
from datetime import time
from itertools import islice
from typing import NamedTuple

from exempla._base.text import counted, in_bytes, printable
from exempla.photos.photo import Photo
from exempla.report.exhibits import Exhibit, Exhibits
from exempla.report.headings import day_headings
from exempla.results.duplicates import CopyGroup
from exempla.results.found import Found
from exempla.results.group import Group
from exempla.results.grouping import Grouping
from exempla.results.matches import Match, Matches

CARD_PICTURES = 5  # The exemplar and four more.
_DATE_NOTES = {"takeout": " UTC", "name": " by its name", "edit": " when last edited"}
_LEADS = {
    "summary": "Exemplar",
    "scenes": "Best shot",
    "duplicates": "Original",
    "found": "Best match",
}


class Original(NamedTuple):
    """A photo's own file."""

    address: str = ""
    is_fit: bool = False  # Whether a browser shows it as its thumbnail is.


class Tile(NamedTuple):
    """A photo as the page's script gets it."""

    label: str
    thumbnail: str
    original: Original
    badge: str
    files: list[str]  # Where it is, if that needs saying: identical files share a tile.


class Part(NamedTuple):
    """A subgroup, by its photos' positions among its card's tiles."""

    size: int
    on_card: list[int]
    tiles: list[int]


class Card(NamedTuple):
    title: str
    tiles: list[Tile]
    pictures: dict[int, str]  # The thumbnails on the card itself, by their positions in `tiles`.
    about: str
    left_out: int = 0  # The tiles that did not fit.
    related: Sequence[int] = ()  # Cards, counted from 1.
    parts: Sequence[Part] = ()
    heading: str = ""  # Of its section.
    is_set_aside: bool = False
    is_rejected: bool = False  # Even its best photo is.


def carded(result: Grouping) -> list[Group]:
    """The result's groups, and then one for each kind of picture that it set aside."""
    by_kind: dict[tuple[str, str], list[Photo]] = {}
    for aside in result.set_aside:
        by_kind.setdefault((aside.kind, aside.reason), []).append(aside.photo)
    return [*result.groups] + [
        Group(tuple(photos), {}, reason=reason, kinds=dict.fromkeys(photos, kind))
        for (kind, reason), photos in sorted(by_kind.items())
    ]


def on_card(group: Group) -> list[Photo]:
    """The exemplar and the previews. If those are few, the next members too."""
    first = group.exemplar, *group.previews, *islice(group.files, CARD_PICTURES)
    return [photo for photo in dict.fromkeys(first) if photo in group.files][:CARD_PICTURES]


def cards_of(
    result: Grouping,
    shown: Mapping[int, Sequence[Photo]],
    thumbnail: Callable[[Photo], str],
    original: Callable[[Photo], Original],
    *,
    private: bool,
) -> list[Card]:
    """`shown` has the photos to show by their group's position in `carded`, the exemplar first."""
    number_of = {photos[0]: number for number, photos in enumerate(shown.values(), 1)}
    groups, headings, cards = carded(result), [""] * len(result.groups), []
    if result.order == "time" and any(photo.taken for photo in result.exemplars):
        headings = day_headings(result.exemplars, result.events)
    for at, photos in shown.items():
        group, is_set_aside = groups[at], at >= len(result.groups)
        badges, files = _badges(result, group, is_set_aside), tiled(result, group)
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
        positions = {photo: position for position, photo in enumerate(photos)}
        pictures = {place: tiles[place].thumbnail for place in _among(on_card(group), positions)}
        # The script takes these from the card, so that no embedded picture stands twice.
        for place in pictures if private else ():
            tiles[place] = tiles[place]._replace(thumbnail="")
        parts = (
            Part(len(each), _among(on_card(each), positions), _among(each.members, positions))
            for each in group.subgroups
        )
        cards.append(
            Card(
                _title(group, is_set_aside),
                tiles,
                pictures,
                about=group.reason if is_set_aside else _about(result, at),
                left_out=len(files) - len(tiles),
                related=[number_of[other] for other in group.related if other in number_of],
                parts=[part for part in parts if part.on_card],
                heading="Set aside" if is_set_aside else _section(group, headings[at]),
                is_set_aside=is_set_aside,
                is_rejected=group.exemplar in result.rejected,
            )
        )
    return cards


def _title(group: Group, is_set_aside: bool) -> str:
    if isinstance(group, Exhibit):
        return group.title
    return counted(len(group), "picture" if is_set_aside else "photo")


def _section(group: Group, day: str) -> str:
    return group.section if isinstance(group, Exhibit) else _joined(printable(group.folder), day)


def _about(result: Grouping, at: int) -> str:
    if isinstance(result, Exhibits):
        return result.groups[at].reason
    if isinstance(result, Matches):
        return result.headline
    score = _score(result.matches[at]) if isinstance(result, Found) else ""
    return _joined(score, about_group(result.groups[at]))


def _score(match: Match) -> str:
    return f"{'Match' if match.confident else 'Unsure'} {match.score:.2f}"


def _among(photos: Sequence[Photo], positions: Mapping[Photo, int]) -> list[int]:
    return [positions[photo] for photo in photos if photo in positions]


def tiled(result: Grouping, group: Group) -> Mapping[Photo, Sequence[Photo]]:
    """The photos that get a tile, and the files that each stands for. Every match gets its own."""
    return (
        {photo: [photo] for photo in group.members} if isinstance(result, Matches) else group.files
    )


def _badges(result: Grouping, group: Group, is_set_aside: bool) -> dict[Photo, str]:
    if isinstance(group, Exhibit):
        return dict(group.badges)
    if isinstance(result, Matches):
        return {result.query: "Query"} | {match.photo: _score(match) for match in result.matches}
    lead = _LEADS[result.kind]
    badges = {photo: badge_of(group, photo) for photo in group.files}
    if len(badges) > 1 and not is_set_aside and group.exemplar not in result.rejected:
        badges[group.exemplar] = _joined(lead, badges[group.exemplar])
    for word, photos in (("Kept", result.kept), ("Rejected", result.rejected)):
        badges |= {photo: _joined(word, badges[photo]) for photo in badges.keys() & photos}
    return badges


def _places(group: Group, files: Sequence[Photo], private: bool) -> list[str]:
    names = [printable(file.name if private else file) for file in files]
    if isinstance(group, Exhibit):
        return names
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
    return _joined(
        _date_of(group.exemplar),
        group.kinds.get(group.exemplar, "").capitalize(),
        group.reason if len(group) > 1 else "",
        counted(len(group.related), "related scene") if group.related else "",
    )


def _date_of(photo: Photo) -> str:
    if not (taken := photo.taken):
        return ""
    clock = f", {taken:%H:%M}" if taken.time() != time.min else ""
    return f"{taken.day} {taken:%b %Y}{clock}{_DATE_NOTES.get(photo.taken_from or '', '')}"


def badge_of(group: Group, photo: Photo) -> str:
    """For one of the group's `files`."""
    copies = {"": "", "exact": "Exact duplicate", "near": "Near duplicate", "edit": "Edit"}
    files = len(group.files[photo])
    return _joined(
        group.kinds.get(photo, "").capitalize(),
        "Truncated" if photo.truncated else copies[group.duplication(photo)],
        f"{files:,} files" if files > 1 else "",
    )


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))
