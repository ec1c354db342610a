"""Reading on other processes: a real Dask scheduler with two workers, and any executor."""

import json
import logging
import multiprocessing
import shutil
import sqlite3
import subprocess
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from pictures import picture
from processes import closed_port, running, until

import exempla
from exempla.collection import dask_workers, workers

# One death is enough to suspect a batch, which keeps the tests short.
SETTINGS = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1"}
LOCAL = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def start_scheduler(stack, folder):
    pytest.importorskip("distributed")
    file = folder / "scheduler.json"
    arguments = "dask", "scheduler", *LOCAL, "--port", 0, "--scheduler-file", file
    stack.enter_context(running(*arguments, variables=SETTINGS, stderr=subprocess.DEVNULL))
    return json.loads(until(lambda: file.exists() and file.read_text()))["address"]


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory, object_store):
    from distributed import Client

    folder = tmp_path_factory.mktemp("dask")
    with ExitStack() as stack:
        address = start_scheduler(stack, folder)
        # Only the coordinator may write an index, so the workers' own must stay absent.
        variables = object_store.variables | {"EXEMPLA_CACHE_DIR": str(folder / "never")}
        for _ in range(2):
            arguments = "dask", "worker", address, *LOCAL, "--nthreads", 1, "--preload", "sabotage"
            stack.enter_context(running(*arguments, variables=variables, stderr=subprocess.DEVNULL))
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address
        assert not (folder / "never").exists()


def afresh(run, *arguments, **options):
    run("cache", "clear")
    return run.json(*arguments, **options)


def test_workers_read_a_bucket_into_the_groups_of_a_local_run(run, album, bucket, scheduler):
    bucket.upload(album)
    local = run.json("summarize", bucket.url, "-k", 3)
    assert afresh(run, "summarize", bucket.url, "-k", 3, "--scheduler", scheduler) == local


def test_workers_find_the_scenes_of_a_local_run(run, trip, scheduler):
    local = run.json("scenes", trip, features=())
    assert afresh(run, "scenes", trip, "--scheduler", scheduler, features=()) == local


def test_workers_describe_photos_for_words(run, trip, scheduler, siglip):
    found = run.json("find", "a cat", trip / "chelsea", "--scheduler", scheduler, features=())
    assert found["confident"] == 1


def test_a_moved_photo_is_not_decoded_on_a_worker(run, album, scheduler):
    assert run.json("index", album, "--scheduler", scheduler)["stats"]["decoded"] == 18
    moved = album.rename(album.with_name("moved"))
    assert run.json("index", moved, "--scheduler", scheduler)["stats"]["decoded"] == 0


def test_a_worker_killed_midway_changes_nothing(run, album, scheduler):
    picture(50, "green").save(album / "green-fatal-once.jpg")
    local = run.json("summarize", album, "-k", 3)
    assert afresh(run, "summarize", album, "-k", 3, "--scheduler", scheduler) == local
    assert (album / ".died").exists()


def test_a_photo_that_keeps_killing_workers_is_skipped(run, album, scheduler):
    local = run.json("summarize", album, "-k", 3)
    picture(50).save(poison := album / "green-poison.jpg")
    spread = afresh(run, "summarize", album, "-k", 3, "--scheduler", scheduler)
    assert spread["groups"] == local["groups"]
    assert spread["skipped"] == [
        {"path": str(poison), "reason": "it crashed every worker that read it"}
    ]


def test_a_killed_coordinator_resumes(run, tmp_path, cache, scheduler, dinov2):
    for seed in range(150):
        picture(seed).save(tmp_path / f"{seed}.jpg")

    def indexed():
        with closing(sqlite3.connect(cache / "index.sqlite")) as connection:
            return connection.execute("SELECT count(*) FROM files").fetchone()[0]

    run("cache", "info")
    with running("exempla", "index", tmp_path, "--scheduler", scheduler):
        until(indexed)
    kept = indexed()
    stats = run.json("index", tmp_path, "--scheduler", scheduler, features=())["stats"]
    assert (stats["photos"], stats["decoded"]) == (150, 150 - kept)


def test_a_client_is_an_executor_and_stays_open(album, scheduler):
    from distributed import Client

    with Client(scheduler, set_as_default=False) as client:
        summary = exempla.summarize(album, 3, features="color", executor=client)
        assert client.status == "running"
    assert list(map(len, summary.groups)) == [8, 6, 4]


@pytest.mark.parametrize("module", [dask_workers, workers], ids=["at the start", "joining later"])
def test_a_worker_on_another_version_is_refused(run, album, scheduler, monkeypatch, module):
    monkeypatch.setattr(module, "__version__", "0.0.1")
    result = run("index", album, "--features", "color", "--scheduler", scheduler)
    assert result.exit_code == 1
    assert f"A worker has Exempla {exempla.__version__}" in result.stderr


def test_an_unreachable_or_empty_scheduler_is_a_clear_error(run, album, tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    level = logging.getLogger("distributed.client").level
    monkeypatch.setattr(dask_workers, "_SECONDS_TO_START", 0)
    with ExitStack() as stack:
        empty = run("index", album, "--scheduler", start_scheduler(stack, tmp_path))
    assert (empty.exit_code, "has had no workers" in empty.stderr) == (1, True)
    monkeypatch.setattr(dask_workers, "_SECONDS_TO_CONNECT", 0.3)
    with closed_port() as port:
        result = run("index", album, "--scheduler", f"127.0.0.1:{port}")
    assert result.exit_code == 1
    assert f"Cannot reach a Dask scheduler at 127.0.0.1:{port}" in result.stderr
    assert logging.getLogger("distributed.client").level == level


def test_a_process_pool_gives_the_groups_of_threads(album, cache):
    local = exempla.summarize(album, 3, features="color").to_dict()
    shutil.rmtree(cache)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert exempla.summarize(album, 3, features="color", executor=pool).to_dict() == local


def test_work_in_flight_is_bounded(monkeypatch):
    monkeypatch.setenv("EXEMPLA_THREADS", "2")
    taken = []
    with ThreadPoolExecutor(2) as pool:
        results = workers.ExecutorWorkers(pool).map(
            abs, (taken.append(n) or n for n in range(5000))
        )
        ahead = [len(taken) - done for done, _ in enumerate(results)]
    assert len(ahead) == 5000
    assert max(ahead) <= 100
