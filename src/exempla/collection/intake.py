"""Take photos in: find them, read those that the index lacks, and put them in order."""

from collections.abc import Sequence

from exempla.collection import Collection
from exempla.collection.dates import completed
from exempla.collection.feature_cache import FeatureCache
from exempla.collection.inputs import Listed, thumbnail_input
from exempla.collection.reading import features_in, read_selection
from exempla.collection.scope import Scope
from exempla.collection.selection import Selection, select
from exempla.collection.title import title_of
from exempla.features import Embedder
from exempla.features.fingerprint import Fingerprint
from exempla.features.time_and_place import TimeAndPlace, date_sources_in, dates_in, places_in
from exempla.photos.photo import Photo


def collect(
    sources: Sequence[Listed],
    scope: Scope,
    cache: FeatureCache,
    embedder: Embedder | None,
    *,
    as_listed: bool = False,
) -> Collection:
    """The photos in these sources, with the cache's usual features and the embedder's vectors."""
    selection, digests = take_in(sources, scope, cache, as_listed=as_listed)
    order = sorted(digests, key=lambda index: (digests[index], *selection.name_order(index)))
    features = features_in(selection, {index: digests[index] for index in order}, cache)
    truncated = features.table(Fingerprint())["truncated"].tolist()
    captures = completed(cache, features.sources, features.table(TimeAndPlace()))
    features.replace_table(TimeAndPlace(), captures)
    told = dates_in(captures), features.digests, places_in(captures), date_sources_in(captures)
    facts = zip(truncated, *told, strict=True)
    photos = [
        Photo(index, file.path, file.companions, *own) if file else Photo(index, None, (), *own)
        for index, file, own in zip(order, map(selection.files.get, order), facts, strict=True)
    ]
    return Collection(
        photos,
        selection.inputs,
        tuple(map(thumbnail_input, selection.inputs)),
        tuple(sorted(set(selection.skipped))),
        selection.undated,
        features,
        features.table(embedder) if embedder else None,
        embedder,
        is_chosen_by_kind=bool(scope.kinds),
        title=title_of(sources),
        unread=selection.unread,
    )


def take_in(
    sources: Sequence[Listed], scope: Scope, cache: FeatureCache, *, as_listed: bool = False
) -> tuple[Selection, dict[int, bytes]]:
    """Compute the usual features. Also returns the digest of each photo that counts, by index."""
    selection = select(sources, scope, cache, as_listed=as_listed)
    return selection, read_selection(selection, scope, cache)
