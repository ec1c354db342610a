"""Local search from a set of exemplars: reach an exact count, then swap while that lowers the cost.

Each point lists only its nearest few exemplars, and a candidate is tried only on the points that
list the candidate's own exemplar. So a pass takes time in proportion to the number of points, and
not to its square. `exemplars` is always an array of point indices.
"""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices, indices_where
from exempla._base.threads import in_threads
from exempla.cluster.graph import grouped
from exempla.cluster.moves import Cover, add_exemplar, best_moves, drop_exemplar, fill_costs
from exempla.cluster.problem import Clustering, Problem, clustering_of, out_of_reach
from exempla.cluster.propagation import Log, silent

MOST_PASSES = 30
_LISTED_EXEMPLARS = 6
_CANDIDATES = 32  # From each cluster in each pass: half central, half at random.
_SAMPLED_MEMBERS = 128  # Of a cluster, by which its central candidates are found.
_WORTH_A_PASS = 5e-4  # The share of the cost that the last pass must have saved.
_SMALL = 400  # Up to this many points, all are candidates and the search runs to the end.


def allowed_instead(problem: Problem, exemplars: Ints) -> Ints:
    """Add the kept points, and replace each barred exemplar by its nearest allowed point."""
    exemplars = np.union1d(exemplars, indices_where(problem.keep))
    # The second turn is for barred points that lost their only link in the first.
    for _ in range(2 if problem.never.any() else 0):
        barred = problem.never[exemplars]
        allowed = indices_where(~problem.never)
        stand_ins = problem.space.nearest(exemplars[barred], allowed, 1)[0][:, 0]
        if (stand_ins < 0).any():
            raise ValueError("A point that may not be an exemplar has no link to one that may.")
        exemplars = problem.assign(np.union1d(exemplars[~barred], stand_ins)).exemplars
    return exemplars


def at_medoids(problem: Problem, exemplars: Ints) -> Clustering:
    """Frey and Dueck's last step: move each exemplar to its cluster's first best point."""
    clustering = problem.assign(
        allowed_instead(problem, exemplars if len(exemplars) else all_indices(1))
    )
    costs: Floats = (
        problem.space.costs_as_exemplar(clustering.labels, problem.weights) + problem.prices
    )
    order = np.lexsort((costs, problem.never, ~problem.keep, clustering.labels)).astype(np.int32)
    sizes = np.bincount(clustering.labels)
    return problem.assign(order[np.cumsum(sizes) - sizes])


