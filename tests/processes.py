"""Servers that tests start for themselves, on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx2
import psutil
from fastapi.testclient import TestClient

from exempla.web.access import Access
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


class Server(NamedTuple):
    link: str  # As it is printed, with any token.
    address: str
    token: str
    api: httpx2.Client

    def ready(self):
        until(lambda: self.api.get("health").json()["state"] == "ready")
        return self


@contextmanager
def serving(*arguments, **variables):
    """`exempla serve` as a process."""
    command = "exempla", "serve", "--no-browser", "--port", 0, *arguments
    with running(*command, variables=variables, stdout=subprocess.PIPE, text=True) as process:
        link = next(word for word in process.stdout.readline().split() if "://" in word)
        address, _, token = link.partition("?token=")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with httpx2.Client(base_url=f"{address}api/", headers=headers, timeout=120) as api:
            yield Server(link, address, token, api)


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
    with TestClient(application(service, Access(token)), HOME) as client:
        until(lambda: service.health().state in {until_state, "ready", "empty", "failed"})
        yield client
