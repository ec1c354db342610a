import hashlib
import io
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exempla
from exempla import Decisions
from exempla.export.archive import zipped_picks


def decide(action, *paths):
    Decisions().add(action, *(hashlib.sha256(Path(path).read_bytes()).digest() for path in paths))


def picks(album, k=3):
    return [photo.path for photo in exempla.summarize(album, k, features="color").exemplars]


def test_a_rejected_pick_is_replaced_from_its_group_and_the_others_stay(album):
    group, *others = exempla.summarize(album, 5, features="color").groups
    decide("reject", group.exemplar)
    (new,) = set(picks(album, 5)) - {other.exemplar.path for other in others}
    assert new in {photo.path for photo in group.members[1:]}


def test_decisions_follow_content_and_outlive_the_index(run, album):
    photo = next(path for path in album.glob("blue*") if str(path) not in picks(album))
    decide("keep", photo)
    photo = photo.rename(album / "renamed.jpg")
    run("cache", "clear")
    assert str(photo) in picks(album)
    run.json("summarize", album, "-k", 3, "--export", "out")
    assert "renamed.jpg" in os.listdir("out")


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(st.sampled_from(["keep", "reject", "clear", "cover"]), st.integers(0, 17)),
        max_size=25,
    ),
    st.integers(1, 8),
)
def test_any_decisions_leave_k_picks_and_every_photo_in_one_group(album, steps, k):
    shutil.rmtree(Decisions().path.parent, ignore_errors=True)
    paths, verdicts = sorted(map(str, album.iterdir())), {}
    for action, at in steps:
        decide(action, paths[at])
        if action != "cover" or verdicts.get(paths[at]) == "reject":
            verdicts[paths[at]] = action
    kept, rejected = ({p for p, said in verdicts.items() if said == v} for v in ("keep", "reject"))
    summary = exempla.summarize(album, k, features="color")
    chosen = {photo.path for photo in summary.exemplars}
    assert len(chosen) == min(k, 18 - len(rejected))
    assert not chosen & rejected
    assert kept <= chosen if len(kept) <= k else chosen < kept
    assert sorted(photo.path for group in summary.groups for photo in group.members) == paths


def test_scenes_honour_covers_splits_merges_and_verdicts(trip):
    def photo(name):
        return trip / name.split("-")[0] / f"{name}.jpg"

    decide("cover", photo("coffee-2"))
    decide("keep", photo("coffee-3"))
    decide("split", photo("rocket-2"))
    decide("reject", photo("rocket-0"))
    decide("merge", photo("coins-0"), photo("chelsea-1"))
    decide("reject", photo("astronaut-0"))
    result = exempla.group_scenes(trip)
    groups = [[Path(member).stem for member in group.members] for group in result.groups]
    assert groups[0][0] == "coffee-2"
    assert ["rocket-1", "rocket-0"] in groups
    assert ["rocket-2"] in groups
    assert {"coins-0", "chelsea-0", "chelsea-1"} in map(set, groups)
    exported = {Path(file.target).stem for file in result.export("out")} - {"coins-0", "chelsea-0"}
    assert exported == {"coffee-2", "coffee-3", "rocket-1", "rocket-2"}


def test_a_newer_or_damaged_file_is_refused_untouched(album):
    decide("keep", album / "red-00.jpg")
    path = Decisions().path
    assert path.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    for content, cause in [
        (path.read_bytes(), "newer release"),
        (b"damaged" * 99, "left as it is"),
    ]:
        path.write_bytes(content)
        with pytest.raises(exempla.ExemplaError, match=cause):
            picks(album)
        assert path.read_bytes() == content


@given(st.lists(st.tuples(st.sampled_from(["add", "undo", "redo"]), st.sampled_from("ab"))))
def test_undo_and_redo_are_each_authors_own_stacks_and_delete_no_row(steps):
    shutil.rmtree((decisions := Decisions()).path.parent, ignore_errors=True)
    done, undone, rows = {"a": [], "b": []}, {"a": [], "b": []}, 0
    digests = [bytes([number]) for number in range(len(steps))]
    for digest, (step, author) in zip(digests, steps[:20], strict=False):
        if step == "add":
            decisions.add("keep", digest, author=author)
            done[author], undone[author], rows = [*done[author], digest], [], rows + 1
            continue
        source, target = (done, undone) if step == "undo" else (undone, done)
        expected = source[author].pop() if source[author] else None
        assert getattr(decisions, step)(digests, author) == (expected and ("keep", expected, None))
        target[author] += [expected] if expected else []
        rows += bool(expected)
    assert set(decisions.read().verdicts) == {*done["a"], *done["b"]}
    assert decisions.last_turn() == rows


def test_the_download_leaves_out_a_file_that_was_replaced(album):
    summary = exempla.summarize(album, 3, features="color")
    shutil.copy(summary.groups[0].members[1], changed := Path(summary.picks[0]))
    archive = zipfile.ZipFile(io.BytesIO(b"".join(zipped_picks(summary))))
    assert changed.name not in archive.namelist()
    assert archive.read("missing files.txt").startswith(changed.name.encode())
