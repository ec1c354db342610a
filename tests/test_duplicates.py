import csv
import hashlib
import io
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import encoded, picture, raw_file, sample, tags, view
from PIL import Image, ImageDraw

import exempla
from benchmarks import pages, takes
from benchmarks.copies import ALTERED, COPIES, EDITS
from exempla import Decisions
from exempla.copies.tournament import originals_of


def found(*files, **options):
    """From each copy's position among the files to its original's."""
    result = exempla.duplicates(map(io.BytesIO, files), progress=False, **options)
    return {copy.index: group.original.index for group in result.groups for copy in group.copies}


def original_of(name):
    content = encoded(sample(name), quality=85)
    return content, Image.open(io.BytesIO(content))


def decide(action, path):
    Decisions().add(action, hashlib.sha256(path.read_bytes()).digest())


@pytest.fixture
def folder(tmp_path):
    content, photo = original_of("coffee")
    (tmp_path / "backup").mkdir()
    for name in ("coffee.jpg", "backup/coffee (1).jpg"):
        (tmp_path / name).write_bytes(content)
    photo.reduce(2).save(tmp_path / "=small.jpg")
    photo.convert("L").save(tmp_path / "grey.jpg")
    view("coffee", 1).save(tmp_path / "another take.jpg")
    sample("rocket").save(tmp_path / "rocket.jpg")
    return tmp_path


@pytest.mark.parametrize("name", ["chelsea", "astronaut"])
def test_every_kind_of_copy_follows_its_original_alone_and_among_the_others(name):
    content, photo = original_of(name)
    copies = {kind: make(photo) for kind, make in (COPIES | ALTERED).items()}
    # A sharpened copy can pass for the source of an enlargement, and is then left alone.
    assert found(copies.pop("shrunk and sharpened"), content) in ({0: 1}, {})
    assert {kind: found(copy, content) for kind, copy in copies.items()} == {
        kind: {0: 1} for kind in copies
    }
    assert found(*copies.values(), content) == dict.fromkeys(range(len(copies)), len(copies))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_copy_that_was_turned_upright_and_stripped_follows_its_original(orientation):
    from PIL import ImageOps

    exif = Image.Exif()
    exif[0x112] = orientation
    original = encoded(sample("chelsea"), quality=80, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(original)))
    assert found(encoded(upright, quality=97), original) == {0: 1}


def test_a_lossless_source_leads_its_jpeg():
    assert found(encoded(sample("coffee"), quality=92), encoded(sample("coffee"), "PNG")) == {0: 1}


def test_tags_tell_the_original_and_are_never_lost():
    photo, dated = sample("coffee"), tags("2026:07:14 10:00:00")
    assert found(encoded(photo), encoded(photo, exif=dated)) == {0: 1}
    assert found(encoded(photo), encoded(photo.reduce(2), exif=dated)) == {}
    assert (
        found(encoded(photo, exif=dated), encoded(photo.reduce(2), exif=tags(place=(1, 2)))) == {}
    )


@pytest.mark.parametrize(
    ("second", "part", "expected"),
    [("00", "25", {1: 0}), ("00", "", {1: 0}), ("00", "75", {}), ("02", "25", {})],
)
def test_other_capture_times_mean_other_pictures(second, part, expected):
    first, later = Image.Exif(), Image.Exif()
    first[0x8769] = {0x9003: "2026:07:14 10:00:00", 0x9291: "25"}
    later[0x8769] = {0x9003: f"2026:07:14 10:00:{second}", 0x9291: part}
    later[0x132] = "2027:01:01 00:00:00"  # When the copy was saved.
    photo = sample("coffee")
    assert found(encoded(photo, exif=first), encoded(photo.reduce(2), exif=later)) == expected


@pytest.mark.parametrize("kind", ["GIF", "TIFF", "WEBP", "PNG"])
def test_other_later_frames_mean_other_pictures(kind):
    files = [encoded(picture(0), kind, save_all=True, append_images=[picture(n)]) for n in (1, 2)]
    assert found(*files, encoded(picture(0), kind)) == {}


