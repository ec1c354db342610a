"""Exact affinity propagation against scikit-learn and naffprop, from features to labels."""

import warnings

import naffprop
import numpy as np
from sklearn import cluster
from sklearn.datasets import load_digits
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import kneighbors_graph

from benchmarks.harness import Row, faster, memory, python, seconds, timed
from benchmarks.inputs import blobs, embeddings, uniform
from exempla import AffinityPropagation

LARGE = """from benchmarks.inputs import blobs
from exempla import AffinityPropagation
AffinityPropagation(damping=0.9).fit(blobs(50_000, 64, dtype="f"))
"""


def fit(estimator, points, settings):
    with warnings.catch_warnings(action="ignore"):
        return timed(lambda: estimator(**settings, random_state=0).fit(points), repeats=9, enough=2)


def compared(work, points, target, naffprop_target=None, damping=0.9, scale=1):
    preference = scale * np.median(-euclidean_distances(points, squared=True))
    settings = {
        "damping": damping,
        "preference": preference,
        "max_iter": 200,
        "convergence_iter": 15,
    }
    fit(AffinityPropagation, points[:300], settings)
    ours, theirs = (
        fit(estimator, points, settings)
        for estimator in (AffinityPropagation, cluster.AffinityPropagation)
    )
    same = np.array_equal(
        ours.value.cluster_centers_indices_, theirs.value.cluster_centers_indices_
    )
    note = (
        ", same exemplars"
        if same
        else ", not converged"
        if theirs.value.n_iter_ == 200
        else ", other exemplars"
    )
    yield faster(work, ours.seconds, "scikit-learn", theirs.seconds, target, note)
    if naffprop_target:
        yield faster(
            work,
            ours.seconds,
            "naffprop",
            fit(naffprop.AffinityPropagation, points, settings).seconds,
            naffprop_target,
        )


def rows():
    for width in (2, 16, 64):
        yield from compared(f"4,000 points, 30 blobs, d = {width}", blobs(4000, width), 50, 25)
    yield from compared("4,000 uniform points, d = 2", uniform(4000), 25)
    yield from compared("1,797 digits", load_digits().data, None)
    yield from compared("1,000 photo embeddings", embeddings(1000), 10)
    yield from compared("20 uniform points", uniform(20), 1, damping=0.5)
    yield from compared("1,500 points in 3 clusters", blobs(1500, 8, centres=3), 1, scale=30)
    yield from compared("1,500 points, oscillating", uniform(1500), 1, damping=0.5, scale=3)

    large = python("-c", LARGE)
    yield Row("50,000 points, 30 blobs, d = 64, float32", seconds(large.seconds))
    yield memory("The same, peak memory", large, 2)

    graph = kneighbors_graph(uniform(60_000), 20, mode="distance")
    graph = -graph.maximum(graph.T)
    settings = {
        "affinity": "precomputed",
        "damping": 0.9,
        "preference": 5 * np.median(graph.data),
        "max_iter": 1000,
        "convergence_iter": 15,
    }
    ours, theirs = (
        fit(estimator, graph, settings)
        for estimator in (AffinityPropagation, naffprop.AffinityPropagation)
    )
    note = f", {ours.value.n_iter_} iterations to its {theirs.value.n_iter_}"
    yield faster(
        "Sparse similarities, 60,000 points", ours.seconds, "naffprop", theirs.seconds, 2, note
    )
