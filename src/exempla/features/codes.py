"""Local features as rows of bits, which are small to store and quick to compare."""

import numpy as np
from numpy.typing import NDArray

from exempla._base.arrays import Mask

type Codes = NDArray[np.uint64]


def packed(bits: Mask) -> Codes:
    """From (n_features, n_bits) to (n_features, n_bits / 64)."""
    return np.packbits(bits, axis=1).view("<u8")
