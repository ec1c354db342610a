"""Find bursts: pictures so alike, or so close in one pan, that a summary should count them once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, all_indices, indices_where
from exempla._base.jit import summing_kernel
from exempla.cluster.graph import components, graph_of
from exempla.features import Embedder
from exempla.features.dinov2 import has_patches
from exempla.features.fingerprint import Fingerprint, miniature_vectors
from exempla.features.time_and_place import TimeAndPlace
from exempla.matching import Pictures
from exempla.matching.events import has_sound_date
from exempla.matching.patches import look_scores
from exempla.matching.shortlist import cosines, shortlist
from exempla.matching.verification import verified

_NEIGHBOURS = 6
_LEAST_COSINE, _LEAST_LOOK = 0.75, 1.85
_LEAST_ON_PLANE = 30  # Keypoint matches.
_PAN_STEP, _LONGEST_PAN = np.timedelta64(3, "s"), np.timedelta64(30, "s")
_LEAST_PAN_COSINE = 0.4


def find_bursts(pictures: Pictures, embedder: Embedder) -> Ints:
    """(n_pictures,): for each picture the leader of its burst, or itself.

    DINOv2's class tokens propose pairs, and its patches confirm them. Another model's cosines have
    no known scale, so there the pictures' miniatures propose, and keypoints confirm.
    """
    if has_patches(embedder):
        vectors = pictures.table(embedder)
        leaders = _leaders(vectors, lambda *found: look_scores(pictures, *found) > _LEAST_LOOK)
        steps = _pan_steps(pictures.table(TimeAndPlace()), vectors)
        return np.asarray(components(len(leaders), leaders[steps])[leaders])
    vectors = miniature_vectors(pictures.table(Fingerprint()))
    return _leaders(vectors, lambda pairs, _: verified(pictures, pairs).on_plane >= _LEAST_ON_PLANE)


def _pan_steps(captures: Any, vectors: Floats) -> Ints:
    """(n_pairs, 2) pictures that are alike, and follow each other in a short, quick series.

    The ends of a pan share nothing but the moment. A long series may be a time-lapse or a video.
    """
    dated, taken = indices_where(has_sound_date(captures)), captures["taken"]
    dated = dated[np.argsort(taken[dated], kind="stable")]
    times = taken[dated]
    series = (np.diff(times, prepend=times[:1]) > _PAN_STEP).cumsum()
    firsts, lasts = np.searchsorted(series, series), np.searchsorted(series, series, "right") - 1
    is_short = times[lasts] - times[firsts] <= _LONGEST_PAN
    # Frames of one second come in any order, so each is tried with the next few.
    steps = all_indices(len(dated))[:, None].repeat(_NEIGHBOURS, axis=1)
    ends = np.minimum(steps + 1 + all_indices(_NEIGHBOURS), lasts[:, None])
    pairs = dated[np.stack([steps, ends], axis=2)[is_short[:, None] & (ends > steps)]]
    return np.asarray(pairs[cosines(vectors, pairs) > _LEAST_PAN_COSINE])


def _leaders(vectors: Floats, are_takes: Callable[[Ints, Floats], Mask]) -> Ints:
    """`vectors` have unit length. `are_takes` judges pairs, and is also given their cosines."""
    leaders = all_indices(len(vectors))
    active = leaders.copy()
    # A long burst crowds its own neighbours, and so gathers in several parts at first.
    while len(active) > 1:
        pairs = active[shortlist(vectors[active], _NEIGHBOURS)]
        cosine = cosines(vectors, pairs)
        pairs, cosine = pairs[cosine > _LEAST_COSINE], cosine[cosine > _LEAST_COSINE]
        if not len(pairs := pairs[are_takes(pairs, cosine)]):
            break
        ends = np.concatenate([pairs, pairs[:, ::-1]]).T.copy()
        graph = graph_of(len(leaders), ends[0], ends[1], np.zeros(2 * len(pairs), np.float32))
        degrees, gathered = np.diff(graph.offsets), np.full(len(leaders), -1, np.int32)
        order = np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees)]
        _gather(graph.offsets, graph.targets, vectors, order, gathered)
        moved = np.where(gathered < 0, leaders, gathered)[leaders]
        # Parts merge only if all their takes stay near the new leader, or a pan would chain.
        drifted = (
            cosines(vectors, np.stack([all_indices(len(moved)), moved], axis=1)) < _LEAST_COSINE
        )
        moved = np.where(np.isin(leaders, leaders[drifted]), leaders, moved)
        if np.array_equal(moved, leaders):
            break
        leaders, active = (
            moved,
            indices_where(np.bincount(moved, minlength=len(moved)) > _NEIGHBOURS),
        )
    return leaders


@summing_kernel
def _gather(offsets: Ints, targets: Ints, vectors: Floats, order: Ints, leaders: Ints) -> None:
    """Each picture in turn leads those that its links reach through pictures that are like it."""
    queue = np.empty(len(leaders), np.int32)
    for leader in order:
        if leaders[leader] >= 0:
            continue
        leaders[leader], queue[0], done, count = leader, leader, 0, 1
        while done < count:
            for edge in range(offsets[queue[done]], offsets[queue[done] + 1]):
                other, cosine = targets[edge], np.float32(0)
                for feature in range(vectors.shape[1] if leaders[other] < 0 else 0):
                    cosine += vectors[leader, feature] * vectors[other, feature]
                if cosine > _LEAST_COSINE:
                    leaders[other], queue[count] = leader, other
                    count += 1
            done += 1
