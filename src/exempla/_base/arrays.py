"""The array types that the layers pass to each other. Indices are int32, as kernels expect."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]


def all_indices(size: int) -> Ints:
    return np.arange(size, dtype=np.int32)


def indices_where(mask: Mask) -> Ints:
    return np.flatnonzero(mask).astype(np.int32)
