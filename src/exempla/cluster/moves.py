"""Kernels that price and make one change to a set of exemplars."""

from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask
from exempla._base.jit import kernel, unsigned


class Cover(NamedTuple):
    """Each point's few nearest exemplars, nearest first, padded with -1 at the penalty."""

    nearest: Ints  # (n_points, n_listed)
    costs: Floats  # (n_points, n_listed) weighted distances.
    weights: Floats  # (n_points,), as are the next two.
    losses: Floats  # What the objective would rise by without this exemplar. Infinite if kept.
    is_exemplar: Mask
    penalty: float  # For a point with no exemplar: more than any choice of exemplars costs.


@kernel
def fill_costs(cover: Cover, distances: Floats) -> None:
    for row in range(len(distances)):
        for rank in range(distances.shape[1]):
            cover.costs[row, rank] = min(cover.weights[row] * distances[row, rank], cover.penalty)
        cover.losses[cover.nearest[row, 0]] += cover.costs[row, 1] - cover.costs[row, 0]


@kernel
def add_exemplar(
    cover: Cover, exemplar: int, price: float, rows: Ints, block: Floats, column: int
) -> None:
    """Offer a new exemplar to `rows`, whose distances to it are in the block's column."""
    nearest, costs, losses = cover.nearest, cover.costs, cover.losses
    cover.is_exemplar[exemplar], losses[exemplar] = True, -price
    for position in range(len(rows)):
        row, rank = rows[position], costs.shape[1] - 1
        cost = cover.weights[row] * block[position, column]
        if cost < costs[row, rank]:
            if cost < costs[row, 1]:
                losses[nearest[row, 0]] -= costs[row, 1] - costs[row, 0]
            while rank and cost < costs[row, rank - 1]:
                nearest[row, rank], costs[row, rank] = nearest[row, rank - 1], costs[row, rank - 1]
                rank -= 1
            nearest[row, rank], costs[row, rank] = exemplar, cost
            if rank < 2:
                losses[nearest[row, 0]] += costs[row, 1] - costs[row, 0]


@kernel
def drop_exemplar(cover: Cover, exemplar: int, rows: Ints) -> None:
    """Take an exemplar from `rows`, which include all that list it."""
    nearest, costs, losses = cover.nearest, cover.costs, cover.losses
    cover.is_exemplar[exemplar], last = False, costs.shape[1] - 1
    for row in rows:
        rank = 0
        while rank <= last and nearest[row, rank] != exemplar:
            rank += 1
        if rank > last:
            continue
        if rank < 2:
            losses[nearest[row, 0]] -= costs[row, 1] - costs[row, 0]
        for later in range(rank, last):
            nearest[row, later], costs[row, later] = nearest[row, later + 1], costs[row, later + 1]
        nearest[row, last], costs[row, last] = -1, cover.penalty
        if rank < 2:
            losses[nearest[row, 0]] += costs[row, 1] - costs[row, 0]


@kernel
def best_moves(
    cover: Cover,
    prices: Floats,
    rows: Ints,
    candidates: Ints,
    block: Floats,
    spare: int,
    slots: Ints,
) -> tuple[float, int, float, int, int]:
    """Price every addition of a candidate, and every swap of one for an exemplar, in one pass.

    The sums are FasterPAM's (Schubert and Rousseeuw, 2021), over `rows` alone: other points could
    only gain. `spare` is the exemplar that is cheapest to lose. `slots` is scratch, all -1.
    Returns the best addition's change in cost and column, then the best swap's, and what it drops.
    """
    nearest, costs, width = cover.nearest, cover.costs, len(candidates)
    touched = np.empty(len(rows) + 1, np.int32)
    touched[0], slots[spare], count = spare, 0, 1
    for row in rows:
        if slots[nearest[row, 0]] < 0:
            touched[count], slots[nearest[row, 0]] = nearest[row, 0], count
            count += 1
    # The last row has what adding each candidate gains. Each other row has how much cheaper that
    # makes it to lose one of the `touched` exemplars.
    changes = np.zeros((count + 1, width))
    for position in range(len(rows)):
        row = unsigned(rows[position])
        first, second, weight = costs[row, 0], costs[row, 1], cover.weights[row]
        slot = unsigned(slots[nearest[row, 0]])
        for column in range(width):
            changes[count, column] += min(weight * block[position, column] - first, 0.0)
        for column in range(width):
            changes[slot, column] += min(max(weight * block[position, column], first) - second, 0.0)

    addition, added, swap, swapped, dropped = np.inf, -1, np.inf, -1, -1
    for column in range(width):
        if cover.is_exemplar[candidates[column]]:
            continue
        change = changes[count, column] + prices[candidates[column]]
        if change < addition:
            addition, added = change, column
        for slot in range(count):
            with_drop = change + cover.losses[touched[slot]] + changes[slot, column]
            if with_drop < swap:
                swap, swapped, dropped = with_drop, column, touched[slot]
    for slot in range(count):
        slots[touched[slot]] = -1
    return addition, added, swap, swapped, dropped
