"""Exact affinity propagation, in place of scikit-learn's."""

from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, check_scalar
from sklearn.utils.validation import check_is_fitted

from exempla._base.arrays import Floats, all_indices
from exempla.cluster.estimators.base import FLOAT_INPUT, PropagationEstimator, weights_of
from exempla.cluster.exact import ExactPropagation
from exempla.cluster.preference import useful_range
from exempla.cluster.problem import Problem
from exempla.cluster.spaces import space_of

# "euclidean" is squared here because it is in scikit-learn.
_METRICS = {
    "euclidean": "sqeuclidean",
    "sqeuclidean": "sqeuclidean",
    "l2": "euclidean",
    "cosine": "cosine",
    "manhattan": "manhattan",
    "precomputed": "precomputed",
}


class AffinityPropagation(PropagationEstimator):
    """Affinity propagation (Frey and Dueck, 2007) on all pairs, with no n×n array.

    With `damping` and `preference` set, it follows scikit-learn's class iteration by iteration.
    Time and memory grow with the size of the clusters; for few, large ones use
    `FastSparseAffinityPropagation`. Of equally good exemplars, the lower index wins.

    Parameters
    ----------
    damping : float in [0.5, 1), optional
        The weight of the old message in each update. Unset, it rises from 0.5 to 0.9 and 0.97
        until the run stops oscillating, and identical samples are merged first.
    max_iter, convergence_iter : int, optional
        The most iterations, and how many with the same exemplars end the run. Unset, they are 200
        and 15, or more when the damping rises by itself.
    copy : bool
        Has no effect: the input is never changed.
    preference : float or array of shape (n_samples,), optional
        What each exemplar adds to the net similarity: higher gives more clusters. Unset, it is the
        median of the stored similarities off the diagonal, sampled above 2,000 samples.
    preference_quantile : float in [0, 1], optional
        Use this quantile in place of the median.
    n_clusters : int, optional
        Search for the preference that gives about this many clusters, then reach exactly as many by
        local search. A preference per sample still favours some samples.
    affinity : {"euclidean", "sqeuclidean", "l2", "cosine", "manhattan", "precomputed"}
        The distance whose negative is the similarity. "euclidean" is squared, as in scikit-learn,
        and "l2" is not. A precomputed entry (i, j), dense or sparse, says how well j stands for i.
        A missing entry or -inf is no link, and the diagonal is ignored.
    max_memory : float, optional
        Raise MemoryError before the messages take more bytes. Unset, half of the free memory.
    verbose : bool
        Print progress to standard error.
    random_state : int or RandomState, optional
        Seeds the sampled median and the local search. Unset, every fit gives the same result.

    Attributes
    ----------
    cluster_centers_indices_ : array of shape (n_clusters,)
    cluster_centers_ : array of shape (n_clusters, n_features), unless precomputed
    labels_ : array of shape (n_samples,)
    n_iter_ : int
    converged_ : bool
        If False, local search finished from the last exemplars, so the labels are still valid.
    net_similarity_ : float
        The exemplars' preferences plus the weighted similarities of the others to them.
    preference_, damping_ : the values used
    affinity_matrix_ : array of shape (n_samples, n_samples), computed each time it is read

    Examples
    --------
    >>> X = [[1, 2], [1, 4], [1, 0], [9, 2], [9, 4], [9, 0]]
    >>> AffinityPropagation().fit(X).cluster_centers_indices_
    array([0, 3])
    """

    def __init__(
        self,
        *,
        damping: float | None = None,
        max_iter: int | None = None,
        convergence_iter: int | None = None,
        copy: bool = True,
        preference: Any = None,
        preference_quantile: float | None = None,
        n_clusters: int | None = None,
        affinity: str = "euclidean",
        max_memory: float | None = None,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.damping = damping
        self.max_iter = max_iter
        self.convergence_iter = convergence_iter
        self.copy = copy
        self.preference = preference
        self.preference_quantile = preference_quantile
        self.n_clusters = n_clusters
        self.affinity = affinity
        self.max_memory = max_memory
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster features, or precomputed similarities. A weight scales its sample's row."""
        metric = _metric_for(self.affinity)
        self._check_propagation()
        if self.max_memory is not None:
            check_scalar(self.max_memory, "max_memory", Real, min_val=1)
        X = self._validated(X)
        space, seed = space_of(X, metric), self._seed()
        weights, preference = weights_of(sample_weight, space.size), self._preference(space, seed)
        solver = ExactPropagation(
            self.damping, self.max_iter, self.convergence_iter, self.max_memory, seed, self._log()
        )
        fit = solver.fit(Problem.of(space, weights=weights, preference=preference), self.n_clusters)
        self._fitted_on, self.damping_ = X, fit.damping
        self._store(X, fit.clustering)
        self._store_propagation(space, fit.clustering, weights, preference - fit.price)
        return self

    @property
    def affinity_matrix_(self) -> Any:
        """The similarities, with the preferences on the diagonal as scikit-learn leaves them."""
        check_is_fitted(self)
        if self.affinity == "precomputed" and sparse.issparse(self._fitted_on):
            return self._fitted_on.copy()
        if self.affinity == "precomputed":
            similarities: Floats = self._fitted_on.copy()
        else:
            points = all_indices(len(self.labels_))
            similarities = -space_of(self._fitted_on, self._metric()).block(points, points)
        np.fill_diagonal(similarities, self.preference_)
        return similarities

    def _metric(self) -> str:
        return _METRICS.get(str(self.affinity), "")


def preference_range(X: Any, *, affinity: str = "euclidean") -> tuple[float, float]:
    """The lowest and highest useful preference: below, one cluster is best; above, one a sample.

    The lowest is what a second exemplar saves, found by local search above 500 samples. It is
    -inf if missing links leave no sample that can stand for all.

    >>> preference_range([[0], [1], [10]])
    (-81.0, -1.0)
    """
    metric = _metric_for(affinity)
    X = check_array(X, ensure_all_finite=metric != "precomputed", **FLOAT_INPUT)
    return useful_range(space_of(X, metric), np.random.default_rng(0))


def _metric_for(affinity: str) -> str:
    if str(affinity) not in _METRICS:
        raise ValueError(f"affinity must be one of {', '.join(_METRICS)}, not {affinity!r}.")
    return _METRICS[affinity]
