import shutil
from pathlib import Path

import numpy as np
import pytest
from pictures import picture, raw_file
from PIL import Image, ImageDraw, ImageFont

import exempla
from exempla._base.errors import UsageError


def summarize(sources, k=3, **options):
    return exempla.summarize(
        sources, k, **{"features": None if "embeddings" in options else "color"} | options
    )


def names(summary):
    return [[photo.name for photo in group.members] for group in summary.groups]


@pytest.mark.parametrize("method", ["fsap", "ap", "kcenters"])
def test_each_subject_gets_a_group_largest_first_and_nearest_first(album, method):
    summary = summarize(album, method=method)
    assert [{name.split("-")[0] for name in group} for group in names(summary)] == [
        {"red"},
        {"green"},
        {"blue"},
    ]
    assert sorted(sum(names(summary), [])) == sorted(path.name for path in album.iterdir())  # noqa: RUF017
    assert all(
        group.distances == tuple(sorted(group.distances)) and not group.distances[0]
        for group in summary.groups
    )


def test_order_names_and_threads_do_not_change_the_answer(album, tmp_path, monkeypatch):
    def contents(summary):
        return [[Path(photo).read_bytes() for photo in group.members] for group in summary.groups]

    expected = contents(summarize(album, 7))
    shuffled = np.random.default_rng(0).permutation(sorted(album.iterdir()))
    renamed = [shutil.copy(path, tmp_path / f"{place}.jpg") for place, path in enumerate(shuffled)]
    monkeypatch.setenv("EXEMPLA_THREADS", "5")
    monkeypatch.setenv("EXEMPLA_CACHE_DIR", str(tmp_path / "another"))
    assert contents(summarize(renamed[::-1], 7)) == expected


def test_copies_in_any_form_are_one_picture_led_by_the_original(tmp_path):
    for seed in range(4):
        original = picture(seed, size=(640, 480))
        original.save(tmp_path / f"{seed}.png")
        shutil.copy(tmp_path / f"{seed}.png", tmp_path / f"{seed} (1).png")
        original.resize((200, 150)).save(tmp_path / f"{seed}-small.webp")
        for quality in range(40, 96, 4):
            original.resize((600, 450)).save(tmp_path / f"{seed}-{quality}.jpg", quality=quality)
    summary = summarize(tmp_path, 10)
    assert sorted(photo.name for photo in summary.exemplars) == [f"{seed}.png" for seed in range(4)]
    assert all(
        set(group.copies) == set(group.members[1:]) and len(group) == 17 for group in summary.groups
    )
    assert "only 4 distinct pictures" in summary.notes[0]


def test_lookalikes_are_not_copies():
    rng, font = np.random.default_rng(0), ImageFont.load_default(16)
    pages = [Image.new("RGB", (1920, 1080), "white") for _ in range(3)]
    for page in pages:
        ImageDraw.Draw(page).rectangle((0, 0, 380, 1080), "#223")
        lines = (
            "".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz     "), 220)) for _ in range(46)
        )
        ImageDraw.Draw(page).text((480, 30), "\n".join(lines), "black", font)
    noise = list(rng.integers(0, 256, (3, 600, 800, 3), dtype=np.uint8))
    flat = [Image.new("L", (50, 50), level) for level in (100, 101, 102)]
    pan = [picture(0, size=(900, 300)).crop((left, 0, left + 400, 300)) for left in (0, 8, 16)]
    assert not exempla.duplicates([*pages, *noise, *flat, *pan]).copies


def test_images_and_arrays_give_the_groups_of_their_files(album, cache):
    paths = sorted(album.iterdir())
    images = [Image.open(path) for path in paths]
    stack = np.stack(images)
    found = [
        summarize(form)
        for form in (images, iter(images), stack, stack / 255, [*stack[:9], *images[9:]])
    ]
    assert not cache.exists()
    for summary in [*found, summarize([*paths[:5], *images[5:]]), summarize(map(str, paths))]:
        assert [photo.index for photo in summary.exemplars] == [
            photo.index for photo in summarize(album).exemplars
        ]


