"""Clustering by exemplars. Arrays in, arrays out.

The estimators load on first use, since importing scikit-learn takes longer than most fits.
"""

from typing import TYPE_CHECKING

from exempla.lazy import lazy_names

if TYPE_CHECKING:
    from exempla.cluster.estimators.affinity import AffinityPropagation, preference_range
    from exempla.cluster.estimators.fast import FastSparseAffinityPropagation
    from exempla.cluster.estimators.kcenters import KCenters

__all__ = ["AffinityPropagation", "FastSparseAffinityPropagation", "KCenters", "preference_range"]

__getattr__ = lazy_names(
    __name__,
    AffinityPropagation="estimators.affinity",
    preference_range="estimators.affinity",
    FastSparseAffinityPropagation="estimators.fast",
    KCenters="estimators.kcenters",
)
