"""Directed graphs of distances, stored by row with each row's nearest target first."""

from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, all_indices
from exempla._base.jit import kernel, unsigned
from exempla._base.threads import in_threads


class Graph(NamedTuple):
    """Row `i` holds `targets[offsets[i]:offsets[i + 1]]`, the points that `i` may choose."""

    offsets: Ints
    targets: Ints
    distances: Floats

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def sources(self) -> Ints:
        return np.repeat(all_indices(self.size), np.diff(self.offsets))

    def bands(self) -> list[Ints]:
        """The rows in a few runs, each worth a thread. The cuts depend on the graph alone."""
        count = 1 << min(3, int(self.offsets[-1] // 400_000).bit_length())
        return np.array_split(all_indices(self.size), count)

    def nearest(self, rows: Ints, wanted: Mask, count: int) -> tuple[Ints, Floats]:
        """Each row's nearest wanted points, itself included, padded with -1 at infinity."""
        nearest = np.full((len(rows), count), -1, np.int32)
        distances = np.full((len(rows), count), np.inf, self.distances.dtype)
        _fill_nearest(self.offsets, self.targets, self.distances, rows, wanted, nearest, distances)
        return nearest, distances

    def cover(self, chosen: Mask) -> Ints:
        """Each row's nearest chosen point. A row with none marks its nearest target as chosen."""
        owners = np.empty(self.size, np.int32)
        _fill_owners(self.offsets, self.targets, chosen, owners)
        return owners


def components(size: int, pairs: Ints) -> Ints:
    """For each point, the lowest one that these (n_pairs, 2) edges connect it with."""
    labels = all_indices(size)
    while len(pairs := (ends := labels[pairs])[ends[:, 0] != ends[:, 1]]):
        np.minimum.at(labels, pairs.max(axis=1), pairs.min(axis=1))
        labels = roots_of(labels)
    return labels


def roots_of(parents: Ints) -> Ints:
    """For each point of a forest, the root of its tree. A root is its own parent."""
    while not np.array_equal(parents, parents[parents]):
        parents = parents[parents]
    return parents


def graph_of(size: int, sources: Ints, targets: Ints, distances: Floats) -> Graph:
    """Build a graph from edges in any order. Loops, repeats and infinite edges are dropped."""
    offsets, order = grouped(sources, size)
    kept_targets, kept_distances = np.empty_like(targets), np.empty_like(distances)
    _fill_rows(offsets, order, targets, distances, kept_targets, kept_distances)
    graph = Graph(offsets, kept_targets[: offsets[-1]], kept_distances[: offsets[-1]])
    bands = graph.bands()
    list(in_threads(lambda rows: sort_rows(graph, rows), bands, worthwhile=len(bands) > 1))
    return graph


def grouped(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """Offsets and positions such that `positions[offsets[k]:offsets[k + 1]]` hold key `k`.

    Negative keys are left out.
    """
    offsets, positions = np.zeros(size + 2, np.int64), np.empty(keys.size, np.int32)
    _count_and_place(keys.ravel(), offsets, positions)
    return offsets[:-1], positions[: offsets[-1]]


@kernel
def _count_and_place(keys: Ints, offsets: Ints, positions: Ints) -> None:
    for key in keys:
        if key >= 0:
            offsets[key + 2] += 1
    for key in range(2, len(offsets)):
        offsets[key] += offsets[key - 1]
    for position in range(len(keys)):
        key = keys[position]
        if key >= 0:
            positions[offsets[key + 1]] = position
            offsets[key + 1] += 1


@kernel
def _fill_rows(
    offsets: Ints,
    order: Ints,
    targets: Ints,
    distances: Floats,
    row_targets: Ints,
    row_distances: Floats,
) -> None:
    seen_in = np.empty(len(offsets) - 1, np.int32)
    seen_in[:] = -1
    end = 0
    for row in range(len(offsets) - 1):
        start = end
        seen_in[row] = row
        for position in range(offsets[row], offsets[row + 1]):
            target, distance = targets[order[position]], distances[order[position]]
            if distance < np.inf and seen_in[target] != row:
                seen_in[target] = row
                row_targets[end], row_distances[end] = target, distance
                end += 1
        offsets[row] = start
    offsets[-1] = end


@kernel
def sort_rows(graph: Graph, rows: Ints) -> None:
    """Shell sort: plain insertion for most rows, and not quadratic for a hub's."""
    targets, distances = graph.targets, graph.distances
    for row in rows:
        start, end = unsigned(graph.offsets[row]), unsigned(graph.offsets[row + 1])
        gap = unsigned(1)
        while gap * unsigned(300) < end - start:
            gap = unsigned(3) * gap + unsigned(1)
        while gap:
            for edge in range(start + gap, end):
                target, distance, slot = targets[edge], distances[edge], edge
                while slot >= start + gap and (
                    distances[slot - gap] > distance
                    or (distances[slot - gap] == distance and targets[slot - gap] > target)
                ):
                    targets[slot], distances[slot] = targets[slot - gap], distances[slot - gap]
                    slot -= gap
                targets[slot], distances[slot] = target, distance
            gap //= unsigned(3)


@kernel
def _fill_nearest(
    offsets: Ints,
    targets: Ints,
    lengths: Floats,
    rows: Ints,
    wanted: Mask,
    nearest: Ints,
    distances: Floats,
) -> None:
    for position in range(len(rows)):
        row, found = rows[position], 0
        if wanted[row]:
            nearest[position, 0], distances[position, 0] = row, 0
            found += 1
        for edge in range(offsets[row], offsets[row + 1]):
            if found == nearest.shape[1]:
                break
            if wanted[targets[edge]]:
                nearest[position, found], distances[position, found] = targets[edge], lengths[edge]
                found += 1


@kernel
def _fill_owners(offsets: Ints, targets: Ints, chosen: Mask, owners: Ints) -> None:
    for row in range(len(owners)):
        edge, end = offsets[row], offsets[row + 1]
        while edge < end and not chosen[targets[edge]]:
            edge += 1
        if chosen[row] or offsets[row] == end:
            owners[row] = row
        else:
            owners[row] = targets[edge if edge < end else offsets[row]]
        chosen[owners[row]] = True
