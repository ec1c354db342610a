"""Where photos are read: in this process's threads, or on a caller's executor."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from itertools import islice
from typing import Any

from exempla import __version__
from exempla._base.errors import ExemplaError
from exempla._base.threads import in_threads, thread_count

_BATCH = 16
_SECONDS_BETWEEN_CHECKS = 2


class Workers:
    def map[Job, Result](
        self, work: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Iterator[tuple[Job, Result | None]]:
        """Each job with its result, in any order. None if the job kills whoever runs it."""
        return in_threads(lambda job: (job, work(job)), jobs)


THREADS = Workers()


class ExecutorWorkers(Workers):
    """Jobs go in batches, and no more are out than keep the workers busy."""

    # What the executor raises for a task whose workers died.
    crashes: tuple[type[BaseException], ...] = ()

    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def capacity(self) -> int:
        """How many batches can run at once. Asked again while waiting, so it may also give up."""
        return thread_count()

    def map[Job, Result](
        self, work: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Iterator[tuple[Job, Result | None]]:
        suspects: list[Job] = []
        queue, sent = iter(jobs), 0

        def next_batch() -> list[Job]:
            # Small at first, so that a few photos still spread over all workers.
            nonlocal sent
            sent += 1
            return list(islice(queue, min(_BATCH, 1 + sent // 2)))

        for batch, results in self._run(work, iter(next_batch, [])):
            if results is None:
                suspects += batch
            else:
                yield from zip(batch, results, strict=True)
        # One at a time, since a dying worker takes all its tasks with it.
        for job in suspects:
            ((_, results),) = self._run(work, iter([[job]]))
            yield job, results[0] if results else None

    def _run[Job, Result](
        self, work: Callable[[Job], Result], batches: Iterator[list[Job]]
    ) -> Iterator[tuple[list[Job], list[Result] | None]]:
        pending: dict[Future[list[Result]], list[Job]] = {}
        try:
            while True:
                for batch in islice(batches, max(3 * self.capacity() - len(pending), 0)):
                    pending[self._executor.submit(_run_batch, __version__, work, batch)] = batch
                if not pending:
                    return
                for future in wait(pending, _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED).done:
                    batch = pending.pop(future)
                    crashed = isinstance(future.exception(), self.crashes)
                    yield batch, None if crashed else future.result()
        except BrokenExecutor as error:
            raise ExemplaError(f"The executor broke: {error} What was indexed is kept.") from error
        finally:
            for future in pending:
                future.cancel()


def wrong_version(found: object, wanted: str = __version__) -> ExemplaError:
    return ExemplaError(f"A worker has {found}, and this is Exempla {wanted}. Install the same.")


def _run_batch[Result](
    version: str, work: Callable[[Any], Result], jobs: list[Any]
) -> list[Result]:
    if version != __version__:
        raise wrong_version(f"Exempla {__version__}", version)
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # A task keeps to its one core.
    return list(map(work, jobs))
