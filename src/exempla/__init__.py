"""Turn too many photos into the few that stand for the rest."""

from typing import TYPE_CHECKING

from exempla.errors import ExemplaError
from exempla.lazy import lazy_names

if TYPE_CHECKING:
    from exempla.api import (
        Duplicates,
        Matches,
        Scenes,
        Summary,
        duplicates,
        group_scenes,
        search,
        summarize,
    )
    from exempla.cluster import (
        AffinityPropagation,
        FastSparseAffinityPropagation,
        KCenters,
        preference_range,
    )
    from exempla.matching.paper import Semd

__version__ = "0.1.0"
__all__ = [
    "AffinityPropagation",
    "Duplicates",
    "ExemplaError",
    "FastSparseAffinityPropagation",
    "KCenters",
    "Matches",
    "Scenes",
    "Semd",
    "Summary",
    "duplicates",
    "group_scenes",
    "preference_range",
    "search",
    "summarize",
]

__getattr__ = lazy_names(
    __name__,
    AffinityPropagation="cluster",
    FastSparseAffinityPropagation="cluster",
    KCenters="cluster",
    preference_range="cluster",
    Semd="matching.paper",
    Duplicates="api",
    Matches="api",
    Scenes="api",
    Summary="api",
    duplicates="api",
    group_scenes="api",
    search="api",
    summarize="api",
)
