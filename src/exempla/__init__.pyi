from ._base.errors import ExemplaError
from .api import (
    Audit,
    Duplicates,
    Found,
    Library,
    Matches,
    Scenes,
    Split,
    Summary,
    duplicates,
    find,
    group_scenes,
    search,
    summarize,
)
from .cluster import AffinityPropagation, FastSparseAffinityPropagation, KCenters, preference_range
from .decisions import Decisions
from .index import Index
from .matching.paper import Semd

__version__: str
__all__ = [
    "AffinityPropagation",
    "Audit",
    "Decisions",
    "Duplicates",
    "ExemplaError",
    "FastSparseAffinityPropagation",
    "Found",
    "Index",
    "KCenters",
    "Library",
    "Matches",
    "Scenes",
    "Semd",
    "Split",
    "Summary",
    "duplicates",
    "find",
    "group_scenes",
    "preference_range",
    "search",
    "summarize",
]
