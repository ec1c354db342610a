"""Nearest neighbours, exact among a few thousand points and approximate beyond."""

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices
from exempla._base.threads import in_threads
from exempla.cluster.graph import Graph, graph_of, grouped
from exempla.cluster.spaces import Space

_MOST_EXACT = 4000
_CELL_SIZE = 256
_CELLS_PER_POINT = 4
_PIVOTS_TRIED = 320
_MOST_ROWS = 512
_MOST_GUESTS = 768


def neighbours_among(
    space: Space, points: Ints, count: int, rng: np.random.Generator, *, exact: bool = False
) -> tuple[Ints, Floats]:
    """Each point's nearest among `points`, itself included, and their distances.

    Both are (n_points, count), padded with -1 at infinity.
    """
    if exact or space.precomputed or len(points) <= _MOST_EXACT:
        return space.nearest(points, points, count)

    # Random pivots divide the space into cells. A point is a resident of its nearest pivot's cell,
    # and a guest of the next few. It searches the residents and the guests of its own cell.
    cell_size = max(_CELL_SIZE, 4 * count)
    pivots = rng.choice(points, max(len(points) // cell_size, 1), replace=False)
    offsets, positions = grouped(_cells_of(space, points, pivots).T, space.size)
    nearest = np.empty((len(points), count), np.int32)
    distances = np.empty((len(points), count), space.dtype)

    def search(pivot: int) -> None:
        ranks, present = np.divmod(positions[offsets[pivot] : offsets[pivot + 1]], len(points))
        residents = present[ranks == 0]
        guests = present[len(residents) :][:_MOST_GUESTS]
        # In many dimensions a central pivot draws a large share of all points.
        for rows in np.array_split(residents, 1 + len(residents) // _MOST_ROWS):
            columns = points[np.concatenate([rows, guests])]
            nearest[rows], distances[rows] = space.nearest(points[rows], columns, count)

    list(in_threads(search, pivots.tolist()))
    return nearest, distances


def careful_neighbours(
    space: Space, points: Ints, count: int, rng: np.random.Generator, most_exact: int
) -> tuple[Ints, Floats]:
    """Like `neighbours_among`, for a caller to whom a point with a poor list would seem an outlier.

    Some points land in the wrong cell, as do others like them. So the third of the points whose
    lists reach farthest search again among themselves.
    """
    is_few = len(points) <= most_exact
    nearest, distances = neighbours_among(space, points, count, rng, exact=is_few)
    if not is_few:
        rows = np.sort(np.argsort(distances[:, -1])[-(len(points) // 3) :])
        again = careful_neighbours(space, points[rows], count, rng, most_exact)
        both, apart = np.hstack([nearest[rows], again[0]]), np.hstack([distances[rows], again[1]])
        apart[:, count:][(again[0][:, :, None] == nearest[rows, None, :]).any(axis=2)] = np.inf
        best = all_indices(len(rows))[:, None], np.argsort(apart, axis=1, kind="stable")[:, :count]
        nearest[rows], distances[rows] = np.where(apart[best] < np.inf, both[best], -1), apart[best]
    return nearest, distances


def _cells_of(space: Space, points: Ints, pivots: Ints) -> Ints:
    """(n_points, _CELLS_PER_POINT): each point's nearest pivots.

    With many pivots, a point first finds its nearest among a few, and tries only those near that.
    """
    if len(pivots) <= 2 * _PIVOTS_TRIED:
        return space.nearest(points, pivots, _CELLS_PER_POINT)[0]
    few, cells = pivots[::32], np.empty((len(points), _CELLS_PER_POINT), np.int32)
    offsets, positions = grouped(space.nearest(points, few, 1)[0], space.size)
    for pivot, tried in zip(few, space.nearest(few, pivots, _PIVOTS_TRIED)[0], strict=True):
        rows = positions[offsets[pivot] : offsets[pivot + 1]]
        cells[rows] = space.nearest(points[rows], tried, _CELLS_PER_POINT)[0]
    return cells


def symmetric_graph(space: Space, sources: Ints, targets: Ints, distances: Floats) -> Graph:
    """The graph of these edges and their reverses."""
    linked = distances < np.inf
    sources, targets, distances = sources[linked], targets[linked], distances[linked]
    backwards = distances if space.symmetric else space.pairs(targets, sources)
    return graph_of(
        space.size,
        np.concatenate([sources, targets]),
        np.concatenate([targets, sources]),
        np.concatenate([distances, backwards]),
    )


def neighbour_graph(
    space: Space, count: int, rng: np.random.Generator, *, exact: bool = False
) -> Graph:
    """Link two points when either is among the other's `count` nearest."""
    points, width = all_indices(space.size), min(count + 1, space.size)
    nearest, distances = neighbours_among(space, points, width, rng, exact=exact)
    return symmetric_graph(space, np.repeat(points, width), nearest.ravel(), distances.ravel())
