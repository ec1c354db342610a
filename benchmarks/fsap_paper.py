"""Redraw the FSAP paper's figures 1 and 3(a), on uniform points in a rectangle."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.harness import Figures, seconds, timed
from benchmarks.inputs import uniform
from exempla import AffinityPropagation, FastSparseAffinityPropagation
from exempla.cluster.fsap import first_stage
from exempla.cluster.problem import Problem
from exempla.cluster.spaces import space_of
from exempla.report.plots import write_figure

METHODS = {
    "Exact AP": AffinityPropagation(n_clusters=30, affinity="l2"),
    "FSAP as printed": FastSparseAffinityPropagation(30, improved=False),
    "FSAP": FastSparseAffinityPropagation(30),
}
IN_THE_PAPER = {"Exact AP": "146.69 s", "FSAP as printed": "22.52 s, 252 candidates"}
SIZES = range(500, 3501, 500)


def draw(axes, title, points, exemplars, labels):
    axes.scatter(*points.T, c=labels * 7 % 20, cmap="tab20", s=5)
    axes.scatter(*points[exemplars].T, c="black", marker="x", s=22, linewidths=1)
    axes.set(title=f"{title}: {len(exemplars)}", xticks=[], yticks=[])


def rows():
    figure = Figure(figsize=(11, 6), layout="constrained")
    panels = figure.subplot_mosaic(
        [["Exact AP", "first", "time"], ["FSAP", "FSAP as printed", "time"]]
    )
    points = uniform(2000) * [4, 3]
    candidates = first_stage(Problem.of(space_of(points)), 30)
    draw(panels["first"], "FSAP's first stage", points, candidates.exemplars, candidates.labels)
    for name, model in METHODS.items():
        times = [
            timed(
                lambda size=size, model=model: model.fit(uniform(size) * [4, 3]), repeats=3
            ).seconds
            for size in SIZES
        ]
        panels["time"].plot(SIZES, times, "o-", label=name)
        model.fit(points)
        draw(panels[name], name, points, model.cluster_centers_indices_, model.labels_)
        distances = ((points - model.cluster_centers_[model.labels_]) ** 2).sum(axis=1) ** 0.5
        time = seconds(times[SIZES.index(2000)]) + f", {len(candidates.exemplars)} candidates" * (
            name == "FSAP as printed"
        )
        yield Figures(
            {
                "2,000 points to 30 exemplars": name,
                "Time": time,
                "Sum of distances": f"{distances.sum():.1f}",
                "In the paper (2008)": IN_THE_PAPER.get(name, ""),
            }
        )
    panels["time"].set(xlabel="Points", ylabel="Seconds to 30 exemplars", yscale="log")
    panels["time"].legend()
    write_figure(figure, Path(__file__).parents[1] / "docs" / "fsap-paper.png")
