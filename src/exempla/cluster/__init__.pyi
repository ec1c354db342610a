from .estimators.affinity import AffinityPropagation, preference_range
from .estimators.fast import FastSparseAffinityPropagation
from .estimators.kcenters import KCenters

__all__ = ["AffinityPropagation", "FastSparseAffinityPropagation", "KCenters", "preference_range"]
