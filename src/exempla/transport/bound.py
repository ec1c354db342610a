"""A lower bound on a balanced problem's cost, from a few steps up its dual."""

import numpy as np

from exempla._base.arrays import Floats
from exempla._base.jit import kernel

_ROUNDS, _DECAY = 10, 0.82


@kernel
def dual_value(masses: Floats, costs: Floats) -> float:
    """Any prices of the rows give a bound, once each column pays its least excess over them.

    They start at each row's least cost, and rise where a row is chosen by less than its mass.
    """
    rows, columns = costs.shape
    prices, unmet, total = np.empty(rows), np.empty(rows), 0.0
    excess, chosen = np.empty(columns), np.empty(columns, np.int64)
    for row in range(rows):
        prices[row], total = costs[row, 0], total + masses[row]
        for column in range(columns):
            prices[row] = costs[row, column] if costs[row, column] < prices[row] else prices[row]
    best, step = -np.inf, 0.0
    for turn in range(_ROUNDS):
        excess[:] = np.inf
        value = paid = magnitude = 0.0
        for row in range(rows):
            price, unmet[row] = prices[row], masses[row] / total
            value, magnitude = value + unmet[row] * price, magnitude + unmet[row] * abs(price)
            for column in range(columns):
                over, least, choice = costs[row, column] - price, excess[column], chosen[column]
                excess[column] = over if over < least else least
                chosen[column] = row if over < least else choice
        for column in range(columns):
            share = masses[rows + column] / total
            paid, magnitude = paid + share * excess[column], magnitude + share * abs(excess[column])
            unmet[chosen[column]] -= share
        best = max(best, value + paid - 1e-12 * magnitude)  # Less what rounding may have added.
        step = step * _DECAY if turn else paid * rows
        for row in range(rows):
            prices[row] += step * unmet[row]
    return best * total
