"""`exempla search` and `exempla find`."""

from typing import TYPE_CHECKING, Annotated

import typer

from exempla.cli import options
from exempla.cli.option_groups import with_option_groups
from exempla.cli.outputs import Outputs
from exempla.cli.path_lists import paths_of
from exempla.cli.printing import nearby, print_table
from exempla.cli.running import working

if TYPE_CHECKING:
    from exempla.results.matches import Ranking

_Top = Annotated[int, typer.Option(min=1, metavar="N", help="How many matches.")]


@with_option_groups
def search(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="The photo to look for.")],
    sources: options.Sources,
    *,
    top: _Top = 10,
    matcher: options.Matcher = options.MatcherName.AUTO,
    source_options: options.SourceOptions,
    outputs: Outputs,
    settings: options.MatcherSettings,
) -> None:
    """Rank the photos of the query's scene first. The confident matches are the picks."""
    with working() as progress:
        from exempla import api

        outputs.check(default_out=options.DEFAULT_OUT / "search")
        result = api.search(
            query,
            paths_of(sources),
            top,
            matcher=settings.matchers([matcher])[0],
            progress=progress,
            **source_options.arguments(),
        )
        outputs.write(result, progress)
    outputs.print(result, lambda: _print_matches(result))


@with_option_groups
def find(
    words: Annotated[str, typer.Argument(metavar="WORDS", help="What the photos show, in quotes.")],
    sources: options.Sources,
    *,
    top: _Top = 10,
    source_options: options.SourceOptions,
    outputs: Outputs,
) -> None:
    """Rank photos by words, each scene once. The confident matches are the picks.

    The first use downloads a model of 1.5 GB.
    """
    with working() as progress:
        from exempla import api

        outputs.check(default_out=options.DEFAULT_OUT / "find")
        paths = paths_of(sources)
        result = api.find(words, paths, top, progress=progress, **source_options.arguments())
        outputs.write(result, progress)
    outputs.print(result, lambda: _print_matches(result))


def _print_matches(result: Ranking) -> None:
    rows = [
        (f"{match.score:.3f}", "yes" if match.confident else "no", nearby(match.photo))
        for match in result.matches
    ]
    print_table(("Score", "Confident", "Photo"), rows, left=(1, 2))
    typer.echo(f"\n{result.headline}.")
