"""`exempla summarize` and `exempla demo`."""

import os
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from exempla.cli import options
from exempla.cli.printing import errors_as_exits, print_json, print_table, print_warnings
from exempla.report.meter import meter
from exempla.report.text import counted, printable


class Method(StrEnum):
    FSAP = auto()
    AP = auto()
    KCENTERS = auto()


def summarize(
    sources: options.Sources,
    k: options.Count = 20,
    method: Annotated[
        Method, typer.Option(help="Fast sparse or exact affinity propagation, or k-centers.")
    ] = Method.FSAP,
    features: options.Features = None,
    embeddings: options.Embeddings = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH",
            help="A photo or folder that is already chosen. Counts towards K. Repeatable.",
        ),
    ] = None,
    never: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="A photo or folder to group, but not to choose. Repeatable."
        ),
    ] = None,
    exclude: options.Exclude = None,
    out: options.Out = None,
    single_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Write the report as one file under 20 MB."),
    ] = None,
    contact_sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE.jpg", help="Write the exemplars as one JPEG or PNG image."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Pick the K photos that stand for a collection, and write a report."""
    if not (out or single_file or contact_sheet or as_json):
        out = options.DEFAULT_OUT
    with errors_as_exits(), meter() as progress:
        from exempla import api
        from exempla.report.folder import check_folder
        from exempla.report.output import check_replaceable
        from exempla.report.sheet import check_sheet

        for path, check in (
            (out, check_folder),
            (single_file, check_replaceable),
            (contact_sheet, check_sheet),
        ):
            if path:
                check(path)
        summary = api.summarize(
            options.paths_of(sources),
            k,
            method=method,
            features=features,
            embeddings=embeddings,
            keep=options.paths_of(keep or []),
            never=options.paths_of(never or []),
            exclude=exclude or (),
            progress=progress,
        )
        written = {
            "report": out and summary.save_report(out, progress=progress),
            "single_file": single_file and summary.save_single_file(single_file, progress=progress),
            "contact_sheet": contact_sheet and summary.save_contact_sheet(contact_sheet),
        }
    written_paths = {kind: str(path) for kind, path in written.items() if path}
    if as_json:
        print_json(summary.to_dict() | written_paths)
    else:
        here = os.path.join(os.getcwd(), "")
        rows = [
            (f"{len(group):,}", str(group.exemplar).removeprefix(here)) for group in summary.groups
        ]
        print_table(("Photos", "Exemplar"), rows, left=1)
        typer.echo(
            f"\n{counted(len(rows), 'exemplar')} of {counted(summary.stats.photos, 'photo')}."
        )
        for kind, place in written_paths.items():
            typer.echo(f"{kind.replace('_', ' ').capitalize()}: {printable(place)}")
    print_warnings(summary.skipped, summary.notes)


def demo(features: options.Features = None, out: options.Out = None) -> None:
    """Summarise sample photos, cut from openly licensed pictures."""
    with errors_as_exits():
        from exempla.index.database import index_path
        from exempla.photos.samples import SAMPLES, write_samples
        from exempla.report.output import writing

        folder = index_path().with_name("samples")
        with writing(folder):
            write_samples(folder)
    summarize([str(folder)], len(SAMPLES), features=features, out=out)
