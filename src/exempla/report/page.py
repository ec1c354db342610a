"""The report's HTML, whatever holds its pictures."""

import base64
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import jinja2

from exempla._base.text import counted, printable
from exempla.photos.formats import OUTPUT_COMMENT
from exempla.photos.names import split_path
from exempla.report.cards import Card
from exempla.report.scripts import bundled
from exempla.results.grouping import Grouping
from exempla.results.matches import Matches


def render(template: str, result: Grouping, cards: Sequence[Card], *, private: bool) -> str:
    """A `private` page names no folder but those that the user named, as it is meant for others."""
    skipped = [
        (split_path(path)[1] if private else path, reason) for path, reason in result.skipped
    ]
    return (
        environment()
        .get_template(template)
        .render(
            comment=OUTPUT_COMMENT.decode(),
            title=result.query.name if isinstance(result, Matches) else result.title,
            script=bundled(Path(__file__).with_name("templates") / "report.js"),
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
