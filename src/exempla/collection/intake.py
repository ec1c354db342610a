"""Take photos in: find them, read those that the index lacks, and put them in order."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from exempla._base.text import counted
from exempla._base.threads import in_threads
from exempla.collection import Collection
from exempla.collection.feature_cache import FeatureCache, PhotoSource
from exempla.collection.in_memory import MemoryPhoto
from exempla.collection.indexing import index_files
from exempla.collection.inputs import Listed
from exempla.collection.kinds import KIND_FEATURES, kinds_of
from exempla.collection.photo_features import PhotoFeatures
from exempla.collection.scope import Scope
from exempla.collection.selection import NoPhotosError, Selection, no_photos, select
from exempla.features import Embedder, Extractor, index_key, with_byproducts
from exempla.features.fingerprint import Fingerprint
from exempla.features.provenance import Provenance
from exempla.features.quality import Quality
from exempla.features.structure import Structure
from exempla.features.thumbnail import Thumbnail
from exempla.features.time_and_place import TimeAndPlace, dates_in, places_in
from exempla.photos.files import Skipped, UnreadableError, reason_for
from exempla.photos.photo import Photo
from exempla.quality.kinds import KINDS

# Every task needs the first four, and all but the search for duplicates need the others.
ALWAYS: Sequence[Extractor] = Fingerprint(), TimeAndPlace(), Provenance(), Thumbnail()
USUALLY: Sequence[Extractor] = Quality(), Structure()


def usual_extractors(
    embedder: Embedder | None, others: Sequence[Extractor] = USUALLY
) -> list[Extractor]:
    """What is computed from each photo when it is decoded. What has another source can wait."""
    return [each for each in (*with_byproducts(embedder), *ALWAYS, *others) if not each.source]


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
    features = _features_of(selection, {index: digests[index] for index in order}, cache)
    truncated = features.table(Fingerprint())["truncated"].tolist()
    captures = features.table(TimeAndPlace())
    facts = zip(truncated, dates_in(captures), features.digests, places_in(captures), strict=True)
    photos = [
        Photo(index, file.path, file.companions, *own) if file else Photo(index, None, (), *own)
        for index, file, own in zip(order, map(selection.files.get, order), facts, strict=True)
    ]
    return Collection(
        photos,
        selection.inputs,
        tuple(sorted(set(selection.skipped))),
        selection.undated,
        features,
        features.table(embedder) if embedder else None,
        embedder,
        is_chosen_by_kind=bool(scope.kinds),
    )


def take_in(
    sources: Sequence[Listed], scope: Scope, cache: FeatureCache, *, as_listed: bool = False
) -> tuple[Selection, dict[int, bytes]]:
    """Compute the usual features. Also returns the digest of each photo that counts, by index."""
    selection = select(sources, scope, cache, as_listed=as_listed)
    return selection, read_selection(selection, scope, cache)


def read_selection(selection: Selection, scope: Scope, cache: FeatureCache) -> dict[int, bytes]:
    if scope.kinds:
        extractors = {index_key(each): each for each in (*cache.usual, *KIND_FEATURES)}
        cache = replace(cache, usual=list(extractors.values()))
    digests = _read_files(selection, cache) | _read_images(selection, scope, cache)
    if not digests:
        raise no_photos(selection, scope)
    if not scope.kinds:
        return digests
    kinds = kinds_of(_features_of(selection, digests, cache), with_model=True).kinds.tolist()
    wanted = [index for index, at in zip(digests, kinds, strict=True) if KINDS[at] in scope.kinds]
    if not wanted:
        among = counted(len(digests), "picture")
        raise NoPhotosError(f"Found no {' or '.join(scope.kinds)} among {among}.")
    return {index: digests[index] for index in wanted}


def _features_of(
    selection: Selection, digests: dict[int, bytes], cache: FeatureCache
) -> PhotoFeatures:
    # Equal images share one, and so whatever is computed of them later.
    images = {image.digest: image for image in selection.images.values()}
    origins: list[PhotoSource] = [
        selection.files.get(index) or images[digest] for index, digest in digests.items()
    ]
    return PhotoFeatures.of(cache, list(digests.values()), origins)


def _read_files(selection: Selection, cache: FeatureCache) -> dict[int, bytes]:
    if not (files := selection.files):
        return {}
    indexed = index_files(
        cache.index, list(files.values()), cache.usual, cache.progress, cache.workers
    )
    selection.skipped += indexed.skipped
    cache.tally.decoded += indexed.decoded
    found = indexed.digests
    return {index: found[file.path] for index, file in files.items() if file.path in found}


def _read_images(selection: Selection, scope: Scope, cache: FeatureCache) -> dict[int, bytes]:
    def read(image: MemoryPhoto) -> str:
        """Returns why it cannot be read, or nothing."""
        try:
            image.compute(cache.usual)
        except UnreadableError as error:
            return reason_for(error)
        # Features alone could miss a small change, and pixels alone a palette or a tag.
        features = b"".join(image.features[index_key(each)] for each in ALWAYS)
        image.digest = hashlib.sha256(features + image.content()).digest()
        return ""

    new = [image for image in dict.fromkeys(selection.images.values()) if not image.digest]
    for extractor in cache.usual if new else ():
        extractor.prepare(cache.progress)
    reasons, digests = dict[MemoryPhoto, str](), {}
    for image, reason in zip(new, in_threads(read, new), strict=True):
        reasons[image] = reason
        cache.progress("Reading images", len(reasons), len(new))
    for index, image in selection.images.items():
        if not image.digest:
            selection.skipped.append(Skipped(str(Photo(index, None)), reasons[image]))
            continue
        cache.tally.decoded += image in reasons
        record = np.frombuffer(image.features[index_key(TimeAndPlace())], TimeAndPlace.dtype)
        (taken,) = dates_in(record)
        selection.undated += scope.is_dated and not taken
        if scope.includes(taken):
            digests[index] = image.digest
    return digests
