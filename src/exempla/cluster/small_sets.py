"""Affinity propagation with the mean similarity as the preference, on many small sets at once."""

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices
from exempla.cluster.graph import Graph, graph_of, grouped
from exempla.cluster.propagation import Schedule, bands_of, propagate
from exempla.cluster.spaces import Space

# Made for speed: a run ends once the number of exemplars holds still.
_SCHEDULE = Schedule(0.6, max_iter=60, convergence_iter=4, slack=0.01, nudge=1e-3, min_iter=14)
_NEAREST = 24
_SAMPLE = 64


def exemplars_among(space: Space, weights: Floats) -> Ints:
    """(n_points,): each one's exemplar, among its nearest points. The mean is of a sample."""
    points, width = all_indices(space.size), min(_NEAREST, space.size)
    nearest, distances = space.nearest(points, points, width)
    graph = Graph(
        np.arange(space.size + 1) * (width - 1), nearest[:, 1:].ravel(), distances[:, 1:].ravel()
    )
    sample = points[:: 1 + space.size // _SAMPLE]
    mean = space.block(sample, points).sum() / (len(sample) * max(space.size - 1, 1))
    return _exemplars(graph, weights, np.full(space.size, float(mean)))


def exemplars_in_each_set(space: Space, sets: Ints) -> Ints:
    """(n_points,): each one's exemplar among the points with its number in `sets`.

    The sets are the unlinked parts of one graph, so one run serves all, each with its own mean.
    """
    offsets, members = grouped(sets, int(sets.max()) + 1)
    sizes = np.diff(offsets)
    lengths = sizes[sets]
    rows = np.repeat(all_indices(space.size), lengths)
    starts = offsets[sets] - (np.cumsum(lengths) - lengths)
    columns = members[np.repeat(starts, lengths) + np.arange(len(rows))]
    distances = space.pairs(rows, columns)
    means = np.bincount(sets[rows], distances) / np.maximum(sizes * (sizes - 1), 1)
    graph = graph_of(space.size, rows, columns, distances)
    return _exemplars(graph, np.ones(space.size), means[sets])


def _exemplars(graph: Graph, weights: Floats, prices: Floats) -> Ints:
    # A point with no edge has no rival, and its messages would be infinite.
    return graph.cover(propagate(bands_of(graph), weights, -prices, _SCHEDULE).is_exemplar)
