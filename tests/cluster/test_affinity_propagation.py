import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import dense_propagation, net_similarity
from scipy import sparse
from sklearn import cluster
from sklearn.datasets import load_digits, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances

from exempla import AffinityPropagation, preference_range
from exempla.cluster.growing_rows import growing_bands
from exempla.cluster.propagation import Schedule, propagate
from exempla.cluster.spaces import space_of

seeds = st.integers(0, 10**6)
CORNERS = np.repeat([[0.0, 0], [0, 1], [1, 0], [1, 1]], 25, axis=0)


def fitted(model, data):
    with warnings.catch_warnings(action="ignore"):
        return model.fit(data)


def answer(model):
    return list(model.cluster_centers_indices_), list(model.labels_), model.n_iter_


def sample(seed, size):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(rng.integers(1, 9), rng.integers(1, 12))) * rng.choice([0, 2, 6])
    return centres[rng.integers(len(centres), size=size)] + rng.normal(
        size=(size, centres.shape[1])
    )


@given(seeds, st.integers(3, 60), st.sampled_from([0.5, 0.7, 0.9]), st.integers(1, 40))
def test_short_rows_carry_the_messages_of_dense_propagation(seed, size, damping, iterations):
    rng = np.random.default_rng(seed)
    similarities, weights = -rng.random((size, size)), rng.uniform(0.5, 2, size)
    preferences = -rng.random(size) * 3
    expected = dense_propagation(weights[:, None] * similarities, preferences, damping, iterations)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("exempla.cluster.growing_rows._first_fetch", lambda size: 1)
        rows = growing_bands(space_of(similarities, "precomputed"), None)
    outcome = propagate(rows, weights, preferences, Schedule(damping, iterations, 1000, nudge=0))
    decided = np.abs(expected) > 1e-9
    np.testing.assert_array_equal(outcome.is_exemplar[decided], expected[decided] > 0)


@given(
    seeds,
    st.integers(3, 330),
    st.sampled_from([0.5, 0.6, 0.8, 0.9]),
    st.floats(0.3, 5),
    st.booleans(),
)
def test_it_agrees_with_scikit_learn(seed, size, damping, scale, precomputed):
    points = sample(seed, size)
    similarities = -pairwise_distances(points, metric="sqeuclidean")
    if precomputed:
        similarities *= np.random.default_rng(seed).uniform(0.8, 1.2, similarities.shape)
    preference = scale * np.median(similarities)
    settings = {
        "damping": damping,
        "preference": preference,
        "affinity": "precomputed" if precomputed else "euclidean",
    }
    data = similarities if precomputed else points
    theirs = [
        fitted(cluster.AffinityPropagation(**settings, random_state=seed), data)
        for seed in range(3)
    ]
    ours = fitted(AffinityPropagation(**settings), data)

    assert ours.net_similarity_ == pytest.approx(
        net_similarity(similarities, preference, ours.cluster_centers_indices_)
    )
    # Either point of a symmetric pair is as good, and scikit-learn's rounding picks one.
    tied = not precomputed and 2 in np.bincount(ours.labels_)
    if (
        theirs[0].n_iter_ < 200
        and not tied
        and all(answer(other) == answer(theirs[0]) for other in theirs)
    ):
        assert answer(ours) == answer(theirs[0])
    elif found := [
        other.cluster_centers_indices_ for other in theirs if len(other.cluster_centers_indices_)
    ]:
        worst = min(net_similarity(similarities, preference, exemplars) for exemplars in found)
        assert ours.net_similarity_ >= worst * 1.01


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_it_agrees_with_scikit_learn_on_digits(dtype):
    digits = load_digits().data[:600].astype(dtype)
    theirs = cluster.AffinityPropagation(preference=-5000, random_state=0).fit(digits)
    ours = AffinityPropagation(preference=-5000).fit(digits)
    assert answer(ours) == answer(theirs)
    assert ours.cluster_centers_.dtype == dtype
    np.testing.assert_array_equal(
        ours.predict(digits[::-1] + 0.1), theirs.predict(digits[::-1] + 0.1)
    )
    np.testing.assert_allclose(ours.affinity_matrix_, theirs.affinity_matrix_, rtol=1e-5)


@given(seeds, st.integers(5, 80))
def test_a_sparse_matrix_is_a_dense_one_with_missing_links(seed, size):
    rng = np.random.default_rng(seed)
    values, linked = -rng.random((size, size)), rng.random((size, size)) < 0.2
    linked[0], linked[:, 0] = False, False
    stored = sparse.coo_array((values[linked], np.nonzero(linked)), shape=(size, size))
    dense = np.where(linked, values, -np.inf)
    ours = [
        fitted(AffinityPropagation(affinity="precomputed", preference=-1, damping=0.9), data)
        for data in (stored, dense)
    ]
    assert answer(ours[0]) == answer(ours[1])
    assert 0 in ours[0].cluster_centers_indices_
    assert ours[0].net_similarity_ == pytest.approx(
        net_similarity(dense, -1, ours[0].cluster_centers_indices_)
    )


