"""Pick the photos that stand for a collection."""

from collections.abc import Sequence

import numpy as np

from exempla._base.arrays import Ints, Mask, indices_where
from exempla._base.errors import UsageError
from exempla._base.text import counted
from exempla.collection import Collection
from exempla.decisions.log import DecisionLog
from exempla.quality.kinds import REASONS
from exempla.results.set_aside import SetAside
from exempla.results.summary import Summary
from exempla.tasks.result_fields import ordered, shared_fields, vector_fields
from exempla.tasks.snapshot import Snapshot
from exempla.tasks.verdicts import Verdicts


class NothingToChooseError(UsageError):
    """No photo may be an exemplar."""


def summarize(
    snapshot: Snapshot,
    log: DecisionLog,
    k: int,
    method: str = "fsap",
    keep: Sequence[int] = (),
    never: Sequence[int] = (),
    order: str = "size",
) -> Summary:
    """`keep` and `never` are places among the inputs, which need not be in this snapshot."""
    collection, vectors, original_of = snapshot.collection, snapshot.vectors, snapshot.originals()
    photos = collection.photos
    summarizer = snapshot.summarizer()
    roll = summarizer.roll
    kept, barred = _kept_and_barred(collection, original_of, k, keep, never)
    if (barred | roll.is_clutter & ~kept).all():
        raise NothingToChooseError("Every photo is in never or set aside, so none can be chosen.")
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
        **vector_fields(collection, vectors),
        **shared_fields(collection, notes),
    )


def _kept_and_barred(
    collection: Collection, original_of: Ints, k: int, keep: Sequence[int], never: Sequence[int]
) -> tuple[Mask, Mask]:
    """(n_photos,) each. Barring a photo bars its copies, unless one of them is to be kept."""
    photos = collection.photos
    kept, barred = np.isin(collection.indices, keep), np.isin(collection.indices, never)
    if (kept & barred).any():
        raise UsageError(f"{photos[indices_where(kept & barred)[0]]} is in both keep and never.")
    barred = np.isin(original_of, np.setdiff1d(original_of[barred], original_of[kept]))
    if (count := len(np.unique(original_of[kept]))) > k:
        raise UsageError(
            f"{count} pictures are to be kept, and they count towards k, which is {k}."
        )
    return kept, barred
