"""What the three estimators share: checks on input, fitted attributes and prediction."""

import sys
import warnings
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from exempla._base.arrays import Floats, Ints, all_indices
from exempla.cluster.graph import graph_of
from exempla.cluster.preference import similarity_quantile
from exempla.cluster.problem import Clustering
from exempla.cluster.propagation import Log, silent
from exempla.cluster.spaces import Space, check_similarities, space_of

FLOAT_INPUT: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


class ExemplarEstimator(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    n_clusters: int | None
    random_state: Any

    def _metric(self) -> str:
        return str(self.metric)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self._metric() == "precomputed"
        return tags

    def predict(self, X: Any) -> Ints:
        """Label each sample by its nearest exemplar.

        With precomputed similarities, `X` has a row for each new sample and a column for each
        sample of the fit. A sample with no link to any exemplar gets the label -1.
        """
        check_is_fitted(self)
        X = self._validated(X, reset=False)
        if self._metric() == "precomputed":
            return _most_similar(X, self.cluster_centers_indices_)
        centers = self.cluster_centers_
        if sparse.issparse(X) or sparse.issparse(centers):
            joined = sparse.vstack([sparse.csr_array(centers), sparse.csr_array(X)], format="csr")
        else:
            joined = np.vstack([centers, X])
        exemplars, samples = np.split(all_indices(joined.shape[0]), [centers.shape[0]])
        return (
            space_of(joined, self._metric()).nearest(samples, exemplars, 1)[0][:, 0].astype(np.intp)
        )

    def _validated(self, X: Any, reset: bool = True) -> Any:
        finite = self._metric() != "precomputed"
        return validate_data(self, X, reset=reset, ensure_all_finite=finite, **FLOAT_INPUT)

    def _check_counts(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, Integral, min_val=1)

    def _seed(self) -> int:
        if self.random_state is None or isinstance(self.random_state, Integral):
            return int(self.random_state or 0)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _store(self, X: Any, clustering: Clustering) -> None:
        self.cluster_centers_indices_ = clustering.exemplars.astype(np.intp)
        self.labels_ = clustering.labels.astype(np.intp)
        if self._metric() == "precomputed":
            self.__dict__.pop("cluster_centers_", None)
        else:
            self.cluster_centers_ = X[self.cluster_centers_indices_]


class PropagationEstimator(ExemplarEstimator):
    """The part of the two affinity propagations that concerns preferences and convergence."""

    damping: float | None
    preference: Any
    preference_quantile: float | None
    verbose: bool

    def _check_propagation(self) -> None:
        self._check_counts("n_clusters", "max_iter", "convergence_iter")
        if self.damping is not None:
            check_scalar(
                self.damping, "damping", Real, min_val=0.5, max_val=1, include_boundaries="left"
            )
        if self.preference_quantile is not None:
            check_scalar(
                self.preference_quantile, "preference_quantile", Real, min_val=0, max_val=1
            )
            if self.preference is not None:
                raise ValueError("Give preference or preference_quantile, not both.")

    def _preference(self, space: Space, seed: int) -> float | Floats:
        if self.preference is None:
            if self.n_clusters is not None and self.preference_quantile is None:
                return 0.0
            quantile = 0.5 if self.preference_quantile is None else self.preference_quantile
            return similarity_quantile(space, quantile, np.random.default_rng(seed))
        preference = np.array(self.preference, float)
        if np.isnan(preference).any():
            raise ValueError("The preference contains NaN.")
        if preference.size == 1:
            return float(preference.item())
        if preference.shape != (space.size,):
            raise ValueError(
                f"The preference must be one number, or one for each of the {space.size} samples, "
                f"not of shape {preference.shape}."
            )
        return preference

    def _log(self) -> Log:
        return (
            (lambda message: print(message, file=sys.stderr, flush=True))
            if self.verbose
            else silent
        )

    def _store_propagation(
        self, space: Space, clustering: Clustering, weights: Floats, preference: float | Floats
    ) -> None:
        self.preference_ = preference
        self.n_iter_, self.converged_ = clustering.iterations, clustering.converged
        gains = weights * (space.ceiling - clustering.distances.astype(float))
        gains[clustering.exemplars] = np.broadcast_to(preference, space.size)[clustering.exemplars]
        self.net_similarity_ = float(gains.sum())
        if not clustering.converged:
            warnings.warn(
                "Affinity propagation did not converge, so local search finished from its last "
                "exemplars. Raise damping or max_iter, or leave both unset.",
                ConvergenceWarning,
                stacklevel=3,
            )


def weights_of(sample_weight: Any, size: int) -> Floats:
    if sample_weight is None:
        return np.ones(size)
    if isinstance(sample_weight, Real):
        sample_weight = np.full(size, sample_weight)
    weights: Floats = check_array(
        sample_weight,
        ensure_2d=False,
        dtype=np.float64,
        ensure_non_negative=True,
        input_name="sample_weight",
    )
    if weights.shape != (size,):
        raise ValueError(f"sample_weight has shape {weights.shape}, and there are {size} samples.")
    if not weights.any():
        raise ValueError("Every sample_weight is zero.")
    return weights


def _most_similar(similarities: Any, exemplars: Ints) -> Ints:
    if not sparse.issparse(similarities):
        check_similarities(similarities)
        offered = similarities[:, exemplars]
        return np.where(offered.max(axis=1) > -np.inf, offered.argmax(axis=1), -1)
    check_similarities(similarities.data)
    edges = sparse.coo_array(similarities[:, exemplars])
    edges.sum_duplicates()
    # As one graph: the exemplars first, then the samples.
    samples = len(exemplars) + all_indices(similarities.shape[0])
    graph = graph_of(
        int(samples[-1]) + 1, samples[edges.row], edges.col.astype(np.int32), -edges.data
    )
    return graph.nearest(samples, all_indices(graph.size) < len(exemplars), 1)[0][:, 0].astype(
        np.intp
    )
