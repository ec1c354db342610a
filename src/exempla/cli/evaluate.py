"""`exempla evaluate`."""

from dataclasses import asdict
from typing import Annotated

import typer

from exempla._base.meter import meter
from exempla._base.text import counted, printable
from exempla.cli import options
from exempla.cli.option_groups import with_option_groups
from exempla.cli.path_lists import paths_of
from exempla.cli.printing import print_json, print_table, print_warnings

app = typer.Typer(
    no_args_is_help=True, help="Measure the methods on your photos, as the papers do."
)


@app.command()
@with_option_groups
def exemplars(
    sources: options.Sources,
    *,
    k: options.Count = 20,
    features: options.Features = None,
    embeddings: options.Embeddings = None,
    source_options: options.SourceOptions,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Compare FSAP, exact AP and k-centers by time, sum of distances and diversity."""
    plot = None
    with meter() as progress:
        from exempla.api import Library
        from exempla.evaluation.exemplars import evaluate_exemplars
        from exempla.report.documents import document

        paths, others = paths_of(sources), source_options.arguments()
        with Library(
            paths, features=features, embeddings=embeddings, progress=progress, **others
        ) as library:
            result = evaluate_exemplars(library, k)
        title = f"{counted(result.k, 'exemplar')} of {counted(result.stats.photos, 'photo')}"
        if out or not as_json:
            from exempla.report.plots import plot_methods

            plot = plot_methods(
                result.methods, title, (out or options.DEFAULT_OUT) / "exemplars.png"
            )
    if as_json:
        methods = list(map(asdict, result.methods))
        print_json(
            document(result.skipped, result.stats, k=result.k, methods=methods, notes=result.notes)
        )
    else:
        rows = [
            (
                row.method,
                f"{row.seconds:.4f}",
                f"{row.sum_of_distances:.2f}",
                f"{row.diversity:.4f}",
            )
            for row in result.methods
        ]
        print_table(("Method", "Seconds", "Sum of distances", "Diversity"), rows, left=[0])
        typer.echo(f"\n{title}.\nPlot: {printable(plot)}")
    print_warnings(result.skipped, result.notes)


@app.command()
@with_option_groups
def scenes(
    folder: Annotated[
        str, typer.Argument(metavar="FOLDER", help="With one subfolder for each scene.")
    ],
    *,
    matcher: Annotated[
        list[options.MatcherName] | None,
        typer.Option(
            metavar="|".join(options.MatcherName),
            help=f"{options.MATCHER_HELP} Name several for a plot.  [default: auto]",
        ),
    ] = None,
    strictness: options.Strictness = 0.5,
    source_options: options.SourceOptions,
    out: options.Out = None,
    as_json: options.Json = False,
    settings: options.MatcherSettings,
) -> None:
    """Score matchers by lost scenes, extra picks, ANAR, mAP, B-cubed F1, precision and recall."""
    plot, names = None, list(dict.fromkeys(matcher or [options.MatcherName.AUTO]))
    with meter() as progress:
        from exempla.evaluation.scenes import evaluate_scenes
        from exempla.report.documents import document

        matchers, others = settings.matchers(names), source_options.arguments()
        result = evaluate_scenes(folder, matchers, strictness, progress=progress, **others)
        title = f"{counted(result.stats.photos, 'photo')} of {counted(result.scenes, 'scene')}"
        if out or (len(names) > 1 and not as_json):
            from exempla.report.plots import plot_matchers

            plot = plot_matchers(result.scores, title, (out or options.DEFAULT_OUT) / "scenes.png")
    if as_json:
        scores = [
            asdict(row)
            | {"curve": row.curve._asdict()}
            | {"libraries": {name: cut._asdict() for name, cut in row.libraries.items()}}
            for row in result.scores
        ]
        print_json(document(result.skipped, result.stats, **scores[0], matchers=scores))
    else:
        rows = [
            (
                row.matcher,
                *(f"{cut.lost:.1%}" for cut in row.libraries.values()),
                f"{row.extra:.2f}",
                f"{row.anar:.4f}",
                f"{row.map:.3f}",
                f"{row.bcubed_f1:.3f}",
                *(f"{row.curve.precision_at(recall):.3f}" for recall in (0.5, 0.9)),
            )
            for row in result.scores
        ]
        header = ["Matcher", "Lost: lone", "half", "whole", "Extra", "ANAR", "mAP", "B-cubed F1"]
        header += ["Precision at recall 0.5", "at 0.9"]
        print_table(header, rows, left=[0])
        typer.echo(f"\n{title}." + (f"\nPlot: {printable(plot)}" if plot else ""))
    print_warnings(result.skipped)
