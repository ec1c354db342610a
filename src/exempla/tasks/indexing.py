"""Fill the index ahead of time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from exempla.features import embedder_named
from exempla.index.filling import fill
from exempla.index.store import open_store
from exempla.photos.files import Skipped
from exempla.photos.finding import find_photos
from exempla.progress import Progress
from exempla.tasks.collection import extractors_for, no_photos
from exempla.tasks.results import Stats


@dataclass(frozen=True)
class Indexing:
    skipped: tuple[Skipped, ...]
    stats: Stats


def index_photos(
    sources: Sequence[str], features: str | Path | None, exclude: Sequence[str], progress: Progress
) -> Indexing:
    extractors = extractors_for(embedder_named(features or "dinov2"))
    files, skipped = find_photos(sources, exclude, progress)
    with open_store() as store:
        filled = fill(store, files, extractors, progress)
    skipped = sorted(skipped + filled.skipped)
    if not filled.digests:
        raise no_photos(skipped)
    return Indexing(tuple(skipped), Stats(len(filled.digests), filled.decoded))