def test_a_raw_file_or_transparency_is_never_the_copy():
    raw = raw_file(picture(0, size=(480, 360)))
    from exempla.photos.decoding import decode

    developed = encoded(decode(io.BytesIO(raw), "", 10**6).image, "PNG")
    assert found(developed, raw) == {0: 1}
    cut_out = picture(1).convert("RGBA")
    cut_out.paste((255, 255, 255, 0), (0, 0, 60, 60))
    assert found(encoded(cut_out.convert("RGB"), "BMP"), encoded(cut_out, "PNG")) == {0: 1}


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_one_other_figure_means_another_page(kind):
    files = []
    for total in ("Total 138.20", "Total 188.20"):
        page = pages.form(0, 0)
        ImageDraw.Draw(page).text((400, 270), total, "grey", pages.font("DejaVuSans", 16))
        files.append(encoded(page, kind))
    assert found(*files) == {}


def test_a_pages_copy_is_found_among_many_of_its_form():
    files = [encoded(pages.form(2, content).reduce(2), "PNG") for content in range(30)]
    assert found(*files, encoded(Image.open(io.BytesIO(files[17])), quality=85)) == {30: 17}


def test_frames_from_a_tripod_are_no_copies_and_a_time_lapse_does_not_chain():
    photo = sample("rocket")
    assert found(*(encoded(takes.tripod_frame(photo, 0, number)) for number in range(8))) == {}
    dawn = [encoded(photo.point(lambda level, n=n: level + n), "PNG") for n in range(12)]
    assert all(abs(copy - original) <= 2 for copy, original in found(*dawn).items())


@given(st.integers(0, 999), st.integers(1, 14))
def test_each_copy_was_confirmed_against_the_very_picture_that_it_names(seed, size):
    leads = np.random.default_rng(seed).random((size, size)) < 0.4

    def every_pair(pictures):
        return pictures[np.stack(np.triu_indices(len(pictures), 1), axis=1)], pictures

    original = originals_of(size, every_pair, lambda pairs: leads[pairs, pairs[:, ::-1]])
    assert (original[original] == original).all()
    assert all(leads[own, at] for at, own in enumerate(original) if own != at)


def test_a_copy_that_fits_two_pictures_goes_to_the_likelier_original():
    leads = np.array([[0, 0, 1], [0, 0, 1], [0, 0, 0]], bool)

    def nearest_first(pictures):
        return np.array([[1, 2]] if 2 in pictures else [[0, 1]]), pictures

    found = originals_of(3, nearest_first, lambda pairs: leads[pairs, pairs[:, ::-1]])
    assert found.tolist() == [0, 1, 0]


def test_every_kind_of_edit_is_found_and_another_take_is_none(dinov2):
    content, photo = original_of("chelsea")
    edits = [encoded(edit(photo), quality=80) for edit in EDITS.values()]
    others = [encoded(view("chelsea", take).rotate(3)) for take in range(2)]
    assert found(content, *edits, *others, edits=True) == dict.fromkeys(range(1, 1 + len(edits)), 0)
    assert found(*(encoded(pages.form(2, n)) for n in range(3)), edits=True) == {}


def test_of_a_picture_and_its_mirror_image_the_older_file_is_the_original(tmp_path, dinov2):
    sample("coffee").save(tmp_path / "a.png")
    sample("coffee").transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(tmp_path / "b.png")
    for seconds, name in ((2000, "a.png"), (1000, "b.png")):
        os.utime(tmp_path / name, (seconds, seconds))
        assert exempla.duplicates(tmp_path, edits=True).groups[0].original.name == name


