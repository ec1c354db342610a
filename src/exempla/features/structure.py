"""Whether anything stands out in a picture, and whether any part of it is sharp."""

import numpy as np

from exempla._base.arrays import Floats
from exempla._base.jit import summing_kernel, unsigned
from exempla.features import Extractor
from exempla.photos.picture import Picture

SCALES = 4  # Each is half the size of the last.
_BLOCK = 8
# For each scale, in levels: the median over its blocks, the ninth decile and the highest.
RECORD = np.dtype([("spots", "<f2", (SCALES, 3)), ("corners", "<f2", (SCALES, 3))])


class Structure(Extractor):
    """A spot is a pixel that differs from its neighbours, as a star does.

    A corner changes in every direction. A shake leaves edges along its path, but no corners.
    """

    key, dtype = "structure-1", RECORD

    def extract(self, picture: Picture) -> bytes:
        grey, found = picture.image.convert("F"), np.zeros((2, SCALES, 3))
        for scale in range(SCALES if min(grey.size) > 2 else 0):
            blocks = np.zeros((2, *((side - 3) // _BLOCK + 1 for side in grey.size[::-1])))
            _measure_blocks(np.asarray(grey), blocks[0], blocks[1])
            ranked = np.sort(blocks.reshape(2, -1))
            found[:, scale] = ranked[:, [ranked.shape[1] // 2, ranked.shape[1] * 9 // 10, -1]]
            grey = grey.reduce(2) if min(grey.size) > 2 * _BLOCK else grey
        return np.array(tuple(found), RECORD).tobytes()


@summing_kernel
def _measure_blocks(levels: Floats, spots: Floats, corners: Floats) -> None:
    """A block's corner strength is the root of its structure tensor's smaller eigenvalue."""
    height, width = levels.shape
    for row in range(spots.shape[0]):
        for column in range(spots.shape[1]):
            across = down = both = spot = np.float32(0)
            for y in range(1 + row * _BLOCK, min(1 + (row + 1) * _BLOCK, height - 1)):
                above, line, below = levels[y - 1], levels[y], levels[y + 1]
                for x in range(1 + column * _BLOCK, min(1 + (column + 1) * _BLOCK, width - 1)):
                    left, right = line[unsigned(x - 1)], line[unsigned(x + 1)]
                    up, under = above[unsigned(x)], below[unsigned(x)]
                    across += (right - left) ** 2
                    down += (under - up) ** 2
                    both += (right - left) * (under - up)
                    around = (left + right + up + under) / np.float32(4)
                    spot = max(spot, abs(line[unsigned(x)] - around))
            smaller = (across + down - np.sqrt((across - down) ** 2 + 4 * both**2)) / 2
            spots[row, column] = spot
            corners[row, column] = np.sqrt(max(smaller, 0)) / (2 * _BLOCK)
