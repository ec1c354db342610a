import csv
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pictures import gap, picture, raw_file, tags
from PIL import Image

import exempla
from exempla._base import atomic
from exempla.decisions import Decisions


def files_in(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and path.name[0] != ".")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def card(tmp_path):
    """Two photos of one name, the first with all that can travel with a photo."""
    for seed, folder in enumerate(["a", "b"]):
        (tmp_path / folder).mkdir()
        picture(seed).save(tmp_path / folder / "IMG.JPG", exif=tags(f"2026:07:1{seed} 10:00:00"))
    (tmp_path / "a" / "IMG.dng").write_bytes(raw_file(picture(0)))
    for name in ("IMG.MOV", "IMG.xmp", "IMG.JPG.xmp", "IMG2.MOV"):
        (tmp_path / "a" / name).write_text(name)
    return tmp_path


def test_a_photo_travels_with_its_family_and_nothing_is_overwritten(run, card):
    before = files_in(card)
    Path("out").mkdir()
    Path("out/IMG.MOV").write_text("the user's own")
    run.json("summarize", card, "--export", "out")
    exported = files_in("out")
    family = [".JPG", ".dng", ".MOV", ".xmp", ".JPG.xmp"]
    assert exported == {"IMG.MOV": b"the user's own", "IMG.JPG": before["b/IMG.JPG"]} | {
        f"IMG-2{ending}": before[f"a/IMG{ending}"] for ending in family
    }
    again = run.json("summarize", card, "--export", "out")["exported"]
    assert {file["status"] for file in again} == {"present"}
    assert (files_in("out"), files_in(card)) == (exported, before)


def test_a_dry_run_tells_and_writes_nothing(run, card):
    arguments = "summarize", card, "--export", "out", "--xmp", "--csv", "rows.csv"
    planned = run.json(*arguments, "--dry-run")["exported"]
    assert "IMG.dng -> " in run(*arguments, "--dry-run", "--features", "color").stdout
    assert not os.listdir()
    written = run.json(*arguments)["exported"]
    assert [file["target"] for file in planned] == [file["target"] for file in written]


def test_a_folder_for_each_group_as_links(run, album):
    groups = run.json(
        "summarize", album, "-k", 3, "--export", "out", "--export-groups", "--export-as", "link"
    )["groups"]
    for folder, group in zip(sorted(Path("out").iterdir()), groups, strict=True):
        assert {os.readlink(link) for link in folder.glob("*.jpg")} == set(group["members"])


def test_prints_are_upright_jpegs_with_the_date_and_no_place(run, tmp_path):
    exif = tags("2026:07:14 10:00:00", (48.0, 2.0))
    exif[0x0112] = 6
    picture(0, size=(900, 600)).rotate(90, expand=True).save(tmp_path / "one.png", exif=exif)
    (tmp_path / "two.dng").write_bytes(raw_file(picture(1)))
    for _ in range(2):
        run.json("summarize", tmp_path, "--export", "out", "--export-as", "print")
    assert sorted(files_in("out")) == ["one.jpg", "two.jpg"]
    printed = Image.open("out/one.jpg")
    assert (printed.format, printed.size) == ("JPEG", (900, 600))
    assert gap(printed, picture(0, size=(900, 600))) < 2
    assert printed.getexif().get_ifd(0x8769) == {0x9003: "2026:07:14 10:00:00"}
    assert not printed.getexif().get_ifd(0x8825)


def test_sidecars_are_named_for_digikam_and_lightroom(run, card):
    (card / "c.dng").write_bytes(raw_file(picture(5)))
    run.json("summarize", card, "--export", "out", "--xmp", "--order", "time")
    sidecars = {name: text for name, text in files_in("out").items() if name.endswith(".xmp")}
    assert (sidecars.pop("001_IMG.xmp"), sidecars.pop("001_IMG.JPG.xmp")) == (
        b"IMG.xmp",
        b"IMG.JPG.xmp",
    )
    assert set(sidecars) == {"001_IMG.dng.xmp", "002_IMG.JPG.xmp", "003_c.dng.xmp", "003_c.xmp"}
    description = ElementTree.fromstring(sidecars["003_c.xmp"]).find(".//{*}Description")
    assert description.get("{http://ns.adobe.com/xap/1.0/}Rating") == "5"
    assert description.find("{*}subject/{*}Bag/{*}li").text == "Exemplar 003"


