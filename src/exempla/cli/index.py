"""`exempla index` and `exempla cache`."""

from dataclasses import asdict
from typing import Annotated

import typer

from exempla._base.meter import meter
from exempla._base.text import counted, printable
from exempla.cli import options
from exempla.cli.option_groups import with_option_groups
from exempla.cli.path_lists import paths_of
from exempla.cli.printing import print_json, print_table, print_warnings

cache = typer.Typer(no_args_is_help=True, help="Look at, prune or clear the index.")


@with_option_groups
def index(
    sources: options.Sources,
    *,
    features: options.Features = None,
    matcher: Annotated[
        options.MatcherName | None,
        typer.Option(
            metavar="|".join(options.MatcherName),
            help="Also find the keypoints that `scenes` and `search` need with this.",
        ),
    ] = None,
    words: Annotated[
        bool,
        typer.Option("--words", help="Also do what `find` and --about need. A 1.5 GB download."),
    ] = False,
    source_options: options.SourceOptions,
    as_json: options.Json = False,
) -> None:
    """Read photos into the index ahead of time, so that other commands are quick."""
    with meter() as progress:
        from exempla.index import Index
        from exempla.report.documents import document
        from exempla.tasks.indexing import index_photos

        paths, others = paths_of(sources), source_options.arguments()
        result = index_photos(Index(), paths, features, matcher, progress, words=words, **others)
    if as_json:
        print_json(document(result.skipped, result.stats))
    else:
        typer.echo(
            f"Indexed {counted(result.stats.photos, 'photo')}, "
            f"{result.stats.decoded:,} of them new."
        )
    print_warnings(result.skipped, result.notes)


@cache.command()
def info(as_json: options.Json = False) -> None:
    """Show where the index is, and what it holds."""
    from exempla.index import Index, upkeep

    found = upkeep.describe(Index())
    if as_json:
        print_json(asdict(found))
        return
    typer.echo(
        f"{printable(found.path)}\n{found.bytes / 1e6:,.1f} MB, {counted(found.files, 'file')}\n"
    )
    print_table(
        ("Photos", "Feature"),
        [(f"{count:,}", name) for name, count in found.features.items()],
        left=[1],
    )


@cache.command()
def prune() -> None:
    """Forget deleted photos and outdated features. Photos on an unplugged drive stay."""
    from exempla.index import Index
    from exempla.tasks.pruning import prune_index

    typer.echo(f"Forgot {counted(prune_index(Index()), 'deleted file')}.")


@cache.command()
def clear() -> None:
    """Delete the index. Photos and models stay."""
    from exempla.index import Index, upkeep

    upkeep.clear(Index())
    typer.echo("The index is empty.")
