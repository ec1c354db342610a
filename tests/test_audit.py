"""Auditing and splitting a data set, and picks for each of its classes."""

import csv
import json
import pickle
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import encoded, picture, sample, view
from PIL import Image, ImageDraw, ImageOps
from sklearn.datasets import load_digits
from sklearn.model_selection import GroupKFold
from sklearn.neighbors import NearestNeighbors

from exempla import Library
from exempla.cluster.neighbours import careful_neighbours, neighbours_among
from exempla.cluster.spaces import space_of
from exempla.tasks.auditing.splitting import dealt
from exempla.tasks.auditing.votes import neighbours_of
from exempla.tasks.result_page import pick_page


def unread(vectors):
    """With embeddings no image is opened, so one will do for all."""
    return Library([Image.new("L", (1, 1))] * len(vectors), embeddings=vectors)


def blobs(sizes, seed=0):
    rng, labels = np.random.default_rng(seed), np.repeat(range(len(sizes)), sizes)
    return 4 * np.eye(16)[labels] + rng.normal(size=(len(labels), 16)) / 2, labels


def indices(findings):
    return [each.photo.index for each in findings]


def name(path):
    return Path(path).name


def test_neighbours_are_scikit_learns_and_copies_count_once():
    vectors = np.random.default_rng(0).random((60, 5), np.float32)
    found = neighbours_of(np.vstack([vectors, vectors[:5]]), np.arange(65, dtype=np.int32) % 60)
    expected = NearestNeighbors(n_neighbors=10).fit(vectors).kneighbors()[1]
    assert found.photos.tolist() == [*expected.tolist(), *expected[:5].tolist()]


def test_a_second_search_mends_the_lists_of_points_that_landed_in_the_wrong_cell():
    rng, labels = np.random.default_rng(0), np.arange(9000) // 90
    space = space_of((rng.normal(size=(100, 64))[labels] + rng.normal(size=(9000, 64))).astype("f"))
    points = np.arange(9000, dtype=np.int32)
    found, distances = careful_neighbours(space, points, 6, rng, 4000)
    assert (np.diff(np.sort(found)) > 0).all()
    np.testing.assert_allclose(
        distances.ravel(), space.pairs(points.repeat(6), found.ravel()), 1e-5
    )
    misses = [
        (labels[at] != labels[:, None]).sum()
        for at in (found, neighbours_among(space, points, 6, rng)[0])
    ]
    assert 3 * misses[0] < misses[1]


def test_wrong_labels_among_digits_are_found_with_their_true_labels():
    (vectors, true), rng = load_digits(return_X_y=True), np.random.default_rng(5)
    labels, wrong = true.copy(), rng.choice(len(true), 72, replace=False)
    labels[wrong] = (true[wrong] + rng.integers(1, 10, len(wrong))) % 10
    audit = unread(vectors).audit(labels)
    right = [at for at in audit.wrong_labels if at.suggested == str(true[at.photo.index])]
    assert len(right) >= max(0.9 * len(wrong), 0.85 * len(audit.wrong_labels))
    assert [each.size for each in audit.classes] == np.bincount(labels).tolist()
    assert all(
        labels[at.index] == true[at.index] == int(each.label)
        for each in audit.classes
        for at in each.exemplars
    )
    assert ("8", "1") in [(each.label, each.other) for each in audit.confusions]


@pytest.mark.parametrize("has_labels", [True, False])
def test_foreign_points_lead_the_outliers_and_are_no_wrong_labels(has_labels):
    vectors, labels = blobs([60, 60, 60])
    vectors[[7, 70, 170]] = 7 * np.eye(16)[[10, 11, 12]]
    audit = unread(vectors).audit(labels if has_labels else None)
    assert sorted(indices(audit.outliers[:3])) == [7, 70, 170]
    assert all(each.confident for each in audit.outliers[:3])
    assert (audit.wrong_labels, len(audit.classes)) == ((), 3 * has_labels)


@pytest.mark.parametrize("sizes", [[1], [1, 1], [2, 2], [200, 3, 1]])
def test_small_classes_are_not_wrong_for_being_small(sizes):
    vectors, labels = blobs(sizes)
    audit = unread(vectors).audit(labels)
    assert not [each for each in audit.wrong_labels if sizes[int(each.label)] > 1]
    assert len(audit.classes) == len(sizes)


def test_a_class_of_one_is_a_wrong_label_only_if_it_lies_in_another():
    vectors, labels = blobs([50, 1])
    assert not unread(vectors).audit(labels).wrong_labels
    vectors[50] = vectors[0] + 0.3
    assert indices(unread(vectors).audit(labels).wrong_labels) == [50]


