"""Servers that tests start for themselves, on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from fastapi.testclient import TestClient

from exempla.web.app import application
from exempla.web.service import Service

HOME = "http://127.0.0.1:8765"


@contextmanager
def running(*arguments, variables=(), **options):
    """A Python module as a process that ends with the block, and its children with it."""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)} | dict(variables)
    command = [sys.executable, "-m", *map(str, arguments)]
    with psutil.Popen(command, env=environment, **options) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for each in [process, *process.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        each.kill()


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


@contextmanager
def serving(*arguments, **variables):
    """The address of `exempla serve`."""
    command = "exempla", "serve", "--no-browser", "--port", 0, *arguments
    with running(*command, variables=variables, stdout=subprocess.PIPE, text=True) as process:
        yield next(word for word in process.stdout.readline().split() if "://" in word)


@contextmanager
def closed_port():
    """A port of our own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@contextmanager
def served(*sources, features="color", token=None, until_state="ready"):
    """A client of a server in this process."""
    service = Service(list(map(str, sources)), features)
    with TestClient(application(service, token), HOME) as client:
        until(lambda: service.health.state in {until_state, "ready", "empty", "failed"})
        yield client
