"""Time calls and whole commands, and hold a result to its target."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import httpx2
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
    if value >= 1:
        return f"{value:.3g} s" if value < 999 else f"{value:,.0f} s"
    return f"{value * 1e3:.3g} ms" if value >= 1e-3 else f"{value * 1e6:.3g} µs"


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


def at_least(work, value, least, peer="", shown=".3f"):
    return Row(work, f"{value:{shown}}", peer, "", f"{least:{shown}} or more", value >= least)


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


@contextmanager
def started(*arguments, index=None, **variables):
    """A Python process with an empty index unless one is given, and no decisions.

    Its `gigabytes` follow its peak resident memory.
    """
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile("w+") as errors:
        variables |= {"EXEMPLA_CACHE_DIR": str(index or empty), "EXEMPLA_DATA_DIR": empty}
        command, ended = [sys.executable, *map(str, arguments)], threading.Event()
        process = psutil.Popen(
            command, env=os.environ | variables, stdout=subprocess.PIPE, stderr=errors, text=True
        )
        process.gigabytes = 0

        def watch():
            with suppress(psutil.Error):
                while not ended.wait(0.02):
                    process.gigabytes = max(process.gigabytes, process.memory_info().rss / 1e9)

        threading.Thread(target=watch).start()
        try:
            yield process
        finally:
            ended.set()
            if process.poll():
                errors.seek(0)
                raise RuntimeError(errors.read())
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()


def python(*arguments, **settings):
    """A whole process: its wall time, what it printed, and its peak memory."""
    with started(*arguments, **settings) as process:
        run = timed(lambda: process.communicate()[0], repeats=1)
    value = json.loads(run.value) if run.value.startswith("{") else run.value
    return Timed(run.seconds, value, process.gigabytes)


@contextmanager
def server(*arguments, index=None):
    """A client of a new `exempla serve`. It has the server's `process` and `link`."""
    with started(
        "-m", "exempla", "serve", "--no-browser", "--port", 0, *arguments, index=index
    ) as process:
        link = next(word for word in process.stdout.readline().split() if "://" in word)
        address, _, token = link.partition("?token=")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with httpx2.Client(base_url=f"{address}api/", headers=headers, timeout=None) as client:
            client.process, client.link = process, link
            yield client


def answer(client, path, method="GET", **request):
    """As soon as the server has indexed enough to give it."""
    while (response := client.request(method, path, **request)).status_code == 409:
        assert client.get("health").json()["state"] != "failed", response.text
        time.sleep(0.05)
    return response.raise_for_status().json()


@cache
def usual_script(folder):
    return python("-m", "benchmarks.usual_script", folder)


def exempla(*arguments, **settings):
    return python("-m", "exempla", *arguments, "--json", **settings)


def data(name):
    """A folder of reference photos. docs/performance.md says what they are."""
    folder = (
        Path(os.environ.get("EXEMPLA_DATA") or Path(__file__).parents[2] / "shared" / "data") / name
    )
    if not folder.is_dir():
        sys.exit(f"{folder} is missing. Set EXEMPLA_DATA to the folder of reference photos.")
    return folder
