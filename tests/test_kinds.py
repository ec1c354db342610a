import csv
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from pictures import encoded, sample, view
from PIL import Image, PngImagePlugin

import exempla
from benchmarks.clutter import CLUTTER, blank, screenshot
from benchmarks.hard_photos import HARD, hard_photo
from exempla._base.errors import UsageError
from exempla.decisions import Decisions

SAMPLES = "coffee", "rocket", "chelsea", "astronaut"
SOURCES = [partial(sample, name) for name in SAMPLES]


@pytest.fixture
def roll(tmp_path, dinov2):
    """Eight photos, and one picture of each other kind."""
    folder = tmp_path / "roll"
    folder.mkdir()
    for name in SAMPLES:
        for take in range(2):
            view(name, take).save(folder / f"{name}-{take}.jpg")
    for kind, make in CLUTTER.items():
        make(2, SOURCES).save(folder / f"{kind}.jpg")
    return folder


def kinds_in(summary):
    return {aside.photo.name: aside.kind for aside in summary.set_aside}


def test_clutter_is_never_picked_and_stays_in_sight(roll, run, page):
    outputs = "--csv", "rows.csv", "--export", "out", "--export-groups", "--out", "report"
    document = run.json("summarize", roll, "-k", 20, *outputs, features=())
    names = sorted(f"{kind}.jpg" for kind in CLUTTER)
    assert [Path(aside["path"]).name for aside in document["set_aside"]] == names
    assert all(Path(aside["path"]).stem in aside["reason"] for aside in document["set_aside"])
    assert len(document["picks"]) == sum(len(group["members"]) for group in document["groups"]) == 8
    assert sorted(path.name for path in Path("out/set_aside").glob("*.jpg")) == names
    with open("rows.csv", encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["set_aside"] == "True"]
    assert [(f"{row['kind']}.jpg", row["pick"]) for row in rows] == [(n, "False") for n in names]
    assert "1 blank, 1 document, 1 screenshot, 1 smear" in run("summarize", roll).stdout
    assert "Set aside" in run("summarize", roll, "--list").stderr

    page.goto(Path(document["report"]).as_uri())
    assert page.locator("h2").all_inner_texts() == ["Set aside"]
    page.locator(".card.aside").last.click()
    assert page.inner_text("#tiles .badge") == "Smear"


def test_a_kept_one_is_a_pick_and_its_copies_follow_it(roll):
    shutil.copy(roll / "document.jpg", roll / "document (1).jpg")
    library = exempla.Library(roll)
    before = library.summarize(3)
    given = library.summarize(3, keep=roll / "document.jpg")
    Decisions().add("keep", next(p.digest for p in library.photos if p.name == "document.jpg"))
    for summary in (given, library.summarize(3)):
        assert {"document.jpg": 2}.items() < {
            g.exemplar.name: len(g) for g in summary.groups
        }.items()
        assert (len(summary.groups), len(summary.set_aside)) == (3, 3)
    assert len(set(before.exemplars) & set(summary.exemplars)) == 2
    assert len(library.summarize(50).groups) == 9


def test_where_clutter_is_most_none_is_set_aside(roll):
    for seed in range(10, 20):
        screenshot(seed, SOURCES).save(roll / f"{seed}.png")
    summary = exempla.summarize(roll, 50)
    assert (summary.set_aside, len(summary.groups)) == ((), 22)


def test_scenes_keep_and_mark_it(roll, run):
    groups = run.json("scenes", roll, features=())["groups"]
    marked = {Path(path).stem: kind for group in groups for path, kind in group["kinds"].items()}
    assert marked == {kind: kind for kind in CLUTTER}
    assert {str(roll / f"{kind}.jpg") for kind in CLUTTER} < {group["exemplar"] for group in groups}


def test_kind_narrows_every_command(roll, run):
    np.save("rows.npy", np.eye(12))
    for command in (
        ["summarize"],
        ["summarize", "--features", "color"],
        ["summarize", "--embeddings", "rows.npy"],
        ["scenes"],
        ["duplicates"],
        ["index"],
        ["search", roll / "smear.jpg"],
    ):
        document = run.json(*command, roll, "--kind", "photo", "--kind", "blank", features=())
        assert (document["stats"]["photos"], document.get("set_aside", [])) == (9, [])
    with pytest.raises(exempla.ExemplaError, match="no smear among 2 pictures"):
        exempla.summarize(roll.glob("coffee*"), kind="smear")
    with pytest.raises(UsageError, match="one of photo, screenshot"):
        exempla.summarize(roll, kind="selfie")


def test_photos_that_could_pass_for_clutter_are_photos(dinov2):
    photos = [hard_photo(seed, SOURCES) for seed in range(3 * len(HARD))]
    tiny = [sample(name).resize((side, side)) for name in SAMPLES for side in (8, 32)]
    assert len(exempla.Library([*photos, *tiny], kind="photo")) == len(photos) + len(tiny)


def test_pixels_and_tags_are_enough_for_blanks_and_for_screenshots_that_say_so(album):
    for seed in range(6):
        blank(seed, SOURCES).save(album / f"blank-{seed}.jpg")
    comment = Image.Exif()
    comment[0x8769] = {0x9286: b"ASCII\0\0\0Screenshot"}
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("XML:com.adobe.xmp", "<exif:UserComment>Screenshot</exif:UserComment>")
    (album / "exif.jpg").write_bytes(encoded(sample("coffee"), exif=comment))
    (album / "xmp.png").write_bytes(encoded(sample("rocket"), "PNG", pnginfo=notes))
    assert kinds_in(exempla.summarize(album, features="color")) == {
        **{f"blank-{seed}.jpg": "blank" for seed in range(6)},
        **{"exif.jpg": "screenshot", "xmp.png": "screenshot"},
    }


def test_what_a_camera_took_is_no_screenshot(roll):
    exposure = Image.Exif()
    exposure[0x8769] = {0x829A: 0.01}
    screenshot(2, SOURCES).save(roll / "screenshot.jpg", exif=exposure)
    assert kinds_in(exempla.summarize(roll))["screenshot.jpg"] == "document"


def test_real_receipts_and_screenshots_are_told_from_night_and_bracketed_photos(
    dinov2, shared_data
):
    clutter = sorted((shared_data / "clutter").glob("*/*"))[::3]
    photos = [*(shared_data / "brackets").glob("*/*"), *(shared_data / "scenes/campus").glob("*/*")]
    summary = exempla.summarize([*clutter, *photos[::2]], 8)
    assert [Path(aside.photo) for aside in summary.set_aside] == clutter
