"""FSAP's second graph: edges from each point to the candidates near its own."""

import numpy as np

from exempla._base.arrays import Ints, all_indices
from exempla._base.jit import kernel, unsigned
from exempla.cluster.graph import Graph, graph_of, grouped
from exempla.cluster.neighbours import neighbours_among
from exempla.cluster.spaces import Space

_MOST_ADJACENT = 4
_NEAREST_CANDIDATES = 4


def refined_graph(
    space: Space,
    neighbours: Graph,
    candidates: Ints,
    labels: Ints,
    rng: np.random.Generator,
    *,
    improved: bool,
) -> Graph:
    """Apply the paper's three criteria. Each point's candidate is `candidates[label]`.

    1. A point links to its own candidate.
    2. Two candidates link when a point of one is a neighbour of a point of the other.
    3. A point links to every candidate that its own links to.

    If `improved`, a candidate keeps only the links with most neighbours behind them, since in many
    dimensions it touches hundreds, and also links to its nearest candidates, since otherwise the
    parts of a disconnected graph never merge.
    """
    offsets, members = grouped(labels, len(candidates))
    limit = _MOST_ADJACENT if improved else len(candidates)
    capacity = min(limit * len(candidates), len(neighbours.targets))
    sources, targets = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    found = _list_adjacent(neighbours, labels, offsets, members, limit, sources, targets)
    sources, targets = sources[:found], candidates[targets[:found]]
    if improved:
        nearest, _ = neighbours_among(space, candidates, _NEAREST_CANDIDATES + 1, rng)
        sources = np.concatenate([sources, np.nonzero(nearest >= 0)[0].astype(np.int32)])
        targets = np.concatenate([targets, nearest[nearest >= 0]])
    links = graph_of(space.size, candidates[sources], targets, np.zeros(len(targets), space.dtype))

    owners = candidates[labels]
    lengths = 1 + np.diff(links.offsets)[owners]
    rows, columns = np.repeat(all_indices(space.size), lengths), np.empty(lengths.sum(), np.int32)
    _inherit_links(links, owners, columns)
    return graph_of(space.size, rows, columns, space.pairs(rows, columns))


@kernel
def _list_adjacent(
    neighbours: Graph,
    labels: Ints,
    offsets: Ints,
    members: Ints,
    limit: int,
    sources: Ints,
    targets: Ints,
) -> int:
    """List the pairs of labels that edges join, at most `limit` a source, most edges first."""
    edges_to, touched = np.zeros(len(offsets) - 1, np.int32), np.empty(len(offsets), np.int32)
    found = 0
    for label in range(len(offsets) - 1):
        count = 0
        for position in range(offsets[label], offsets[label + 1]):
            member = members[position]
            for edge in range(neighbours.offsets[member], neighbours.offsets[member + 1]):
                other = np.uint32(labels[np.uint32(neighbours.targets[unsigned(edge)])])
                touched[count] = other
                count += edges_to[other] == 0
                edges_to[other] += 1
        edges_to[label] = 0
        for taken in range(min(limit, count)):
            if count > limit:
                best = taken
                for rival in range(taken + 1, count):
                    best = rival if edges_to[touched[rival]] > edges_to[touched[best]] else best
                touched[taken], touched[best] = touched[best], touched[taken]
            if touched[taken] != label:
                sources[found], targets[found] = label, touched[taken]
                found += 1
        for position in range(count):
            edges_to[touched[position]] = 0
    return found


@kernel
def _inherit_links(links: Graph, owners: Ints, columns: Ints) -> None:
    position = 0
    for owner in owners:
        columns[position] = owner
        position += 1
        for edge in range(links.offsets[owner], links.offsets[owner + 1]):
            columns[position] = links.targets[edge]
            position += 1