@pytest.fixture
def data_set(tmp_path):
    for number in range(36):
        tint = ("red", "green", "blue")[number % 3]
        (folder := tmp_path / "train" / tint).mkdir(parents=True, exist_ok=True)
        picture(number, tint).save(folder / f"{number}.jpg", quality=92)
    picture(99, "green").save(tmp_path / "train/red/=misfiled.jpg")
    shutil.copy(tmp_path / "train/red/0.jpg", tmp_path / "train/red/0 (1).jpg")
    shutil.copy(tmp_path / "train/blue/2.jpg", tmp_path / "train/green/conflict.jpg")
    Image.new("RGB", (240, 180)).save(tmp_path / "train/blue/black.jpg")
    (tmp_path / "train/blue/cut.jpg").write_bytes(encoded(picture(98, "blue"))[:-300])
    (tmp_path / "train/blue/junk.jpg").write_bytes(b"no picture")
    return tmp_path / "train"


def test_the_command_finds_each_fault_and_writes_it_in_every_form(run, data_set):
    found = run.json("audit", data_set, "--csv", "found.csv", "--single-file", "found.html")
    wrong = {name(each["path"]): each["suggested"] for each in found["wrong_labels"]}
    assert wrong == {"=misfiled.jpg": "green", "conflict.jpg": "blue"}
    assert [(name(at["path"]), name(at["of"])) for at in found["duplicates"]] == [
        ("0 (1).jpg", "0.jpg")
    ]
    assert [(at["label"], at["of_label"]) for at in found["label_conflicts"]] == [("green", "blue")]
    bad = {name(each["path"]): each["kind"] for each in found["bad_files"]}
    assert bad == {"black.jpg": "blank", "cut.jpg": "truncated", "junk.jpg": "unreadable"}
    rows = list(csv.DictReader(Path("found.csv").read_text("utf-8-sig").splitlines()))
    assert Counter(row["problem"] for row in rows)["wrong label"] == 2
    page = Path("found.html").read_text("utf-8")
    assert ("Likely wrong labels · 2" in page, str(data_set) in page) == (True, False)
    audit = pickle.loads(pickle.dumps(Library(data_set, features="color").audit()))
    assert audit.to_dataframe()["path"].tolist() == [row["path"] for row in rows]
    assert "green?" in audit._repr_html_()


def test_findings_fail_a_job_only_if_asked(run, data_set):
    def status(*more):
        return run("audit", data_set, "--features", "color", *more).exit_code

    assert [status(), status("--fail-on", "leak")] == [0, 0]
    assert [status("--fail-on", "wrong-label"), status("--fail-on", "any")] == [3, 3]


def test_labels_come_from_a_table_or_from_an_archives_folders(run, data_set):
    rows = [
        f"{path.relative_to(data_set)},{path.parent.name.upper()}"
        for path in data_set.rglob("*.jpg")
    ]
    Path("labels.csv").write_text("\n".join(["path,label", *rows[::-1]]), "utf-8")
    found = run.json("audit", data_set, "--labels", "labels.csv")
    assert [each["label"] for each in found["classes"]] == ["BLUE", "GREEN", "RED"]
    found = run.json("audit", shutil.make_archive("set", "zip", data_set.parent))
    assert [each["label"] for each in found["classes"]] == ["blue", "green", "red"]


@pytest.fixture
def splits(tmp_path, dinov2):
    (train := tmp_path / "train").mkdir()
    (test := tmp_path / "test").mkdir()
    for seed in range(8):
        picture(seed).save((train, test)[seed > 5] / f"other-{seed}.jpg")
    photos = {at: sample(at) for at in ("coffee", "chelsea", "rocket", "astronaut", "coins")}
    for at, photo in photos.items():
        photo.save(train / f"{at}.jpg", quality=92)
    shutil.copy(train / "coins.jpg", test / "coins.jpg")
    photos["coffee"].resize((300, 200)).save(test / "coffee.jpg", quality=92)
    ImageOps.mirror(photos["chelsea"]).convert("L").save(test / "chelsea.jpg")
    ImageDraw.Draw(marked := photos["rocket"].copy()).text((20, 20), "STOCK", font_size=40)
    marked.save(test / "rocket.jpg")
    tilted = (0.8, 0.25, 0, -0.15, 0.7, 90, 0.0009, 0.0004)
    photos["astronaut"].transform((400, 400), Image.Transform.PERSPECTIVE, tilted).save(
        test / "astronaut.jpg"
    )
    return train, test


