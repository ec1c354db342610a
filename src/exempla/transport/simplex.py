"""The network simplex method for the transportation problem, on a dense matrix of costs.

Nodes are the rows, then the columns. The basis is a spanning tree kept in preorder in one array, so
that a subtree is a slice, and no step chases pointers.
"""

from typing import Any, NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla._base.jit import kernel, unsigned

_EPSILON = 2.0**-52
_ROWS_PER_PIVOT = 2  # Searching more finds better arcs, and does not repay the time.


class Tree(NamedTuple):
    parent: Ints
    flow: Floats  # On the arc to the parent, which always runs from the row to the column.
    potential: Floats  # An arc's reduced cost is its cost, less its row's, plus its column's.
    preorder: Ints
    position: Ints  # In the preorder.
    size: Ints  # Of the subtree.
    scratch: Ints


def solve(masses: Floats, costs: Floats) -> tuple[Ints, Floats]:
    """An optimal tree: each node's parent, and the flow between them. The root has none.

    `masses` are the rows' and then the columns', positive, with equal sums but for rounding.
    `costs` lie within ±1e151, and may be changed.
    """
    links: Any = np.empty((5, len(masses)), np.uint32)
    values = np.zeros((2, len(masses)))
    if costs.size and not _optimise(masses, costs, links, values):
        raise ArithmeticError("Rounding kept the transport solver from reaching the optimum.")
    return links[0], values[0]


@kernel
def _optimise(masses: Floats, costs: Floats, links: Ints, values: Floats) -> bool:
    tree = Tree(links[0], values[0], values[1], links[1], links[2], links[3], links[4])
    _start(tree, masses, costs)
    rows, columns = costs.shape
    row, potential = 0, tree.potential
    for _ in range(1000 + rows * columns):
        # Pivots run on rounded sums, so the optimum is proved on fresh ones.
        tolerance, pivots = _set_potentials(tree, costs), 0
        best_row, best_column, best = -1, -1, -tolerance
        unseen, countdown = rows, _ROWS_PER_PIVOT
        while unseen and pivots < 8 * len(masses):
            column = _cheapest(costs, row, potential, potential[row])
            reduced = costs[row, column] + potential[rows + column] - potential[row]
            if reduced < best:
                best_row, best_column, best = row, column, reduced
            row = row + 1 if row + 1 < rows else 0
            unseen, countdown = unseen - 1, countdown - 1
            if best_row >= 0 and (countdown <= 0 or not unseen):
                _pivot(tree, rows, best_row, rows + best_column, best)
                best_row, best, unseen, countdown = -1, -tolerance, rows, _ROWS_PER_PIVOT
                pivots += 1
        if not pivots:
            _set_flows(tree, masses, rows)
            if not _cap_needless_costs(tree, costs):
                return True
    return False


@kernel
def _cheapest(costs: Floats, row: int, offsets: Floats, base: float) -> int:
    """The column whose cost and offset are least above `base`, to six digits. Offsets are by node.

    A float's leading bits and the column share one integer, so one vectorised minimum finds both.
    """
    first, least = unsigned(len(costs)), 2**63 - 1
    for column in range(unsigned(costs.shape[1])):
        value = costs[unsigned(row), column] + offsets[first + column] - base
        bits = np.float64(value).view(np.int64)
        rank = bits ^ (bits >> 63 & 2**63 - 1)
        least = min(least, int(rank & -(2**32) | np.int64(column)))
    return least & 2**32 - 1


@kernel
def _start(tree: Tree, masses: Floats, costs: Floats) -> None:
    """Each row in turn fills its cheapest open columns. A spent node hangs from the other one.

    On a tie the column counts as spent, so that all empty arcs point to the root. Such a tree is
    strongly feasible (Cunningham, 1976), and pivots that keep it so cannot cycle.
    """
    parent, flow, offsets, preorder, position, size, spent = tree
    rows, columns = costs.shape
    # Costs count from their column's mean, so that a column that is dear to all is not left last.
    for node in range(len(masses)):
        flow[node], offsets[node], size[node] = masses[node], 0, 1
    for row in range(rows):
        for column in range(columns):
            offsets[unsigned(rows + column)] -= costs[row, column] * (1 / rows)
    count, open_columns, other = 0, columns, 0
    for row in range(rows):
        while True:
            other = rows + _cheapest(costs, row, offsets, 0.0)
            is_filled = open_columns > 1 and (flow[other] <= flow[row] or row == rows - 1)
            child, above = (other, row) if is_filled else (row, other)
            parent[child], spent[count] = above, child
            flow[above] = max(flow[above] - flow[child], 0.0)
            size[above] += size[child]
            count += 1
            if not is_filled:
                break
            offsets[other], open_columns = 1e200, open_columns - 1
    # Parents were spent after their children. Each hands out its slice from the front.
    parent[other], position[other], preorder[0], offsets[other] = other, 0, other, 1
    for turn in range(count - 1, -1, -1):
        node = spent[turn]
        position[node] = offsets[parent[node]]
        preorder[position[node]], offsets[node] = node, position[node] + 1
        offsets[parent[node]] += size[node]


