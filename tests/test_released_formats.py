"""What a user stored with a release opens whole. released/write.py wrote these files with it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from released.write import write_photos

from exempla import Decisions, Index, Library
from exempla.features import index_key
from exempla.features.colour_moments import ColourMoments
from exempla.features.dinov2 import Dinov2
from exempla.features.fingerprint import Fingerprint
from exempla.features.signatures import Representatives
from exempla.features.thumbnail import Thumbnail
from exempla.features.time_and_place import TimeAndPlace


@pytest.fixture
def stored(tmp_path):
    write_photos(tmp_path / "photos")
    return shutil.copytree(Path(__file__).with_name("released") / "9905eb5", tmp_path / "stored")


def rows(path, query, *parameters):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query, parameters).fetchall()


@pytest.mark.parametrize(
    ("old_key", "extractor"),
    [
        ("dinov2-small-ed25f3a3-int8-2-192", Dinov2()),
        ("colour-moments-1", ColourMoments()),
        ("thumbnail-1", Thumbnail()),
        ("likeness-1", Fingerprint()),
        ("capture-1", TimeAndPlace()),
        ("representatives-1", Representatives()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_feature_that_is_still_used_is_found_unchanged(stored, old_key, extractor):
    index, query = Index(stored), "SELECT digest, value FROM features WHERE extractor = ?"
    before, files = dict(rows(index.path, query, old_key)), rows(index.path, "SELECT * FROM files")
    assert index.values(index_key(extractor), list(before)) == before
    assert len(before) == len(files) == 6
    assert rows(index.path, "SELECT * FROM files") == files


def test_stored_vectors_and_decisions_shape_the_results(stored, tmp_path, monkeypatch):
    monkeypatch.setattr(ColourMoments, "extract", lambda *_: pytest.fail("it ran again"))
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
