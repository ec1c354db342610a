"""Pick the photos that stand for a collection."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from exempla.cluster.graph import everyone, where
from exempla.decisions import read_decisions
from exempla.errors import UsageError
from exempla.tasks.choices import Choices, chosen
from exempla.tasks.collection import Collection
from exempla.tasks.embeddings import Embeddings, embedded
from exempla.tasks.grouping import Grouping, check_order, ordered
from exempla.tasks.inputs import Sources, check_count
from exempla.tasks.scope import Scope
from exempla.tasks.summarizer import METHODS, Summarizer
from exempla.tasks.verdicts import Verdicts


@dataclass(frozen=True)
class Summary(Grouping):
    noun = "exemplar"

    # The groups' own collection, for exporting its vectors.
    collection: Collection | None = field(default=None, repr=False, compare=False)


def summarize(
    sources: Sources,
    scope: Scope,
    k: int = 20,
    *,
    method: str = "fsap",
    features: str | Path | None = None,
    embeddings: Embeddings | None = None,
    keep: Choices = (),
    never: Choices = (),
    order: str = "size",
) -> Summary:
    check_count(k, "k")
    check_order(order)
    if method not in METHODS:
        raise UsageError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")
    decisions = read_decisions()
    collection = embedded(sources, features, embeddings, scope)
    photos, summarizer = collection.photos, Summarizer(collection)
    kept, barred = chosen(photos, keep, "keep"), chosen(photos, never, "never")
    if (kept & barred).any():
        raise UsageError(f"{photos[where(kept & barred)[0]]} is in both keep and never.")
    everything, original_of = everyone(len(photos)), collection.original_of
    barred = np.isin(original_of, np.setdiff1d(original_of[barred], original_of[kept]))
    if (count := len(np.unique(original_of[kept]))) > k:
        raise UsageError(
            f"{count} pictures are to be kept, and they count towards k, which is {k}."
        )
    if barred.all():
        raise UsageError("Every photo is in never, so none can be chosen.")

    picks = summarizer.picks(everything, k, method, kept, barred)
    picks, notes = summarizer.honour(decisions, everything, picks, kept, barred)
    if len(picks) < k:
        found = "1 distinct picture" if len(picks) == 1 else f"{len(picks)} distinct pictures"
        is_limited = len(picks) < len(np.unique(original_of))
        notes.append(
            f"Found only {found}{' that may be chosen' * is_limited}, "
            f"fewer than the {k} asked for, so all are exemplars."
        )
    groups = [summarizer.group(*found) for found in summarizer.members(everything, picks)]
    return Summary(
        ordered(groups, order, collection),
        collection.skipped,
        collection.stats,
        (*notes, *collection.notes),
        collection.thumbnails,
        order,
        frozenset(photos[at] for at in where(Verdicts(collection, decisions).rejected)),
        collection,
    )
