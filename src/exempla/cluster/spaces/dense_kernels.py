"""Kernels for distances between dense vectors.

They sum differences, not a matrix product's norms and dot products: a product cancels digits
between close points, has no Manhattan form, and rounds by the thread count.
"""

from functools import cache
from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla._base.jit import intrinsic_named, kernel, summing_kernel

SQUARED, EUCLIDEAN, MANHATTAN = range(3)


# Four rows against two vector registers of columns keep eight sums in flight, which fills the
# floating-point pipes and spills no register.
_TILE_ROWS = 4
squared_tile = intrinsic_named("exempla.cluster.intrinsics:squared_tile")
absolute_tile = intrinsic_named("exempla.cluster.intrinsics:absolute_tile")


@cache
def panel_bytes() -> int:
    """Two of this processor's vector registers. Any width gives the same distances."""
    from llvmlite import binding

    return 128 if binding.get_host_cpu_features().get("avx512f") else 64


def panels_of(points: Floats, columns: Ints) -> Floats:
    """The chosen points in panels as wide as one tile: (n_panels, n_features, width)."""
    width = panel_bytes() // points.itemsize
    panels = np.zeros((-(-len(columns) // width), points.shape[1], width), points.dtype)
    _pack(points, columns, panels)
    return panels


@kernel
def _pack(points: Floats, columns: Ints, panels: Floats) -> None:
    width = panels.shape[2]
    for position in range(len(columns)):
        point, panel, lane = points[columns[position]], panels[position // width], position % width
        for feature in range(len(point)):
            panel[feature, lane] = point[feature]


def padded_block(points: Floats, rows: Ints, panels: Floats, metric: int) -> Floats:
    """(n_rows, n_columns) distances to the panels' columns, padded to whole tiles."""
    height = -(-len(rows) // _TILE_ROWS) * _TILE_ROWS
    out = np.empty((height, panels.shape[0] * panels.shape[2]), points.dtype)
    _fill_block(points, rows, panels, (0,) * panels.shape[2], metric, out)
    return out


@kernel
def _fill_block(
    points: Floats, rows: Ints, panels: Floats, lanes: Any, metric: int, out: Floats
) -> None:
    last = len(rows) - 1
    # A band of rows stays in the cache while the panels stream past it.
    for band in range(0, len(rows), 64):
        end = min(band + 64, len(rows))
        for panel in range(len(panels)):
            for top in range(band, end, _TILE_ROWS):
                four = (
                    rows[top],
                    rows[min(top + 1, last)],
                    rows[min(top + 2, last)],
                    rows[min(top + 3, last)],
                )
                if metric == MANHATTAN:
                    absolute_tile(points, four, panels, panel, out, top, lanes)
                else:
                    squared_tile(points, four, panels, panel, out, top, lanes)
        if metric == EUCLIDEAN:
            for row in range(band, end):
                line = out[row]
                for column in range(len(line)):
                    line[column] = np.sqrt(line[column])


@summing_kernel
def fill_pairs(points: Floats, rows: Ints, columns: Ints, metric: int, out: Floats) -> None:
    for pair in range(len(rows)):
        row, column = np.uint32(rows[pair]), np.uint32(columns[pair])
        total = points.dtype.type(0)
        if metric == MANHATTAN:
            for feature in range(points.shape[1]):
                total += abs(points[row, feature] - points[column, feature])
        else:
            for feature in range(points.shape[1]):
                gap = points[row, feature] - points[column, feature]
                total += gap * gap
        out[pair] = np.sqrt(total) if metric == EUCLIDEAN else total