def resize(problem: Problem, exemplars: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Drop the least useful exemplars, or add the most useful, until there are `count`."""
    stuck = 0
    while True:
        search = _Pass(problem, exemplars, rng)
        before = search.count
        if before > count:
            search.thin(max(count, before // 3))
        elif before < count:
            search.add_up_to(count)
        if search.count == count:
            return search.exemplars()
        if search.count == before:
            # Missing links hold every exemplar in place. Better placed ones may free some.
            stuck += 1
            if stuck > 3:
                raise out_of_reach(count, before)
            search.swap(any_count=False)
        exemplars = search.exemplars()


def improve(
    problem: Problem,
    exemplars: Ints,
    count: int | None,
    rng: np.random.Generator,
    log: Log = silent,
    passes: int = MOST_PASSES,
) -> Clustering:
    """Lower the cost, with `count` exemplars or, if None, as many as pay their price."""
    if count is not None and len(exemplars) != count:
        exemplars = resize(problem, exemplars, count, rng)
    search = _Pass(problem, exemplars, rng)
    enough = 1e-12 if problem.space.size <= _SMALL else _WORTH_A_PASS
    for _ in range(passes):
        log(f"swapping: {search.count} exemplars, cost {search.cost:.6g}")
        start, cost = search.start, search.cost
        search.swap(any_count=count is None)
        if np.array_equal(search.exemplars(), start.exemplars):
            return start
        search = _Pass(problem, search.exemplars(), rng)
        if search.cost >= cost:
            return start
        if cost - search.cost < enough * search.distance_cost:
            break
    return search.start


class _Offer(NamedTuple):
    """Some of one cluster's points as possible exemplars."""

    candidates: Ints
    rows: Ints  # The points that might move to one of them.
    block: Floats  # (n_rows, n_candidates) distances, perhaps padded.


class _Pass:
    """One sweep of moves, starting from every point's true nearest exemplars."""

    def __init__(self, problem: Problem, exemplars: Ints, rng: np.random.Generator) -> None:
        self._problem, self._rng = problem, rng
        size = problem.space.size
        known = _LISTED_EXEMPLARS if size > _SMALL else 16
        exemplars = np.sort(exemplars)
        nearest, distances = problem.space.nearest(
            all_indices(size), exemplars, min(known, len(exemplars) + 1)
        )
        self.start = clustering_of(exemplars, nearest[:, 0], distances[:, 0].copy())
        self.count, self.cost = len(exemplars), problem.cost(self.start)
        self.distance_cost = self.cost - problem.prices[exemplars].sum()

        farthest = float(distances.max(where=nearest >= 0, initial=0))
        self._cover = Cover(
            nearest,
            np.empty(nearest.shape),
            problem.weights,
            np.where(problem.keep, np.inf, -problem.prices),
            np.zeros(size, bool),
            float(8 * (farthest * problem.weights.sum() + np.abs(problem.prices).max()) or 1),
        )
        self._cover.is_exemplar[exemplars] = True
        fill_costs(self._cover, distances)
        self._noise = 1e-14 * self._cover.penalty
        self._offsets, listings = grouped(nearest, size)
        self._listed_by = listings // np.int32(nearest.shape[1])
        self._borrowed_rows: dict[int, Ints] = {}
        self._by_loss: list[tuple[float, int]] = list(
            zip(self._cover.losses[exemplars].tolist(), exemplars.tolist(), strict=True)
        )
        heapq.heapify(self._by_loss)
        self._slots = np.full(size, -1, np.int32)

    def exemplars(self) -> Ints:
        return indices_where(self._cover.is_exemplar)

    def thin(self, count: int) -> None:
        """Drop exemplars towards `count`, and stop early when dropping gets far dearer.

        That means that some points have used up their lists, and a new pass must renew those.
        """
        losses = np.sort(self._cover.losses[self.start.exemplars])
        last_expected = losses[self.count - count - 1]
        self.drop_down_to(count, below=last_expected + 3 * abs(last_expected) + 2 * self._noise)

    def drop_down_to(self, count: int, below: float = np.inf) -> None:
        below = min(below - self._noise, self._cover.penalty / 2)
        while self.count > count and self._cover.losses[spare := self._spare()] < below:
            self._drop(spare)

    def add_up_to(self, count: int) -> None:
        """Add to the clusters that gain most, one each. Few are added, as each changes the rest."""
        gains = []
        for offer in self._offers():
            change, column, *_ = self._best_moves(offer)
            if column >= 0:
                block = offer.block[:, column : column + 1].copy()
                gains.append(
                    (change, _Offer(offer.candidates[column : column + 1], offer.rows, block))
                )
        gains.sort(key=lambda gain: gain[0])
        for _, offer in gains[: min(count - self.count, 1 + len(gains) // 2)]:
            self._add(offer, 0)

    def swap(self, any_count: bool) -> None:
        for offer in self._offers():
            for _ in range(3):
                addition, added, swap, swapped, dropped = self._best_moves(offer)
                if any_count and addition < min(swap, -self._noise):
                    self._add(offer, added)
                elif swap < -self._noise:
                    self._add(offer, swapped)
                    self._drop(dropped)
                else:
                    break
                if self._problem.space.size > _SMALL:
                    break
        if any_count:
            self.drop_down_to(1, below=0)

    def _offers(self) -> Iterator[_Offer]:
        space, labels = self._problem.space, self.start.labels
        offsets, order = grouped(labels, len(self.start.exemplars))
        allowed = ~(self._problem.never | self._cover.is_exemplar)
        draws = self._rng.random(space.size)

        def offer(label: int) -> _Offer | None:
            members = order[offsets[label] : offsets[label + 1]]
            candidates = members[allowed[members]]
            if not len(candidates):
                return None
            if len(candidates) > _CANDIDATES and space.size > _SMALL:
                sampled = members[np.argsort(draws[members])[:_SAMPLED_MEMBERS]]
                weights = self._problem.weights
                costs = space.sums_towards(sampled, candidates, weights)
                costs += self._problem.prices[candidates] * (
                    weights[sampled].sum() / weights[members].sum()
                )
                turns = draws[candidates]
                turns[np.argpartition(costs, _CANDIDATES // 2)[: _CANDIDATES // 2]] = -1
                candidates = candidates[np.argpartition(turns, _CANDIDATES)[:_CANDIDATES]]
            rows = self._rows_listing(int(self.start.exemplars[label]))
            return _Offer(candidates, rows, space.towards(candidates)(rows))

        clusters = len(offsets) - 1
        worthwhile = space.repays_threads(
            len(self._listed_by) * _CANDIDATES + space.size * _SAMPLED_MEMBERS, clusters
        )
        return filter(None, in_threads(offer, range(clusters), worthwhile=worthwhile))

    def _rows_listing(self, exemplar: int) -> Ints:
        return self._listed_by[self._offsets[exemplar] : self._offsets[exemplar + 1]]

    def _best_moves(self, offer: _Offer) -> tuple[float, int, float, int, int]:
        prices = self._problem.prices
        return best_moves(
            self._cover,
            prices,
            offer.rows,
            offer.candidates,
            offer.block,
            self._spare(),
            self._slots,
        )

    def _spare(self) -> int:
        """The exemplar that is cheapest to lose. The heap's entries are updated only at its top."""
        while True:
            loss, exemplar = self._by_loss[0]
            if not self._cover.is_exemplar[exemplar]:
                heapq.heappop(self._by_loss)
            elif (current := float(self._cover.losses[exemplar])) > loss:
                heapq.heapreplace(self._by_loss, (current, exemplar))
            else:
                return exemplar

    def _add(self, offer: _Offer, column: int) -> None:
        exemplar = int(offer.candidates[column])
        add_exemplar(
            self._cover, exemplar, self._problem.prices[exemplar], offer.rows, offer.block, column
        )
        self._borrowed_rows[exemplar] = offer.rows
        heapq.heappush(self._by_loss, (float(self._cover.losses[exemplar]), exemplar))
        self.count += 1

    def _drop(self, exemplar: int) -> None:
        drop_exemplar(
            self._cover, exemplar, self._borrowed_rows.get(exemplar, self._rows_listing(exemplar))
        )
        self.count -= 1
