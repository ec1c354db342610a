import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from exempla.cluster.graph import components
from exempla.evaluation import metrics
from exempla.matching.linkage import Linkage


def grouped(odds, listed=None, slack=0):
    """`odds` is a full matrix, of which the linkage is first told only the `listed` pairs."""
    linkage = Linkage(len(odds), lambda pairs, quick: odds[*pairs.T] - quick * slack)
    pairs = np.argwhere(np.triu(odds > 0 if listed is None else listed, 1)).astype(np.int32)
    linkage.add(pairs, odds[*pairs.T])
    linkage.merge()
    return linkage


def random_odds(seed, size):
    odds = np.triu(np.random.default_rng(seed).normal(-3, 4, (size, size)), 1)
    return odds + odds.T


@given(st.integers(0, 999), st.integers(1, 25))
def test_every_photo_of_a_scene_matches_another_of_it(seed, size):
    odds = random_odds(seed, size)
    labels = grouped(odds).labels
    for label in np.unique(labels):
        inside = np.flatnonzero(labels == label)
        assert connected_components(odds[np.ix_(inside, inside)] > 0)[0] == 1


@given(st.integers(0, 999), st.integers(2, 15), st.integers(1, 15))
def test_unrelated_photos_change_no_scene(seed, size, more):
    places = np.random.default_rng(seed).permutation(size + more)
    own, others = np.sort(places[:size]), places[size:]
    mixed = np.full((size + more, size + more), -6.0)
    mixed[np.ix_(own, own)] = random_odds(seed, size)
    mixed[np.ix_(others, others)] = random_odds(seed + 1, more)
    assert (grouped(mixed).labels[own] == own[grouped(random_odds(seed, size)).labels]).all()


def test_a_long_burst_is_one_scene_from_few_of_its_pairs():
    rng = np.random.default_rng(0)
    odds = 8 + random_odds(0, 400) / 20
    listed = rng.random((400, 400)) < 0.03
    linkage = grouped(odds, listed)
    assert not linkage.labels.any()
    assert len(linkage.links.pairs) < 400 * 15


def test_one_stray_link_does_not_pull_a_photo_into_a_large_scene():
    odds = np.full((13, 13), 9.0)
    odds[12] = odds[:, 12] = -6
    odds[0, 12] = odds[12, 0] = 9
    odds[1:12, 0] = odds[0, 1:12] = 10
    assert grouped(odds).labels.tolist() == [0] * 12 + [12]


@given(st.integers(0, 99), st.integers(4, 15))
def test_a_pan_breaks_within_a_few_frame_widths(seed, overlapping):
    places = np.random.default_rng(seed).permutation(80)
    gaps = np.abs(places[:, None] - places) / overlapping
    labels = grouped(np.where(gaps <= 1, 10 - 6 * gaps, -6), gaps * overlapping <= 6).labels
    assert max(np.ptp(places[labels == label]) for label in labels) <= 3 * overlapping


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), max_size=30))
def test_components_are_scipys(edges):
    pairs = np.array(edges, np.int32).reshape(-1, 2)
    labels = connected_components(coo_array((np.ones(len(pairs)), tuple(pairs.T)), (20, 20)))[1]
    assert (components(20, pairs) == np.unique(labels, return_index=True)[1][labels]).all()


def test_lost_and_extra_in_each_library():
    truth = np.array([0, 0, 1, 1, 1, 2, 2, 3])
    assert metrics.lost_and_extra(np.array([0, 1, 2, 3, 4]), truth) == (2, 3)
    assert {name: kept.tolist() for name, kept in metrics.cut_down(truth).items()} == {
        "lone": [0, 2, 5, 7],
        "half": [0, 2, 3, 4, 5, 7],
        "whole": list(range(8)),
    }


@given(st.integers(0, 999), st.integers(2, 30), st.sampled_from([1, 50]))
def test_a_quick_lower_bound_changes_no_group(seed, size, slack):
    odds = random_odds(seed, size)
    assert (grouped(odds, slack=slack).labels == grouped(odds).labels).all()
