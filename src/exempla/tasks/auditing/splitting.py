"""Deal a data set into train, validation and test, a whole scene at a time."""

from collections.abc import Sequence

import numpy as np

from exempla._base.arrays import Ints, all_indices
from exempla._base.errors import UsageError
from exempla.cluster.graph import components, grouped
from exempla.decisions.log import DecisionLog
from exempla.results.split import PARTS, Split
from exempla.tasks.duplicates import sources_of_edits
from exempla.tasks.scene_finder import USUAL_STRICTNESS
from exempla.tasks.snapshot import Snapshot

USUAL_SHARES: Sequence[float] = (0.8, 0.1, 0.1)
_ALL_CLASSES = 0.25  # The weight of what they lack, beside what a group's own class does.


def check_shares(shares: Sequence[float]) -> None:
    if len(shares) != len(PARTS) or not (min(shares) >= 0 and 0 < sum(shares) < np.inf):
        raise UsageError(f"Give three shares, for train, validation and test, not {shares}.")


def group_ids(snapshot: Snapshot, read: Snapshot, log: DecisionLog) -> Ints:
    """(n_photos,), from 0. `read` has the same photos with their pixels, but for the unreadable."""
    scene_of = read.scene_finder("auto").scenes(USUAL_STRICTNESS, log).scene_of
    edits = np.stack([scene_of, scene_of[sources_of_edits(read)]], axis=1)
    by_index = len(scene_of) + all_indices(len(read.collection.inputs))
    by_index[read.collection.indices] = components(len(scene_of), edits)[scene_of]
    return np.asarray(
        np.unique(by_index[snapshot.collection.indices], return_inverse=True)[1], np.int32
    )


def split(snapshot: Snapshot, labels: list[str], groups: Ints, shares: Sequence[float]) -> Split:
    numbers = np.unique(np.array(labels, object), return_inverse=True)[1]
    parts, order = dealt(numbers, groups, shares), snapshot.input_order.tolist()
    return Split(
        tuple(snapshot.collection.photos[at] for at in order),
        tuple(labels[at] for at in order),
        tuple(groups[order].tolist()),
        tuple(PARTS[part] for part in parts[order].tolist()),
    )


def dealt(labels: Ints, groups: Ints, shares: Sequence[float]) -> Ints:
    """(n_photos,): each one's part. The largest groups go first, each to where it is most missed.

    What all classes lack counts too, or classes of a few photos would all go to the largest part.
    """
    wanted = np.array(shares) / sum(shares)
    # How many photos each part is owed of those dealt so far: (n_labels, n_parts), and in all.
    owed, owed_in_all = np.zeros((labels.max() + 1, len(wanted))), np.zeros(len(wanted))
    offsets, order = grouped(groups, int(groups.max()) + 1)
    parts = np.empty(len(labels), np.int32)
    mixed = np.random.default_rng(0).permutation(len(offsets) - 1)
    for group in mixed[np.argsort(-np.diff(offsets)[mixed], kind="stable")].tolist():
        members = order[offsets[group] : offsets[group + 1]]
        np.add.at(owed, own := labels[members], wanted)
        owed_in_all += len(members) * wanted
        need = owed[own].mean(axis=0) + _ALL_CLASSES * owed_in_all
        parts[members] = part = int(np.where(wanted > 0, need, -np.inf).argmax())
        np.subtract.at(owed[:, part], own, 1)
        owed_in_all[part] -= len(members)
    return parts
