from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import sample, view
from PIL import Image, ImageDraw
from scipy.spatial.distance import cdist
from sklearn.cluster import AffinityPropagation
from sklearn.metrics import average_precision_score

import exempla
from exempla.cluster.small_sets import exemplars_among, exemplars_in_each_set
from exempla.cluster.spaces import space_of
from exempla.evaluation import metrics
from exempla.features.signatures import RECORD, Descriptors, KMeansCentres, Representatives
from exempla.matching.paper import Aemd, Semd
from exempla.photos.picture import picture_of

MATCHERS = ["semd", "kemd", "aemd"]


@pytest.fixture
def scenes(tmp_path):
    for name in ("coffee", "astronaut", "chelsea"):
        (tmp_path / name).mkdir()
        for take in range(3):
            view(name, take).save(tmp_path / name / f"{take}.jpg")
    return tmp_path


def signature(extractor, name="coffee"):
    return np.frombuffer(extractor.extract(picture_of(sample(name), 120_000)), RECORD)


@pytest.mark.parametrize("as_printed", [False, True])
def test_a_signature_accounts_for_every_keypoint(as_printed):
    every = signature(Descriptors(as_printed))
    reduced, centres = (signature(kind(as_printed)) for kind in (Representatives, KMeansCentres))
    assert reduced["count"].sum() == centres["count"].sum() == len(every)
    assert len(centres) == 20
    assert len(every) / 6 < len(reduced) < len(every) / 2
    if as_printed:  # Weighted means have the mean of all.
        mean = np.average(reduced["descriptor"], 0, reduced["count"])
        assert mean == pytest.approx(every["descriptor"].mean(axis=0), abs=0.5)
    else:
        assert cdist(reduced["descriptor"], every["descriptor"]).min(axis=1).max() == 0


def test_both_passes_are_as_good_as_scikit_learns_propagation():
    rng = np.random.default_rng(0)
    points, sets = rng.random((300, 2), "f"), rng.integers(0, 12, 300).astype(np.int32)
    sets[0] = 12

    def costs(members, owners):
        gaps = cdist(points[members], points[members])
        price = gaps.sum() / (len(gaps) * (len(gaps) - 1))
        model = AffinityPropagation(
            affinity="precomputed", preference=-price, damping=0.9, random_state=0
        )
        exemplars = model.fit(-gaps).cluster_centers_indices_
        ours = np.linalg.norm(points[members] - points[owners[members]], axis=1).sum()
        theirs = gaps[:, exemplars].min(axis=1).sum() + price * len(exemplars)
        return ours + price * len(set(owners[members])), theirs

    ours, theirs = costs(np.arange(300), exemplars_among(space_of(points), np.ones(300)))
    assert ours < 1.05 * theirs
    owners = exemplars_in_each_set(space_of(points), sets)
    assert (sets[owners] == sets).all()
    ours, theirs = np.sum([costs(np.flatnonzero(sets == at), owners) for at in range(12)], axis=0)
    assert ours < 1.05 * theirs


def test_semd_is_equations_1_to_3():
    ot = pytest.importorskip("ot")
    first, second = (signature(Representatives(True), name) for name in ("coffee", "chelsea"))
    second = np.concatenate([second, first[:30]])
    p, q = (
        each["descriptor"] / each["descriptor"].sum(1, keepdims=True) for each in (first, second)
    )
    plain = 1 - np.minimum(p[:, None], q).sum(axis=2)
    scaled = np.select([plain < 0.1, plain > 0.3], [0, 7 * plain], plain)
    expected = ot.emd2(*(each["count"] / each["count"].sum() for each in (first, second)), scaled)
    matcher = Semd(alpha=0.1, a=7, as_printed=True)
    assert matcher.measure(*map(matcher.prepared, (first, second))) == pytest.approx(expected, 1e-4)


def test_aemd_rises_with_the_distance_moved():
    matcher, base = Aemd(), signature(Descriptors())
    noise, distances = np.random.default_rng(0).normal(size=base["descriptor"].shape), []
    for level in (0, 1, 4, 16, 64):
        moved = base.copy()
        moved["descriptor"] = (base["descriptor"] + level * noise).round().clip(0, 255)
        distances.append(matcher.measure(matcher.prepared(base), matcher.prepared(moved)))
    assert distances[0] == pytest.approx(0, abs=1e-9)
    assert (np.diff(distances) > 0).all()


