"""From a caller's `executor` to the workers that read photos."""

from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from exempla._base.errors import UsageError
from exempla._base.progress import Progress
from exempla.collection.dask_workers import dask_workers
from exempla.collection.workers import THREADS, ExecutorWorkers, Workers


def workers_of(executor: Any, progress: Progress) -> AbstractContextManager[Workers]:
    """`executor` is None, an `Executor`, a Dask client, or a scheduler's address."""
    if executor is None:
        return nullcontext(THREADS)
    if isinstance(executor, Executor):
        return nullcontext(ExecutorWorkers(executor))
    if not isinstance(executor, str) and not hasattr(executor, "get_executor"):
        raise UsageError(f"{executor!r} is no executor, Dask client or address.")
    progress("Connecting to the scheduler")
    return dask_workers(executor)
