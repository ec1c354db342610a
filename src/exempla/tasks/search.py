"""Find the photos that match a given one."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from exempla.errors import ExemplaError, UsageError
from exempla.index.shelf import Shelf
from exempla.matching import Matcher, matcher_named
from exempla.tasks.collection import Collection, collect
from exempla.tasks.grouping import Grouping
from exempla.tasks.inputs import Source, Sources, check_count
from exempla.tasks.results import Group, Photo
from exempla.tasks.scope import Scope
from exempla.tasks.thumbnails import Thumbnails
from exempla.text import counted


@dataclass(frozen=True)
class Match:
    photo: Photo
    score: float  # From 0 to 1. With the default matcher, about the chance of the same scene.
    confident: bool


@dataclass(frozen=True)
class Matches(Grouping):
    """Its one group is the query, then the matches."""

    noun = "search"

    matches: tuple[Match, ...] = ()  # The best first.

    @property
    def query(self) -> Photo:
        return self.groups[0].exemplar

    @property
    def headline(self) -> str:
        sure = sum(match.confident for match in self.matches)
        found = f"{sure or 'No'} confident match{'es' * (sure != 1)}"
        return f"{found} among {counted(self.stats.photos, 'photo')}"


def search(
    query: Source, sources: Sources, scope: Scope, top: int = 10, matcher: str | Matcher = "auto"
) -> Matches:
    check_count(top, "top")
    matcher = matcher_named(matcher)
    asked = read_query(query, matcher, scope)
    collection = collect(sources, matcher.embedder, scope)
    (photo,), inputs = asked.photos, collection.inputs
    own = [
        at
        for at, other in enumerate(collection.photos)
        if _is_same(photo, other, asked, collection)
    ]
    matches = matches_of(asked.shelf, collection, own, top, matcher)
    photo = replace(photo, index=len(inputs))
    return Matches(
        (Group((photo, *(match.photo for match in matches)), {}),),
        collection.skipped,
        replace(collection.stats, decoded=collection.decoded + asked.decoded),
        tuple(collection.notes),
        Thumbnails([*inputs, *asked.inputs], are_indexed=True),
        matches=matches,
    )


def read_query(query: Source, matcher: Matcher, scope: Scope) -> Collection:
    if isinstance(query, str | os.PathLike) and os.path.isdir(query):
        raise UsageError(f"The query must be one photo, and {os.fspath(query)} is a folder.")
    try:
        asked = collect([query], matcher.embedder, Scope(progress=scope.progress))
    except ExemplaError as error:
        cause = str(error).removeprefix("Found no photo that can be read.\n  ")
        raise type(error)(f"Cannot use the query. {cause}") from error
    if len(asked.inputs) > 1:
        raise UsageError(f"The query must be one photo, not {len(asked.inputs)}.")
    return asked


def matches_of(
    query: Shelf, collection: Collection, own: list[int], top: int, matcher: Matcher
) -> tuple[Match, ...]:
    """`own` are the query's positions in the collection, which are left out."""
    shelf = collection.shelf
    query = replace(query, workers=shelf.workers, tally=shelf.tally)
    positions, scores, odds = matcher.ranking(query, shelf, top + len(own))
    others = np.flatnonzero(~np.isin(positions, own))[:top]
    return tuple(
        Match(collection.photos[positions[at]], float(scores[at]), bool(odds[at] > 0))
        for at in others
    )


def _is_same(query: Photo, other: Photo, asked: Collection, collection: Collection) -> bool:
    """The same file by any name, or the same object. A copy is another photo, and a match."""
    if not (query.path and other.path):
        return asked.inputs[0] is collection.inputs[other.index]
    for path in (other.path,) * (query.digest == other.digest) + other.companions:
        with suppress(OSError):
            if path == query.path or os.path.samefile(path, query.path):
                return True
    return False
