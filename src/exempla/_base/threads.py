"""Run independent jobs on all cores.

Callers cut their work without regard to the thread count and get results in order, so that no
answer depends on the machine.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from exempla._base.errors import UsageError

_WORKER_NAME = "exempla-worker"
_callers = threading.local()


def thread_count() -> int:
    """`EXEMPLA_THREADS`, or else the cores that this process may use."""
    if chosen := os.environ.get("EXEMPLA_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise UsageError(f"EXEMPLA_THREADS must be a whole number from 1, not {chosen!r}.")
        return int(chosen)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_threads[Job, Result](
    work: Callable[[Job], Result], jobs: Iterable[Job], *, worthwhile: bool = True
) -> Iterator[Result]:
    """Like `map`, with a bounded number of jobs in flight. Serial unless `worthwhile`."""
    # A worker that waited for other workers could wait for ever.
    is_worker = threading.current_thread().name.startswith(_WORKER_NAME)
    threads = thread_count() if worthwhile and not is_worker else 1
    if threads == 1:
        yield from map(work, jobs)
        return
    pool = _pool(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) > 4 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _pool(threads: int) -> ThreadPoolExecutor:
    """One for each calling thread, so that quick work never queues behind another's long work."""
    key = threads, os.getpid()  # A forked child has none of its parent's threads.
    if getattr(_callers, "key", None) != key:
        _callers.key, _callers.pool = key, ThreadPoolExecutor(threads, _WORKER_NAME)
    pool: ThreadPoolExecutor = _callers.pool
    return pool
