"""The one way that kernels are compiled: on first use, cached on disk, and free of the GIL.

Importing Numba takes longer than a command whose answers are in the index, so that waits too.
Numba notices an edit only in a cached kernel's own file, so kernels that call each other share one.
"""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

import numpy as np

# An unsigned index spares Numba the test for a negative one, which also blocks vectorisation.
unsigned: Callable[[Any], Any] = np.uint64
_making = threading.RLock()


class _Deferred:
    """Stands for one of Numba's functions, which is made when it is first needed."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make, self._made = make, None

    def __call__(self, *arguments: Any) -> Any:
        return (self._made or self.made())(*arguments)

    def made(self) -> Any:
        with _making:
            self._made = self._made or self._make()
        return self._made


def kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    return cast(Function, _Deferred(partial(_dispatcher_for, function, options)))


def summing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel whose sums may be reordered to use vector units. Infinities keep their meaning."""
    return kernel(function, fastmath={"reassoc", "contract", "nsz"})


def intrinsic_named(name: str) -> Any:
    """For kernels to call. `name` is "module:function", and that module may import Numba."""
    return _Deferred(partial(resolve_name, name))


def awaits_caching(compiled: Any) -> bool:
    """Whether a kernel has a cache on disk, and is not in it yet."""
    folder = (dispatcher := compiled.made()).stats.cache_path
    return bool(folder) and not any(Path(folder).glob(f"*.{dispatcher.__name__}-*.nbi"))


def _dispatcher_for(function: Any, options: dict[str, Any]) -> Any:
    from exempla._base.kernel_cache import cached_dispatcher

    # Numba must find its own functions under the names that this one calls.
    for name in function.__code__.co_names:
        if isinstance(callee := function.__globals__.get(name), _Deferred):
            function.__globals__[name] = callee.made()
    usual = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cached_dispatcher(function, **options, **usual)
