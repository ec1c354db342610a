"""What a user stored with a release opens whole. released/write.py wrote these files with it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from released.write import write_photos

from exempla import Decisions, Index, Library


@pytest.fixture
def stored(tmp_path):
    write_photos(tmp_path / "photos")
    return shutil.copytree(Path(__file__).with_name("released") / "9905eb5", tmp_path / "stored")


def rows(path, query, *parameters):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query, parameters).fetchall()


@pytest.mark.parametrize(
    ("old_key", "new_key"),
    [
        ("dinov2-small-ed25f3a3-int8-2-192", "dinov2-small-ed25f3a3-int8-2-192"),
        ("colour-moments-1", "colour-moments-1"),
        ("thumbnail-1", "thumbnail-1"),
        ("likeness-1", "fingerprint-1"),
        ("capture-1", "capture-1"),
        ("representatives-1", "representatives-1/thumbnail-1"),
    ],
)
def test_each_feature_is_found_unchanged_under_its_decoder(stored, old_key, new_key):
    index, query = Index(stored), "SELECT digest, value FROM features WHERE extractor = ?"
    before, files = dict(rows(index.path, query, old_key)), rows(index.path, "SELECT * FROM files")
    assert index.values(f"{new_key}/decoder-1:120000", list(before)) == before
    assert len(before) == len(files) == 6
    assert rows(index.path, "SELECT * FROM files") == files


def test_stored_decisions_shape_the_results(stored, tmp_path):
    library = Library(tmp_path / "photos", features="color", index=stored, decisions=stored)
    assert sorted(photo.name for photo in library.summarize(2).picks) == ["0.ppm", "5.ppm"]
    scenes = library.group_scenes(matcher="semd", strictness=1)
    assert [photo.name for photo in scenes.rejected] == ["1.ppm"]
    by_pick = {
        group.exemplar.name: [each.name for each in group.members] for group in scenes.groups
    }
    assert ("4.ppm" in by_pick["5.ppm"], by_pick["3.ppm"]) == (True, ["3.ppm"])
    actions = [action for action, _, _ in Decisions(stored).read().entries]
    assert actions == ["keep", "reject", "reject", "clear", "cover", "merge", "split"]
