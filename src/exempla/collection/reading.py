"""Read the selected photos, and narrow them down by what only reading tells."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from exempla._base.text import counted
from exempla._base.threads import in_threads
from exempla.collection import twins
from exempla.collection.feature_cache import FeatureCache, PhotoSource
from exempla.collection.in_memory import MemoryPhoto
from exempla.collection.indexing import index_files
from exempla.collection.kinds import KIND_FEATURES, kinds_of
from exempla.collection.photo_features import PhotoFeatures
from exempla.collection.scope import Scope
from exempla.collection.selection import NoPhotosError, Selection, no_photos
from exempla.collection.usual import ALWAYS
from exempla.features import index_key
from exempla.features.fingerprint import Fingerprint
from exempla.features.time_and_place import TimeAndPlace, dates_in
from exempla.photos.files import PhotoFile, Skipped, UnreadableError, reason_for
from exempla.photos.photo import Photo
from exempla.quality.kinds import KINDS


def read_selection(selection: Selection, scope: Scope, cache: FeatureCache) -> dict[int, bytes]:
    if scope.kinds:
        extractors = {index_key(each): each for each in (*cache.usual, *KIND_FEATURES)}
        cache = replace(cache, usual=list(extractors.values()))
    digests = _read_files(selection, cache, scope.most_new) | _read_images(selection, scope, cache)
    if not digests:
        raise no_photos(selection, scope)
    if not scope.kinds:
        return digests
    kinds = kinds_of(features_in(selection, digests, cache), with_model=True).kinds.tolist()
    wanted = [index for index, at in zip(digests, kinds, strict=True) if KINDS[at] in scope.kinds]
    if not wanted:
        among = counted(len(digests), "picture")
        raise NoPhotosError(
            f"Found no {' or '.join(scope.kinds)} among {among}.", unread=selection.unread
        )
    return {index: digests[index] for index in wanted}


def features_in(
    selection: Selection, digests: dict[int, bytes], cache: FeatureCache
) -> PhotoFeatures:
    # Equal images share one, and so whatever is computed of them later.
    images = {image.digest: image for image in selection.images.values()}
    origins: list[PhotoSource] = [
        selection.files.get(index) or images[digest] for index, digest in digests.items()
    ]
    return PhotoFeatures.of(cache, list(digests.values()), origins)


def _read_files(
    selection: Selection, cache: FeatureCache, most_new: int | None
) -> dict[int, bytes]:
    """A RAW file becomes its twin's companion, unless it holds a picture that the twin lacks."""
    digests = _indexed(selection, selection.files, cache, most_new)
    if not selection.twins or selection.unread:
        return digests

    def features_of(indices: Iterable[int]) -> PhotoFeatures:
        chosen = list(indices)
        return PhotoFeatures.of(
            cache, [digests[at] for at in chosen], [selection.files[at] for at in chosen]
        )

    pairs = [twin for twin in selection.twins if twin.developed in digests]
    is_cut = features_of(twin.developed for twin in pairs).table(Fingerprint())["truncated"]
    pairs = list(compress(pairs, ~is_cut))
    both_read = [twin for twin in pairs if twin.raw in digests]
    are_one = twins.show_one_picture(
        *(features_of(each[at] for each in both_read) for at in (0, 1))
    )
    strangers, raws = set(compress(both_read, ~are_one)), selection.unread_raws
    absorbed = set()
    for raw, developed in (twin for twin in pairs if twin not in strangers):
        file = raws.pop(raw, None) or selection.files.pop(raw)
        selection.inputs[developed] = selection.files[developed] = twins.joined(
            selection.files[developed], file
        )
        digests.pop(raw, None)
        absorbed.add(file.path)
    selection.skipped = [each for each in selection.skipped if each.path not in absorbed]
    selection.files |= raws
    return digests | _indexed(selection, raws, cache)


def _indexed(
    selection: Selection,
    files: dict[int, PhotoFile],
    cache: FeatureCache,
    most_new: int | None = None,
) -> dict[int, bytes]:
    if not files:
        return {}
    indexed = index_files(
        cache.index, list(files.values()), cache.usual, cache.progress, cache.workers, most_new
    )
    selection.skipped += indexed.skipped
    selection.unread += indexed.unread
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
