"""Plots of the evaluations."""

import io
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from exempla.evaluation.exemplars import MethodScore
from exempla.evaluation.scenes import MatcherScore
from exempla.photos.formats import OUTPUT_COMMENT
from exempla.report.output import write_output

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


def plot_matchers(scores: Sequence[MatcherScore], title: str, path: Path) -> Path:
    """The scene paper's figure 3."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    figure.suptitle(title)
    ranks, curves = figure.subplots(1, 2)
    for at, score in enumerate(scores):
        bar = ranks.bar(at, score.anar, color=f"C{at}")
        ranks.bar_label(bar, fmt="{:.3f}", padding=3)
        curves.plot(score.curve.recall, score.curve.precision, ".-", label=score.matcher)
    ranks.set_xticks(range(len(scores)), [score.matcher for score in scores])
    ranks.set(ylabel="ANAR (lower is better)", ymargin=0.12)
    curves.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
    curves.legend(frameon=False, loc="lower left")
    for axes in (ranks, curves):
        axes.spines[["top", "right"]].set_visible(False)
    return write_figure(figure, path)


def write_figure(figure: Figure, path: Path) -> Path:
    encoded = io.BytesIO()
    figure.savefig(encoded, format="png", dpi=110, metadata={"Software": OUTPUT_COMMENT.decode()})
    return write_output(path, encoded.getvalue())
