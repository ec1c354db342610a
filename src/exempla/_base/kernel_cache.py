"""Load compiled kernels from disk without starting Numba's compiler.

Numba sets up all of its compiler before it looks in its cache, which takes a third of a second.
This reaches into its cache to skip that, and is why its version has an upper bound.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


def cached_dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = numba.njit(function, **options)
    with suppress(RuntimeError):  # No folder is writable, so there can be no cache.
        dispatcher._cache = _QuickCache(function)
    return dispatcher


class _QuickCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # All that loaded code needs. Compiling sets up the rest itself.
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
