"""Distances among many weighted sets, on all cores."""

import heapq
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from exempla._base.arrays import Floats, Ints
from exempla._base.threads import in_threads
from exempla.transport.pair import emd, emd_bound

# From the points of two sets to the cost between each two. It is called from several threads.
type Ground = Callable[[Any, Any], ArrayLike]
_AT_ONCE = 8
# Smaller sets take less time to solve than to hand to a thread.
_FEWEST_THREADED = 40


class Signature(NamedTuple):
    """A weighted set. Its points are whatever the ground distance takes."""

    weights: Floats
    points: Any


def pairwise_emd(signatures: Sequence[Signature], ground: Ground) -> Floats:
    """The matrix of `emd` between all sets, for a symmetric `ground`. Its diagonal is zero.

    Examples
    --------
    >>> from scipy.spatial.distance import cdist
    >>> sets = [Signature([1], [[0]]), Signature([0.5, 0.5], [[1], [3]]), Signature([1], [[5]])]
    >>> pairwise_emd(sets, cdist)[0].tolist()
    [0.0, 2.0, 5.0]
    """
    distances = np.zeros((len(signatures), len(signatures)))

    def fill(row: int) -> None:
        for column in range(row):
            distances[row, column] = _applied(emd, signatures[column], signatures[row], ground)

    list(in_threads(fill, reversed(range(len(signatures))), worthwhile=_are_large(signatures)))
    return distances + distances.T


def nearest_emd(
    query: Signature, signatures: Sequence[Signature], ground: Ground, k: int
) -> tuple[Ints, Floats]:
    """The positions of the `k` nearest sets, and their distances. The earlier wins a tie.

    The result is exact. A set is solved only if its lower bound does not rule it out.
    """
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}.")
    threaded = _are_large(signatures)

    def each(measure: Callable[..., float], positions: Sequence[int]) -> list[float]:
        def work(position: int) -> float:
            return _applied(measure, query, signatures[position], ground)

        return list(in_threads(work, positions, worthwhile=threaded))

    everything = range(len(signatures))
    bounds = each(emd_bound, everything) if k < len(signatures) else [-np.inf] * len(signatures)
    queue, nearest = sorted(everything, key=bounds.__getitem__), list[tuple[float, int]]()
    for start in range(0, len(queue), _AT_ONCE):
        bar = nearest[-1][0] if len(nearest) == k else np.inf
        if not (hopeful := [at for at in queue[start : start + _AT_ONCE] if bounds[at] <= bar]):
            break
        nearest = heapq.nsmallest(k, [*nearest, *zip(each(emd, hopeful), hopeful, strict=True)])
    return np.array([at for _, at in nearest], int), np.array([value for value, _ in nearest])


def _applied(
    measure: Callable[..., float], first: Signature, second: Signature, ground: Ground
) -> float:
    return measure(first[0], second[0], ground(first[1], second[1]))


def _are_large(signatures: Sequence[Signature]) -> bool:
    return any(len(weights) >= _FEWEST_THREADED for weights, _ in signatures)
