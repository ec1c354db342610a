import io
import shutil
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from pictures import encoded, picture, sample, tags, view
from PIL import Image, ImageEnhance, ImageFilter

import exempla
from exempla.features import time_and_place
from exempla.matching.places import place_log_odds
from exempla.photos.capture import Capture


def names(document):
    return [[Path(path).stem for path in group["members"]] for group in document["groups"]]


def indices(result):
    return sorted(sorted(photo.index for photo in group.members) for group in result.groups)


def test_takes_gather_under_the_sharp_one_and_others_stay_alone(run, trip):
    document = run.json("scenes", trip, features=())
    assert [(group[0], len(group)) for group in names(document)[:3]] == [
        ("coffee-0", 4),
        ("rocket-0", 3),
        ("chelsea-0", 2),
    ]
    assert len(document["groups"]) == 5
    assert "sharpest" in document["groups"][0]["reason"]
    again = run.json("scenes", trip, "--strictness", 1, features=())
    assert again["stats"]["decoded"] == 0
    assert "5 scenes in 11 photos, 2 of them with one take" in run("scenes", trip).stdout


def test_new_photos_cost_only_their_own_features_and_pairs(run, trip):
    run.json("summarize", trip, features=())
    first = run.json("scenes", trip, features=())["stats"]
    assert first["decoded"] == 0
    assert run.json("scenes", trip, features=())["stats"]["compared"] == 0
    view("coffee", 9).save(trip / "new.jpg")
    stats = run.json("scenes", trip, features=())["stats"]
    assert stats["decoded"] == 1
    assert 0 < stats["compared"] < first["compared"] / 2


def test_a_scene_holds_across_light_people_and_lying_on_its_side(dinov2):
    visited = view("coffee", 2)
    visited.paste(sample("astronaut").crop((60, 0, 380, 512)).resize((110, 176)), (20, 150))
    takes = [
        view("coffee", 0),
        ImageEnhance.Brightness(view("coffee", 1)).enhance(0.3),
        visited,
        view("coffee", 3).rotate(90, expand=True),
    ]
    others = [view(name, 0) for name in ("rocket", "chelsea", "brick", "grass")]
    assert indices(exempla.group_scenes(takes + others)) == [[0, 1, 2, 3], [4], [5], [6], [7]]


def test_a_slow_pan_does_not_chain(dinov2):
    strip = Image.new("RGB", (1500, 300))
    for at, name in enumerate(["coffee", "astronaut", "chelsea", "rocket"]):
        strip.paste(sample(name).resize((375, 300)), (375 * at, 0))
    frames = [strip.crop((left, 0, left + 300, 300)) for left in range(0, 1201, 40)]
    groups = indices(exempla.group_scenes(frames))
    assert 2 < len(groups) < min(10, len(exempla.group_scenes(frames, strictness=1).groups))
    assert max(group[-1] - group[0] for group in groups) * 40 <= 2 * 300


def test_a_long_burst_is_one_scene_and_takes_one_place_in_a_summary(dinov2):
    burst = [view("coffee", take, blur=2 * (take % 4 > 0)) for take in range(40)]
    others = [view(name, 0) for name in ("rocket", "chelsea", "brick", "coins", "astronaut")]
    library = exempla.Library(burst + others)
    assert indices(library.group_scenes())[0] == list(range(40))
    first, *rest = sorted(photo.index for photo in library.summarize(6).exemplars)
    assert first in range(0, 40, 4)
    assert rest == [40, 41, 42, 43, 44]
    assert len(library.summarize(9).exemplars) == 9


