import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import encoded, picture

from exempla._base.progress import unwatched
from exempla.collection import extraction
from exempla.collection.indexing import index_files
from exempla.features import embedder_named, index_key
from exempla.index import Index, schema, upkeep
from exempla.photos import opening
from exempla.photos.decoding import decode
from exempla.photos.finding import find_photos

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits or modes")
COLOUR = embedder_named("color")
KEY = index_key(COLOUR)
# Uncompressed, so that all have one size and only their content tells them apart.
CONTENTS = [encoded(picture(seed, size=(24, 18)), "BMP") for seed in range(5)]
# Saves often and reads slowly, so that a signal lands among the writes.
SLOW_RUN = """if True:
    import time
    from exempla.cli import app
    from exempla.collection import extraction
    from exempla.index import store
    store._SECONDS_BETWEEN_SAVES, decode = 0.01, extraction.decode
    extraction.decode = lambda *arguments: (time.sleep(0.01), decode(*arguments))[1]
    app()
"""


def start(*arguments, script=SLOW_RUN):
    command = [sys.executable, "-c", script, *map(str, arguments), "--features", "color", "--json"]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"EXEMPLA_THREADS": "2"},
    )


def query(cache, statement):
    with closing(sqlite3.connect(cache / "index.sqlite")) as connection:
        return connection.execute(statement).fetchone()


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    for seed in range(200):
        picture(seed, size=(96, 72)).save(folder / f"{seed}.jpg")
    return folder


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["write", "rename", "swap", "delete"]),
            st.integers(0, 3),
            st.integers(0, 4),
        ),
        max_size=12,
    )
)
def test_features_follow_content_through_any_changes(monkeypatch, steps):
    with tempfile.TemporaryDirectory() as top:
        monkeypatch.setenv("EXEMPLA_CACHE_DIR", f"{top}/.index")
        monkeypatch.setattr("exempla.index.folders._FEWEST_FILES", 2)
        seen = set()
        for action, first, second in steps:
            one, other, spare = (Path(top, f"{name}.bmp") for name in (first, second, "spare"))
            if action == "write":
                one.write_bytes(CONTENTS[second])
                os.utime(one, (1e9, 1e9))  # As editors that keep the date do.
            elif action == "delete":
                one.unlink(missing_ok=True)
            elif one.exists() and one != other:
                if action == "swap" and other.exists():
                    other.rename(spare)
                one.replace(other)
                if spare.exists():
                    spare.rename(one)
            indexed = index_files(Index(), find_photos([top]).files, [COLOUR], unwatched)
            stored = Index().values(KEY, list(indexed.digests.values()))
            present = {str(path): path.read_bytes() for path in Path(top).glob("*.bmp")}
            assert indexed.digests.keys() == present.keys()
            assert indexed.decoded == len(set(present.values()) - seen)
            seen |= set(present.values())
            for path, digest in indexed.digests.items():
                with open(path, "rb") as file:
                    assert stored[digest] == COLOUR.extract(decode(file, path, COLOUR.pixels))


def test_an_unchanged_file_is_not_opened_again(run, album, monkeypatch):
    monkeypatch.setattr(opening, "has_settled", lambda status: True)
    run.json("index", album)
    monkeypatch.delattr(opening, "open_regular")
    assert run.json("summarize", album, "--out", "out")["stats"] == {
        "photos": 18,
        "decoded": 0,
        "compared": 0,
        "undated": 0,
    }


def test_an_edit_is_seen_in_a_folder_that_was_remembered_whole(run, album, cache):
    time.sleep(0.05)  # Until the files' times can be trusted.
    run.json("index", album)
    assert query(cache, "SELECT count(*) FROM folders") == (1,)
    picture(99).save(album / "red-00.jpg")
    assert run.json("index", album)["stats"] == {
        "photos": 18,
        "decoded": 1,
        "compared": 0,
        "undated": 0,
    }


def test_a_file_that_vanishes_or_changes_midway_is_skipped(album, monkeypatch):
    def decode_while_edited(file, path, *size):
        found = decode(file, path, *size)
        if path.endswith("red-01.jpg"):
            Path(path).write_bytes(CONTENTS[0])
        return found

    files = find_photos([str(album)]).files
    (album / "red-00.jpg").unlink()
    monkeypatch.setattr(extraction, "decode", decode_while_edited)
    indexed = index_files(Index(), files, [COLOUR], unwatched)
    assert [reason for _, reason in indexed.skipped] == [
        "no such file or directory",
        "the file changed while it was read",
    ]
    assert len(indexed.digests) == 16


