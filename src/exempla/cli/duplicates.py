"""`exempla duplicates`."""

from typing import TYPE_CHECKING, Annotated

import typer

from exempla._base.errors import ExemplaError
from exempla._base.text import in_bytes, printable
from exempla.cli import options
from exempla.cli.option_groups import with_option_groups
from exempla.cli.outputs import Outputs
from exempla.cli.path_lists import paths_of
from exempla.cli.printing import nearby, print_first_rows, print_json, print_paths, print_warnings
from exempla.cli.running import working

if TYPE_CHECKING:
    from exempla.api import Duplicates


@with_option_groups
def duplicates(
    sources: options.Sources,
    *,
    edits: Annotated[
        bool,
        typer.Option(
            "--edits",
            help="Also find cropped, flipped, squashed, grey and toned versions. Needs the model.",
        ),
    ] = False,
    source_options: options.SourceOptions,
    out: options.Out = None,
    single_file: options.SingleFile = None,
    csv: options.Csv = None,
    as_list: Annotated[
        bool, typer.Option("--list", help="Print only the copies' paths, and never an edit's.")
    ] = False,
    null: options.Null = False,
    as_json: options.Json = False,
) -> None:
    """Find the copies that could go with nothing lost, and write a report. Deletes nothing."""
    outputs = Outputs(out, single_file, csv=csv, as_list=as_list, null=null, as_json=as_json)
    with working() as progress:
        from exempla import api

        outputs.check(default_out=options.DEFAULT_OUT / "duplicates")
        paths = paths_of(sources)
        result = api.duplicates(paths, edits=edits, progress=progress, **source_options.arguments())
        # Read line by line, such a path would name other files, which might then be deleted.
        for copy in result.copies if as_list and not null else ():
            if "\n" in str(copy):
                raise ExemplaError(f"{printable(copy)} has a line break in its name. Use --null.")
        outputs.write_reports(result, progress)
    if as_json:
        print_json(result.to_dict() | outputs.written)
    elif outputs.as_list:
        print_paths(result.copies, null)
    else:
        _print_text(result)
        outputs.print_written()
    print_warnings(result.skipped, result.notes)


def _print_text(result: Duplicates) -> None:
    rows = [
        (nearby(copy), group.duplication(copy), in_bytes(group.bytes[copy]), nearby(group.original))
        for group in result.groups
        for copy in group.copies
    ]
    print_first_rows(("Copy", "Kind", "Size", "Original"), rows, left=(0, 1, 3))
    typer.echo(f"{result.headline}. Nothing was deleted.")