def test_the_command_lists_copies_needs_no_model_and_changes_nothing(run, folder, monkeypatch):
    monkeypatch.setenv("EXEMPLA_MODEL_DIR", "models")
    before = {path: path.read_bytes() for path in folder.rglob("*.jpg")}
    exact, near = folder / "backup" / "coffee (1).jpg", folder / "=small.jpg"
    document = run.json("duplicates", folder, "--csv", "copies.csv", features=())
    (group,) = document["groups"]
    assert group["original"] == str(folder / "coffee.jpg")
    assert sorted(group["copies"], key=lambda copy: copy["kind"]) == [
        {"path": str(path), "kind": kind, "bytes": len(before[path])}
        for path, kind in ((exact, "exact"), (near, "near"))
    ]
    assert document["bytes"] == len(before[exact]) + len(before[near])
    with open("copies.csv", encoding="utf-8-sig") as file:
        rows = {row["name"]: row["kind"] for row in csv.DictReader(file)}
    assert rows == {"coffee.jpg": "original", "coffee (1).jpg": "exact", "'=small.jpg": "near"}
    assert set(run("duplicates", folder, "--list").stdout.splitlines()) == {str(exact), str(near)}
    assert "2 copies (" in run("duplicates", folder).stdout
    assert run.json("duplicates", folder, features=())["stats"]["compared"] == 0
    assert before == {path: path.read_bytes() for path in folder.rglob("*.jpg")}
    assert not os.path.exists("models")


def test_edits_are_reported_and_never_listed(run, folder, dinov2, page):
    assert "grey.jpg" not in run("duplicates", folder, "--edits", "--list").stdout
    document = run.json("duplicates", folder, "--edits", "--out", "out", features=())
    page.goto(f"{Path(document['report']).as_uri()}#group=1")
    badges = page.locator("#tiles .badge").all_inner_texts()
    assert badges == ["Original · 2 files", "Near duplicate", "Edit"]
    assert "coffee (1).jpg · exact" in page.locator("#tiles .files").first.inner_text()
    run("duplicates", folder, "--single-file", "one.html")
    assert folder.parent.name not in Path("one.html").read_text("utf-8")


def test_a_list_for_deletion_has_no_ambiguous_line(run, folder):
    shutil.copy(folder / "rocket.jpg", folder / "rocket.jpg\nold.jpg")
    refused = run("duplicates", folder, "--list")
    assert (refused.exit_code, refused.stdout, "--null" in refused.stderr) == (1, "", True)
    assert str(folder / "rocket.jpg\nold.jpg") in run("duplicates", folder, "-0").stdout.split("\0")


def test_no_copies_is_a_result(run, folder):
    assert "No copies among 1 photo" in run("duplicates", folder / "rocket.jpg").stdout
    result = exempla.duplicates(folder / "rocket.jpg")
    assert "No copies" in result._repr_html_() + result.save_single_file("one.html").read_text()


def test_a_file_that_changes_before_it_is_confirmed_is_no_copy_for_now(folder):
    small = folder / "=small.jpg"
    content = small.read_bytes()

    def replace_it(activity, done=0, total=None):
        if activity == "Looking for copies":
            small.write_bytes(content + b"\0")

    assert small.name not in {
        c.name for c in exempla.duplicates(folder, progress=replace_it).copies
    }
    small.write_bytes(content)
    assert small.name in {copy.name for copy in exempla.duplicates(folder).copies}


def test_a_kept_copy_is_not_offered(folder):
    decide("keep", folder / "=small.jpg")
    assert [copy.name for copy in exempla.duplicates(folder).copies] == ["coffee (1).jpg"]


def test_rejecting_a_copy_spares_its_original_and_not_the_reverse(folder, dinov2):
    sources = [
        folder / "backup",
        folder / "coffee.jpg",
        folder / "=small.jpg",
        folder / "rocket.jpg",
    ]

    def picks():
        results = exempla.group_scenes(sources), exempla.summarize(sources, 2)
        return [{photo.name for photo in result.picks} for result in results]

    decide("reject", folder / "=small.jpg")
    assert picks() == [{"coffee.jpg", "rocket.jpg"}] * 2
    decide("clear", folder / "=small.jpg")
    decide("reject", folder / "coffee.jpg")
    assert picks() == [{"rocket.jpg"}] * 2
