"""Judge takes of one scene, and copies of one picture, by their quality records."""

from typing import Any

import numpy as np

from exempla.arrays import Floats, Ints, Mask
from exempla.features.quality import FREQUENCIES

_NOISE = 0.3  # Levels that rounding and JPEG leave in a picture with no detail.
_FINE_GRAIN = 3
_BLURRED = 0.7  # Below the usual sharpness, in natural logarithms.


def detail(qualities: Any, low: float | Floats, high: float | Floats) -> Floats:
    """The levels of detail between two frequencies, across and down."""
    energy, rows = np.square(qualities["above"], dtype=float), np.arange(len(qualities))

    def above(frequency: float | Floats) -> Floats:
        place = np.interp(np.log(frequency), np.log(FREQUENCIES), np.arange(len(FREQUENCIES)))
        below = np.minimum(place, len(FREQUENCIES) - 2).astype(int)
        share = np.reshape(place - below, (-1, 1))
        return np.asarray((1 - share) * energy[rows, :, below] + share * energy[rows, :, below + 1])

    return np.asarray(np.sqrt((above(low) - above(high)).clip(0)))


def sharpness(qualities: Any, reach: float | Floats) -> Floats:
    """Fine detail against coarse, which depends far less on the subject than either does.

    The very finest is left out, where noise would pass for detail. Shake in one direction counts.
    """
    fine, coarse = (
        detail(qualities, reach / 4, reach * 0.7),
        detail(qualities, reach / 24, reach / 6),
    )
    return np.asarray((np.log(fine + _NOISE) - 0.75 * np.log(coarse + 2)).mean(axis=1))


def bad_exposure(qualities: Any) -> Floats:
    off = np.abs(qualities["brightness"].astype(float) - 0.47)
    return np.asarray(3 * (off - 0.08).clip(0) + 1.5 * qualities["white"] + qualities["black"])


def fidelity(qualities: Any) -> Floats:
    """Heavy compression adds edges of its own, and takes few bits. Noise adds both."""
    grain = np.log(qualities["grain"].astype(float).clip(_FINE_GRAIN) / _FINE_GRAIN)
    return np.asarray(0.25 * np.log(qualities["bits"].astype(float).clip(0.01, 3)) - 0.5 * grain)


def merit(qualities: Any, pixels: Floats, truncated: Mask) -> Floats:
    """Comparable among takes of one scene. Higher is better."""
    sharp = sharpness(qualities, float(qualities["reach"].max()))
    size = 0.25 * np.log(pixels.clip(max=12e6))  # Which also makes bits a pixel bits in all.
    return np.asarray(
        sharp - bad_exposure(qualities) + fidelity(qualities) + size - 100 * truncated
    )


def blurred(qualities: Any) -> Mask:
    """Those that are far softer than is usual among these."""
    sharp = sharpness(qualities, qualities["reach"].astype(float))
    return np.asarray(sharp < np.median(sharp) - _BLURRED)


def can_judge_enlargement(qualities: Any, pixels: Floats) -> Mask:
    """Whether each copy's record reaches far enough beyond the smallest copy's detail."""
    needed = np.sqrt(pixels.clip(max=2.2 * pixels.min())) / 2
    return np.asarray(qualities["reach"] >= 0.95 * needed)


def best_copy(qualities: Any, pixels: Floats, truncated: Mask) -> int:
    """The position of the original: the largest that is not an enlargement of a smaller one."""
    whole: Ints = np.flatnonzero(truncated <= truncated.min())
    best, *others = whole[np.argsort(pixels[whole], kind="stable")].tolist()
    for other in others:
        both, edge = qualities[[best, other]], float(np.sqrt(pixels[best])) / 2
        if pixels[other] < 1.05 * pixels[best]:
            scores = merit(both, np.ones(2), np.zeros(2, bool)) + fidelity(both)
            is_better = scores[1] > scores[0]
        elif not can_judge_enlargement(both, pixels[[best, other]]).all():
            is_better = True
        else:
            # Resampling loses the finest detail, and makes little beyond it. A copy that was
            # shrunk and then sharpened has more of the finest, and the original has it beyond.
            small, large = detail(both, edge * 0.7, edge * 0.98).sum(axis=1)
            beyond = detail(both, edge * 1.02, edge * 1.43).sum(axis=1)[1]
            is_soft = small < 3 * _NOISE  # Then its finest detail is its compression's.
            is_better = is_soft or large > small or (2 * large > small and beyond > 0.62 * large)
        best = other if is_better else best
    return int(best)
