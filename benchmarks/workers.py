"""Dask workers against local threads, what one coordinator can take in, and a million photos."""

import json
import time
from contextlib import ExitStack, contextmanager

from benchmarks.harness import Row, at_least, exempla, memory, seconds, started
from benchmarks.inputs import INDEX, made_up_library, scratch, tiny_photos, web_photos

LOCAL = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@contextmanager
def cluster(*options):
    from distributed import Client

    file = scratch(f"dask-{len(options)}") / "scheduler.json"
    with ExitStack() as stack:
        stack.enter_context(
            started("-m", "dask", "scheduler", *LOCAL, "--port", 0, "--scheduler-file", file)
        )
        while not (file.exists() and file.read_text()):
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        for _ in range(2):
            stack.enter_context(
                started(
                    "-m", "dask", "worker", address, *LOCAL, "--nthreads", 1, "--no-nanny", *options
                )
            )
        with Client(address) as client:
            client.wait_for_workers(2)
        yield address


def rows():
    photos = web_photos(1000)
    with cluster() as address:
        exempla("index", web_photos(100), "--scheduler", address)  # The workers load the model.
        local, spread = (
            1000 / exempla("index", photos, *where).seconds
            for where in ((), ("--scheduler", address))
        )
    row = at_least(
        "Two one-core workers, as a share of two local threads", spread / local, 0.85, shown=".0%"
    )
    row.result = f"{spread:.0f} and {local:.0f} photos a second"
    yield row

    with cluster("--preload", "benchmarks.no_op") as address:
        ceiling = 20_000 / exempla("index", tiny_photos(20_000), "--scheduler", address).seconds
    yield Row(
        "The coordinator, with workers that neither decode nor embed",
        f"{ceiling:,.0f} photos a second",
        result=f"feeds {ceiling / (spread / 2):.0f} such cores",
    )

    million = exempla("summarize", made_up_library(1_000_000), "-k", 100, index=INDEX)
    yield Row(
        "`summarize`, an index of 1,000,000 made-up vectors, k = 100", seconds(million.seconds)
    )
    yield memory("The same, peak memory", million, 6)
