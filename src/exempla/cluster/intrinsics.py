"""The only hand-written LLVM: the innermost loop of distances between dense vectors.

`python -m benchmarks intrinsics` shows what it gains over plain loops.

Numba does not notice an edit of this file, so delete its cached kernels after one.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _tile_summing(absolute: bool) -> Any:
    """Build `tile(points, rows, panels, panel, out, top, lanes)`, which fills one tile of `out`.

    A tile has the distances from four `rows` of `points` to the columns of one panel. `lanes` is a
    tuple with an item for each of those columns: its length is part of its type, so each width is
    compiled and cached apart.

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
        width = len(signature.args[6])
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

    def tile(
        _: Any, points: Any, rows: Any, panels: Any, panel: Any, out: Any, top: Any, lanes: Any
    ) -> Any:
        rows = types.UniTuple(types.intp, len(rows))
        return types.void(points, rows, panels, types.intp, out, types.intp, lanes), generate

    return intrinsic(tile)


squared_tile, absolute_tile = _tile_summing(absolute=False), _tile_summing(absolute=True)
