import os
import shutil
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from pictures import encoded, picture

from exempla.photos.finding import find_photos
from exempla.photos.remote import inner_path

JPEG = encoded(picture(0))
posix = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


def lay(root, *names, content=JPEG):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def found(root, *others, exclude=()):
    files = find_photos([str(root), *map(str, others)], exclude).files
    return [Path(file.path).relative_to(root).as_posix() for file in files]


def test_photos_are_known_by_name_or_by_content(tmp_path):
    lay(tmp_path, "A.JPG", "b.png", "c", "d.dat", "video.THM")
    lay(tmp_path, "notes.txt", "README", content=b"P1 is the first point. BM is a name.")
    assert found(tmp_path) == ["A.JPG", "b.png", "c", "d.dat"]


def test_system_clutter_is_not_photos_unless_named(tmp_path):
    lay(
        tmp_path,
        "a.jpg",
        "._a.jpg",
        "@eaDir/a.jpg",
        ".thumbs/a.jpg",
        ".Trash-1000/a.jpg",
        "$RECYCLE.BIN/a.jpg",
        "#recycle/a.jpg",
    )
    assert found(tmp_path) == ["a.jpg"]
    assert found(tmp_path / ".thumbs") == ["a.jpg"]


@pytest.mark.parametrize(
    ("glob", "left"),
    [
        ("*.png", ["a.jpg", "old/b.jpg", "x/old/c.jpg"]),
        ("old", ["a.jpg", "d.PNG"]),
        ("old/", ["a.jpg", "d.PNG"]),
        ("x/old/*", ["a.jpg", "d.PNG", "old/b.jpg"]),
        ("ld", ["a.jpg", "d.PNG", "old/b.jpg", "x/old/c.jpg"]),
    ],
)
def test_exclude_matches_names_and_path_endings(tmp_path, glob, left):
    lay(tmp_path, "a.jpg", "d.PNG", "old/b.jpg", "x/old/c.jpg")
    assert found(tmp_path, exclude=[glob]) == left


def test_the_caches_of_photo_programs_are_left_out(tmp_path):
    kept = ["Photos Library.photoslibrary/originals/A/1.jpg", "resources/derivatives/a.jpg"]
    caches = "Catalog Previews.lrdata/0/a.jpg", "Shoot/CaptureOne/Cache/a.jpg"
    lay(tmp_path / "home", *kept, *caches, "Photos Library.photoslibrary/resources/renders/1.jpg")
    assert found(tmp_path / "home") == kept
    assert found(tmp_path / "home/Photos Library.photoslibrary") == ["originals/A/1.jpg"]
    members = find_photos([shutil.make_archive(tmp_path / "all", "zip", tmp_path / "home")]).files
    assert [inner_path(file.path) for file in members] == [f"zip://{path}" for path in kept]


@pytest.mark.parametrize("mark", [{"st_file_attributes": 0x400020}, {"st_flags": 0x40000000}])
def test_online_only_files_are_listed_and_not_opened(tmp_path, monkeypatch, run, mark):
    lay(tmp_path, "here.jpg", "cloud.jpg", "cloud.dat", ".old.heic.icloud")
    stat = os.stat

    def marking(path, **options):
        status = stat(path, **options)
        fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        return SimpleNamespace(**fields | mark) if "cloud." in str(path)[-10:] else status

    monkeypatch.setattr(os, "stat", marking)
    document = run.json("index", tmp_path)
    assert [Path(each["path"]).name for each in document["skipped"]] == ["cloud.jpg", "old.heic"]
    assert "online only" in document["skipped"][0]["reason"]
    assert document["stats"]["photos"] == 1
    assert run.json("index", tmp_path, "--download")["stats"]["photos"] == 3


def test_a_file_is_not_hashed_again_where_fstat_has_another_change_time(tmp_path, monkeypatch, run):
    lay(tmp_path, "a.jpg")
    time.sleep(0.05)
    fstat = os.fstat

    def as_on_windows(descriptor):
        status = fstat(descriptor)
        fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        return SimpleNamespace(**fields | {"st_ctime_ns": status.st_ctime_ns - 7})

    monkeypatch.setattr(os, "fstat", as_on_windows)
    run.json("index", tmp_path)
    monkeypatch.setattr("exempla.collection.extraction.opened", lambda _: pytest.fail("opened"))
    assert run.json("index", tmp_path)["stats"]["photos"] == 1


@posix
def test_links_and_overlapping_sources_count_once(tmp_path):
    lay(tmp_path, "in/real/a.jpg", "outside/b.jpg")
    root = tmp_path / "in"
    (root / "real/z.jpg").hardlink_to(root / "real/a.jpg")
    (root / "a-link.jpg").symlink_to(root / "real/a.jpg")
    (root / "a-folder").symlink_to(root / "real")
    (root / "real/loop").symlink_to(root)
    (root / "more").symlink_to(tmp_path / "outside")
    assert found(root, root / "real", root / "real/a.jpg") == ["more/b.jpg", "real/a.jpg"]


@posix
def test_pipes_and_broken_links_are_listed_and_never_hang(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    os.mkfifo(tmp_path / "plain-pipe")
    (tmp_path / "gone.jpg").symlink_to(tmp_path / "nothing")
    (tmp_path / "self.jpg").symlink_to(tmp_path / "self.jpg")
    files, skipped = find_photos([str(tmp_path)])
    assert not files
    assert {Path(path).name: reason for path, reason in skipped} == {
        "pipe.jpg": "not a regular file",
        "gone.jpg": "no such file or directory",
        "self.jpg": "too many levels of symbolic links",
    }
