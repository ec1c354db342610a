import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import least_cost
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import pairwise_distances, pairwise_distances_argmin_min
from sklearn.neighbors import NearestNeighbors

from exempla import AffinityPropagation
from exempla import FastSparseAffinityPropagation as Fsap

seeds = st.integers(0, 10**6)


def cost(points, model):
    return pairwise_distances_argmin_min(points, model.cluster_centers_)[1].sum()


@given(seeds, st.integers(6, 14), st.integers(2, 4), st.booleans())
def test_small_problems_come_near_the_optimum(seed, size, count, constrained):
    points = np.random.default_rng(seed).normal(size=(size, 3))
    keep, never = ([0], [1, 2]) if constrained else ([], [])
    model = Fsap(count).fit(points, keep=keep, never=never)
    chosen = set(model.cluster_centers_indices_)
    assert len(chosen) == count
    assert chosen >= set(keep)
    assert not chosen & set(never)
    assert cost(points, model) <= 1.12 * least_cost(pairwise_distances(points), count, keep, never)


@given(seeds, st.integers(20, 120), st.integers(1, 12))
def test_no_single_swap_improves_a_small_result(seed, size, count):
    points = np.random.default_rng(seed).random((size, 2))
    exemplars = Fsap(count).fit(points).cluster_centers_indices_
    distances = pairwise_distances(points)
    for dropped in range(count):
        rest = distances[:, np.delete(exemplars, dropped)].min(axis=1, initial=np.inf)
        best_swap = np.minimum(rest[:, None], distances).sum(axis=0).min()
        assert best_swap >= distances[:, exemplars].min(axis=1).sum() - 1e-6


def test_it_is_as_good_as_exact_propagation_on_digits():
    digits = load_digits().data
    exact = AffinityPropagation(affinity="l2", preference=-300, damping=0.9).fit(digits)
    assert Fsap(preference=-300).fit(digits).net_similarity_ > 1.005 * exact.net_similarity_
    assert cost(digits, Fsap(len(exact.cluster_centers_)).fit(digits)) < 1.005 * cost(digits, exact)


@pytest.mark.parametrize("improved", [True, False])
@pytest.mark.parametrize("count", [1, 5, 50, 120])
def test_disconnected_blobs_merge_to_any_count(count, improved):
    points, blobs = make_blobs(2000, 10, centers=50, cluster_std=0.01, random_state=0)
    exemplars = Fsap(count, improved=improved).fit(points).cluster_centers_indices_
    assert len(exemplars) == count
    assert len(set(blobs[exemplars])) == min(count, 50)


def test_a_low_preference_merges_disconnected_blobs():
    points = make_blobs(2000, 10, centers=50, cluster_std=0.01, random_state=0)[0]
    assert len(Fsap(preference=-1e6).fit(points).cluster_centers_indices_) == 1


def test_the_papers_toy_example_comes_within_a_tenth_without_our_changes():
    points = np.random.default_rng(0).random((2000, 2))
    printed, improved = (
        cost(points, Fsap(30, improved=choice).fit(points)) for choice in (False, True)
    )
    assert improved < printed < 1.1 * improved


def test_copies_are_chosen_once_and_only_to_make_up_the_count():
    points = np.tile(np.random.default_rng(0).normal(size=(6, 4)), (40, 1))
    assert Fsap(6).fit(points).cluster_centers_indices_.tolist() == [0, 1, 2, 3, 4, 5]
    assert len(Fsap(9).fit(points).cluster_centers_indices_) == 9
    kept = Fsap(4).fit(points, keep=[6, 12], never=[1])
    assert len(kept.cluster_centers_indices_) == 4
    assert {6, 12} <= set(kept.cluster_centers_indices_)


@pytest.mark.parametrize(("size", "count"), [(500, 12), (500, None), (30_000, 40)])
def test_neither_order_nor_threads_change_the_answer(size, count, monkeypatch):
    rng = np.random.default_rng(0)
    points = rng.integers(0, 30, (size, 4)).astype(np.float32)  # Full of ties.
    order, centres = rng.permutation(size), []
    for threads, rows in (("1", slice(None)), ("3", order)):
        monkeypatch.setenv("EXEMPLA_THREADS", threads)
        model = Fsap(count).fit(points[rows])
        centres.append(model.cluster_centers_[model.labels_])
    np.testing.assert_array_equal(centres[0][order], centres[1])


def test_new_picks_complement_the_kept():
    points, blobs = make_blobs(3000, 8, centers=10, cluster_std=0.5, random_state=0)
    keep = [int(np.flatnonzero(blobs == blob)[0]) for blob in range(4)]
    never = np.arange(3000) >= 200
    exemplars = Fsap(10).fit(points, keep=keep, never=never).cluster_centers_indices_
    assert set(keep) < set(exemplars) < set(range(200))
    assert sorted(blobs[exemplars]) == list(range(10))


@pytest.mark.parametrize("as_lists", [True, False])
def test_the_callers_graph_replaces_the_search(as_lists, monkeypatch):
    points = np.random.default_rng(0).random((1000, 2))
    own = cost(points, Fsap(10).fit(points))
    finder = NearestNeighbors(n_neighbors=8).fit(points)
    graph = finder.kneighbors(return_distance=False) if as_lists else finder.kneighbors_graph()
    monkeypatch.delattr("exempla.cluster.fsap.neighbour_graph")
    assert cost(points, Fsap(10).fit(points, graph=graph)) < 1.02 * own


def test_memory_does_not_grow_with_points_times_exemplars():
    points = np.random.default_rng(0).random((20_000, 3), dtype=np.float32)
    Fsap(5).fit(points[:500])
    tracemalloc.start()
    Fsap(2000).fit(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 2000
