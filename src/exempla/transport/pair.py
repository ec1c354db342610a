"""The Earth Mover's Distance between two sets of weights, and a lower bound on it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from exempla._base.arrays import Floats, Ints
from exempla.transport.balancing import balanced
from exempla.transport.bound import dual_value
from exempla.transport.simplex import solve


class Transport(NamedTuple):
    cost: float
    flow: Floats  # From each point of the first set to each of the second.


def emd(weights_a: ArrayLike, weights_b: ArrayLike, cost: ArrayLike) -> float:
    """The least total cost of moving the lighter set's whole weight to or from the other set.

    No point gives or takes more than its weight. The total is not divided by the weight moved.

    Parameters
    ----------
    weights_a : array of shape (m,)
    weights_b : array of shape (n,)
        Finite and not negative. Their sums may differ.
    cost : array of shape (m, n)
        Of moving one unit between each two points. Any finite numbers.

    Examples
    --------
    >>> emd([0.5, 0.5], [0.25, 0.75], [[0, 2], [3, 1]])
    1.0
    """
    return _solved(*_arrays(weights_a, weights_b, cost))[0]


def emd_flow(weights_a: ArrayLike, weights_b: ArrayLike, cost: ArrayLike) -> Transport:
    """Like `emd`, with an optimal flow.

    Examples
    --------
    >>> emd_flow([2], [1, 1, 1], [[5, 1, 3]])
    Transport(cost=4.0, flow=array([[0., 1., 1.]]))
    """
    first, second, costs = _arrays(weights_a, weights_b, cost)
    total, rows, columns, amounts = _solved(first, second, costs)
    flow = np.zeros(costs.shape)
    flow[rows, columns] = amounts
    return Transport(total, flow)


def emd_bound(weights_a: ArrayLike, weights_b: ArrayLike, cost: ArrayLike) -> float:
    """A quick number that `emd` is not below, whether or not the costs are a metric."""
    problem = balanced(*_arrays(weights_a, weights_b, cost))
    return dual_value(problem.masses, problem.costs) * problem.scale if problem.costs.size else 0.0


def _arrays(
    weights_a: ArrayLike, weights_b: ArrayLike, cost: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    first, second, costs = _floats(weights_a), _floats(weights_b), _floats(cost)
    if first.ndim != 1 or second.ndim != 1 or costs.shape != (len(first), len(second)):
        raise ValueError(
            "The weights must have shapes (m,) and (n,), and the cost (m, n), "
            f"not {first.shape}, {second.shape} and {costs.shape}."
        )
    return first, second, costs


def _floats(values: ArrayLike) -> Floats:
    """One layout means one compilation."""
    array = np.asarray(values).astype(float, order="C", casting="same_kind", copy=False)
    return array if array.flags.writeable else array.copy()


def _solved(first: Floats, second: Floats, costs: Floats) -> tuple[float, Ints, Ints, Floats]:
    """The total cost, and the rows, columns and amounts of the flow."""
    problem = balanced(first, second, costs)
    return problem.restored(costs, *solve(problem.masses, problem.costs))