def test_what_cannot_be_read_is_listed_with_its_cause(album):
    (album / "empty.jpg").touch()
    (album / "text.png").write_text("hello")
    (album / "twin.png").write_text("hello")
    summary = summarize([album, album / "missing.jpg", np.zeros((2, 2, 7))])
    assert summary.stats.photos == 18
    assert {Path(path).name: reason[:12] for path, reason in summary.skipped} == {
        "empty.jpg": "the file is ",
        "text.png": "not in an im",
        "twin.png": "not in an im",
        "missing.jpg": "no such file",
        "image 22": "an array of ",
    }


def test_a_truncated_photo_is_flagged_and_a_raw_pair_is_one_photo(album):
    (album / "cut.jpg").write_bytes((album / "red-00.jpg").read_bytes()[:-20])
    (album / "red-01.dng").write_bytes(raw_file(picture(1, "red")))
    red = summarize(album).to_dict()["groups"][0]
    assert len(red["members"]) == 9
    assert red["truncated"] == [str(album / "cut.jpg")]
    assert red["companions"] == {str(album / "red-01.jpg"): [str(album / "red-01.dng")]}


def test_kept_photos_stay_and_barred_ones_are_only_covered(album):
    first = summarize(album).exemplars
    keep = shutil.copy(
        next(path for path in album.glob("red*") if str(path) != first[0].path),
        album / "red-copy.jpg",
    )
    summary = summarize(album, keep=keep, never=first[1:])
    assert [photo.name.split("-")[0] for photo in summary.exemplars] == ["red", "green", "blue"]
    assert summary.exemplars[0].path == str(keep)
    assert not {photo.path for photo in first} & {photo.path for photo in summary.exemplars}
    assert summary.stats.photos == 19


def test_own_vectors_pair_with_the_listed_paths_and_decode_only_what_is_shown(
    tmp_path, monkeypatch
):
    monkeypatch.delattr("exempla.tasks.library.embedder_named")
    paths = [tmp_path / f"{seed}.jpg" for seed in np.random.default_rng(0).permutation(60)]
    for path in paths[1:]:
        picture(int(path.stem), size=(40, 30)).save(path)
    vectors = np.array([[int(path.stem) % 2 * 1000, int(path.stem)] for path in paths])
    summary = summarize(paths, 2, embeddings=vectors)
    assert sorted({int(name[:-4]) % 2 for name in group}.pop() for group in names(summary)) == [
        0,
        1,
    ]
    assert all(len({int(name[:-4]) % 2 for name in group}) == 1 for group in names(summary))
    assert all(paths[photo.index] == Path(photo) for photo in summary.exemplars)
    assert [path for path, _ in summary.skipped] == [str(paths[0])]
    assert summary.to_dict()["stats"]["decoded"] == 0
    summary.save_report("report")
    assert len(list(Path("report/thumbnails").glob("*.jpg"))) == 24


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k": 0}, "k must be"),
        ({"method": "kmeans"}, "one of fsap"),
        ({"features": "clip"}, "dinov2, color"),
        ({"embeddings": np.zeros((17, 2))}, "18 photos and 17 embeddings"),
        ({"embeddings": np.zeros(18)}, "a row of numbers"),
        ({"embeddings": np.full((18, 2), np.nan)}, "NaN"),
        ({"embeddings": "absent.npy"}, "absent.npy"),
        ({"embeddings": np.zeros((18, 2)), "features": "color"}, "not both"),
        ({"keep": "elsewhere.jpg"}, "not among the photos"),
        ({"keep": range(4)}, "count towards k"),
        ({"keep": [1], "never": [1]}, "both keep and never"),
        ({"never": range(18)}, "none can be chosen"),
    ],
)
def test_wrong_arguments_name_their_cause(album, options, cause):
    with pytest.raises(UsageError, match=cause):
        summarize(album, **options)


def test_every_corel_subject_gets_an_exemplar(dinov2, shared_data):
    paths = sorted((shared_data / "collections/corel").glob("*/*.jpg"))[::5]
    summary = exempla.summarize(paths, 20)
    assert len({Path(photo).parent for photo in summary.exemplars}) == 10
    agree = [
        Path(photo).parent == Path(group.exemplar).parent
        for group in summary.groups
        for photo in group.members
    ]
    assert np.mean(agree) > 0.95
