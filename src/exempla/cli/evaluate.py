"""`exempla evaluate`."""

from dataclasses import asdict

import typer

from exempla.cli import options
from exempla.cli.printing import errors_as_exits, print_json, print_table, print_warnings
from exempla.report.meter import meter
from exempla.report.text import counted, printable

app = typer.Typer(
    no_args_is_help=True, help="Measure the methods on your photos, as the papers do."
)


@app.command()
def exemplars(
    sources: options.Sources,
    k: options.Count = 20,
    features: options.Features = None,
    embeddings: options.Embeddings = None,
    exclude: options.Exclude = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Compare FSAP, exact AP and k-centers by time, sum of distances and diversity."""
    plot = None
    with errors_as_exits(), meter() as progress:
        from exempla.report.documents import document
        from exempla.tasks.evaluate_exemplars import evaluate_exemplars

        result = evaluate_exemplars(
            options.paths_of(sources),
            k,
            features=features,
            embeddings=embeddings,
            exclude=exclude or (),
            progress=progress,
        )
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
        print_table(("Method", "Seconds", "Sum of distances", "Diversity"), rows, left=0)
        typer.echo(f"\n{title}.\nPlot: {printable(plot)}")
    print_warnings(result.skipped, result.notes)
