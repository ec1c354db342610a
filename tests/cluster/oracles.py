"""Slow and plain versions of what the library computes."""

from itertools import combinations

import numpy as np


def dense_propagation(similarities, preference, damping, iterations):
    """The paper's equations 2 and 3 on full matrices. Returns r(k,k) + a(k,k)."""
    s = similarities.copy()
    np.fill_diagonal(s, preference)
    r, a, others = np.zeros_like(s), np.zeros_like(s), ~np.eye(len(s), dtype=bool)
    for _ in range(iterations):
        rivals = np.where(others[None], (a + s)[:, None, :], -np.inf).max(axis=2)
        r = damping * r + (1 - damping) * (s - rivals)
        votes = np.where(others, np.maximum(r, 0), 0)
        offers = np.minimum(0, r.diagonal() + votes.sum(axis=0) - votes)
        a = damping * a + (1 - damping) * np.where(others, offers, votes.sum(axis=0))
    return (r + a).diagonal()


def net_similarity(similarities, preference, exemplars, weights=1):
    gains = weights * similarities[:, exemplars].max(axis=1)
    gains[exemplars] = np.broadcast_to(preference, len(gains))[exemplars]
    return gains.sum()


def least_cost(distances, count, keep=(), never=()):
    free = [point for point in range(len(distances)) if point not in keep and point not in never]
    choices = combinations(free, count - len(keep))
    return min(distances[:, [*keep, *chosen]].min(axis=1).sum() for chosen in choices)
