"""What makes the best shot. One table gives both a take's score and the reason why it leads."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Mask
from exempla._base.text import counted
from exempla.quality import measures

_CLEAR = 0.1  # A difference of score that shows.
_TIED = 0.02
_MOST_PIXELS = 12e6  # More make no better print.
_SAME_VIEW = 0.1  # Of `width`. Takes that are merely framed a little differently stay within it.


class Takes(NamedTuple):
    """The takes of one scene. Each array is (n_takes,)."""

    qualities: Any
    pixels: Floats
    is_truncated: Mask
    sharpness: Floats  # Beside the other takes, on the subject and the parts that they share.
    width: Floats  # How much more of the scene it shows than the others do, from -1 to 1.
    is_sideways: Mask
    is_marked: Mask


class Criterion(NamedTuple):
    score: Callable[[Takes], Floats]  # Higher is better, in natural logarithms of sharpness.
    words: str
    is_yes_or_no: bool = False  # The words are then an adjective, and otherwise a superlative.


def _detail(takes: Takes) -> Floats:
    """The size also turns the bits for each pixel into the bits in all."""
    size = 0.25 * np.log(takes.pixels.clip(max=_MOST_PIXELS))
    return np.asarray(measures.fidelity(takes.qualities) + size)


CRITERIA = (
    Criterion(lambda takes: -100.0 * takes.is_truncated, "intact", is_yes_or_no=True),
    Criterion(lambda takes: -0.6 * takes.is_sideways, "upright", is_yes_or_no=True),
    Criterion(lambda takes: -0.6 * takes.is_marked, "unmarked", is_yes_or_no=True),
    Criterion(lambda takes: takes.sharpness, "sharpest"),
    Criterion(lambda takes: -measures.bad_exposure(takes.qualities), "best exposed"),
    Criterion(lambda takes: 3 * (takes.width + _SAME_VIEW).clip(max=0), "most complete"),
    Criterion(_detail, "most detailed"),
)


def scores_of(takes: Takes) -> Floats:
    """(n_takes, n_criteria). A take's merit is the sum of its row."""
    return np.stack([criterion.score(takes) for criterion in CRITERIA], axis=1)


def reason_for(scores: Floats) -> str:
    """Why the first row of these `scores_of` leads, when they are in order and at least two."""
    takes, lead = counted(len(scores), "take"), scores[0] - scores[1]
    # Only what is true against every take, and only what helped against the next best.
    holds = (scores[0] >= scores.max(axis=0) - _TIED) & (lead > _TIED)
    holds &= scores[0] > scores.min(axis=0) + _CLEAR
    order = [at for at in np.argsort(-lead, kind="stable").tolist() if holds[at]]
    if not order:
        is_close = lead.sum() <= _CLEAR
        return f"Narrowly the best of {takes}" if is_close else f"On balance the best of {takes}"
    if (first := CRITERIA[order[0]]).is_yes_or_no:
        others = int((scores[:, order[0]] < scores[0, order[0]]).sum())
        if others == len(scores) - 1:
            return f"The only {first.words} one of {takes}"
        return f"{first.words.capitalize()}, unlike {others:,} of the {takes}"
    words = [CRITERIA[at].words for at in order if not CRITERIA[at].is_yes_or_no]
    return f"The {' and '.join(words[:2])} of {takes}"
