"""What the hand-written LLVM gains over plain Numba."""

import numpy as np

from benchmarks.harness import faster, timed
from benchmarks.inputs import blobs
from exempla._base.arrays import all_indices
from exempla._base.jit import summing_kernel
from exempla.cluster.spaces.dense_kernels import SQUARED, padded_block, panels_of


@summing_kernel
def plain_block(points, rows):
    out = np.empty((len(rows), len(points)), np.float32)
    for column in range(len(points)):
        for at, row in enumerate(rows):
            total = np.float32(0)
            for feature in range(points.shape[1]):
                gap = points[row, feature] - points[column, feature]
                total += gap * gap
            out[at, column] = total
    return out


def tile_row(width):
    points, every = blobs(2000, width, dtype="f"), all_indices(2000)
    bands, panels = np.array_split(every, 32), panels_of(points, every)
    ours, plain = (
        timed(lambda block=block: [block(rows).shape for rows in bands], repeats=9, enough=60)
        for block in (
            lambda rows: padded_block(points, rows, panels, SQUARED),
            lambda rows: plain_block(points, rows),
        )
    )
    work = f"All distances among 2,000 points, d = {width}"
    return faster(work, ours.seconds, "plain loops", plain.seconds, 1)


def rows():
    yield from map(tile_row, (16, 384))