@pytest.mark.parametrize("matcher", MATCHERS)
def test_scenes_and_search_need_no_model(run, scenes, matcher, monkeypatch):
    monkeypatch.delattr("exempla.features.dinov2.model.built_session")
    options = ("--matcher", matcher)
    groups = run.json("scenes", scenes, features=options)["groups"]
    assert all(len({Path(path).parent for path in group["members"]}) == 1 for group in groups)
    assert len(groups) < 6
    found = run.json("search", scenes / "coffee" / "0.jpg", scenes, "--top", 2, features=options)
    assert {match["path"] for match in found["matches"]} == {
        str(scenes / "coffee" / f"{take}.jpg") for take in (1, 2)
    }
    assert found["stats"]["decoded"] == 0


@pytest.mark.parametrize("matcher", MATCHERS)
def test_photos_with_no_keypoints_or_one_match_nothing(matcher):
    images = [Image.new("L", size, level) for size, level in [((300, 200), 0), ((1, 1), 200)]]
    for level in (60, 160):
        images.append(Image.new("L", (300, 200), level))
        ImageDraw.Draw(images[-1]).ellipse((100, 100, 110, 110), 255)
    images.append(view("coffee", 0))
    assert len(exempla.group_scenes(images, matcher=matcher, strictness=0).groups) == 5
    for query in (images[0], images[-1]):
        matches = exempla.search(query, images, matcher=matcher).matches
        assert [(match.score, match.confident) for match in matches] == [(0, False)] * 4


def test_the_shortlist_bounds_the_solves(scenes, monkeypatch):
    monkeypatch.setattr("exempla.matching.paper.SHORTLIST", 2)
    result = exempla.group_scenes(scenes, matcher="semd")
    assert len(result.groups) == 3
    assert result.stats.compared <= 9 * 3


def test_evaluate_compares_matchers_and_plots(run, scenes):
    options = [word for name in MATCHERS for word in ("--matcher", name)]
    document = run.json("evaluate", "scenes", scenes, features=options)
    assert (document["anar"], document["map"], document["bcubed_f1"]) == (0, 1, 1)
    assert [row["matcher"] for row in document["matchers"]] == MATCHERS
    assert run("evaluate", "scenes", scenes, *options, "--as-printed", "--beta", 0.4).exit_code == 0
    assert Image.open("exempla-report/scenes.png").width > 800
    for wrong in ([scenes / "coffee"], [scenes, "--beta", 0.4], [scenes, *options, "--alpha", 0.9]):
        assert run("evaluate", "scenes", *wrong).exit_code == 2


def test_the_metrics_by_hand():
    # Photos at 0, 1, 3 and 7 on a line. Each one's mate ranks 1, 2, 1 and 1, counting from 0.
    gaps, truth = cdist(*[[[0], [1], [3], [7]]] * 2), np.array([0, 1, 0, 1])
    anar, mean_precision = metrics.anar_and_map(gaps, truth)
    assert anar == pytest.approx((1 + 2 + 1 + 1) / 3 / 4)
    assert mean_precision == pytest.approx((1 / 2 + 1 / 3 + 1 / 2 + 1 / 2) / 4)
    curve = metrics.precision_recall(gaps, truth, np.array([3, 3.5]))
    assert (curve.precision, curve.recall) == ([0, pytest.approx(1 / 3)], [0, 0.5])
    assert metrics.anar_and_map(gaps, np.array([0, 0, 1, 2])) == (0, 1)
    assert metrics.anar_and_map(np.zeros((4, 4)), truth) == pytest.approx((1 / 3, 1 / 3))
    precision, recall = (2 / 3 + 1 / 3 + 2 / 3 + 1) / 4, (1 + 1 / 2 + 1 + 1 / 2) / 4
    f1 = metrics.bcubed_f1(np.array([5, 5, 5, 9]), truth)
    assert f1 == pytest.approx(2 * precision * recall / (precision + recall))


@given(st.integers(0, 1000))
def test_map_is_scikit_learns_even_with_ties(seed):
    gaps, truth = np.random.default_rng(seed).integers(0, 5, (12, 12)), np.arange(12) % 4
    expected = [
        average_precision_score(np.delete(truth == truth[at], at), -np.delete(gaps[at], at))
        for at in range(12)
    ]
    assert metrics.anar_and_map(gaps, truth)[1] == pytest.approx(np.mean(expected))
