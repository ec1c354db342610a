"""`exempla scenes`."""

from collections import Counter
from typing import TYPE_CHECKING

import typer

from exempla.cli import options
from exempla.cli.option_groups import with_option_groups
from exempla.cli.outputs import Outputs
from exempla.cli.path_lists import paths_of
from exempla.cli.printing import nearby, print_first_rows, tallied
from exempla.cli.running import working

if TYPE_CHECKING:
    from exempla.api import Scenes


@with_option_groups
def scenes(
    sources: options.Sources,
    *,
    matcher: options.Matcher = options.MatcherName.AUTO,
    strictness: options.Strictness = 0.5,
    order: options.Order = options.OrderName.SIZE,
    about: options.About = None,
    source_options: options.SourceOptions,
    outputs: Outputs,
    settings: options.MatcherSettings,
) -> None:
    """Group the photos of one scene, pick the best shot of each, and write a report."""
    with working() as progress:
        from exempla import api

        outputs.check()
        result = api.group_scenes(
            paths_of(sources),
            matcher=settings.matchers([matcher])[0],
            strictness=strictness,
            order=order,
            about=about,
            progress=progress,
            **source_options.arguments(),
        )
        outputs.write(result, progress)
    outputs.print(result, lambda: _print_groups(result))


def _print_groups(result: Scenes) -> None:
    rows = [
        (f"{len(group):,}", nearby(group.exemplar), group.reason)
        for group in result.groups
        if len(group) > 1
    ]
    print_first_rows(("Photos", "Best shot", "Why"), rows, left=(1, 2))
    alone = len(result.groups) - len(rows)
    typer.echo(f"{result.headline}{f', {alone:,} of them with one take' if alone else ''}.")
    if kinds := Counter(kind for group in result.groups for kind in group.kinds.values()):
        typer.echo(f"Among them: {tallied(kinds)}.")
