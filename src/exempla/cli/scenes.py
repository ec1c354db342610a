"""`exempla scenes` and `exempla search`."""

from typing import Annotated

import typer

from exempla.cli import options
from exempla.cli.groups import with_option_groups
from exempla.cli.printing import nearby, print_json, print_table, print_warnings
from exempla.cli.results import Outputs
from exempla.cli.running import working
from exempla.text import printable


@with_option_groups
def scenes(
    sources: options.Sources,
    *,
    matcher: options.Matcher = options.MatcherName.AUTO,
    strictness: options.Strictness = 0.5,
    order: options.Order = options.OrderName.SIZE,
    reading: options.Reading,
    outputs: Outputs,
    settings: options.MatcherSettings,
) -> None:
    """Group the photos of one scene, pick the best shot of each, and write a report."""
    with working() as progress:
        from exempla import api

        outputs.check()
        result = api.group_scenes(
            options.paths_of(sources),
            matcher=settings.matchers([matcher])[0],
            strictness=strictness,
            order=order,
            progress=progress,
            **reading.arguments(),
        )
        outputs.write(result, progress)
    outputs.print(result)


@with_option_groups
def search(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="The photo to look for.")],
    sources: options.Sources,
    *,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many matches.")] = 10,
    matcher: options.Matcher = options.MatcherName.AUTO,
    reading: options.Reading,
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
            options.paths_of(sources),
            top,
            matcher=settings.matchers([matcher])[0],
            progress=progress,
            **reading.arguments(),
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
