"""Affinity propagation on all pairs, with the result of the dense algorithm."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Ints, all_indices, indices_where
from exempla.cluster.fsap import fsap
from exempla.cluster.growing_rows import growing_bands
from exempla.cluster.preference import search_price
from exempla.cluster.problem import Clustering, Merged, Problem
from exempla.cluster.propagation import Band, Log, Outcome, Schedule, bands_of, propagate, silent
from exempla.cluster.search import MOST_PASSES, at_medoids, improve
from exempla.cluster.spaces.precomputed import SparseSimilarities

# scikit-learn's defaults, then slower schedules for when that one oscillates.
_SCHEDULES = (Schedule(0.5, 200, 15), Schedule(0.9, 1000, 50), Schedule(0.97, 2000, 150))
# On more points light damping nearly always oscillates, and that makes every row long.
_MOST_LIGHTLY_DAMPED = 1000
# An oscillating run can also seem converged. One pass of local search then saves over this share.
_SOUND = 0.05


class Fit(NamedTuple):
    clustering: Clustering
    damping: float
    price: float = 0.0  # What was added to every price to come near the count.


@dataclass(frozen=True)
class ExactPropagation:
    """Settings left at None are chosen to make the run converge."""

    damping: float | None = None
    max_iter: int | None = None
    convergence_iter: int | None = None
    max_memory: float | None = None
    seed: int = 0
    log: Log = silent

    def fit(self, problem: Problem, count: int | None = None) -> Fit:
        """Find `count` exemplars or, if None, as many as pay their price."""
        if count is not None:
            problem.check_count(count)
        merged = Merged(problem)
        if count is None and (self.damping is not None or not merged.has_copies):
            return self._by_price(problem, merged)
        if count is None:
            fit = self._by_price(merged.problem, Merged(merged.problem))
        else:
            fit = self._by_count(merged.problem, merged.count_for(count))
        return fit._replace(clustering=merged.unmerge(fit.clustering, count))

    def _by_price(self, problem: Problem, merged: Merged) -> Fit:
        schedules = self._schedules(problem, light=problem.space.size <= _MOST_LIGHTLY_DAMPED)
        if (exemplars := _without_a_choice(problem)) is not None:
            return Fit(problem.assign(exemplars), schedules[0].damping)
        bands = self._bands(problem)
        for schedule in schedules:
            outcome = self._run(problem, bands, schedule)
            clustering = at_medoids(problem, indices_where(outcome.is_exemplar))
            if not outcome.converged:
                continue
            if self.damping is None:
                mended = self._searched(merged, clustering, passes=1)
                if not _differ(problem, clustering, mended, _SOUND):
                    break
            elif not merged.has_copies and 2 not in np.bincount(clustering.labels):
                break
            else:
                # Copies and pairs tie. If the tie decides the cost, scikit-learn's result depends
                # on its seed, and there is no one answer to match.
                mirrored = self._run(problem, bands, replace(schedule, nudge=-schedule.nudge))
                other = at_medoids(problem, indices_where(mirrored.is_exemplar))
                if not _differ(problem, clustering, other, 1e-6):
                    break
                clustering = min(clustering, other, key=problem.cost)
        else:
            clustering = self._searched(merged, clustering)
        clustering = replace(clustering, iterations=outcome.iterations, converged=outcome.converged)
        return Fit(clustering, schedule.damping)

    def _searched(self, merged: Merged, start: Clustering, passes: int = MOST_PASSES) -> Clustering:
        exemplars, rng = np.unique(merged.places[start.exemplars]), np.random.default_rng(self.seed)
        return merged.unmerge(improve(merged.problem, exemplars, None, rng, self.log, passes), None)

    def _by_count(self, problem: Problem, count: int) -> Fit:
        schedule = self._schedules(problem, light=False)[0]
        guess = fsap(problem, count, seed=self.seed)
        price = _least_loss(problem, guess)
        if not 0 < price < np.inf or count == problem.space.size:
            return Fit(guess, schedule.damping)
        bands, rng = self._bands(problem), np.random.default_rng(self.seed)
        outcome, price = search_price(
            lambda price: self._run(problem, bands, schedule, price), count, price
        )
        start = at_medoids(problem, indices_where(outcome.is_exemplar)).exemplars
        try:
            clustering = min(improve(problem, start, count, rng, self.log), guess, key=problem.cost)
        except ValueError:  # Missing links block the way from this start, and not from the guess.
            clustering = guess
        clustering = replace(clustering, iterations=outcome.iterations, converged=outcome.converged)
        return Fit(clustering, schedule.damping, price)

    def _schedules(self, problem: Problem, light: bool) -> list[Schedule]:
        # Ties break as late as scikit-learn's noise breaks them, so that both stop together.
        like_sklearn = replace(_SCHEDULES[0], nudge=4 * float(np.finfo(problem.space.dtype).eps))
        if isinstance(problem.space, SparseSimilarities):  # It takes none, and they tie often.
            like_sklearn = _SCHEDULES[0]
        if self.damping is not None:
            schedules = [replace(like_sklearn, damping=self.damping)]
        else:
            schedules = [like_sklearn, *_SCHEDULES[1:]][0 if light else 1 :]
        return [
            replace(
                schedule,
                max_iter=self.max_iter or schedule.max_iter,
                convergence_iter=self.convergence_iter or schedule.convergence_iter,
            )
            for schedule in schedules
        ]

    def _bands(self, problem: Problem) -> list[Band]:
        if isinstance(problem.space, SparseSimilarities):
            return bands_of(problem.space.graph)
        return growing_bands(problem.space, self.max_memory)

    def _run(
        self, problem: Problem, bands: list[Band], schedule: Schedule, price: float = 0.0
    ) -> Outcome:
        prices = np.where(problem.never, np.inf, problem.prices + price)
        prices[problem.keep] = -np.inf
        if not np.isfinite(prices).all():
            # Infinite preferences would make messages of infinity minus infinity.
            # A finite number beyond any saving does the same.
            points = all_indices(problem.space.size)
            distances = problem.space.typical_distances(points, np.random.default_rng(self.seed))
            farthest = float(distances.max(initial=0))
            bound = 4 * (problem.weights.sum() * farthest + np.abs(problem.prices + price).max())
            prices = prices.clip(-bound, bound)
        outcome = propagate(bands, problem.weights, -prices, schedule, self.log)
        state = "converged" if outcome.converged else "did not converge"
        self.log(f"damping {schedule.damping}: {state} after {outcome.iterations} iterations")
        return outcome


def _differ(problem: Problem, first: Clustering, second: Clustering, share: float) -> bool:
    scale = problem.weights @ first.distances + np.abs(problem.prices[first.exemplars]).sum()
    return bool(abs(problem.cost(first) - problem.cost(second)) > share * scale)


def _without_a_choice(problem: Problem) -> Ints | None:
    """All points or the first, if every pair is equally alike: messages cannot tell them apart."""
    space, points = problem.space, all_indices(problem.space.size)
    if space.size == 1:
        return points
    if np.ptp(problem.prices) or np.ptp(problem.weights) or (problem.keep | problem.never).any():
        return None
    measure, common = space.towards(points), space.block(points[:1], points[1:2])[0, 0]
    for row in range(space.size):
        if (np.delete(measure(points[row : row + 1])[0, : space.size], row) != common).any():
            return None
    return points if problem.prices[0] < problem.weights[0] * common else points[:1]


def _least_loss(problem: Problem, clustering: Clustering) -> float:
    """What the least useful exemplar saves. At about that price, all of them are worth having."""
    _, distances = problem.space.nearest(all_indices(problem.space.size), clustering.exemplars, 2)
    savings = np.bincount(clustering.labels, problem.weights * (distances[:, 1] - distances[:, 0]))
    return float((savings - problem.prices[clustering.exemplars]).min())
