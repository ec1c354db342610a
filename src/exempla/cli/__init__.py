"""The `exempla` command. Each command imports its work itself, so that help stays quick."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from exempla import __version__
from exempla.cli import audit, duplicates, evaluate, index, scenes, search, serve, summarize
from exempla.cli.program import Program

app = typer.Typer(
    cls=Program,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(summarize.summarize)
app.command()(scenes.scenes)
app.command()(duplicates.duplicates)
app.command()(search.search)
app.command()(search.find)
app.command()(audit.audit)
app.command()(serve.serve)
app.command()(summarize.demo)
app.command()(index.index)
app.add_typer(evaluate.app, name="evaluate")
app.add_typer(index.cache, name="cache")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"exempla {__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Turn too many photos into the few that stand for the rest."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Photos run side by side, so a library's own threads would only get in the way.
    for variable in ("OPENCV_FOR_THREADS_NUM", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # A command makes an object for each photo and few cycles, so frequent collection is wasted.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)  # The last collection, of all modules, takes a tenth of a second.
