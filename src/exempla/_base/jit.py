"""The one way that kernels are compiled: lazily, cached on disk, and free of the GIL.

Numba notices an edit only in a cached kernel's own file, so kernels that call each other share one.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

_Function = TypeVar("_Function", bound=Callable[..., Any])

# An unsigned index spares Numba the test for a negative one, which also blocks vectorisation.
unsigned: Callable[[Any], Any] = np.uint64


def kernel(function: _Function, **options: Any) -> _Function:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(_Function, numba.njit(function, cache=True, **options))
    except RuntimeError:  # No folder is writable, so there can be no cache.
        return cast(_Function, numba.njit(function, **options))


def summing_kernel(function: _Function) -> _Function:
    """A kernel whose sums may be reordered to use vector units. Infinities keep their meaning."""
    return kernel(function, fastmath={"reassoc", "contract", "nsz"})


def awaits_caching(compiled: Any) -> bool:
    """Whether a kernel has a cache on disk, and is not in it yet."""
    folder = compiled.stats.cache_path
    return bool(folder) and not any(Path(folder).glob(f"*.{compiled.__name__}-*.nbi"))
