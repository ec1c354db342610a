"""Fill the index ahead of time. Unlike a `Library`, this loads no feature into memory."""

from dataclasses import dataclass
from typing import Any

from exempla._base.progress import Progress
from exempla.collection.executors import workers_of
from exempla.collection.feature_cache import FeatureCache
from exempla.collection.inputs import Sources, listed
from exempla.collection.intake import take_in
from exempla.collection.scope import scope_of
from exempla.collection.selection import undated_note
from exempla.collection.usual import usual_extractors
from exempla.features import embedder_named
from exempla.features.siglip import Siglip
from exempla.index import Index
from exempla.matching import matcher_named
from exempla.photos.files import Skipped
from exempla.results.grouping import Stats


@dataclass(frozen=True)
class Indexing:
    skipped: tuple[Skipped, ...]
    stats: Stats
    notes: tuple[str, ...]


def index_photos(
    index: Index,
    sources: Sources,
    features: str | None,
    matcher_name: str | None,
    progress: Progress,
    executor: Any = None,
    words: bool = False,
    **narrowing: Any,
) -> Indexing:
    """With a matcher, also its keypoints, and no other model than it needs or `features` names.

    With `words`, also what `find` needs. `narrowing` is `exclude`, `since`, `until`, `kind` and
    `download`.
    """
    scope, matcher = scope_of(**narrowing), matcher_named(matcher_name) if matcher_name else None
    embedder = matcher.embedder if matcher and not features else embedder_named(features)
    with workers_of(executor, progress) as workers:
        cache = FeatureCache(index, usual_extractors(embedder), workers, progress)
        selection, digests = take_in(listed(sources), scope, cache)
        later = [matcher.local_features if matcher else None, Siglip() if words else None]
        for extractor in filter(None, later):
            files = {digests[at]: file for at, file in selection.files.items() if at in digests}
            cache.compute([extractor], files)
    stats = Stats(len(digests), cache.tally.decoded, undated=selection.undated)
    return Indexing(tuple(sorted(selection.skipped)), stats, tuple(undated_note(selection.undated)))
