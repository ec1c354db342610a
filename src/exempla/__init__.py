"""Turn too many photos into the few that stand for the rest."""

from typing import TYPE_CHECKING

from exempla.errors import ExemplaError
from exempla.lazy import lazy_names

if TYPE_CHECKING:
    from exempla.api import Summary, summarize
    from exempla.cluster import (
        AffinityPropagation,
        FastSparseAffinityPropagation,
        KCenters,
        preference_range,
    )

__version__ = "0.1.0"
__all__ = [
    "AffinityPropagation",
    "ExemplaError",
    "FastSparseAffinityPropagation",
    "KCenters",
    "Summary",
    "preference_range",
    "summarize",
]

__getattr__ = lazy_names(
    __name__,
    AffinityPropagation="cluster",
    FastSparseAffinityPropagation="cluster",
    KCenters="cluster",
    preference_range="cluster",
    Summary="api",
    summarize="api",
)
