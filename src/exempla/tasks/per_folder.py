"""One result from a summary of each folder."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from exempla.cluster.graph import grouped
from exempla.collection.folders import folders_of
from exempla.results.summary import Summary
from exempla.tasks.result_fields import shared_fields, vector_fields
from exempla.tasks.snapshot import Snapshot
from exempla.tasks.summarize import NothingToChooseError


def summarize_each_folder(snapshot: Snapshot, summarize: Callable[[Snapshot], Summary]) -> Summary:
    """Each folder is summarised as if it were alone. Its groups follow each other."""
    collection = snapshot.collection
    names, numbers = np.unique(np.array(folders_of(collection.photos), object), return_inverse=True)
    offsets, photos = grouped(numbers.astype(np.int32), len(names))
    found: dict[str, Summary] = {}
    notes, vectors = [], vector_fields(collection, snapshot.vectors)
    for name, own in zip(names.tolist(), np.split(photos, offsets[1:-1]), strict=True):
        part = collection.subset(own)
        try:
            # A folder's own vector fields have a row for every input, and are not kept.
            found[name] = replace(summarize(Snapshot(part)), **vectors)
            # What holds of the photos themselves is told once, below.
            own_notes = set(found[name].notes) - set(shared_fields(part)["notes"])
        except NothingToChooseError as error:
            own_notes = {str(error)}
        notes += [f"{name or 'The top folder'}: {note}" for note in sorted(own_notes)]
    if not (summaries := list(found.values())):
        raise NothingToChooseError(notes[0])
    events = sorted((event for at in summaries for event in at.events), key=lambda at: at.start)
    return Summary(
        groups=tuple(replace(group, folder=name) for name in found for group in found[name].groups),
        order=summaries[0].order,
        set_aside=tuple(aside for at in summaries for aside in at.set_aside),
        events=tuple(replace(event, number=number) for number, event in enumerate(events, 1)),
        rejected=frozenset().union(*(at.rejected for at in summaries)),
        kept=frozenset().union(*(at.kept for at in summaries)),
        **vectors,
        **shared_fields(collection, notes),
    )
