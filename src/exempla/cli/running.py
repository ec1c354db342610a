"""What surrounds a command's work on photos."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from exempla._base.meter import meter
from exempla._base.progress import Notice, Progress


@contextmanager
def working() -> Iterator[Progress]:
    """Progress shows, and a first run compiles ahead."""
    with meter() as show, ExitStack() as stack:
        has_looked = False

        def progress(activity: str, done: int = 0, total: int | None = None) -> None:
            nonlocal has_looked
            # Looking costs Numba's import, so it waits for a download or for the first kernel.
            if not has_looked and (isinstance(activity, Notice) or "numba" in sys.modules):
                has_looked = True
                stack.enter_context(compiling_ahead())
            show(activity, done, total)

        yield progress


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """On a first run, compile while this process downloads and decodes.

    A thread would not do, as compiling holds the GIL.
    """
    from exempla._base.jit import awaits_caching
    from exempla._base.threads import thread_count
    from exempla.cluster.messages import update_band

    with ExitStack() as stack:
        if awaits_caching(update_band) and thread_count() > 1:
            command, quiet = [sys.executable, "-Pm", "exempla.tasks.precompile"], subprocess.DEVNULL
            helper = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
            stack.enter_context(helper)
            stack.callback(helper.kill)
        yield
