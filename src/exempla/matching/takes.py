"""Find bursts: pictures so alike to DINOv2 that a summary should count them once."""

import numpy as np

from exempla.arrays import Floats, Ints
from exempla.cluster.graph import everyone, graph_of, where
from exempla.features.dinov2 import Dinov2
from exempla.jit import summing_kernel
from exempla.matching import Pictures
from exempla.matching.patches import looks
from exempla.matching.shortlist import cosines, shortlist

_NEIGHBOURS = 6
_LEAST_COSINE, _LEAST_LOOK = 0.75, 1.85


def bursts(pictures: Pictures) -> Ints:
    """For each picture, the leader of its burst, or itself."""
    vectors, leaders = pictures.table(Dinov2()), everyone(len(pictures))
    active = leaders.copy()
    # A long burst crowds its own neighbours, and so gathers in several parts at first.
    while len(active) > 1:
        pairs = active[shortlist(vectors[active], _NEIGHBOURS).pairs]
        cosine = cosines(vectors, pairs)
        pairs, cosine = pairs[cosine > _LEAST_COSINE], cosine[cosine > _LEAST_COSINE]
        if not len(pairs := pairs[looks(pictures, pairs, cosine) > _LEAST_LOOK]):
            break
        ends = np.concatenate([pairs, pairs[:, ::-1]]).T.copy()
        graph = graph_of(len(leaders), ends[0], ends[1], np.zeros(2 * len(pairs), np.float32))
        degrees, gathered = np.diff(graph.offsets), np.full(len(leaders), -1, np.int32)
        order = np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees)]
        _gather(graph.offsets, graph.targets, vectors, order, gathered)
        moved = np.where(gathered < 0, leaders, gathered)[leaders]
        # Parts merge only if all their takes stay near the new leader, or a pan would chain.
        drifted = cosines(vectors, np.stack([everyone(len(moved)), moved], axis=1)) < _LEAST_COSINE
        moved = np.where(np.isin(leaders, leaders[drifted]), leaders, moved)
        if np.array_equal(moved, leaders):
            break
        leaders, active = moved, where(np.bincount(moved, minlength=len(moved)) > _NEIGHBOURS)
    return leaders


@summing_kernel
def _gather(offsets: Ints, targets: Ints, vectors: Floats, order: Ints, leaders: Ints) -> None:
    """Each picture in turn leads those that it reaches by links without leaving its own look."""
    queue = np.empty(len(leaders), np.int32)
    for leader in order:
        if leaders[leader] >= 0:
            continue
        leaders[leader], queue[0], done, count = leader, leader, 0, 1
        while done < count:
            for edge in range(offsets[queue[done]], offsets[queue[done] + 1]):
                other, cosine = targets[edge], np.float32(0)
                for feature in range(vectors.shape[1] if leaders[other] < 0 else 0):
                    cosine += vectors[leader, feature] * vectors[other, feature]
                if cosine > _LEAST_COSINE:
                    leaders[other], queue[count] = leader, other
                    count += 1
            done += 1
