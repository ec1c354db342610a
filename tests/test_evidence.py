"""What must not join two photos, and what becomes of a doubt."""

import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import sample, view
from PIL import Image, ImageOps
from scipy.spatial.distance import cdist

import exempla
from benchmarks import pages, strangers
from exempla.features.codes import packed
from exempla.features.keypoints import Keypoints, keypoints_of, mirrored
from exempla.features.thumbnail import jpeg_of
from exempla.matching.alignment import miniature_of
from exempla.matching.geometry import consistent, keypoint_matches
from exempla.matching.hamming import mutual_matches
from exempla.matching.overlays import scene_matches
from exempla.photos.picture import picture_of

STRANGERS = ("coffee", "rocket", "chelsea", "astronaut", "grass", "gravel")


def described(image):
    thumbnail = jpeg_of(image, Keypoints.pixels)
    picture = picture_of(Image.open(io.BytesIO(thumbnail)), Keypoints.pixels)
    return keypoints_of(Keypoints().extract(picture)), miniature_of(thumbnail)


def matches_with_and_without_overlays(first, second):
    (ours, one), (theirs, two) = described(first), described(second)
    matches = keypoint_matches(ours, theirs)
    return len(consistent(matches).sizes), len(scene_matches(matches, one, two).sizes)


@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 40), st.sampled_from([256, 384]))
def test_mutual_matches_are_those_of_brute_force(seed, rows, columns, width):
    rng = np.random.default_rng(seed)
    first, second = rng.random((rows, width)) < 0.5, rng.random((columns, width)) < 0.5
    distances = cdist(first, second, "hamming")
    nearest = distances.argmin(axis=1)
    mutual = np.flatnonzero(distances.argmin(axis=0)[nearest] == np.arange(rows))
    found = mutual_matches(packed(first), packed(second))
    assert (found.first.tolist(), found.second.tolist()) == (
        mutual.tolist(),
        nearest[mutual].tolist(),
    )
    assert np.allclose(found.similarity, 1 - 2 * distances[mutual, nearest[mutual]])


def test_mirrored_keypoints_match_the_flipped_picture():
    photo = sample("coffee")
    (ours, miniature), (theirs, _) = described(photo), described(ImageOps.mirror(photo))
    matches = consistent(keypoint_matches(mirrored(ours, miniature.size[0]), theirs))
    assert (np.abs(matches.ends - matches.starts) < 2).sum() > len(ours) / 3
    assert len(consistent(keypoint_matches(ours, theirs)).sizes) < len(ours) / 20


@pytest.mark.parametrize("shape", [(640, 480), (480, 640)])
def test_matches_on_a_watermark_are_dropped_and_a_tripods_are_not(shape):
    first = strangers.with_watermark(ImageOps.fit(sample("rocket"), (640, 480)), 1, 0)
    second = strangers.with_watermark(ImageOps.fit(sample("chelsea"), shape), 1, 0)
    found, left = matches_with_and_without_overlays(first, second)
    assert left <= found / 4 > 2
    found, left = matches_with_and_without_overlays(first, first.point(lambda level: level * 0.8))
    assert left == found > 100


@pytest.mark.parametrize("family", [3, 23, 27])
def test_a_mark_lends_no_support_to_chance_matches(family):
    for mark in (strangers.with_watermark, strangers.with_stamp):
        first, second = (
            mark(ImageOps.fit(sample(name), (640, 480)), family, 0) for name in ("grass", "gravel")
        )
        assert matches_with_and_without_overlays(first, second)[1] < 2


def test_a_slight_turn_of_the_camera_is_no_overlay_though_half_the_scene_changed():
    first = sample("astronaut")
    second = first.rotate(1.5, Image.Resampling.BICUBIC, translate=(40, 0))
    second.paste(sample("grass"), (0, second.height * 2 // 5))
    found, left = matches_with_and_without_overlays(first, second)
    assert left == found > 30


@pytest.mark.parametrize("shared", strangers.SHARED)
def test_what_strangers_share_does_not_join_them(dinov2, shared):
    for family in (0, 1):
        mark = strangers.SHARED[shared]
        photos = [mark(sample(name), family, at) for at, name in enumerate(STRANGERS)]
        assert len(exempla.group_scenes(photos).groups) == len(photos)


def test_takes_still_join_under_a_watermark(dinov2):
    takes = [strangers.with_watermark(view("coffee", take), 1, 0) for take in range(3)]
    assert len(exempla.group_scenes(takes).groups) == 1


@pytest.mark.parametrize("make", [pages.form, pages.screenshot, pages.slide])
def test_pages_of_one_layout_are_separate_scenes(dinov2, make):
    made = [make(layout, content) for layout in range(3) for content in range(2)]
    assert len(exempla.group_scenes(made).groups) == len(made)


def test_forms_that_differ_in_their_figures_are_related(dinov2):
    result = exempla.group_scenes([*(pages.form(2, n) for n in range(3)), sample("rocket")])
    related = {g.exemplar.index: {other.index for other in g.related} for g in result.groups}
    assert related == {0: {1, 2}, 1: {0, 2}, 2: {0, 1}, 3: set()}


def test_a_doubt_is_ranked_first_and_shown_beside_its_scene(run, trip, page):
    for content in range(2):
        pages.form(2, content).save(trip / f"invoice-{content}.png")
    first, second, *_ = run.json("search", trip / "invoice-0.png", trip, features=())["matches"]
    assert (Path(first["path"]).name, first["confident"]) == ("invoice-1.png", False)
    assert 0.5 > first["score"] > 3 * second["score"]

    document = run.json("scenes", trip, "--out", "out", features=())
    one, two = (at for at, group in enumerate(document["groups"]) if group["related"])
    assert two == one + 1
    assert document["groups"][one]["related"] == [document["groups"][two]["exemplar"]]
    page.goto(f"{Path(document['report']).as_uri()}#group={one + 1}")
    page.locator(".related a").click()
    assert page.url.endswith(f"#group={two + 1}")


def test_real_receipts_are_never_one_scene(shared_data, dinov2):
    assert len(exempla.group_scenes(shared_data / "clutter" / "receipts").groups) == 30
