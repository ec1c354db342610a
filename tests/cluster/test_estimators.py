import _thread
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.metrics import pairwise_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from exempla import AffinityPropagation, FastSparseAffinityPropagation, KCenters

PROPAGATIONS = [AffinityPropagation, FastSparseAffinityPropagation]
ESTIMATORS = [*PROPAGATIONS, KCenters]
POINTS, BLOBS = make_blobs(300, 4, centers=5, cluster_std=0.4, random_state=0)
# KMeans is exempt from the same two.
WEIGHT_CHECKS = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]


def built(estimator, metric, **settings):
    return estimator(
        **{"affinity" if estimator is AffinityPropagation else "metric": metric}, **settings
    )


@parametrize_with_checks(
    [
        AffinityPropagation(),
        AffinityPropagation(n_clusters=3),
        FastSparseAffinityPropagation(),
        FastSparseAffinityPropagation(3),
        KCenters(),
    ],
    expected_failed_checks=lambda _: dict.fromkeys(
        WEIGHT_CHECKS, "labels are numbered by position"
    ),
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_pipelines_clone_and_pickle(estimator):
    pipeline = clone(make_pipeline(StandardScaler(), estimator(n_clusters=5)))
    labels = pipeline.fit_predict(POINTS)
    assert len(set(zip(labels, BLOBS, strict=True))) == 5
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(pipeline)).predict(POINTS), labels)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS)
@given(
    seed=st.integers(0, 10**6),
    size=st.integers(1, 70),
    share=st.floats(0, 1),
    metric=st.sampled_from(["sqeuclidean", "manhattan", "cosine", "precomputed"]),
    kind=st.sampled_from(["normal", "lattice", "sparse"]),
)
def test_any_count_is_met_with_nearest_labels_and_untouched_input(
    estimator, seed, size, share, metric, kind
):
    rng, count = np.random.default_rng(seed), 1 + round(share * (size - 1))
    points = (
        rng.integers(1, 4, (size, 2)).astype(float)
        if kind == "lattice"
        else rng.normal(size=(size, 150))
    )
    distances = pairwise_distances(points, metric=metric.replace("precomputed", "l1"))
    dense = 1 - distances if metric == "precomputed" else points
    data = sparse.csr_array(dense) if kind == "sparse" else dense.copy()
    model = built(estimator, metric, n_clusters=count).fit(data)
    exemplars = model.cluster_centers_indices_
    assert len(set(exemplars)) == count
    np.testing.assert_array_equal(model.labels_[exemplars], range(count))
    for labels in (model.labels_, model.predict(data)):
        np.testing.assert_allclose(
            distances[range(size), exemplars[labels]],
            distances[:, exemplars].min(axis=1),
            atol=1e-9,
        )
    np.testing.assert_array_equal(data.toarray() if kind == "sparse" else data, dense)


@pytest.mark.parametrize("estimator", PROPAGATIONS)
def test_a_weight_acts_as_that_many_copies(estimator):
    weights = np.random.default_rng(0).integers(0, 5, len(POINTS))
    weighted = estimator(preference=-60).fit(POINTS, sample_weight=weights)
    repeated = estimator(preference=-60).fit(np.repeat(POINTS, weights, axis=0))
    assert sorted(map(tuple, weighted.cluster_centers_)) == sorted(
        map(tuple, repeated.cluster_centers_)
    )
    assert weighted.net_similarity_ == pytest.approx(repeated.net_similarity_)


@pytest.mark.parametrize("estimator", PROPAGATIONS)
def test_a_preference_per_point_favours_points_at_a_fixed_count(estimator):
    preference = np.where(np.arange(300) < 30, 0, -1000)
    assert (
        estimator(n_clusters=5, preference=preference).fit(POINTS).cluster_centers_indices_.max()
        < 30
    )


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_missing_links_name_the_fewest_clusters_reached(estimator):
    islands = sparse.block_diag([sparse.coo_array(-np.ones((4, 4)))] * 3, format="csr")
    assert (
        built(estimator, "precomputed", n_clusters=3).fit(islands).labels_.tolist()
        == [0] * 4 + [1] * 4 + [2] * 4
    )
    with pytest.raises(ValueError, match="fewest reached is 3"):
        built(estimator, "precomputed", n_clusters=2).fit(islands)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(
    ("metric", "count", "data", "cause"),
    [
        ("cosine", 1, [[0, np.nan], [1, 1]], "NaN"),
        ("precomputed", 1, [[0, np.nan], [1, 1]], "NaN"),
        ("precomputed", 1, [[0, np.inf], [1, 1]], r"\+inf"),
        ("precomputed", 1, [[0, 1, 2], [1, 1, 2]], "square"),
        ("euclidean", 3, [[0], [1]], "Cannot choose 3"),
        ("euclidean", 0, [[0], [1]], "n_clusters"),
        ("euclidean", 1, np.float32([[0], [1e30]]), "Scale the vectors"),
        ("hamming", 1, [[0], [1]], "must be one of"),
    ],
)
def test_bad_input_names_its_cause(estimator, metric, count, data, cause):
    with pytest.raises(ValueError, match=cause):
        built(estimator, metric, n_clusters=count).fit(data)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"keep": [0, 1, 2]}, "keep 3"),
        ({"keep": [4], "never": [4]}, "both keep and never"),
        ({"keep": [300]}, "indices of the 300"),
        ({"never": range(299)}, "1 may be chosen"),
        ({"graph": np.zeros((5, 2), int)}, "each of the 300"),
    ],
)
def test_bad_constraints_name_their_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        FastSparseAffinityPropagation(2).fit(POINTS, **arguments)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_threads_may_fit_at_once(estimator):
    points = np.random.default_rng(0).random(
        (5000 if estimator is not AffinityPropagation else 1200, 8)
    )
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: estimator(n_clusters=60).fit(points).labels_, range(4)))
    np.testing.assert_array_equal(results, [estimator(n_clusters=60).fit(points).labels_] * 4)


def test_ctrl_c_stops_an_endless_fit():
    AffinityPropagation(damping=0.5, preference=-50).fit(POINTS)
    endless = AffinityPropagation(
        damping=0.5, preference=-50, max_iter=10**9, convergence_iter=10**9
    )
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        endless.fit(POINTS)


@pytest.mark.parametrize("estimator", PROPAGATIONS)
def test_only_a_verbose_fit_prints(estimator, capsys):
    estimator().fit(POINTS)
    assert capsys.readouterr() == ("", "")
    estimator(verbose=True).fit(POINTS)
    assert "iterations" in capsys.readouterr().err


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_kcenters_is_the_best_farthest_first_traversal(seed, count):
    points = np.random.default_rng(seed).normal(size=(15, 2))
    distances, radii = pairwise_distances(points), []
    for first in range(15):
        chosen = [first]
        while len(chosen) < count:
            chosen.append(distances[:, chosen].min(axis=1).argmax())
        radii.append(distances[:, chosen].min(axis=1).max())
    assert KCenters(count, n_init=15).fit(points).radius_ == pytest.approx(min(radii))
