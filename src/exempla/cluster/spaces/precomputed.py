"""Points known only by their similarities. Entry (i, j) says how well j stands for i."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices, indices_where
from exempla._base.jit import kernel
from exempla.cluster.graph import Graph, graph_of
from exempla.cluster.spaces.base import Space


class DenseSimilarities(Space):
    """A square array, read in place. Its diagonal is ignored and -inf is no link."""

    symmetric, precomputed = False, True

    def __init__(self, similarities: Floats, least_ceiling: float = 0.0) -> None:
        self._similarities = similarities.view(np.ndarray)
        self._similarities.flags.writeable = False
        self.size, self.dtype = len(similarities), similarities.dtype
        self._highest = np.empty(self.size)
        _fill_highest(self._similarities, self._highest)
        self.ceiling = float(self._highest.max(initial=least_ceiling))

    def towards(self, columns: Ints) -> Callable[[Ints], Floats]:
        def measure(rows: Ints) -> Floats:
            block = np.empty((len(rows), len(columns)), self.dtype)
            _gather(self._similarities, self.ceiling, rows, columns, block)
            return block

        return measure

    def pairs(self, rows: Ints, columns: Ints) -> Floats:
        return np.where(rows == columns, 0, self.ceiling - self._similarities[rows, columns])

    def without_copies(self) -> tuple[Space, Ints]:
        """Here the order is the caller's. Copies have the same row and the same column."""
        points, first_with = all_indices(self.size), dict[bytes, int]()
        firsts, suspects = points.copy(), indices_where(self._highest == self.ceiling)
        for point in suspects[:, None]:
            content = self.block(point, points).tobytes() + self.block(points, point).tobytes()
            firsts[point] = first_with.setdefault(hashlib.sha256(content).digest(), point[0])
        if len(first_with) == len(suspects):
            return self, points
        distinct, places = np.unique(firsts, return_inverse=True)
        merged = DenseSimilarities(self._similarities[np.ix_(distinct, distinct)], self.ceiling)
        return merged, places.astype(np.int32)


class SparseSimilarities(Space):
    """A SciPy CSR array with no repeated entry. A missing entry or -inf is no link."""

    symmetric, precomputed = False, True

    def __init__(self, similarities: Any) -> None:
        self.size, self.dtype = similarities.shape[0], similarities.dtype
        edges = similarities.tocoo()
        sources, targets = edges.row.astype(np.int32), edges.col.astype(np.int32)
        self.ceiling = float(edges.data.max(initial=0, where=sources != targets))
        self.graph = graph_of(self.size, sources, targets, self.ceiling - edges.data)

    @cached_property
    def _incoming(self) -> Graph:
        return graph_of(self.size, self.graph.targets, self.graph.sources(), self.graph.distances)

    def towards(self, columns: Ints) -> Callable[[Ints], Floats]:
        def measure(rows: Ints) -> Floats:
            block = np.full((len(rows), len(columns)), np.inf, self.dtype)
            _scatter(self._incoming, rows, np.argsort(rows), columns, block)
            return block

        return measure

    def pairs(self, rows: Ints, columns: Ints) -> Floats:
        distances = np.where(rows == columns, 0, np.inf).astype(self.dtype)
        _look_up(self.graph, rows, columns, distances)
        return distances

    def nearest(self, rows: Ints, columns: Ints, count: int) -> tuple[Ints, Floats]:
        wanted = np.zeros(self.size, bool)
        wanted[columns] = True
        return self.graph.nearest(rows, wanted, count)

    def costs_as_exemplar(self, labels: Ints, weights: Floats) -> Floats:
        sources = self.graph.sources()
        inside = labels[sources] == labels[self.graph.targets]
        targets = self.graph.targets[inside]
        costs = weights[sources[inside]] * self.graph.distances[inside]
        reaches_all = np.bincount(targets, minlength=self.size) + 1 == np.bincount(labels)[labels]
        return np.where(reaches_all, np.bincount(targets, costs, self.size), np.inf)

    def typical_distances(self, points: Ints, rng: np.random.Generator) -> Floats:
        return self.graph.distances


@kernel
def _fill_highest(similarities: Floats, highest: Floats) -> None:
    for row in range(len(similarities)):
        best = -np.inf
        for column in range(len(similarities)):
            if similarities[row, column] > best and row != column:
                best = similarities[row, column]
        highest[row] = best


@kernel
def _gather(similarities: Floats, ceiling: float, rows: Ints, columns: Ints, block: Floats) -> None:
    for i in range(len(rows)):
        for j in range(len(columns)):
            block[i, j] = (
                0 if rows[i] == columns[j] else ceiling - similarities[rows[i], columns[j]]
            )


@kernel
def _scatter(incoming: Graph, rows: Ints, order: Ints, columns: Ints, block: Floats) -> None:
    for j in range(len(columns)):
        start, end = incoming.offsets[columns[j]], incoming.offsets[columns[j] + 1]
        # One step past the column's edges stands for the column itself.
        for edge in range(start, end + 1):
            source = incoming.targets[edge] if edge < end else columns[j]
            low, high = 0, len(rows)
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if rows[order[middle]] < source else (low, middle)
            if low < len(rows) and rows[order[low]] == source:
                block[order[low], j] = incoming.distances[edge] if edge < end else 0


@kernel
def _look_up(graph: Graph, rows: Ints, columns: Ints, distances: Floats) -> None:
    for pair in range(len(rows)):
        for edge in range(graph.offsets[rows[pair]], graph.offsets[rows[pair] + 1]):
            if graph.targets[edge] == columns[pair]:
                distances[pair] = graph.distances[edge]
                break
