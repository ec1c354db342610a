"""Time calls and whole commands, and hold a result to its target."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psutil


@dataclass
class Row:
    HEADER = ("Work", "Exempla", "Peer", "Result", "Target")

    work: str
    ours: str
    peer: str = ""
    result: str = ""
    target: str = ""
    met: bool = True

    def cells(self):
        target = self.target if self.met else f"{self.target}: **missed**"
        return self.work, self.ours, self.peer, self.result, target


class Figures:
    """A row of measurements with no target."""

    met = True

    def __init__(self, cells):
        self.HEADER, self.cells = tuple(cells), cells.values


def seconds(value):
    return (
        f"{value:.3g} s"
        if value >= 1
        else f"{value * 1e3:.3g} ms"
        if value >= 1e-3
        else f"{value * 1e6:.3g} µs"
    )


def faster(work, ours, name, theirs, target=None, note=""):
    ratio = theirs / ours
    wanted = f"{target:g}×" if target else ""
    return Row(
        work,
        seconds(ours),
        f"{name} {seconds(theirs)}",
        f"{ratio:.1f}×{note}",
        wanted,
        ratio >= (target or 0),
    )


def memory(work, run, most):
    return Row(work, f"{run.gigabytes:.2f} GB", target=f"under {most} GB", met=run.gigabytes < most)


class Timed(NamedTuple):
    seconds: float
    value: Any
    gigabytes: float = 0


def timed(call, repeats=5, enough=3):
    """The best of a few calls, or of fewer once they have taken `enough` seconds."""
    runs = []
    while len(runs) < repeats and sum(run.seconds for run in runs) < enough:
        started = time.perf_counter()
        value = call()
        runs.append(Timed(time.perf_counter() - started, value))
    return min(runs, key=lambda run: run.seconds)


def python(*arguments, index=None):
    """A new process: its wall time, what it printed, and its peak resident memory."""
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"EXEMPLA_CACHE_DIR": str(index or empty)}
        started, peak, ended = time.perf_counter(), [0], threading.Event()
        process = psutil.Popen(
            [sys.executable, *map(str, arguments)],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

        def watch():
            with suppress(psutil.Error):
                while not ended.wait(0.02):
                    peak[0] = max(peak[0], process.memory_info().rss)

        threading.Thread(target=watch).start()
        output, errors = process.communicate()
        elapsed = time.perf_counter() - started
        ended.set()
    if process.returncode:
        raise RuntimeError(errors)
    return Timed(elapsed, json.loads(output) if output.startswith("{") else output, peak[0] / 1e9)


def exempla(*arguments, index=None):
    return python("-m", "exempla", *arguments, "--json", index=index)


def data(name):
    """A folder of reference photos. docs/performance.md says what they are."""
    folder = (
        Path(os.environ.get("EXEMPLA_DATA") or Path(__file__).parents[2] / "shared" / "data") / name
    )
    if not folder.is_dir():
        sys.exit(f"{folder} is missing. Set EXEMPLA_DATA to the folder of reference photos.")
    return folder