def test_a_stored_zero_is_a_link():
    stored = sparse.csr_array(([0.0, 0.0], ([1, 2], [0, 0])), shape=(4, 4))
    model = AffinityPropagation(affinity="precomputed", preference=-1).fit(stored)
    assert model.labels_.tolist() == [0, 0, 0, 1]
    queries = sparse.csr_array(([0.0, -1.0, -2.0, 5.0], ([0, 0, 1, 2], [3, 0, 0, 1])), shape=(3, 4))
    assert model.predict(queries).tolist() == [1, 0, -1]
    assert model.predict([[-1, 0, 0, -3], [-np.inf, 0, 0, -np.inf]]).tolist() == [0, -1]


def test_the_toy_problem_gives_its_known_optimum(shared_data):
    rows, columns, values = np.loadtxt(
        shared_data / "toy-problem/ToyProblemSimilarities.txt", delimiter=","
    ).T
    stored = sparse.coo_array((values, (rows.astype(int) - 1, columns.astype(int) - 1)))
    preference = np.loadtxt(shared_data / "toy-problem/ToyProblemPreferences.txt")
    model = AffinityPropagation(affinity="precomputed", preference=preference).fit(stored)
    assert (model.cluster_centers_indices_ + 1).tolist() == [3, 7, 20]
    assert model.net_similarity_ == pytest.approx(-116.689864)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("affinity", ["euclidean", "precomputed"])
def test_repeated_corners_are_four_clusters(seed, affinity):
    points = np.random.default_rng(seed).permutation(CORNERS)
    data = points if affinity == "euclidean" else -pairwise_distances(points, metric="sqeuclidean")
    model = fitted(AffinityPropagation(affinity=affinity, random_state=seed), data)
    np.testing.assert_array_equal(points[model.cluster_centers_indices_][model.labels_], points)
    assert len(model.cluster_centers_indices_) == 4


@pytest.mark.parametrize("seed", range(4))
def test_a_lower_preference_never_makes_the_count_jump(seed):
    points = make_blobs(400, centers=4, cluster_std=2, center_box=(-5, 5), random_state=seed)[0]
    median = np.median(-pairwise_distances(points, metric="sqeuclidean"))
    models = [
        AffinityPropagation(preference=scale * median).fit(points)
        for scale in (2, 2.5, 3, 3.5, 4, 20, 500)
    ]
    counts = [len(model.cluster_centers_indices_) for model in models]
    assert all(model.converged_ for model in models)
    assert max(counts) <= counts[0] + 1 < 20


def test_a_run_cut_short_warns_and_still_labels_every_point():
    points, truth = make_blobs(200, centers=3, cluster_std=0.3, random_state=1)
    with pytest.warns(ConvergenceWarning):
        model = AffinityPropagation(damping=0.9, max_iter=1).fit(points)
    assert not model.converged_
    assert (
        len(set(zip(model.labels_, truth, strict=True))) == len(model.cluster_centers_indices_) == 3
    )


@pytest.mark.parametrize(("size", "tolerance"), [(40, 1e-9), (2200, 0.004)])
@pytest.mark.parametrize("quantile", [None, 0.1])
def test_the_preference_is_a_quantile_off_the_diagonal(size, tolerance, quantile):
    points = sample(3, size)
    similarities = -pairwise_distances(points, metric="sqeuclidean")[~np.eye(size, dtype=bool)]
    preference = AffinityPropagation(preference_quantile=quantile).fit(points).preference_
    assert (similarities < preference).mean() == pytest.approx(quantile or 0.5, abs=tolerance)


def test_infinite_preferences_force_and_forbid():
    points = sample(5, 50)
    forbidden = AffinityPropagation(preference=-30).fit(points).cluster_centers_indices_
    forced = np.setdiff1d(range(50), forbidden)[0]
    preference = np.full(50, -30.0)
    preference[forbidden], preference[forced] = -np.inf, np.inf
    exemplars = AffinityPropagation(preference=preference).fit(points).cluster_centers_indices_
    assert forced in exemplars
    assert not set(exemplars) & set(forbidden)


@pytest.mark.parametrize(("preference", "count"), [(-0.5, 5), (-2, 1)])
def test_equal_similarities_need_no_messages(preference, count):
    model = AffinityPropagation(affinity="precomputed", preference=preference).fit(-np.ones((5, 5)))
    assert (len(model.cluster_centers_indices_), model.n_iter_) == (count, 0)


@given(seeds, st.floats(-3, 3))
def test_the_preference_range_matches_brute_force(seed, shift):
    similarities = shift - pairwise_distances(sample(seed, 7))
    one = max(net_similarity(similarities, 0, [i]) for i in range(7))
    two = max(net_similarity(similarities, 0, [i, j]) for i in range(7) for j in range(i))
    lowest, highest = preference_range(similarities, affinity="precomputed")
    assert highest == pytest.approx(similarities[~np.eye(7, dtype=bool)].max())
    assert lowest == pytest.approx(one - two)


def test_it_stops_before_it_outgrows_memory():
    with pytest.raises(MemoryError, match="FastSparseAffinityPropagation"):
        AffinityPropagation(preference=-1e5, max_memory=15e6).fit(sample(0, 1500))
