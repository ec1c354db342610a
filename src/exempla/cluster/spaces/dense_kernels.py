"""Kernels for distances between dense vectors.

They sum differences, not a matrix product's norms and dot products: a product cancels digits
between close points, has no Manhattan form, and rounds by the thread count.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from exempla.arrays import Floats, Ints
from exempla.jit import kernel, summing_kernel

SQUARED, EUCLIDEAN, MANHATTAN = range(3)

# Four rows against two vector registers of columns keep eight sums in flight, which fills the
# floating-point pipes and spills no register.
_TILE_ROWS = 4
_PANEL_BYTES = 128 if binding.get_host_cpu_features().get("avx512f") else 64


def panels_of(points: Floats, columns: Ints) -> Floats:
    """The chosen points, transposed in panels as wide as one tile."""
    width = _PANEL_BYTES // points.itemsize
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


def _tile_summing(absolute: bool) -> Any:
    """Build `tile(points, rows, panels, panel, out, top)`, which fills one tile of `out`.

    It is spelled in vector operations because the compiler will not keep a tile in registers when
    given loops.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        points, panels, out = (
            context.make_array(signature.args[at])(context, builder, arguments[at])
            for at in (0, 2, 4)
        )
        rows, panel, top = cgutils.unpack_tuple(builder, arguments[1]), arguments[3], arguments[5]
        dtype = signature.args[0].dtype
        width = _PANEL_BYTES * 8 // dtype.bitwidth
        vector = ir.VectorType(context.get_value_type(dtype), width)
        features, out_width = (builder.extract_value(array.shape, 1) for array in (points, out))

        def address(array: Any, row: Any, stride: Any, column: Any) -> Any:
            return builder.gep(array.data, [builder.add(builder.mul(row, stride), column)])

        def call(name: str, *operands: Any) -> Any:
            kind = ir.FunctionType(vector, [vector] * len(operands))
            name = f"llvm.{name}.v{width}f{dtype.bitwidth}"
            return builder.call(
                cgutils.get_or_insert_function(builder.module, kind, name), operands
            )

        def broadcast(value: Any) -> Any:
            first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), width)(None))

        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        with cgutils.for_range(builder, features) as loop:
            line = builder.add(builder.mul(panel, features), loop.index)
            source = address(panels, line, top.type(width), top.type(0))
            columns = builder.load(builder.bitcast(source, vector.as_pointer()), align=4)
            for row, total in zip(rows, sums, strict=True):
                value = builder.load(address(points, row, features, loop.index))
                gap, so_far = builder.fsub(columns, broadcast(value)), builder.load(total)
                if absolute:
                    builder.store(builder.fadd(so_far, call("fabs", gap)), total)
                else:
                    builder.store(call("fmuladd", gap, gap, so_far), total)
        left = builder.mul(panel, top.type(width))
        for offset, total in enumerate(sums):
            target = address(out, builder.add(top, top.type(offset)), out_width, left)
            builder.store(
                builder.load(total), builder.bitcast(target, vector.as_pointer()), align=4
            )

    def tile(_: Any, points: Any, rows: Any, panels: Any, panel: Any, out: Any, top: Any) -> Any:
        rows = types.UniTuple(types.intp, _TILE_ROWS)
        return types.void(points, rows, panels, types.intp, out, types.intp), generate

    return intrinsic(tile)


_squared_tile, _absolute_tile = _tile_summing(absolute=False), _tile_summing(absolute=True)


def padded_block(points: Floats, rows: Ints, panels: Floats, metric: int) -> Floats:
    """Distances from `rows` to the packed columns, padded to whole tiles."""
    height = -(-len(rows) // _TILE_ROWS) * _TILE_ROWS
    out = np.empty((height, panels.shape[0] * panels.shape[2]), points.dtype)
    _fill_block(points, rows, panels, metric, out)
    return out


@kernel
def _fill_block(points: Floats, rows: Ints, panels: Floats, metric: int, out: Floats) -> None:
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
                    _absolute_tile(points, four, panels, panel, out, top)
                else:
                    _squared_tile(points, four, panels, panel, out, top)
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
