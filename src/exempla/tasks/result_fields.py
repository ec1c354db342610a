"""What every result takes from its collection."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypedDict

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices
from exempla.collection import Collection
from exempla.collection.dates import read_dates
from exempla.collection.inputs import Input, thumbnail_input
from exempla.collection.selection import undated_note
from exempla.photos.files import PhotoFile, Skipped
from exempla.results.group import Group
from exempla.results.grouping import Stats, ThumbnailSources


class SharedFields(TypedDict):
    title: str
    about: str
    skipped: tuple[Skipped, ...]
    stats: Stats
    notes: tuple[str, ...]
    thumbnail_sources: ThumbnailSources


class VectorFields(TypedDict):
    vectors: Floats
    vector_rows: Ints


def shared_fields(
    collection: Collection, notes: Sequence[str] = (), more_inputs: Sequence[Input] = ()
) -> SharedFields:
    truncated = [
        f"{photo} is truncated. What is left of it was used." for photo in collection.truncated
    ]
    inputs = collection.thumbnail_inputs + tuple(map(thumbnail_input, more_inputs))
    return SharedFields(
        title=collection.title,
        about=collection.about,
        skipped=collection.skipped,
        stats=stats_of(collection),
        notes=(*notes, *undated_note(collection.undated), *truncated),
        thumbnail_sources=ThumbnailSources(collection.cache.index.path.parent, inputs),
    )


def vector_fields(collection: Collection, vectors: Floats) -> VectorFields:
    rows = np.full(len(collection.inputs), -1)
    rows[collection.indices] = all_indices(len(vectors))
    shared = vectors.view()
    shared.flags.writeable = False  # The library goes on using them.
    return VectorFields(vectors=shared, vector_rows=rows)


def stats_of(collection: Collection) -> Stats:
    tally = collection.cache.tally
    return Stats(len(collection.photos), tally.decoded, tally.compared, collection.undated)


def ordered(groups: Sequence[Group], order: str, collection: Collection) -> tuple[Group, ...]:
    """The largest first, or the earliest exemplar first and the undated last."""
    if order == "size":
        return tuple(sorted(groups, key=lambda group: -len(group)))
    dates = {str(group.exemplar): group.exemplar.taken for group in groups}
    if not collection.is_read:
        inputs = (collection.inputs[group.exemplar.index] for group in groups)
        files = [file for file in inputs if isinstance(file, PhotoFile)]
        dates |= read_dates(collection.cache, files)

    def by_time(group: Group) -> tuple[datetime, str]:
        return dates[str(group.exemplar)] or datetime.max, str(group.exemplar)

    return tuple(sorted(groups, key=by_time))
