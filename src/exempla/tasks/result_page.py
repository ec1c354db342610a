"""One page of exemplars from a ranked list, such as a search engine's results."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, all_indices
from exempla._base.errors import UsageError
from exempla.cluster.fsap import fsap
from exempla.cluster.graph import grouped
from exempla.cluster.problem import Clustering, Problem
from exempla.cluster.search import at_medoids
from exempla.cluster.spaces import space_of
from exempla.cluster.strays import without_strays
from exempla.tasks.originals import first_of_equals

_AXES = 32
_MOST_IN_FULL = 100_000  # Numbers in all.


def pick_page(
    vectors: Floats, k: int, relevance: float, shown: Sequence[int], units: Ints | None = None
) -> list[Ints]:
    """Up to `k` groups of ranks, each with its exemplar first, in the order of the exemplars.

    `vectors` is (n_items, n_features), the best first, and an item's rank is its row. The groups
    complement the ranks that are `shown`, whose own groups are left out. Items with equal `units`,
    such as the takes of a burst, or with equal vectors count once, by their highest rank.
    """
    if any(not 0 <= rank < len(vectors) for rank in shown):
        raise UsageError(f"already_shown must be positions from 0 to {len(vectors) - 1}.")
    firsts = first_of_equals(vectors)
    if units is not None:
        _, highest, unit_of = np.unique(units, return_index=True, return_inverse=True)
        firsts = firsts[highest[unit_of]]
    ranks, point_of = np.unique(firsts, return_inverse=True)
    seen = np.unique(point_of[list(shown)])
    count, points = min(k + len(seen), len(ranks)), all_indices(len(ranks))
    if count == len(seen):
        return []
    space = space_of(distinct := vectors[ranks])
    if relevance == 1:
        exemplars = np.concatenate([seen, np.setdiff1d(points, seen)[: count - len(seen)]])
        found = Problem.of(space).assign(exemplars.astype(np.int32))
    else:
        # The higher ranks count for more, and cost less to show. The price is on the scale of one
        # group's sum of distances, so that the weight means the same for any vectors.
        depth = np.log1p(points / k)
        weights = np.exp(-relevance * depth)
        scale = (
            weights.sum() / count * space.pairs(points, np.roll(points, len(points) // 2)).mean()
        )
        prices = 0.15 * relevance / (1 - relevance) * scale * depth
        problem = Problem.of(space, weights=weights, preference=-prices, keep=seen)
        found = _in_real_time(problem, distinct, count, is_safe=(points < k) & (relevance > 0))
    offsets, members = grouped(found.labels[point_of], count)
    return [
        group[np.argsort(group != ranks[exemplar], kind="stable")]
        for exemplar, group in zip(found.exemplars, np.split(members, offsets[1:-1]), strict=True)
        if exemplar not in seen
    ]


def _in_real_time(problem: Problem, vectors: Floats, count: int, is_safe: Mask) -> Clustering:
    """Many wide vectors are grouped on their main axes, and each group's pick is found in full."""
    if vectors.size <= _MOST_IN_FULL or min(vectors.shape) <= 2 * _AXES or count > 2 * _AXES:
        return problem.assign(without_strays(problem, fsap(problem, count).exemplars, is_safe)[1])
    centred = vectors - vectors.mean(axis=0)
    sample = centred[:: 1 + len(centred) // 500]
    sample = sample / (np.abs(sample).max() or 1)
    # One step of power iteration, from some of the vectors themselves.
    axes = np.linalg.qr(sample.T @ (sample @ sample[:: len(sample) // _AXES][:_AXES].T))[0]
    rough = replace(problem, space=space_of(centred @ axes))
    rough, exemplars = without_strays(rough, fsap(rough, count, passes=1).exemplars, is_safe)
    return at_medoids(replace(problem, weights=rough.weights), exemplars)
