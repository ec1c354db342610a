"""What is to be optimised, and the answer."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from exempla._base.arrays import Floats, Ints, Mask, all_indices, indices_where
from exempla.cluster.graph import grouped
from exempla.cluster.spaces import Space


@dataclass(frozen=True)
class Clustering:
    exemplars: Ints  # (n_exemplars,) indices of points, in rising order.
    labels: Ints  # (n_points,) positions in `exemplars`.
    distances: Floats  # (n_points,), from each point to its exemplar.
    iterations: int = 0
    converged: bool = True


@dataclass(frozen=True)
class Problem:
    """Minimise the exemplars' prices plus each point's weighted distance to its exemplar.

    A price is a negated preference. Each array is (n_points,). Points in `keep` must be exemplars,
    and those in `never` must not.
    """

    space: Space
    weights: Floats
    prices: Floats
    keep: Mask
    never: Mask

    @classmethod
    def of(
        cls,
        space: Space,
        *,
        weights: Floats | None = None,
        preference: float | Floats = 0.0,
        keep: ArrayLike | None = None,
        never: ArrayLike | None = None,
    ) -> Self:
        weights = np.ones(space.size) if weights is None else weights
        prices = weights * space.ceiling - preference
        kept = _mask(keep, space.size, "keep") | (prices == -np.inf)
        barred = _mask(never, space.size, "never") | (prices == np.inf)
        if (kept & barred).any():
            raise ValueError(f"Point {indices_where(kept & barred)[0]} is in both keep and never.")
        barred |= (weights == 0) & ~kept
        if barred.all():
            raise ValueError("No point may be an exemplar: all are in never or have no weight.")
        # A point of weight 0 still needs its nearest exemplar, so it gets a negligible weight.
        weights = np.where(weights > 0, weights, 1e-9 * weights.min(where=weights > 0, initial=1))
        return cls(space, weights, np.where(np.isfinite(prices), prices, 0.0), kept, barred)

    def cost(self, clustering: Clustering) -> float:
        return float(
            (self.weights * clustering.distances).sum() + self.prices[clustering.exemplars].sum()
        )

    def check_count(self, count: int) -> None:
        if count < self.keep.sum():
            raise ValueError(f"Cannot choose {count} exemplars and keep {self.keep.sum()} points.")
        if count > (~self.never).sum():
            raise ValueError(
                f"Cannot choose {count} exemplars: of n_samples={self.space.size} points, "
                f"{(~self.never).sum()} may be chosen."
            )

    def assign(self, exemplars: Ints) -> Clustering:
        """Give each point its nearest exemplar, the first on a tie, or itself if it has no link."""
        nearest, distances = self.space.nearest(all_indices(self.space.size), np.sort(exemplars), 1)
        if (nearest < 0).any():
            return self.assign(np.concatenate([exemplars, indices_where(nearest[:, 0] < 0)]))
        return clustering_of(exemplars, nearest[:, 0], distances[:, 0])


def out_of_reach(count: int, fewest: int) -> ValueError:
    return ValueError(
        f"Missing links put {count} exemplars out of reach: the fewest reached is {fewest}."
    )


def clustering_of(exemplars: Ints, owners: Ints, distances: Floats) -> Clustering:
    """`owners` is (n_points,): the index of the point that is each one's exemplar."""
    exemplars, positions = np.sort(exemplars), np.empty(len(owners), np.int32)
    positions[exemplars] = all_indices(len(exemplars))
    labels = positions[owners]
    labels[exemplars] = positions[exemplars]
    return Clustering(exemplars, labels, distances)


class Merged:
    """A problem with each set of identical points as one heavier point.

    Identical points tie in every message, so that none of them becomes an exemplar. Merging also
    puts the points in an order that the caller's order cannot affect.
    """

    def __init__(self, whole: Problem) -> None:
        self._whole = whole
        space, self.places = whole.space.without_copies()
        self.has_copies = space.size < whole.space.size
        # Identical points are represented by a kept one, or else by the cheapest that is allowed.
        if self.has_copies:
            order = np.lexsort((whole.prices, whole.never, ~whole.keep))
            firsts = order[np.unique(self.places[order], return_index=True)[1]].astype(np.int32)
        else:
            firsts = grouped(self.places, space.size)[1]
        self._firsts = firsts
        weights = np.bincount(self.places, whole.weights).astype(float)
        self.problem = Problem(
            space, weights, whole.prices[firsts], whole.keep[firsts], whole.never[firsts]
        )
        self._kept_copies = np.setdiff1d(indices_where(whole.keep), firsts[self.problem.keep])

    def count_for(self, count: int) -> int:
        """How many exemplars to ask of the merged problem, to end with `count` in the whole."""
        return min(count - len(self._kept_copies), int((~self.problem.never).sum()))

    def unmerge(self, merged: Clustering, count: int | None) -> Clustering:
        """Copies become exemplars only if kept, or if `count` exceeds the distinct points."""
        chosen = self._firsts[merged.exemplars]
        exemplars = np.concatenate([chosen, self._kept_copies])
        if count is not None and count > len(exemplars):
            spare = np.setdiff1d(indices_where(~self._whole.never), exemplars)
            exemplars = np.concatenate([exemplars, spare[: count - len(exemplars)]])
        whole = clustering_of(
            exemplars, chosen[merged.labels[self.places]], merged.distances[self.places]
        )
        return replace(whole, iterations=merged.iterations, converged=merged.converged)


def _mask(points: ArrayLike | None, size: int, name: str) -> Mask:
    given, mask = np.asarray([] if points is None else points), np.zeros(size, bool)
    if given.dtype == bool and given.shape == (size,):
        return given.copy()
    if given.size:
        if (
            given.dtype.kind not in "iu"
            or given.ndim != 1
            or given.min() < -size
            or given.max() >= size
        ):
            raise ValueError(
                f"{name} must be indices of the {size} points, or a mask of that length."
            )
        mask[given] = True
    return mask