@posix
def test_runs_killed_at_random_moments_resume_to_the_unbroken_result(
    run, library, cache, monkeypatch, tmp_path
):
    chance = random.Random(0)
    for how in [signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGKILL]:
        process = start("index", library)
        while process.poll() is None and not (cache / "index.sqlite").exists():
            time.sleep(0.001)
        time.sleep(chance.uniform(0.1, 0.5))
        process.send_signal(how)
        process.communicate()
        assert query(cache, "PRAGMA integrity_check") == ("ok",)
    saved = upkeep.describe(Index()).features.get(KEY, 0)
    resumed = run.json("summarize", library)
    assert resumed["stats"]["decoded"] == 200 - saved
    monkeypatch.setenv("EXEMPLA_CACHE_DIR", str(tmp_path / "unbroken"))
    assert resumed["groups"] == run.json("summarize", library)["groups"]


def test_an_interrupted_run_keeps_all_that_it_read(run, library):
    def interrupt(activity, done=0, total=None):
        if done == 50:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index_files(Index(), find_photos([str(library)]).files, [COLOUR], interrupt)
    assert upkeep.describe(Index()).features == {KEY: 50}


def test_runs_at_once_all_succeed(library):
    processes = [start("summarize", library, "--out", "out") for _ in range(3)]
    outputs = [process.communicate() for process in processes]
    assert [process.returncode for process in processes] == [0] * 3, outputs
    assert len({json.dumps(json.loads(output)["groups"]) for output, _ in outputs}) == 1


@posix
def test_a_full_disk_gives_a_clear_error_and_a_sound_index(run, library, cache):
    limited = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (400_000,) * 2)\n" + SLOW_RUN
    )
    process = start("index", library, script=limited)
    _, message = process.communicate()
    assert process.returncode == 1
    assert "the disk is full" in message
    assert query(cache, "PRAGMA integrity_check") == ("ok",)
    assert 0 < run.json("index", library)["stats"]["decoded"] < 200


@pytest.mark.parametrize("start_of_damage", [0, 4096, 30_000])
def test_a_damaged_index_names_the_command_that_mends_it(run, album, cache, start_of_damage):
    run.json("index", album)
    content = (cache / "index.sqlite").read_bytes()
    (cache / "index.sqlite").write_bytes(content[:start_of_damage].ljust(len(content), b"\xa5"))
    result = run("summarize", album, "--features", "color")
    assert result.exit_code == 1
    assert "exempla cache clear" in result.stderr
    assert run("cache", "clear").exit_code == 0
    assert run.json("summarize", album)["stats"]["decoded"] == 18


def test_an_index_from_a_newer_release_is_refused_untouched(run, album, cache):
    run.json("index", album)
    query(cache, "PRAGMA user_version = 999")
    before = (cache / "index.sqlite").read_bytes()
    for arguments in (["index", album, "--features", "color"], ["cache", "prune"]):
        assert "newer release" in run(*arguments).stderr
    assert (cache / "index.sqlite").read_bytes() == before


def test_a_migration_applies_whole_or_not_at_all(run, album, cache, monkeypatch):
    run.json("index", album)
    released, step = schema.MIGRATIONS, ("CREATE TABLE later (x)",)
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, (*step, "NOT SQL")))
    assert run("cache", "info").exit_code == 1
    assert query(cache, "PRAGMA user_version") == (len(released),)
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, step))
    assert run.json("index", album)["stats"]["decoded"] == 0
    assert query(cache, "SELECT count(*) FROM later") == (0,)


@posix
def test_only_the_owner_can_read_the_index(run, album, cache):
    run.json("index", album)
    with Index().opened() as store:
        store.save([], [("x", b"x", b"x")])
        assert all(not path.stat().st_mode & 0o077 for path in [cache, *cache.iterdir()])


def test_pruning_forgets_the_deleted_and_not_the_unplugged(run, album, tmp_path):
    drive = tmp_path / "mount"
    (drive / "photos").mkdir(parents=True)
    picture(99).save(drive / "photos/away.jpg")
    run.json("index", album, drive)
    (album / "red-00.jpg").unlink()
    (drive / "photos").rename(tmp_path / "unplugged")
    assert run("cache", "prune").stdout == "Forgot 1 deleted file.\n"
    assert run.json("cache", "info", features=())["features"][KEY] == 18
    (tmp_path / "unplugged").rename(drive / "photos")
    assert run.json("index", album, drive)["stats"] == {
        "photos": 18,
        "decoded": 0,
        "compared": 0,
        "undated": 0,
    }
