"""`exempla search`."""

from typing import Annotated

import typer

from exempla._base.text import printable
from exempla.cli import options
from exempla.cli.option_groups import with_option_groups
from exempla.cli.path_lists import paths_of
from exempla.cli.printing import nearby, print_json, print_table, print_warnings
from exempla.cli.running import working


@with_option_groups
def search(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="The photo to look for.")],
    sources: options.Sources,
    *,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many matches.")] = 10,
    matcher: options.Matcher = options.MatcherName.AUTO,
    source_options: options.SourceOptions,
    out: options.Out = None,
    as_json: options.Json = False,
    settings: options.MatcherSettings,
) -> None:
    """Rank the photos of the query's scene first, and say which are confident matches."""
    out = out or (None if as_json else options.DEFAULT_OUT / "search")
    with working() as progress:
        from exempla import api

        if out:
            from exempla.report.folder import check_folder

            check_folder(out)
        result = api.search(
            query,
            paths_of(sources),
            top,
            matcher=settings.matchers([matcher])[0],
            progress=progress,
            **source_options.arguments(),
        )
        report = {"report": str(result.save_report(out, progress=progress))} if out else {}
    if as_json:
        print_json(result.to_dict() | report)
    else:
        rows = [
            (f"{match.score:.3f}", "yes" if match.confident else "no", nearby(match.photo))
            for match in result.matches
        ]
        print_table(("Score", "Confident", "Photo"), rows, left=(1, 2))
        typer.echo(f"\n{result.headline}.\nReport: {printable(report['report'])}")
    print_warnings(result.skipped, result.notes)
