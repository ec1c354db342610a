"""Choose a preference: from the similarities, or to get a number of exemplars."""

from collections.abc import Callable

import numpy as np

from exempla._base.arrays import all_indices
from exempla.cluster.problem import Merged, Problem
from exempla.cluster.propagation import Outcome
from exempla.cluster.search import improve
from exempla.cluster.spaces import Space

_MOST_TRIES = 8
_MOST_EXHAUSTIVE = 500


def similarity_quantile(space: Space, quantile: float, rng: np.random.Generator) -> float:
    """A quantile of the stored similarities off the diagonal, sampled if there are many."""
    distinct, places = space.without_copies()  # So that the sample ignores the points' order.
    distances = distinct.typical_distances(np.sort(places), rng)
    return space.ceiling - (float(np.quantile(distances, 1 - quantile)) if len(distances) else 0.0)


def useful_range(space: Space, rng: np.random.Generator) -> tuple[float, float]:
    """The preference below which one exemplar is best, and that above which all points are."""
    if space.size == 1:
        return 0.0, 0.0
    points = all_indices(space.size)
    highest = space.ceiling - float(space.nearest(points, points, 2)[1][:, 1].min())
    problem = Merged(Problem.of(space, preference=space.ceiling)).problem
    if problem.space.size == 1:
        return highest, highest
    return min(space.ceiling - _saving_of_a_second_exemplar(problem, rng), highest), highest


def _saving_of_a_second_exemplar(problem: Problem, rng: np.random.Generator) -> float:
    """Infinite if missing links leave no point that can stand for all."""
    points = all_indices(problem.space.size)
    if len(points) <= _MOST_EXHAUSTIVE:
        costs = (problem.weights[:, None] * problem.space.block(points, points)).T.copy()
        if (alone := costs.sum(axis=1).min()) == np.inf:
            return np.inf
        pairs = (np.minimum(costs[point], costs[:point]).sum(axis=1).min() for point in points[1:])
        return float(alone - min(pairs))
    try:
        one = improve(problem, problem.assign(points[:1]).exemplars, 1, rng)
    except ValueError:
        return np.inf
    return problem.cost(one) - problem.cost(improve(problem, one.exemplars, 2, rng))


def search_price(
    run: Callable[[float], Outcome], count: int, price: float
) -> tuple[Outcome, float]:
    """Try prices from `price` on, and return the run that came nearest to `count` exemplars."""
    low, high = (0.0, 0), (np.inf, 0)  # Prices that gave too many and too few, with their counts.
    tried = []
    for _ in range(_MOST_TRIES):
        outcome = run(price)
        found = max(int(outcome.is_exemplar.sum()), 1)
        tried.append((abs(np.log(found / count)), price, outcome))
        if abs(found - count) <= count // 50:
            break
        # A run that swings without end has a price too high, whatever its last count.
        if found > count and outcome.converged:
            low = price, found
        else:
            high = price, found
        if low[0] and high[0] < np.inf:
            # The count follows a power of the price, near enough.
            share = np.log(low[1] / count) / np.log(low[1] / high[1]) if high[1] < count else 0.5
            price = low[0] * (high[0] / low[0]) ** np.clip(share, 0.2, 0.8)
        else:
            price *= (
                np.clip(found / count, 1.2, 8) if low[0] else np.clip(found / count, 1 / 8, 0.8)
            )
    _, price, outcome = min(tried, key=lambda attempt: attempt[0])
    return outcome, float(price)
