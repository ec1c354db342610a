"""Plots of the evaluations."""

import io
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from exempla.photos.formats import OUTPUT_COMMENT
from exempla.report.output import write_output
from exempla.tasks.evaluate_exemplars import MethodScore

MEASURES = {
    "seconds": "Seconds (lower is better)",
    "sum_of_distances": "Sum of distances (lower is better)",
    "diversity": "Diversity (higher is better)",
}


def plot_methods(scores: Sequence[MethodScore], title: str, path: Path) -> Path:
    figure = Figure(figsize=(12, 3.2), layout="constrained")
    figure.suptitle(title)
    names = [score.method for score in scores]
    for axes, (measure, label) in zip(
        figure.subplots(1, 3, sharey=True), MEASURES.items(), strict=True
    ):
        bars = axes.barh(
            names,
            [getattr(score, measure) for score in scores],
            color=[f"C{at}" for at in range(len(names))],
        )
        axes.bar_label(bars, fmt="{:.4g}", padding=3)
        axes.set(xlabel=label, xmargin=0.25, ylim=(len(names) - 0.5, -0.5))
        axes.spines[["top", "right"]].set_visible(False)
    return write_figure(figure, path)


def write_figure(figure: Figure, path: Path) -> Path:
    encoded = io.BytesIO()
    figure.savefig(encoded, format="png", dpi=110, metadata={"Software": OUTPUT_COMMENT.decode()})
    return write_output(path, encoded.getvalue())
