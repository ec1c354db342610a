"""What commands print: results to standard output, all else to standard error."""

import json
import os
import sys
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import Any

import typer

from exempla._base.text import counted, printable

_MOST_LISTED, _MOST_ROWS = 20, 50


def nearby(path: object) -> str:
    return str(path).removeprefix(os.path.join(os.getcwd(), ""))


def tallied(nouns: Counter[str]) -> str:
    return ", ".join(counted(count, noun) for noun, count in nouns.most_common())


def print_json(document: dict[str, Any]) -> None:
    typer.echo(json.dumps(document))


def print_paths(photos: Iterable[object], null: bool) -> None:
    end = b"\0" if null else b"\n"
    sys.stdout.buffer.writelines(os.fsencode(str(photo)) + end for photo in photos)


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], left: Container[int]
) -> None:
    """Columns are flush right, except those in `left`."""
    cells = [list(header), *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell.ljust(widths[at]) if at in left else cell.rjust(widths[at])
            for at, cell in enumerate(row)
        )
        typer.secho("  ".join(padded).rstrip(), bold=row is cells[0])


def print_first_rows(
    header: Sequence[str], rows: Sequence[Sequence[object]], left: Container[int]
) -> None:
    """A table of what fits a screen, and then an empty line. Nothing if there are no rows."""
    if rows:
        print_table(header, rows[:_MOST_ROWS], left)
        typer.echo(f"... and {len(rows) - _MOST_ROWS:,} more\n" if len(rows) > _MOST_ROWS else "")


def print_warnings(skipped: Sequence[tuple[str, str]], notes: Sequence[str] = ()) -> None:
    for lines, noun in (
        ([f"Skipped {path}: {reason}" for path, reason in skipped], "skipped file"),
        (notes, "note"),
    ):
        for line in lines[:_MOST_LISTED]:
            typer.secho(printable(line), err=True, fg="yellow")
        if len(lines) > _MOST_LISTED:
            typer.secho(
                f"... {counted(len(lines), noun)} in all. --json lists them.", err=True, fg="yellow"
            )