def test_leaks_are_told_by_kind_and_strangers_are_none(run, splits):
    train, test = splits
    found = run.json("audit", train, "--against", test, "--out", "report", features=())
    kinds = {name(at["path"]): at.get("kind") for at in found["leaks"]}
    assert kinds == {
        "coins.jpg": "exact",
        "coffee.jpg": "near",
        "chelsea.jpg": "edit",
        "rocket.jpg": "edit",
    }
    assert [name(each["path"]) for each in found["shared_scenes"]] == ["astronaut.jpg"]
    for each in found["leaks"] + found["shared_scenes"]:
        assert (each["path"], each["of"]) == tuple(
            str(at / name(each["of"])) for at in (test, train)
        )
    assert len(list(Path("report/thumbnails").glob("*.jpg"))) >= 9  # Both sides of each.
    inside = Library(train.parent).audit(against=test)
    assert sorted(each.path for each in inside.leaks) == sorted(
        each["path"] for each in found["leaks"]
    )
    own = Library(train, embeddings=np.eye(11)).audit(against=test)
    assert [each.path for each in own.leaks] == [each.path for each in inside.leaks]
    with pytest.raises(ValueError, match="same files"):
        Library(test).audit(against=test)


def test_a_split_has_no_scene_copy_or_edit_on_two_sides(run, splits):
    top = splits[0].parent
    view("coffee", 1).save(top / "test/coffee.png")
    run.json("audit", top, "--split", "split.csv", "--shares", 2, 1, 1, features=())
    rows = list(csv.DictReader(Path("split.csv").read_text("utf-8-sig").splitlines()))
    assert len({(Path(row["path"]).stem, row["split"]) for row in rows}) == 13
    assert {row["split"] for row in rows} == {"train", "validation", "test"}
    library = Library(top)
    stems, groups = np.array([Path(at).stem for at in library.photos]), library.group_ids()
    assert groups.tolist() == [int(row["group"]) for row in rows]
    for ours, theirs in GroupKFold(3).split(stems, groups=groups):
        assert not set(stems[ours]) & set(stems[theirs])


@given(st.lists(st.integers(1, 120), min_size=1, max_size=12), st.integers(1, 3), st.integers(0, 9))
def test_each_label_is_dealt_by_the_shares(sizes, largest, seed):
    labels = np.repeat(range(len(sizes)), sizes)
    starts = np.random.default_rng(seed).random(len(labels)) < 0.5
    starts[::largest] = True
    groups = (starts.cumsum() - 1).astype(np.int32)
    parts = dealt(labels, groups, (7, 3, 0))
    assert len(set(zip(groups, parts, strict=True))) == groups.max() + 1
    assert 2 not in parts
    for label, size in enumerate(sizes):
        assert abs((parts[labels == label] == 1).sum() - 0.3 * size) <= 1.5 * largest


def test_many_tiny_classes_fill_the_small_parts_too():
    parts = dealt(np.arange(300) // 2, np.arange(300, dtype=np.int32), (8, 1, 1))
    assert np.abs(np.bincount(parts) - [240, 30, 30]).max() <= 5


def test_each_folder_gets_its_picks_and_exports_keep_the_folders(run, data_set):
    (data_set / "blue").rename(data_set / "green" / "nested")
    keep = data_set / "red/=misfiled.jpg"
    found = run.json(
        "summarize", data_set, "--per-folder", "-k", 2, "--keep", keep, "--export", "out"
    )
    for group in found["groups"]:
        assert {Path(at).parent for at in group["members"]} == {data_set / group["folder"]}
    exported = Counter(at.parent.as_posix() for at in Path("out").rglob("*.jpg"))
    assert exported == {"out/red": 2, "out/green": 2, "out/green/nested": 2}
    assert str(keep) in found["picks"]
    barred = run(
        "summarize",
        data_set,
        "--per-folder",
        "--never",
        data_set / "red",
        "--json",
        "--features",
        "color",
    )
    assert any(note.startswith("red: Every photo") for note in json.loads(barred.stdout)["notes"])


def test_strays_take_no_place_that_a_group_wants_except_with_kcenters():
    vectors, _ = blobs([12, 12, 12, 3])
    strays = 30 * np.eye(16)[[8, 9, 10, 10]] + np.arange(4)[:, None] / 10
    library = unread(vectors := np.vstack([vectors, strays]))

    def picked(k, **options):
        return [photo.index for photo in library.summarize(k, **options).picks]

    assert sorted(at // 12 for at in picked(4)) == [0, 1, 2, 3]
    assert max(picked(4)) < 39
    assert max(group[0] for group in pick_page(vectors.astype("f"), 4, 0, ())) < 39
    assert sum(at >= 39 for at in picked(4, method="kcenters")) == 3
    assert 39 in picked(4, keep=[39])
    assert sum(at >= 39 for at in picked(30)) >= 3  # No group goes short.
