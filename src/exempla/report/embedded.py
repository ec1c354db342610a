"""The report with its pictures inside: one file to send, or a notebook's view."""

import io
import json
from itertools import chain, islice, zip_longest
from pathlib import Path

from PIL import Image

from exempla._base.progress import Progress, unwatched
from exempla._base.text import printable
from exempla._base.threads import in_threads
from exempla.features.thumbnail import jpeg_of
from exempla.photos.photo import Photo
from exempla.report.cards import CARD_PICTURES, Card, Original, carded, cards_of, on_card, tiled
from exempla.report.output import write_output
from exempla.report.page import data_url, render
from exempla.report.thumbnails import Thumbnails
from exempla.results.group import Group
from exempla.results.grouping import Grouping
from exempla.results.matches import Matches

# Under 20 MB with the page around them, which mail services accept.
_FILE_BYTES = 18_500_000
_NOTEBOOK_BYTES, _NOTEBOOK_GROUPS = 3_000_000, 100
_SMALLEST, _LARGEST = 15_000, 120_000  # Pixels.
_BYTES_PER_PIXEL = 0.27  # Of a small JPEG, in base 64.
_MARKUP_BYTES = 600
_AT_ONCE = 200


def write_single_file(result: Grouping, path: Path, progress: Progress = unwatched) -> Path:
    cards = _cards(result, _FILE_BYTES, progress=progress)
    return write_output(path, render("report.html", result, cards, private=True).encode())


def notebook_view(result: Grouping) -> str:
    depth = None if isinstance(result, Matches) else CARD_PICTURES
    cards = _cards(result, _NOTEBOOK_BYTES, groups=_NOTEBOOK_GROUPS, depth=depth)
    if isinstance(result, Matches):  # A figure for each match.
        (card,) = cards
        cards = [
            Card(tile.badge, [tile], {0: card.pictures.get(at, tile.thumbnail)}, "")
            for at, tile in enumerate(card.tiles)
        ]
    return render("notebook.html", result, cards, private=True)


def _cards(
    result: Grouping,
    budget: int,
    groups: int | None = None,
    depth: int | None = None,
    progress: Progress = unwatched,
) -> list[Card]:
    """As many photos as fit: every exemplar, then the next of every group, and so on."""
    all_groups = carded(result)[:groups]
    chosen = [list(tiled(result, group)) for group in all_groups]
    ranks = zip_longest(
        *(photos[:depth] for photos in map(_by_need, all_groups, chosen, strict=True))
    )
    queue = list(
        islice(
            dict.fromkeys(filter(None, chain.from_iterable(ranks))),
            int(budget / (_SMALLEST * _BYTES_PER_PIXEL) * 2),
        )
    )
    # Exemplars may take a third of the budget. The rest share what remains.
    exemplars = {photos[0] for photos in chosen}
    urls: dict[Photo, str] = {}
    while len(urls) < len(queue) and budget > 0:
        done, waiting = len(urls), len(chosen) - len(urls)
        batch = queue[done : done + (min(waiting, _AT_ONCE) if waiting > 0 else _AT_ONCE)]
        share = budget / (3 * waiting) if batch[0] in exemplars else budget / (len(queue) - done)
        pixels = min(max(int((share - _MARKUP_BYTES) / _BYTES_PER_PIXEL), _SMALLEST), _LARGEST)
        for photo, url in zip(batch, _urls(result, batch, pixels), strict=True):
            budget -= len(url) + 3 * len(json.dumps(printable(photo.name))) + _MARKUP_BYTES
            if budget > 0:
                urls[photo] = url
        progress("Packing pictures", len(urls), len(queue))
    shown = {
        at: [photo for photo in photos if photo in urls]
        for at, photos in enumerate(chosen)
        if photos[0] in urls
    }
    return cards_of(result, shown, urls.__getitem__, lambda photo: Original(), private=True)


def _by_need(group: Group, photos: list[Photo]) -> list[Photo]:
    """What its card shows, then what its subgroups' cards show, and then the nearest."""
    on_subcards = chain.from_iterable(zip_longest(*map(on_card, group.subgroups)))
    return list(dict.fromkeys([*on_card(group), *filter(None, on_subcards), *photos]))


def _urls(result: Grouping, photos: list[Photo], pixels: int) -> list[str]:
    jpegs = Thumbnails(result).jpegs(photos)

    def url(photo: Photo) -> str:
        if photo not in jpegs:
            return ""
        image = Image.open(io.BytesIO(jpegs[photo]))
        fits = image.width * image.height < 1.1 * pixels
        return data_url(jpegs[photo] if fits else jpeg_of(image, pixels, quality=70))

    return list(in_threads(url, photos))
