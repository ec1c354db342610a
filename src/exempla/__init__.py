"""Turn too many photos into the few that stand for the rest."""

from typing import TYPE_CHECKING

from exempla.lazy import lazy_names

if TYPE_CHECKING:
    from exempla.cluster import (
        AffinityPropagation,
        FastSparseAffinityPropagation,
        KCenters,
        preference_range,
    )

__all__ = ["AffinityPropagation", "FastSparseAffinityPropagation", "KCenters", "preference_range"]

__getattr__ = lazy_names(
    __name__,
    AffinityPropagation="cluster",
    FastSparseAffinityPropagation="cluster",
    KCenters="cluster",
    preference_range="cluster",
)
