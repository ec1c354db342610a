"""Only what is missing is computed, and whatever goes missing is computed again."""

import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from pictures import encoded, picture, view
from PIL import Image
from processes import served

import exempla
from exempla import Index, Library
from exempla.collection import extraction, full_comparison
from exempla.collection.usual import usual_extractors
from exempla.collection.workers import ExecutorWorkers
from exempla.features import Extractor, index_key
from exempla.features.colour_moments import ColourMoments
from exempla.features.keypoints import Keypoints
from exempla.features.thumbnail import Thumbnail
from exempla.index import upkeep


class Brightness(Extractor):
    key, dtype = "brightness-1", np.dtype("<f4")

    def extract(self, picture):
        return np.asarray(picture.image).mean(dtype="<f4").tobytes()


def execute(statement):
    with closing(sqlite3.connect(Index().path)) as connection, connection:
        return connection.execute(statement).fetchall()


def keys():
    return set(upkeep.describe(Index()).features)


@pytest.mark.parametrize("pool", [None, ThreadPoolExecutor(2)], ids=["threads", "executor"])
@pytest.mark.parametrize("is_ahead", [False, True])
def test_adding_an_extractor_runs_no_other(album, monkeypatch, pool, is_ahead):
    time.sleep(0.05)  # Until the files' times can be trusted.
    Library(album, features="color")
    for other in usual_extractors(ColourMoments()):
        monkeypatch.setattr(type(other), "extract", lambda *_: pytest.fail("another one ran"))
    ahead = {"extractors": [Brightness()]} if is_ahead else {}
    library = Library(album, features="color", executor=pool, **ahead)
    expected = [np.mean(Image.open(photo)) for photo in library.photos]
    assert np.allclose(library.extract(Brightness()), expected, atol=0.01)


def test_a_key_follows_its_inputs(monkeypatch):
    def both():
        return np.array([index_key(ColourMoments()), index_key(Keypoints())])

    before = both()
    monkeypatch.setattr(Thumbnail, "key", "thumbnail-2")
    assert ((after := both()) != before).tolist() == [False, True]
    monkeypatch.setattr("exempla.features.DECODER", "decoder-0")
    assert (both() != after).all()


def test_pruning_drops_outdated_keys_and_none_that_is_in_use(run, trip, monkeypatch):
    view("coffee", 5).rotate(90, expand=True).save(trip / "sideways.jpg")
    Image.open(trip / "coins" / "coins-0.jpg").save(trip / "copy.jpg", quality=70)

    def everything():
        library = Library(trip)
        library.extract(ColourMoments())
        library.summarize(3)
        for matcher in ("auto", "semd", "kemd", "aemd"):
            library.group_scenes(matcher=matcher)
        return library.duplicates(edits=True).stats

    everything()
    in_use = {key for key in keys() if not key.startswith("remembered")}
    with monkeypatch.context() as earlier:
        earlier.setattr("exempla.features.DECODER", "decoder-0")
        Library(trip, features="color")
    Library(trip).extract(Brightness())
    assert run("cache", "prune").exit_code == 0
    assert keys() == in_use
    assert any("rotated" in key for key in in_use)
    assert ((stats := everything()).decoded, stats.compared) == (0, 0)


def test_a_workers_crash_leaves_no_empty_feature(trip, monkeypatch):
    library = Library(trip, features=False, executor=ThreadPoolExecutor(2))
    monkeypatch.setattr(ExecutorWorkers, "map", lambda _, work, jobs: ((job, None) for job in jobs))
    scenes = library.group_scenes(matcher="semd")
    assert execute("SELECT count(*) FROM features WHERE length(value) = 0") == [(0,)]
    assert scenes.groups == exempla.group_scenes(trip, matcher="semd", index="other").groups


def test_an_unreadable_file_is_tried_once_and_loads_no_model(trip, monkeypatch):
    Library(trip)
    monkeypatch.delattr("exempla.features.dinov2.model.built_session")
    for name in ("bad.jpg", "same.jpg"):
        (trip / name).write_bytes(b"\xff\xd8\xff junk")
    time.sleep(0.05)
    skipped = Library(trip).skipped
    with monkeypatch.context() as patch:
        patch.delattr(extraction, "opened")
        assert Library(trip).skipped == skipped
    (trip / "bad.jpg").write_bytes(encoded(picture(1)))
    assert Library(trip, features="color").skipped == skipped[1:] != ()


