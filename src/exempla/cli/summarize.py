"""`exempla summarize` and `exempla demo`."""

from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from exempla.cli import options
from exempla.cli.option_groups import with_option_groups
from exempla.cli.outputs import Outputs
from exempla.cli.path_lists import paths_of
from exempla.cli.printing import nearby, print_table
from exempla.cli.running import working

if TYPE_CHECKING:
    from exempla.api import Summary


class Method(StrEnum):
    FSAP = auto()
    AP = auto()
    KCENTERS = auto()


@with_option_groups
def summarize(
    sources: options.Sources,
    *,
    k: options.Count = 20,
    method: Annotated[
        Method, typer.Option(help="Fast sparse or exact affinity propagation, or k-centers.")
    ] = Method.FSAP,
    features: options.Features = None,
    embeddings: options.Embeddings = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH",
            help="A photo or folder that is already chosen. Counts towards K. Repeatable.",
        ),
    ] = None,
    never: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="A photo or folder to group, but not to choose. Repeatable."
        ),
    ] = None,
    order: options.Order = options.OrderName.SIZE,
    about: options.About = None,
    texts: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.csv", help="Also group by titles or captions: columns path and text."
        ),
    ] = None,
    text_weight: Annotated[
        float, typer.Option(min=0, max=1, metavar="0..1", help="How much the texts count.")
    ] = 0.4,
    per_folder: Annotated[
        bool, typer.Option("--per-folder", help="K for each folder. Exports keep the folders.")
    ] = False,
    source_options: options.SourceOptions,
    parquet: Annotated[
        Path | None,
        typer.Option(metavar="FILE.parquet", help="Write each photo's group and vector."),
    ] = None,
    outputs: Outputs,
) -> None:
    """Pick the K photos that stand for a collection, and write a report."""
    with working() as progress:
        from exempla import api

        outputs.check(others_asked=bool(parquet))
        if parquet:
            from exempla.export.tables import check_parquet

            check_parquet(parquet)
        summary = api.summarize(
            paths_of(sources),
            k,
            method=method,
            features=features,
            embeddings=embeddings,
            keep=paths_of(keep or []),
            never=paths_of(never or []),
            order=order,
            about=about,
            texts=texts,
            text_weight=text_weight,
            per_folder=per_folder,
            progress=progress,
            **source_options.arguments(),
        )
        outputs.write(summary, progress)
        outputs.save("parquet", parquet, summary.save_parquet)
    outputs.print(summary, lambda: _print_groups(summary))


def _print_groups(summary: Summary) -> None:
    rows = [(f"{len(group):,}", nearby(group.exemplar)) for group in summary.groups]
    print_table(("Photos", "Exemplar"), rows, left=[1])
    typer.echo(f"\n{summary.headline}.")


def demo(features: options.Features = None, out: options.Out = None) -> None:
    """Summarise sample photos, cut from openly licensed pictures."""
    from exempla.index import Index
    from exempla.photos.samples import SAMPLES, write_samples
    from exempla.report.output import writing

    folder = Index().path.with_name("samples")
    with writing(folder):
        write_samples(folder)
    summarize(sources=[str(folder)], k=len(SAMPLES), features=features, out=out)
