"""The array types that the layers pass to each other. Indices are int32, as kernels expect."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.signedinteger[Any]]
type Mask = NDArray[np.bool_]
type Pixels = NDArray[np.uint8]


def all_indices(size: int) -> Ints:
    return np.arange(size, dtype=np.int32)


def indices_where(mask: Mask) -> Ints:
    return np.flatnonzero(mask).astype(np.int32)
