"""Keep strays from taking the exemplars that real groups want."""

from dataclasses import replace

import numpy as np

from exempla._base.arrays import Ints, Mask, all_indices
from exempla.cluster.problem import Problem
from exempla.cluster.search import improve, resize

_LEAST_GROUP = 2.5  # Points for each exemplar. With fewer, no group goes short.
_FAR = 1.5  # Times the median distance from a point to its exemplar.
_WEIGHT = 1e-3
_MOST_ROUNDS = 8


def without_strays(problem: Problem, exemplars: Ints, is_safe: Mask) -> tuple[Problem, Ints]:
    """The problem with next to no weight on the strays that it met, and its exemplars.

    The sum of distances rewards an exemplar for being far from all, as it saves its own distance.
    `is_safe` is (n_points,): the points that are no strays, wherever they lie.
    """
    count, rng = len(exemplars), np.random.default_rng(0)
    is_safe, is_stray = is_safe | problem.keep, np.zeros(problem.space.size, bool)
    for _ in range(_MOST_ROUNDS if count > 1 else 0):
        strays = _strays(problem, exemplars)
        is_stray[strays := strays[~(is_safe | is_stray)[strays]]] = True
        if not len(strays) or (~is_stray).sum() < _LEAST_GROUP * count or len(strays) == count:
            break
        weights = problem.weights.copy()
        weights[strays] *= _WEIGHT
        problem = replace(problem, weights=weights)
        exemplars = resize(problem, np.setdiff1d(exemplars, strays), count, rng)
        exemplars = improve(problem, exemplars, count, rng, passes=2).exemplars
    return problem, exemplars


def _strays(problem: Problem, exemplars: Ints) -> Ints:
    """The exemplars that are alone, or are far out and save others less than themselves."""
    size = problem.space.size
    nearest, distances = problem.space.nearest(all_indices(size), exemplars, 2)
    savings = distances[:, 1] - distances[:, 0]
    own, total = savings[exemplars], np.bincount(nearest[:, 0], savings, size)[exemplars]
    is_far = own > _FAR * np.median(distances[:, 0])
    is_alone = np.bincount(nearest[:, 0], minlength=size)[exemplars] == 1
    return np.asarray(exemplars[is_alone | is_far & (total < 2 * own)])