@kernel
def _cost_above(tree: Tree, costs: Floats, node: int) -> float:
    above = tree.parent[node]
    return costs[min(node, above), max(node, above) - len(costs)]  # type: ignore[no-any-return]


@kernel
def _set_potentials(tree: Tree, costs: Floats) -> float:
    """Return how far below zero rounding alone can take a reduced cost."""
    tree.potential[tree.preorder[0]], largest = 0, 0.0
    for position in range(1, len(tree.preorder)):
        node = tree.preorder[position]
        cost = _cost_above(tree, costs, node)
        tree.potential[node] = tree.potential[tree.parent[node]] + (
            cost if node < len(costs) else -cost
        )
        largest = max(largest, abs(tree.potential[node]))
    return float(32 * _EPSILON * largest)


@kernel
def _set_flows(tree: Tree, masses: Floats, rows: int) -> None:
    """From the leaves up. A flow that is only the rounding of the masses below it is none."""
    flow, below = tree.flow, tree.potential
    for node in range(len(masses)):
        flow[node] = below[node] = masses[node]
    for position in range(len(masses) - 1, 0, -1):
        node = tree.preorder[position]
        flow[tree.parent[node]] -= flow[node]
        below[tree.parent[node]] += below[node]
        if flow[node] <= 4 * _EPSILON * below[node]:
            flow[node] = 0
    flow[tree.preorder[0]] = 0


@kernel
def _cap_needless_costs(tree: Tree, costs: Floats) -> bool:
    """Lower the costs that no better flow can use, if one on an empty arc drowns the others.

    A cycle that lowers the total gives up no more than one used arc for each row.
    """
    used = unused = 0.0
    for position in range(1, len(tree.preorder)):
        node = tree.preorder[position]
        cost = abs(_cost_above(tree, costs, node))
        used, unused = (max(used, cost), unused) if tree.flow[node] else (used, max(unused, cost))
    if unused <= 8 * len(costs) * used:
        return False
    for row in range(len(costs)):
        for column in range(costs.shape[1]):
            used = max(used, -costs[row, column])
    cap = 4 * len(costs) * used
    if not cap or unused <= 2 * cap:
        return False
    for row in range(len(costs)):
        for column in range(costs.shape[1]):
            costs[row, column] = min(costs[row, column], cap)
    return True


@kernel
def _pivot(tree: Tree, rows: int, row: int, column: int, reduced: float) -> None:
    """Send all that can go round the cycle that this arc closes, and drop an arc that empties.

    Going up from either end, every other arc loses flow, starting with the first.
    """
    parent, flow, size = tree.parent, tree.flow, tree.size
    start, end = np.uint32(row), np.uint32(column)
    least, leaving, on_row_side = np.inf, start, True
    apex = start
    while np.uint32(tree.position[end] - tree.position[apex]) >= size[apex]:
        if (apex < rows) & (flow[apex] < least):
            least, leaving = flow[apex], apex
        apex = parent[apex]
    node = end
    while node != apex:
        # Of equal arcs the last round the cycle leaves, which keeps the tree strongly feasible.
        if (node >= rows) & (flow[node] <= least):
            least, leaving, on_row_side = flow[node], node, False
        node = parent[node]

    inner, outer = (start, end) if on_row_side else (end, start)
    moved, change, node, is_above = size[leaving], -least, inner, False
    while node != apex:
        flow[node] += change
        size[node] -= moved if is_above else np.uint32(0)
        is_above |= node == leaving
        node, change = parent[node], -change
    node, change = outer, -least
    while node != apex:
        flow[node] += change
        size[node] += moved
        node, change = parent[node], -change
    _rehang(tree, leaving, inner, outer, least, reduced if on_row_side else -reduced)


@kernel
def _rehang(tree: Tree, top: Any, inner: Any, outer: Any, amount: float, shift: float) -> None:
    """Cut off the subtree of `top`, and hang it from `outer` by its node `inner`."""
    parent, flow, potential, preorder, position, size, turned = tree
    first, moved, one = unsigned(position[top]), unsigned(size[top]), unsigned(1)
    # The path from `inner` up to `top` turns over. Each node on it brings its other descendants.
    node, above, count = inner, outer, unsigned(0)
    done_from = done_to = unsigned(position[inner])
    while True:
        low = unsigned(position[node])
        high = low + unsigned(size[node])
        size[node] = moved - count
        for place in range(low, done_from):
            turned[count + place - low] = preorder[place]
        count += done_from - low
        for place in range(done_to, high):
            turned[count + place - done_to] = preorder[place]
        count += high - done_to
        done_from, done_to = low, high
        following, carried = parent[node], flow[node]
        parent[node], flow[node] = above, amount
        if node == top:
            break
        node, above, amount = following, node, carried

    target = unsigned(position[outer]) + one
    if target > first:
        for place in range(first, target - moved):
            node = preorder[place + moved]
            preorder[place], position[node] = node, place
        target -= moved
    else:
        for back in range(first - target):
            node = preorder[first - one - back]
            place = first - one - back + moved
            preorder[place], position[node] = node, place
    for place in range(moved):
        node = turned[place]
        preorder[target + place], position[node] = node, target + place
        potential[node] += shift
