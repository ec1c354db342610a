"""Fast sparse affinity propagation as an estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from exempla._base.arrays import Ints
from exempla.cluster.estimators.base import PropagationEstimator, weights_of
from exempla.cluster.fsap import QUICK, THOROUGH, fsap
from exempla.cluster.problem import Problem
from exempla.cluster.spaces import space_of


class FastSparseAffinityPropagation(PropagationEstimator):
    """Fast sparse affinity propagation (Jia, Wang, Zhang and Hua, 2008), finished by local search.

    Time and memory grow about in proportion to the samples. Given features, the result depends on
    neither their order nor the number of threads, and of identical samples the first is chosen.

    Parameters
    ----------
    n_clusters : int, optional
        Exactly this many exemplars. Unset, the preference decides.
    n_neighbors : int
        K of the first graph. Above 4,000 samples the neighbours are approximate.
    metric : {"euclidean", "sqeuclidean", "cosine", "manhattan", "precomputed"}
        "precomputed" takes similarities, as `AffinityPropagation` does.
    preference, preference_quantile : optional
        As in `AffinityPropagation`. With `n_clusters`, a preference per sample favours some
        samples.
    improved : bool
        If False, run the paper's algorithm: exact neighbours, no merging of identical samples, no
        cap on the edges, no links between disconnected parts and no swaps.
    damping, max_iter, convergence_iter : optional
        For each round of propagation. Unset, a round ends when the number of exemplars steadies.
        With `damping` set, or `improved` off, it ends when the exemplars themselves do.
    verbose : bool
        Print progress to standard error.
    random_state : int or RandomState, optional
        Unset, every fit gives the same result.

    Attributes
    ----------
    cluster_centers_indices_, cluster_centers_, labels_, net_similarity_, preference_
        As in `AffinityPropagation`. With `n_clusters` and no preference, the preference is 0.
    n_iter_ : int
        Summed over the rounds.
    converged_ : bool
        Whether the last round settled.

    Examples
    --------
    >>> X = [[1, 2], [1, 4], [1, 0], [9, 2], [9, 4], [9, 0]]
    >>> FastSparseAffinityPropagation(n_clusters=2).fit(X).cluster_centers_indices_
    array([0, 3])
    >>> FastSparseAffinityPropagation(n_clusters=2).fit(X, keep=[1]).cluster_centers_indices_
    array([1, 3])
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_neighbors: int = 15,
        metric: str = "euclidean",
        preference: Any = None,
        preference_quantile: float | None = None,
        improved: bool = True,
        damping: float | None = None,
        max_iter: int | None = None,
        convergence_iter: int | None = None,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.preference = preference
        self.preference_quantile = preference_quantile
        self.improved = improved
        self.damping = damping
        self.max_iter = max_iter
        self.convergence_iter = convergence_iter
        self.verbose = verbose
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        keep: Any = None,
        never: Any = None,
        graph: Any = None,
    ) -> Self:
        """Cluster features, or precomputed similarities.

        Parameters
        ----------
        keep : indices or mask, optional
            Samples that are already chosen. They count towards `n_clusters`.
        never : indices or mask, optional
            Samples that need an exemplar and may not be one.
        graph : sparse matrix of shape (n_samples, n_samples), or array of indices, optional
            Your own neighbours: the stored entries, or a row of indices a sample, with -1 for none.
        """
        self._check_propagation()
        self._check_counts("n_neighbors")
        X = self._validated(X)
        space, seed = space_of(X, self.metric), self._seed()
        weights, preference = weights_of(sample_weight, space.size), self._preference(space, seed)
        schedule = QUICK if self.improved and self.damping is None else THOROUGH
        chosen = {name: getattr(self, name) for name in ("damping", "max_iter", "convergence_iter")}
        clustering = fsap(
            Problem.of(space, weights=weights, preference=preference, keep=keep, never=never),
            self.n_clusters,
            neighbours=self.n_neighbors,
            edges=None if graph is None else _edges_of(graph, space.size),
            improved=self.improved,
            schedule=replace(schedule, **{name: value for name, value in chosen.items() if value}),
            seed=seed,
            log=self._log(),
        )
        self._store(X, clustering)
        self._store_propagation(space, clustering, weights, preference)
        return self


def _edges_of(graph: Any, size: int) -> tuple[Ints, Ints]:
    if sparse.issparse(graph):
        if graph.shape != (size, size):
            raise ValueError(f"graph has shape {graph.shape}, and there are {size} samples.")
        entries = graph.tocoo()
        return entries.row.astype(np.int32), entries.col.astype(np.int32)
    lists = np.asarray(graph)
    if (
        lists.ndim != 2
        or len(lists) != size
        or lists.dtype.kind not in "iu"
        or lists.max(initial=0) >= size
    ):
        raise ValueError(
            f"graph must be a sparse matrix, or a row of indices for each of the {size} samples."
        )
    return np.nonzero(lists >= 0)[0].astype(np.int32), lists[lists >= 0].astype(np.int32)
