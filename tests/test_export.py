import csv
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pictures import gap, picture, raw_file, tags
from PIL import Image

import exempla
from exempla._base import atomic


def files_in(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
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
        assert {os.readlink(link) for link in folder.iterdir()} == set(group["members"])


def test_prints_are_upright_jpegs_with_the_date_and_no_place(run, tmp_path):
    exif = tags("2026:07:14 10:00:00", (48.0, 2.0))
    exif[0x0112] = 6
    picture(0, size=(900, 600)).rotate(90, expand=True).save(tmp_path / "one.png", exif=exif)
    (tmp_path / "two.dng").write_bytes(raw_file(picture(1)))
    for _ in range(2):
        run.json("summarize", tmp_path, "--export", "out", "--export-as", "print")
    assert sorted(os.listdir("out")) == ["one.jpg", "two.jpg"]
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
