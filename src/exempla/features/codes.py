"""Local features as 384 bits each, which are small to store and quick to compare."""

import numpy as np
from numpy.typing import NDArray

from exempla.arrays import Mask

WORDS = 6


def packed(bits: Mask) -> NDArray[np.uint64]:
    return np.packbits(bits.reshape(-1, 64 * WORDS), axis=1).view("<u8")


def codes_of(value: bytes) -> NDArray[np.uint64]:
    return np.frombuffer(value, "<u8").reshape(-1, WORDS)