def test_a_failure_that_may_pass_is_not_remembered(album, monkeypatch):
    def out_of_memory(*_, **__):
        raise MemoryError

    time.sleep(0.05)
    with monkeypatch.context() as patch:
        patch.setattr("exempla.photos.readers.picture_of", out_of_memory)
        with pytest.raises(exempla.ExemplaError, match="MemoryError"):
            Library(album, features="color")
    assert len(Library(album, features="color")) == 18


@pytest.mark.parametrize("damage", ["clear", "x'ffd8ff'", "'text'", "substr(value, 1, 900)"])
def test_a_report_computes_again_what_it_finds_missing(run, album, damage):
    summary = exempla.summarize(album, 3, features="color")
    whole = summary.save_single_file("whole.html").read_text()

    def spoil():
        if damage == "clear":
            run("cache", "clear")
        else:
            execute(f"UPDATE features SET value = {damage} WHERE extractor LIKE 'thumbnail%'")

    spoil()
    assert summary.save_single_file("again.html").read_text() == whole
    spoil()
    Path(summary.exemplars[0]).unlink()
    summary.save_contact_sheet("sheet.png")
    thumbnails = list(summary.save_report("report").parent.glob("thumbnails/*.jpg"))
    assert [Image.open(path).load() is not None for path in thumbnails] == [True] * 17


@pytest.mark.parametrize("command", ["prune", "clear"])
def test_a_server_outlives_a_deleted_photo_and_the_upkeep_of_its_index(run, trip, command):
    with served(trip, features=None) as client:
        ids = {photo["name"]: photo["id"] for photo in client.get("/api/photos").json()}
        (trip / "coffee" / "coffee-0.jpg").unlink()
        assert run("cache", command).exit_code == 0
        assert client.get(f"/api/photos/{ids['rocket-0.jpg']}/thumbnail").status_code == 200
        assert client.get(f"/api/photos/{ids['coffee-0.jpg']}/thumbnail").status_code == 404
        found = client.post("/api/search", files={"image": encoded(view("coffee", 9))}).json()
        assert sum(match["confident"] for match in found["matches"]) == 3
        scenes = client.get("/api/scenes").json()["scenes"]
        assert [scene["size"] for scene in scenes] == [3, 3, 2, 1, 1]
        assert client.get("/api/overview").json()["size"] == 10
        assert client.get("/api/health").json()["photos"] == 10


def test_a_repeated_summary_needs_no_kernel_and_follows_every_change(run, album):
    first = run.json("summarize", album, "-k", 3)
    script = """if True:
        import sys
        from exempla.cli import app
        app(standalone_mode=False)
        assert "numba" not in sys.modules
    """
    arguments = "summarize", album, "-k", "3", "--features", "color", "--list"
    listed = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)
    assert listed.splitlines() == first["picks"]

    library = Library(album, features="color")
    questions = {"k": 4}, {"k": 3, "never": first["picks"]}, {"k": 3, "method": "kcenters"}
    for number, question in enumerate(questions):
        fresh = exempla.summarize(album, features="color", index=f"empty-{number}", **question)
        assert library.summarize(**question).groups == fresh.groups
    Path(first["picks"][0]).write_bytes(encoded(picture(70, "blue")))
    assert list(map(len, exempla.summarize(album, 3, features="color").groups)) == [7, 6, 5]


def test_the_remembered_answers_are_bounded(album, monkeypatch):
    monkeypatch.setattr("exempla.collection.remembered._MOST", 2)
    library = Library(album, features="color")
    for k in range(1, 6):
        library.summarize(k)
    counts = upkeep.describe(Index()).features
    assert sorted(counts[key] for key in counts if key.startswith("remembered")) == [1, 1, 1, 2, 2]


def test_a_comparison_that_failed_is_made_again(album, monkeypatch):
    Image.open(album / "red-00.jpg").save(album / "copy.png")
    with monkeypatch.context() as patch:
        patch.setattr(full_comparison, "_compared", lambda job: None)
        assert not exempla.duplicates(album).copies
    assert len(exempla.duplicates(album).copies) == 1
