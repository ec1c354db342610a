"""Gonzalez's k-centers as an estimator."""

from typing import Any, Self

from exempla.cluster.estimators.base import ExemplarEstimator
from exempla.cluster.kcenters import kcenters
from exempla.cluster.problem import Problem
from exempla.cluster.spaces import space_of


class KCenters(ExemplarEstimator):
    """Farthest-first traversal (Gonzalez, 1985).

    For a metric, the farthest sample is at most twice as far from its exemplar as it need be. The
    exemplars span the data and are not typical of it: they favour outliers.

    Parameters
    ----------
    n_clusters : int
    n_init : int
        Runs from different first samples. The one with the smallest radius is kept.
    metric : {"euclidean", "sqeuclidean", "cosine", "manhattan", "precomputed"}
        "precomputed" takes similarities, as `AffinityPropagation` does.
    random_state : int or RandomState, optional
        Unset, every fit gives the same result.

    Attributes
    ----------
    cluster_centers_indices_, cluster_centers_, labels_
        As in `AffinityPropagation`.
    radius_ : float
        The largest distance, or negated similarity, from a sample to its exemplar.

    Examples
    --------
    >>> KCenters(n_clusters=2).fit([[0], [1], [2], [50]]).cluster_centers_indices_
    array([1, 3])
    """

    n_clusters: int

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_init: int = 10,
        metric: str = "euclidean",
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.metric = metric
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster features, or precomputed similarities."""
        self._check_counts("n_clusters", "n_init")
        X = self._validated(X)
        space = space_of(X, self.metric)
        clustering = kcenters(Problem.of(space), self.n_clusters, self.n_init, self._seed())
        self._store(X, clustering)
        self.radius_ = float(clustering.distances.max()) - space.ceiling
        return self
