import os
from pathlib import Path

import pytest
from pictures import encoded, picture

from exempla.photos.finding import find_photos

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


def test_a_raw_file_is_its_jpegs_companion(tmp_path):
    lay(tmp_path, "a.JPG", "a.CR2", "b.nef", "c.png", "c.dng", "other/a.cr2")
    assert found(tmp_path) == ["a.JPG", "b.nef", "c.dng", "c.png", "other/a.cr2"]
    assert find_photos([str(tmp_path)]).files[0].companions == (str(tmp_path / "a.CR2"),)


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