def test_names_stay_text_in_tables_and_lists(run, tmp_path):
    hostile = ["=cmd|' calc'!A0.jpg", '-a,"b"\n東京.jpg', os.fsdecode(b"@\xff.jpg")]
    for seed, name in enumerate(hostile):
        picture(seed).save(tmp_path / name)
    run.json("summarize", tmp_path, "--csv", "rows.csv", "--parquet", "rows.parquet")
    with open("rows.csv", encoding="utf-8-sig", newline="") as file:
        names = {row["name"] for row in csv.DictReader(file)}
    assert names == {"'" + hostile[0], "'" + hostile[1], "'@\\xff.jpg"}
    assert hostile[0] in set(pd.read_parquet("rows.parquet")["name"])
    listed = run("summarize", tmp_path, "--features", "color", "-0").stdout_bytes.split(b"\0")
    assert set(listed[:-1]) == {os.fsencode(tmp_path / name) for name in hostile}
    assert run("summarize", tmp_path, "--csv", "rows.csv").exit_code == 2


def test_parquet_pairs_each_photo_with_its_vector(album):
    paths, vectors = sorted(album.iterdir()), np.random.default_rng(0).random((18, 5), "f")
    summary = exempla.summarize(paths, 3, embeddings=vectors)
    table = pd.read_parquet(summary.save_parquet("rows.parquet")).sort_values("path")
    assert np.array_equal(np.stack(table["embedding"]), vectors)
    assert set(table["path"][table["exemplar"]]) == {photo.path for photo in summary.exemplars}
    assert table.groupby("group").size().tolist() == list(map(len, summary.groups))


def test_a_photo_that_vanished_fails_alone(album):
    summary = exempla.summarize(album, 3, features="color")
    os.unlink(summary.exemplars[0])
    assert [file.status for file in summary.export("out")] == ["failed", "written", "written"]


def test_an_export_in_which_a_file_failed_is_a_failure(run, album, monkeypatch):
    def failing(path):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("exempla.export.plan.content_of", failing)
    result = run("summarize", album, "-k", 3, "--features", "color", "--export", "out")
    assert (result.exit_code, "3 files could not be exported" in result.stderr) == (1, True)


@pytest.mark.parametrize("place", ["best", "."])
@pytest.mark.parametrize("options", [["--export-groups"], ["--export-as", "print"], []])
def test_an_export_inside_its_source_is_not_read_back(run, album, place, options):
    arguments = "summarize", album, "-k", 3, "--export", album / place, *options
    run.json(*arguments)
    before, again = files_in(album), run.json(*arguments)
    assert (files_in(album), again["stats"]["photos"]) == (before, 18)


def test_exported_photos_count_on_their_own_and_so_do_those_put_among_them(run, album):
    pick, *_ = run.json("summarize", album, "-k", 3, "--export", album / "best")["picks"]
    assert run.json("index", album / "best")["stats"]["photos"] == 3
    os.unlink(pick)
    picture(99).save(album / "best/new.jpg")
    assert run.json("index", album)["stats"]["photos"] == 19


@pytest.mark.parametrize("kind", ["copy", "link"])
def test_a_group_keeps_its_folder_when_its_exemplar_changes(album, kind):
    library = exempla.Library(album, features="color")
    (first := library.summarize(3)).export("out", kind, groups=True)
    Decisions().add("keep", first.groups[0].members[-1].digest)
    assert (second := library.summarize(3)).exemplars != first.exemplars
    assert {file.status for file in second.export("out", kind, groups=True)} == {"present"}


def test_equal_names_take_no_more_looking_than_their_count(tmp_path, monkeypatch):
    for seed in range(60):
        (tmp_path / str(seed)).mkdir()
        picture(seed, size=(16, 12)).save(tmp_path / str(seed) / "IMG.ppm")
    paths, looks = sorted(tmp_path.glob("*/IMG.ppm")), []
    vectors, lexists = np.arange(60)[:, None], os.path.lexists
    monkeypatch.setattr(os.path, "lexists", lambda path: looks.append(path) or lexists(path))
    for order, status in ((1, "written"), (-1, "present")):
        summary = exempla.summarize(paths, 60, embeddings=vectors[::order])
        summary = replace(summary, groups=summary.groups[::order])
        assert {file.status for file in summary.export("out")} == {status}
    assert (len(files_in("out")), len(looks) < 10 * 60) == (60, True)


def test_a_killed_writer_leaves_no_half_file():
    script = """import os, pathlib, exempla._base.atomic
with exempla._base.atomic.new_file(pathlib.Path("a.jpg").absolute()) as file:
    file.write(b"half"), file.flush(), os._exit(9)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert not list(Path().glob("*.jpg"))


@pytest.mark.parametrize("lacking", [[], ["O_TMPFILE"], ["O_TMPFILE", "link"]])
def test_a_new_file_never_replaces_one_on_any_system(monkeypatch, lacking):
    def refuse(*arguments):
        raise PermissionError

    if "O_TMPFILE" in lacking:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    if "link" in lacking:
        monkeypatch.setattr(os, "link", refuse)
    with atomic.new_file(Path("a").absolute()) as file:
        file.write(b"first")
    with pytest.raises(FileExistsError), atomic.new_file(Path("a").absolute()) as file:
        file.write(b"second")
    assert files_in(".") == {"a": b"first"}