WORSE = {
    "blurred": lambda image: encoded(image.filter(ImageFilter.GaussianBlur(1.5)), quality=97),
    "enlarged": lambda image: encoded(
        image.resize((2 * image.width, 2 * image.height)), quality=95
    ),
    "shrunk": lambda image: encoded(image.reduce(2), quality=97),
    "recompressed": lambda image: encoded(image, quality=25),
    "truncated": lambda image: (whole := encoded(image, quality=97))[: len(whole) * 9 // 10],
    "dark": lambda image: encoded(ImageEnhance.Brightness(image).enhance(0.3), quality=90),
    "washed out": lambda image: encoded(ImageEnhance.Brightness(image).enhance(2.5), quality=90),
}


@pytest.mark.parametrize("name", ["coffee", "astronaut"])
@pytest.mark.parametrize("fault", WORSE)
def test_an_original_beats_its_copy(dinov2, name, fault):
    original = encoded(sample(name), quality=90)
    worse = WORSE[fault](Image.open(io.BytesIO(original)))
    (group,) = exempla.group_scenes([io.BytesIO(worse), io.BytesIO(original)]).groups
    assert group.exemplar.index == 1


@pytest.mark.parametrize("scale", [0.6, 1.5])
def test_a_large_original_beats_its_resized_copy(tmp_path, scale):
    grain = np.random.default_rng(0).normal(0, 6, (1500, 2000, 1))
    levels = np.asarray(picture(0).resize((2000, 1500))) + grain
    original = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    original.save(tmp_path / "original.jpg", quality=90)
    original = Image.open(tmp_path / "original.jpg")
    original.resize((int(2000 * scale), int(1500 * scale))).save(tmp_path / "a.jpg", quality=95)
    assert exempla.summarize(tmp_path, 1, features="color").exemplars[0].name == "original.jpg"


def test_duplicates_are_marked(run, trip):
    original = trip / "coffee" / "coffee-0.jpg"
    shutil.copy(original, trip / "a second copy.jpg")
    Image.open(original).reduce(2).save(trip / "small.jpg", quality=90)
    marked = run.json("scenes", trip, features=())["groups"][0]["duplicates"]
    assert {Path(entry["path"]).stem: (entry["kind"], entry["of"]) for entry in marked} == {
        "a second copy": ("exact", str(original)),
        "small": ("near", str(original)),
    }


def test_distance_tips_a_doubt_and_no_tag_joins_anything(tmp_path, dinov2):
    here, far = (48.0, 2.0), (-33.0, 151.0)
    for name, take, place in [("coffee", 0, here), ("coffee", 1, far), ("rocket", 0, here)]:
        view(name, take).save(
            tmp_path / f"{name}-{take}.jpg", exif=tags("2026:07:14 10:00:00", place)
        )
    assert indices(exempla.group_scenes(tmp_path)) == [[0, 1], [2]]

    def groups(strictness, second):
        files = [encoded(view("coffee", 0), exif=tags("2026:07:14 10:00:00", here)), second]
        return len(exempla.group_scenes(map(io.BytesIO, files), strictness=strictness).groups)

    close = encoded(view("coffee", 1), exif=tags("2026:07:14 10:00:05", here))
    distant = encoded(view("coffee", 1), exif=tags("2026:07:20 10:00:00", far))
    assert any(groups(dial, close) < groups(dial, distant) for dial in (0.7, 0.85, 1))


def test_hints_know_the_date_line_and_never_count_for_a_match():
    places = [(0.5, 179.9999), (0.5, -179.9999), None, (0.5, 179.0)]
    records = b"".join(
        time_and_place.record_of(Capture(datetime(2026, 7, 14), at)) for at in places
    )
    pairs = np.array([[0, 0], [0, 1], [0, 2], [0, 3]])
    assert place_log_odds(np.frombuffer(records, time_and_place.RECORD), pairs).tolist() == [
        0,
        0,
        0,
        -4,
    ]


def test_search_ranks_the_scene_first_and_never_the_query(run, trip, tmp_path):
    (tmp_path / "link.jpg").symlink_to(trip / "coffee" / "coffee-1.jpg")
    view("coffee", 7).rotate(270, expand=True).save(tmp_path / "outside.png")
    for query, expected in [("link.jpg", {0, 2, 3}), ("outside.png", {0, 1, 2, 3})]:
        matches = run.json("search", tmp_path / query, trip, "--top", 6, features=())["matches"]
        found = [Path(match["path"]).stem for match in matches]
        assert set(found[: len(expected)]) == {f"coffee-{take}" for take in expected}
        assert [match["confident"] for match in matches] == [name[:6] == "coffee" for name in found]
        assert sorted(matches, key=lambda match: -match["score"]) == matches
        assert len(matches) == 6
    result = exempla.search(view("brick", 0), trip, top=99)
    assert (len(result.matches), result.headline) == (11, "No confident matches among 11 photos")
    assert result._repr_html_().count("<img") == 12
    alone = trip / "coins" / "coins-0.jpg"
    assert exempla.search(alone, alone).matches == ()


def test_a_bad_query_is_named(run, trip):
    (trip / "empty.jpg").touch()
    result = run("search", trip / "empty.jpg", trip)
    assert (result.exit_code, "empty.jpg: the file is empty" in result.stderr) == (1, True)
    assert run("search", trip, trip).exit_code == 2


def test_the_reports_of_scenes_and_search(run, trip, page):
    page.goto(Path(run.json("scenes", trip, "--out", "out", features=())["report"]).as_uri())
    assert "sharpest" in page.locator(".card").first.inner_text()
    page.locator(".card").first.click()
    assert page.locator("#tiles .badge").inner_text() == "Best shot"
    query = trip / "rocket" / "rocket-1.jpg"
    page.goto(Path(run.json("search", query, trip, "--out", "s", features=())["report"]).as_uri())
    badges = [text.split()[0] for text in page.locator("#tiles .badge").all_inner_texts()]
    assert badges[:4] == ["Query", "Match", "Match", "Unsure"]


def test_real_scenes(run, shared_data):
    scores = run.json("evaluate", "scenes", shared_data / "scenes" / "buildings", features=())
    assert scores["map"] > 0.95
    assert scores["bcubed_f1"] > 0.92
    assert [library["lost"] for library in scores["libraries"].values()] == [0, 0, 0]


@pytest.mark.parametrize("folder", ["blur", "brackets"])
def test_real_spoilt_takes_stay_in_their_scene(shared_data, dinov2, folder):
    groups = exempla.group_scenes(shared_data / folder).groups
    scenes = [{Path(photo).parent for photo in group.members} for group in groups]
    assert sorted(map(sorted, scenes)) == [
        [each] for each in sorted((shared_data / folder).iterdir())
    ]
    for group in groups:
        by_light = sorted(group.members, key=lambda photo: np.mean(Image.open(photo)))
        assert (
            group.exemplar.name == "sharp.jpg"
            if folder == "blur"
            else group.exemplar != by_light[0]
        )
