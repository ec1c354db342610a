"""Pick the photos that stand for a collection."""

import numpy as np

from exempla._base.arrays import Ints, Mask, all_indices, indices_where
from exempla._base.errors import UsageError
from exempla._base.text import counted
from exempla.decisions.log import DecisionLog
from exempla.photos.photo import Photo
from exempla.quality.kinds import REASONS
from exempla.results.set_aside import SetAside
from exempla.results.summary import Summary
from exempla.tasks.choices import Choices, chosen
from exempla.tasks.result_fields import ordered, shared_fields
from exempla.tasks.snapshot import Snapshot
from exempla.tasks.verdicts import Verdicts


def summarize(
    snapshot: Snapshot,
    log: DecisionLog,
    k: int,
    method: str,
    keep: Choices,
    never: Choices,
    order: str,
) -> Summary:
    collection, vectors, original_of = snapshot.collection, snapshot.vectors, snapshot.originals()
    photos = collection.photos
    summarizer = snapshot.summarizer()
    roll = summarizer.roll
    kept, barred = _kept_and_barred(photos, original_of, k, keep, never)
    if (barred | roll.is_clutter & ~kept).all():
        raise UsageError("Every photo is in never or set aside, so none can be chosen.")
    found, aside, notes = summarizer.summarize(k, log, method, kept, barred)
    groups = list(map(summarizer.group, found, summarizer.subgroups(found, log), strict=True))
    if len(groups) < k:
        is_limited = len(groups) < len(np.unique(original_of))
        notes.append(
            f"Found only {counted(len(groups), 'distinct picture')}"
            f"{' that may be chosen' * is_limited}, "
            f"fewer than the {k} asked for, so all are exemplars."
        )
    verdicts = Verdicts(collection, original_of, log)
    rows = np.full(len(collection.inputs), -1)
    rows[collection.indices] = all_indices(len(photos))
    shared = vectors.view()
    shared.flags.writeable = False  # The library goes on using them.
    return Summary(
        groups=ordered(groups, order, collection),
        order=order,
        set_aside=tuple(
            SetAside(photo, kind, REASONS[kind])
            for photo, kind in sorted(roll.other_kinds(aside).items(), key=lambda at: at[0].index)
        ),
        events=roll.events,
        rejected=frozenset(photos[at] for at in indices_where(verdicts.rejected)),
        kept=frozenset(photos[at] for at in indices_where(verdicts.kept)),
        vectors=shared,
        vector_rows=rows,
        **shared_fields(collection, notes),
    )


def _kept_and_barred(
    photos: list[Photo], original_of: Ints, k: int, keep: Choices, never: Choices
) -> tuple[Mask, Mask]:
    """(n_photos,) each. Barring a photo bars its copies, unless one of them is to be kept."""
    kept, barred = chosen(photos, keep, "keep"), chosen(photos, never, "never")
    if (kept & barred).any():
        raise UsageError(f"{photos[indices_where(kept & barred)[0]]} is in both keep and never.")
    barred = np.isin(original_of, np.setdiff1d(original_of[barred], original_of[kept]))
    if (count := len(np.unique(original_of[kept]))) > k:
        raise UsageError(
            f"{count} pictures are to be kept, and they count towards k, which is {k}."
        )
    return kept, barred
