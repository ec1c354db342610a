"""Turn any weights and costs into the balanced problem that the simplex takes, and back."""

import math
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla._base.jit import kernel, unsigned

_INFINITE_BITS = 0x7FF << 52


class Balanced(NamedTuple):
    """Weightless points are left out, and a spare point takes the heavier set's surplus free."""

    masses: Floats  # The rows', then the columns'.
    costs: Floats  # Within ±1e151, so that no sum overflows.
    scale: float  # What the costs were divided by: a power of two, so that nothing rounds.
    points: Ints  # Each node's place among its set's weights, or -1 for the spare.

    def restored(
        self, costs: Floats, parents: Ints, flows: Floats
    ) -> tuple[float, Ints, Ints, Floats]:
        """The total of the caller's `costs`, and the rows, columns and amounts of a tree's flow."""
        arcs = np.empty((2, len(flows)), np.int64)
        total, count = _list_arcs(self.points, costs, parents, flows, arcs)
        return total, arcs[0, :count], arcs[1, :count], flows[:count]


def balanced(first: Floats, second: Floats, costs: Floats) -> Balanced:
    masses = np.empty(len(first) + len(second) + 1)
    points = np.empty(len(masses), np.int64)
    rows, nodes = _list_nodes(first, second, masses, points)
    if rows < 0:
        raise ValueError(_fault_in(first, "weights_a") or _fault_in(second, "weights_b"))
    largest = _largest_bits(costs.view(np.int64))
    if largest >= _INFINITE_BITS:
        row, column = np.argwhere(~np.isfinite(costs))[0]
        raise ValueError(f"cost[{row}, {column}] is {costs[row, column]}, and must be finite.")
    scale = math.ldexp(1, max((largest >> 52) - 1022 - 500, 0))
    scaled = np.empty((rows, nodes - rows))
    _gather(costs, points, 1 / scale, scaled)
    return Balanced(masses[:nodes], scaled, scale, points)


def _fault_in(weights: Floats, name: str) -> str:
    if len(bad := np.flatnonzero(~(weights >= 0) | (weights == np.inf))):
        return f"{name}[{bad[0]}] is {weights[bad[0]]}, and must be finite and not negative."
    with np.errstate(over="ignore"):
        return f"The sum of {name} is too large for a float." * bool(weights.sum() == np.inf)


@kernel
def _list_nodes(first: Floats, second: Floats, masses: Floats, points: Ints) -> tuple[int, int]:
    """Return the number of rows and of all nodes, or -1 for weights that cannot be."""
    totals = _capped_sum(first, np.inf), _capped_sum(second, np.inf)
    if not (totals[0] < np.inf and totals[1] < np.inf):
        return -1, -1
    # No point can move more than this. Cutting to it keeps a vast surplus from drowning the rest.
    moved = min(totals)
    surplus = _capped_sum(first, moved) - _capped_sum(second, moved)
    rows = nodes = 0
    for side in range(2 if moved else 0):
        rows, weights, lack = nodes, second if side else first, surplus if side else -surplus
        for point in range(len(weights)):
            masses[nodes], points[nodes] = min(weights[point], moved), point
            nodes += weights[point] > 0
        if lack > 0:
            masses[nodes], points[nodes] = lack, -1
            nodes += 1
    return rows, nodes


@kernel
def _capped_sum(weights: Floats, cap: float) -> float:
    """Kahan's sum. NaN if a weight is negative."""
    total = lost = 0.0
    for weight in weights:
        term = (min(weight, cap) if weight >= 0 else np.nan) - lost
        total, lost = total + term, (total + term - total) - term
    return total


@kernel
def _largest_bits(bits: Ints) -> int:
    """Of the largest magnitude. As integers, floats keep their order, with NaN above all."""
    largest = 0
    for row in range(len(bits)):
        for column in range(bits.shape[1]):
            largest = max(largest, bits[row, column] & (2**63 - 1))
    return largest


@kernel
def _gather(costs: Floats, points: Ints, factor: float, scaled: Floats) -> None:
    rows, columns = scaled.shape
    real = columns - (columns > 0 and points[rows + columns - 1] < 0)
    for row in range(rows):
        source = points[row]
        for column in range(real if source >= 0 else 0, columns):
            scaled[row, column] = 0
        if source >= 0 and real == costs.shape[1]:
            for column in range(real):
                scaled[row, column] = factor * costs[source, column]
        elif source >= 0:
            for column in range(real):
                scaled[row, column] = factor * costs[source, unsigned(points[rows + column])]


@kernel
def _list_arcs(
    points: Ints, costs: Floats, parents: Ints, flows: Floats, arcs: Ints
) -> tuple[float, int]:
    total, count = 0.0, 0
    for node in range(len(flows)):
        if flows[node]:
            row, column = points[min(node, parents[node])], points[max(node, parents[node])]
            if row >= 0 and column >= 0:
                total += flows[node] * costs[row, column]
                arcs[0, count], arcs[1, count], flows[count] = row, column, flows[node]
                count += 1
    return total, count
