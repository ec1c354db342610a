"""Find the photos that match a given one."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from exempla._base.errors import UsageError
from exempla._base.progress import unwatched
from exempla.collection import Collection
from exempla.collection.in_memory import MemoryPhoto
from exempla.collection.inputs import Source, find_inputs, listed
from exempla.collection.intake import collect
from exempla.collection.photo_features import PhotoFeatures
from exempla.collection.scope import Scope
from exempla.collection.selection import NoPhotosError
from exempla.collection.usual import usual_extractors
from exempla.collection.workers import THREADS
from exempla.features import with_byproducts
from exempla.matching import Matcher, matcher_named
from exempla.photos.files import Skipped
from exempla.results.group import Group
from exempla.results.matches import Match, Matches
from exempla.tasks.checks import check_count
from exempla.tasks.result_fields import shared_fields
from exempla.tasks.snapshot import Snapshot

_QUERY = Scope(download=True)  # Whoever names one file asks for it.


def search(snapshot: Snapshot, query: Source, top: int, matcher: str | Matcher) -> Matches:
    check_search(query, top)
    collection, matcher = snapshot.collection, matcher_named(matcher)
    asked = query_of(snapshot, query, matcher)
    found = matches_of(snapshot, asked.features, _places_of(asked, collection), top, matcher)
    matches = found[:top]
    photo = replace(asked.photos[0], index=len(collection.inputs))
    return Matches(
        groups=(Group((photo, *(match.photo for match in matches)), {}),),
        matches=matches,
        confident=sum(match.confident for match in found),
        **shared_fields(collection, more_inputs=asked.inputs),
    )


def query_of(snapshot: Snapshot, query: Source, matcher: Matcher) -> Collection:
    """It is read here, since a worker on another machine may not see it."""
    usual = usual_extractors(matcher.embedder)
    cache = replace(snapshot.collection.cache, usual=usual, workers=THREADS)
    try:
        return collect(listed([query]), _QUERY, cache, None)
    except NoPhotosError as error:
        raise _unusable(error.skipped) from error


def check_search(query: Source, top: int) -> None:
    """As far as that can be done without reading the query."""
    check_count(top, "top")
    if isinstance(query, str | os.PathLike) and os.path.isdir(query):
        raise UsageError(f"The query must be one photo, and {os.fspath(query)} is a folder.")
    inputs = find_inputs(listed([query]), _QUERY, unwatched, as_listed=False)
    if len(inputs) > 1:
        raise UsageError(f"The query must be one photo, not {len(inputs)}.")
    if len(skipped := [item for item in inputs if isinstance(item, Skipped)]) == len(inputs):
        raise _unusable(skipped)


def matches_of(
    snapshot: Snapshot, query: PhotoFeatures, own: list[int], top: int, matcher: Matcher
) -> tuple[Match, ...]:
    """The `top` matches, or all the confident ones if those are more.

    `own` are the query's positions in the collection, which are left out.
    """
    snapshot.require(with_byproducts(matcher.embedder))
    photos, features = snapshot.collection.photos, snapshot.collection.features
    asked = top + len(own)
    positions, scores, log_odds = matcher.ranking(query, features, asked)
    # A matcher looks closely at only so many, and where half of those match there may be more.
    while 2 * (log_odds > 0).sum() > asked and asked < len(photos):
        positions, scores, log_odds = matcher.ranking(query, features, asked := 2 * asked)
    others = np.flatnonzero(~np.isin(positions, own))
    others = others[: max(top, int((log_odds[others] > 0).sum()))]
    return tuple(
        Match(photos[positions[at]], float(scores[at]), bool(log_odds[at] > 0)) for at in others
    )


def _unusable(skipped: Sequence[Skipped]) -> NoPhotosError:
    cause = "{}: {}".format(*skipped[0]) if skipped else "It is no photo."
    return NoPhotosError(f"Cannot use the query. {cause}", skipped)


def _places_of(asked: Collection, collection: Collection) -> list[int]:
    """Where the query itself is: the same file by any name, or the same object.

    A copy of it is another photo, and a match.
    """
    (query,), (source,) = asked.photos, asked.inputs
    if isinstance(source, MemoryPhoto):
        inputs = (collection.inputs[photo.index] for photo in collection.photos)
        return [
            at
            for at, other in enumerate(inputs)
            if isinstance(other, MemoryPhoto) and other.image is source.image
        ]
    return [
        at
        for at, other in enumerate(collection.photos)
        if (other.digest == query.digest and _is_same_file(str(other), str(query)))
        or any(_is_same_file(path, str(query)) for path in other.companions)
    ]


def _is_same_file(first: str, second: str) -> bool:
    with suppress(OSError):
        return first == second or os.path.samefile(first, second)
    return False
