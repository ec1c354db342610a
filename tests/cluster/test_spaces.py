import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics import pairwise_distances

from exempla._base.arrays import all_indices
from exempla.cluster.neighbours import neighbour_graph, neighbours_among
from exempla.cluster.refinement import refined_graph
from exempla.cluster.spaces import space_of

seeds = st.integers(0, 10**6)


def assert_matches(space, expected, rng, tolerance):
    rows = rng.permutation(space.size)[: rng.integers(1, space.size + 1)].astype(np.int32)
    columns = np.sort(rng.permutation(space.size)[: rng.integers(1, space.size + 1)]).astype(
        np.int32
    )
    block, close = expected[np.ix_(rows, columns)], {"atol": tolerance, "rtol": tolerance}
    np.testing.assert_allclose(space.block(rows, columns), block, **close)
    np.testing.assert_allclose(
        space.pairs(rows, rows[::-1].copy()), expected[rows, rows[::-1]], **close
    )
    for count in (1, 7, 24, 40):
        nearest, distances = space.nearest(rows, columns, count)
        padded = np.pad(np.sort(block), [(0, 0), (0, count)], constant_values=np.inf)
        np.testing.assert_allclose(distances, padded[:, :count], **close)
        listed = np.where(nearest >= 0, expected[rows[:, None], nearest], np.inf)
        np.testing.assert_allclose(listed, distances, **close)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("container", [np.asfortranarray, sparse.csr_array])
@given(
    seed=seeds,
    size=st.integers(1, 130),
    width=st.sampled_from([1, 3, 40, 200]),
    single=st.booleans(),
)
def test_vector_distances_match_scikit_learn(metric, container, seed, size, width, single):
    rng = np.random.default_rng(seed)
    points = (rng.normal(size=(size, width)) * (rng.random((size, width)) < 0.4)).astype(
        "f" if single else "d"
    )
    expected = pairwise_distances(points.astype(float), metric=metric)
    zero = ~points.any(axis=1)
    expected[np.ix_(zero, zero)] = 0
    space = space_of(container(points), metric)
    assert space.dtype == points.dtype
    assert_matches(space, expected, rng, 1e-4 if single else 1e-6)


@given(seed=seeds, size=st.integers(1, 90), as_sparse=st.booleans())
def test_similarities_become_distances_below_their_ceiling(seed, size, as_sparse):
    rng = np.random.default_rng(seed)
    values, linked = rng.integers(-5, 3, (size, size)).astype(float), rng.random((size, size)) < 0.3
    dense = np.where(linked, values, -np.inf)
    stored = sparse.coo_array((values[linked], np.nonzero(linked)), shape=(size, size))
    space = space_of(stored if as_sparse else dense, "precomputed")
    expected = space.ceiling - dense
    np.fill_diagonal(expected, 0)
    assert expected.min() == 0
    assert_matches(space, expected, rng, 0)


def test_close_points_far_from_the_origin_keep_their_distance():
    space = space_of(np.float32([[1e4, 1e4], [1e4, 1e4 + 0.25]]))
    assert space.block(all_indices(2), all_indices(2))[0, 1] == 0.25


def test_ties_go_to_the_lower_index():
    space = space_of(np.float64([[0], *[[1]] * 99]))
    assert space.nearest(all_indices(1), all_indices(100), 4)[0].tolist() == [[0, 1, 2, 3]]


def test_the_graph_links_mutual_and_one_sided_neighbours():
    points = np.random.default_rng(0).normal(size=(200, 5))
    expected = pairwise_distances(points).argsort().argsort() <= 15
    expected = (expected | expected.T) & ~np.eye(200, dtype=bool)
    graph = neighbour_graph(space_of(points), 15, np.random.default_rng(0))
    assert sorted(zip(graph.sources(), graph.targets, strict=True)) == list(
        zip(*np.nonzero(expected), strict=True)
    )


def test_approximate_neighbours_find_most_true_ones():
    space, points = space_of(make_blobs(8000, 8, centers=10, random_state=0)[0]), all_indices(8000)
    found, _ = neighbours_among(space, points, 16, np.random.default_rng(0))
    true, _ = space.nearest(points, points, 16)
    assert 0.8 < (found[:, :, None] == true[:, None, :]).any(axis=2).mean() < 1


def test_refinement_applies_the_three_criteria():
    rng = np.random.default_rng(1)
    points = rng.random((150, 2))
    space, candidates = space_of(points), all_indices(20)
    labels = pairwise_distances(points, points[:20]).argmin(axis=1).astype(np.int32)
    neighbours = neighbour_graph(space, 4, rng)
    adjacent = set(zip(labels[neighbours.sources()], labels[neighbours.targets], strict=True))
    expected = {
        (i, c)
        for i in range(150)
        for c in range(20)
        if c != i and (c == labels[i] or (labels[i], c) in adjacent)
    }
    graph = refined_graph(space, neighbours, candidates, labels, rng, improved=False)
    assert set(zip(graph.sources(), graph.targets, strict=True)) == expected


def test_refinement_caps_the_edges_among_hubs():
    rng = np.random.default_rng(1)
    space, candidates = space_of(rng.normal(size=(2000, 384))), all_indices(200)
    labels = space.nearest(all_indices(2000), candidates, 1)[0][:, 0]
    arguments = space, neighbour_graph(space, 15, rng), candidates, labels, rng
    assert np.diff(refined_graph(*arguments, improved=False).offsets).mean() > 100
    assert np.diff(refined_graph(*arguments, improved=True).offsets).max() <= 9


@pytest.mark.parametrize("panel_bytes", [64, 128])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_tiles_of_either_width_give_the_distances_of_scikit_learn(monkeypatch, panel_bytes, dtype):
    """The widths share a cache on disk, as two processors may."""
    monkeypatch.setattr("exempla.cluster.spaces.dense_kernels.panel_bytes", lambda: panel_bytes)
    points, every = np.random.default_rng(0).random((70, 9), dtype), np.arange(70, dtype=np.int32)
    for metric in ("euclidean", "manhattan"):
        found = space_of(points, metric).block(every[:13], every)
        np.testing.assert_allclose(
            found, pairwise_distances(points[:13], points, metric), atol=1e-5
        )
