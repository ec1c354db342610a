"""The report's HTML, whatever holds its pictures."""

import base64
import os
from collections.abc import Sequence
from functools import cache

import jinja2

from exempla._base.text import counted, printable
from exempla.photos.formats import OUTPUT_COMMENT
from exempla.report.cards import Card
from exempla.results.grouping import Grouping
from exempla.results.matches import Matches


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
