"""Fill the index ahead of time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from exempla.features import embedder_named
from exempla.index.filling import fill
from exempla.index.shelf import Shelf
from exempla.index.store import open_store
from exempla.matching import Matcher
from exempla.photos.files import Skipped
from exempla.photos.finding import find_photos
from exempla.tasks.collection import extractors_for, no_photos, undated_note, within_dates
from exempla.tasks.results import Stats
from exempla.tasks.scope import Scope


@dataclass(frozen=True)
class Indexing:
    skipped: tuple[Skipped, ...]
    stats: Stats
    notes: tuple[str, ...]


def index_photos(
    sources: Sequence[str], scope: Scope, features: str | Path | None, matcher: Matcher | None
) -> Indexing:
    """With a matcher, also its keypoints, and no other model than it needs or `features` names."""
    embedder = (
        matcher.embedder if matcher and not features else embedder_named(features or "dinov2")
    )
    files, skipped = find_photos(sources, scope.exclude, scope.progress)
    undated = 0
    if scope.is_dated:
        chosen, undated = within_dates(dict(enumerate(files)), scope)
        files = list(chosen.values())
    with open_store() as store:
        filled = fill(store, files, extractors_for(embedder), scope.progress, scope.workers)
    skipped = sorted(skipped + filled.skipped)
    if not filled.digests:
        raise no_photos(skipped, scope, undated)
    if matcher:
        shelf = Shelf(list(filled.digests.values()), {}, scope.workers, scope.progress)
        shelf.derive([matcher.derived], np.arange(len(shelf)))
    stats = Stats(len(filled.digests), filled.decoded, undated=undated)
    return Indexing(tuple(skipped), stats, tuple(undated_note(undated)))
