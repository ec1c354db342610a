"""FSAP against the fastest k-medoids, by time and by the sum of distances to the exemplars."""

import kmedoids
import numpy as np
from onebatch import OneBatchPAM
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.metrics import (
    pairwise_distances,
    pairwise_distances_argmin,
    pairwise_distances_argmin_min,
)

from benchmarks.harness import Row, faster, memory, python, seconds, timed
from benchmarks.inputs import blobs, embeddings, uniform
from exempla import FastSparseAffinityPropagation

LARGE = """import json, sys
import numpy as np
from benchmarks.harness import timed
from exempla import FastSparseAffinityPropagation as Fsap
count, width, k = map(int, sys.argv[1:])
rng = np.random.default_rng(0)
points = rng.standard_normal((count, width), "f")
for blob in np.array_split(points, 30):
    blob += rng.uniform(-10, 10, width)
Fsap(20).fit(points[:30_000])
print(json.dumps({"seconds": timed(lambda: Fsap(k).fit(points)).seconds}))
"""


def fsap(points, k):
    return FastSparseAffinityPropagation(k).fit(points).cluster_centers_indices_


def fasterpam(points, k):
    return kmedoids.fasterpam(pairwise_distances(points), k, random_state=0).medoids.astype(int)


def kmeans(points, k):
    return pairwise_distances_argmin(KMeans(k, random_state=0).fit(points).cluster_centers_, points)


def onebatchpam(points, k):
    return (
        OneBatchPAM(n_medoids=k, distance="euclidean", random_state=0).fit(points).medoid_indices_
    )


PEERS = {"FasterPAM": fasterpam, "KMeans": kmeans, "OneBatchPAM": onebatchpam}


def compared(kind, points, k, peer, speed, allowance):
    ours, theirs = (
        timed(lambda method=method: method(points, k)) for method in (fsap, PEERS[peer])
    )
    sums = [
        pairwise_distances_argmin_min(points, points[run.value])[1].sum(dtype=float)
        for run in (ours, theirs)
    ]
    excess = sums[0] / sums[1] - 1
    row = faster(
        f"{len(points):,} {kind}, k = {k}",
        ours.seconds,
        peer,
        theirs.seconds,
        speed,
        f", sum {excess:+.2%}",
    )
    row.target = ", ".join(filter(None, [row.target, f"sum under {allowance:+.0%}"]))
    row.met &= excess < allowance
    return row


def rows():
    fsap(uniform(30_000, dtype="f"), 20)
    for count, k, speed in ((1000, 20, 0.5), (10_000, 100, 10)):
        kinds = {
            "in blobs, d = 64": blobs(count, 64, dtype="f"),
            "uniform, d = 2": uniform(count, dtype="f"),
            "photo embeddings": embeddings(count),
        }
        if count == 1000:
            kinds["digits"] = load_digits().data[:count].astype("f")
        for kind, points in kinds.items():
            yield compared(kind, points, k, "FasterPAM", speed, 0.01)
    large = {
        "in 30 blobs": blobs(100_000, 64, dtype="f"),
        "in 100 blobs": blobs(100_000, 64, centres=100, dtype="f"),
        "uniform": uniform(100_000, 64, dtype="f"),
    }
    for kind, points in large.items():
        yield compared(f"{kind}, d = 64", points, 100, "KMeans", 1, 0)
        yield compared(f"{kind}, d = 64", points, 100, "OneBatchPAM", None, 0)

    wide = python("-c", LARGE, 400_000, 512, 5000)
    yield Row(
        "400,000 in blobs, d = 512, k = 5,000",
        f"{seconds(wide.value['seconds'])}, {wide.gigabytes:.2f} GB",
    )
    tenth, million = (python("-c", LARGE, count, 64, 100) for count in (100_000, 1_000_000))
    times = [run.value["seconds"] for run in (million, tenth)]
    growth = np.divide(*times)
    yield Row(
        "1,000,000 in blobs, d = 64, k = 100",
        seconds(times[0]),
        f"100,000: {seconds(times[1])}",
        f"{growth:.1f}× as long",
        "15× at most",
        growth <= 15,
    )
    yield memory("The same, peak memory", million, 4)
