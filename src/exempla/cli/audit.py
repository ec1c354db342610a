"""`exempla audit`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from exempla._base.text import counted
from exempla.cli import options
from exempla.cli.option_groups import with_option_groups
from exempla.cli.outputs import Outputs
from exempla.cli.path_lists import paths_of
from exempla.cli.printing import nearby, print_first_rows, print_json, print_warnings
from exempla.cli.running import working

if TYPE_CHECKING:
    from exempla.api import Audit

FOUND = 3  # The exit status. 1 and 2 are errors.
_MOST_OF_EACH = 8


class Problem(StrEnum):
    ANY = "any"
    LEAK = "leak"
    SHARED_SCENE = "shared-scene"
    DUPLICATE = "duplicate"
    LABEL_CONFLICT = "label-conflict"
    WRONG_LABEL = "wrong-label"
    OUTLIER = "outlier"
    BAD_FILE = "bad-file"


@with_option_groups
def audit(
    sources: options.Sources,
    *,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="SOURCE", help="Another split, in which to find leaks. Repeatable."),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Columns path and label.  [default: the subfolders]"),
    ] = None,
    fail_on: Annotated[
        list[Problem] | None,
        typer.Option(
            metavar="PROBLEM",
            help=f"Exit with {FOUND} if there is one: {', '.join(Problem)}. Repeatable.",
        ),
    ] = None,
    split: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Write a split with no scene or copy on two sides."),
    ] = None,
    shares: Annotated[
        tuple[float, float, float],
        typer.Option(metavar="TRAIN VALIDATION TEST", help="Of the split."),
    ] = (80, 10, 10),
    features: options.Features = None,
    embeddings: options.Embeddings = None,
    source_options: options.SourceOptions,
    out: options.Out = None,
    single_file: options.SingleFile = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write a row for each finding.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Find a data set's leaks, duplicates, wrong labels, outliers and bad files."""
    outputs, told = Outputs(out, single_file, csv=csv, as_json=as_json), ""
    with working() as progress:
        from exempla.api import Library
        from exempla.export.tables import check_new
        from exempla.features.structure import Structure
        from exempla.tasks.auditing.splitting import check_shares

        outputs.check(default_out=options.DEFAULT_OUT / "audit")
        check_shares(shares)
        if split:
            check_new(split)
        settings = source_options.arguments()
        if not split:  # Only scenes need the photos' quality.
            settings["extractors"] = [Structure()]
        with Library(
            paths_of(sources),
            features=features,
            embeddings=embeddings,
            progress=progress,
            **settings,
        ) as library:
            result = library.audit(labels, against=paths_of(against) if against else None)
            outputs.write_reports(result, progress)
            if split:
                dealt = library.split(labels, shares=shares)
                outputs.save("split", split, dealt.save_csv)
                told = f" The split has {dealt.headline}."
    if as_json:
        print_json(result.to_dict() | outputs.written)
    else:
        _print_findings(result)
        typer.echo(f"{result.headline}.{told}")
        outputs.print_written()
    print_warnings(result.skipped, result.notes)
    wanted = {problem.replace("-", " ") for problem in fail_on or ()}
    if failing := [
        counted(count, name) for name, count in result.counts.items() if wanted & {name, "any"}
    ]:
        typer.secho(f"Failed on {', '.join(failing)}.", err=True, fg="red")
        raise typer.Exit(FOUND)


def _print_findings(result: Audit) -> None:
    rows = []
    for problem in result.counts:
        own = [each for each in result.findings if each.problem == problem and each.confident]
        for each in own[:_MOST_OF_EACH]:
            twin = f"{each.kind} of {nearby(each.of)}" if each.of else each.kind
            rows.append(
                (problem, nearby(each.path), f"{each.suggested}?" if each.suggested else twin)
            )
    print_first_rows(("The first of each", "Photo", ""), rows, left=(0, 1, 2))
