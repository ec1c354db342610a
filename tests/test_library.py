"""`exempla.Library`, and that the command, the functions and HTTP all give its answers."""

import pickle
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from models import mean_colour_model
from pictures import picture, tags
from PIL import Image
from processes import served

import exempla
from exempla import Decisions, Index, Library
from exempla.features.colour_moments import ColourMoments


def names(photos):
    return [photo.name for photo in photos]


def test_one_library_gives_the_answers_of_the_functions(trip, tmp_path):
    library, query = Library(trip, index=tmp_path / "own"), trip / "rocket" / "rocket-0.jpg"
    assert library.summarize(3).groups == exempla.summarize(trip, 3).groups
    assert library.group_scenes().groups == exempla.group_scenes(trip).groups
    assert library.search(query, 3).matches == exempla.search(query, trip, 3).matches
    semd = library.group_scenes(matcher="semd")
    assert semd.groups == exempla.group_scenes(trip, matcher="semd").groups
    last = library.duplicates(edits=True)
    assert (type(last), last.stats.decoded) == (exempla.Duplicates, 11)


def test_a_library_without_the_model_computes_it_in_one_pass_when_asked(trip):
    library = Library(trip, features=False)
    with pytest.raises(exempla.ExemplaError, match="no vectors"):
        library.summarize()
    scenes = library.group_scenes()
    assert (list(map(len, scenes.groups)), scenes.stats.decoded) == ([4, 3, 2, 1, 1], 22)


def test_vectors_and_the_table_have_a_row_for_each_photo(album):
    picture(50, "blue", size=(90, 60)).save(album / "a.jpg", exif=tags("2026:07:14 12:00:00"))
    (album / "b.jpg").write_bytes(b"junk")
    library = Library(album, features="color")
    table, paths = library.to_dataframe(), sorted(set(album.iterdir()) - {album / "b.jpg"})
    assert list(table.path) == [photo.path for photo in library.photos] == list(map(str, paths))
    assert (table.taken[0], table.width[0], table.height[0]) == (datetime(2026, 7, 14, 12), 90, 60)
    assert table.taken.isna().sum() == 18
    for at in (0, 7, 18):
        assert (Library(paths[at], features="color").vectors == library.vectors[at]).all()
    assert [path for path, _ in library.skipped] == [str(album / "b.jpg")]


def test_it_takes_in_new_files_and_images_and_reads_nothing_twice(album):
    library = Library([album, picture(60)], features="color")
    before = library.summarize(3)
    picture(61).save(album / "new.jpg")
    (album / "red-00.jpg").unlink()
    assert len(library) == 19
    library.add(picture(62))
    after = library.summarize(3)
    assert (after.stats.photos, after.stats.decoded, before.stats.decoded) == (20, 21, 19)
    assert {"new.jpg", "red-00.jpg"} & set(names(library.photos)) == {"new.jpg"}


def test_own_vectors_grow_with_the_library_and_its_pixels_are_read_on_demand(album):
    paths = sorted(album.iterdir())
    library = Library(paths[:2], embeddings=[[0], [1]])
    for wrong in (None, [[1, 2]], [[1], [2]]):
        with pytest.raises(ValueError, match="embeddings"):
            library.add(paths[2], embeddings=wrong)
    library.add(paths[2], embeddings=[[9]])
    assert library.vectors.tolist() == [[0], [1], [9]]
    assert library.summarize(2).stats.decoded == 0
    assert library.duplicates().stats.decoded == 3


def test_photos_and_positions_follow_the_order_of_the_sources(album):
    paths = sorted(album.iterdir(), reverse=True)
    library = Library(paths, features="color")
    assert list(map(Path, library.photos)) == paths
    assert Path(library.summarize(1, keep=[0]).picks[0]) == paths[0]
    mixed = Library([paths[0], album], features="color")
    assert list(map(Path, mixed.photos)) == [paths[0], *paths[:0:-1]]


def test_features_beside_own_vectors_keep_the_callers_order(album):
    paths = sorted(album.iterdir(), reverse=True)
    expected = Library(paths, features="color").vectors
    assert (Library(paths, embeddings=np.eye(18)).extract(ColourMoments()) == expected).all()
    paths[3].write_bytes(b"junk")
    with pytest.raises(exempla.ExemplaError, match=paths[3].name):
        Library(paths, embeddings=np.eye(18)).extract(ColourMoments())


def test_a_caller_names_their_own_index_and_decisions_or_none(album, cache, tmp_path):
    def picks(**options):
        return exempla.summarize(album, 3, features="color", index=Index("own"), **options).picks

    plain, own = picks(decisions=None), Decisions(tmp_path / "mine")
    Decisions().add("reject", plain[0].digest)
    own.add("reject", plain[1].digest)
    assert picks(decisions=None) == picks(decisions=False) == plain
    assert set(plain) - set(picks()) == {plain[0]}
    assert set(plain) - set(picks(decisions=own)) == {plain[1]}
    assert picks(decisions=tmp_path / "mine") == picks(decisions=own)
    assert not cache.exists()


def test_an_unknown_option_is_refused(album):
    with pytest.raises(TypeError, match="snice"):
        Library(album, snice="2026")


def test_results_are_plain_data_that_outlive_their_library(album):
    with Library([album, picture(60)], features="color") as library:
        results = [
            library.summarize(3),
            library.group_scenes(matcher="semd"),
            library.duplicates(),
            library.search(picture(61), matcher="semd"),
        ]
    for result in results:
        copy = pickle.loads(pickle.dumps(result))
        assert copy == result
        assert copy._repr_html_() == result._repr_html_()


def test_a_second_embedder_leaves_the_first_in_place(trip):
    library = Library(trip)
    assert (library.extract(ColourMoments()) == Library(trip, features="color").vectors).all()
    assert library.vectors.shape == (11, 384)


def test_a_burst_counts_once_with_an_own_model(trip, tmp_path):
    model = mean_colour_model(tmp_path / "own.onnx", [1, 3, 8, 8], [2, 3])
    whole = Image.open(trip / "astronaut" / "astronaut-0.jpg")
    for step in range(1, 30):
        frame = whole.crop((step, step // 2, whole.width - 30 + step, whole.height - 15))
        frame.point(lambda level, step=step: level + step).save(trip / "astronaut" / f"{step}.jpg")
    picks = exempla.summarize(trip, 5, features=model).picks
    assert sum("astronaut" in photo.path for photo in picks) == 1


def test_the_command_python_and_http_pick_the_same_among_5000_photos(run, tmp_path):
    rng = np.random.default_rng(0)
    for number in range(5000):
        levels = rng.integers(0, rng.integers(30, 256, 3), (8, 8, 3), np.uint8)
        (tmp_path / f"{number}.ppm").write_bytes(b"P6 8 8 255\n" + levels.tobytes())
    picks = run.json("summarize", tmp_path, "-k", 12)["picks"]
    run("cache", "prune")  # So that each works its picks out itself.
    assert list(map(str, exempla.summarize(tmp_path, 12, features="color").picks)) == picks
    run("cache", "prune")
    with served(tmp_path, until_state="finding scenes") as client:
        for draft in (False, True):
            groups = client.get("/api/overview", params={"k": 12, "draft": draft}).json()["groups"]
            assert ([group["photos"][0]["path"] for group in groups] == picks) != draft
            assert sum(group["size"] for group in groups) == pytest.approx(5000, abs=6 * draft)
