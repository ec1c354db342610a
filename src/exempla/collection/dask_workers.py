"""Read photos on a Dask cluster."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

from exempla import __version__
from exempla._base.errors import ExemplaError
from exempla.collection.workers import ExecutorWorkers, wrong_version

_SECONDS_TO_CONNECT = 5
# Before the first worker, and once all have died, when they may be restarting.
_SECONDS_TO_START, _SECONDS_TO_RETURN = 10, 60


@contextmanager
def dask_workers(scheduler: Any) -> Iterator[ExecutorWorkers]:
    """`scheduler` is an address, or a `distributed.Client` that stays open."""
    try:
        import distributed
    except ImportError as error:
        raise ExemplaError(
            "A scheduler needs Exempla's extra [dask]: pip install distributed"
        ) from error

    with ExitStack() as stack:
        client = scheduler
        if isinstance(scheduler, str):
            # Our own client's failures reach the user as plain messages, and need no traceback.
            logger = logging.getLogger("distributed.client")
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
            try:
                client = distributed.Client(
                    scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False
                )
            except (OSError, ValueError) as error:
                message = f"Cannot reach a Dask scheduler at {scheduler}: {error}"
                raise ExemplaError(message) from error
            stack.callback(client.close)
        yield _DaskWorkers(client, distributed.KilledWorker)


def _lost() -> ExemplaError:
    return ExemplaError("Lost the Dask scheduler. What was indexed is kept.")


class _DaskWorkers(ExecutorWorkers):
    def __init__(self, client: Any, killed: type[BaseException]) -> None:
        super().__init__(client.get_executor(pure=False))
        self.crashes, self._client = (killed,), client
        self._checked: set[str] = set()
        self._threads, self._counted_at = 0, -float("inf")

    def map(
        self, work: Callable[[Any], Any], jobs: Iterable[Any]
    ) -> Iterator[tuple[Any, Any | None]]:
        try:
            yield from super().map(work, jobs)
        except CancelledError as error:
            raise _lost() from error

    def capacity(self) -> int:
        if time.monotonic() - self._counted_at > 1:
            try:
                self._threads = self._count_threads()
            except (OSError, RuntimeError) as error:
                raise _lost() from error
            self._counted_at = time.monotonic()
        return self._threads

    def _count_threads(self) -> int:
        from importlib.metadata import version

        patience = _SECONDS_TO_RETURN if self._checked else _SECONDS_TO_START
        deadline = time.monotonic() + patience
        while self._client.status == "running" and not (threads := self._client.nthreads()):
            if time.monotonic() > deadline:
                raise ExemplaError(
                    f"The Dask scheduler has had no workers for {patience} seconds. "
                    f"Start some: dask worker {self._client.scheduler.address}"
                )
            time.sleep(0.2)
        if self._client.status != "running":
            raise _lost()
        if not self._checked:  # Those that join later are checked by their first batch.
            self._checked = set(threads)
            for address, found in self._client.run(version, "exempla", on_error="return").items():
                if isinstance(found, ImportError):
                    raise wrong_version(f"no Exempla ({address})")
                if isinstance(found, str) and found != __version__:
                    raise wrong_version(f"Exempla {found} ({address})")
        return int(sum(threads.values()))
