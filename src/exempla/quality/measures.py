"""What each picture's own quality record says of it."""

from typing import Any

import numpy as np

from exempla._base.arrays import Floats
from exempla.features.quality import FREQUENCIES

NOISE = 0.3  # Levels that rounding and JPEG leave in a picture with no detail.
_FINE_GRAIN = 3


def detail(spectra: Any, low: float | Floats, high: float | Floats) -> Floats:
    """The levels of detail between two frequencies, across and down: (n_spectra, 2)."""
    energy, rows = np.square(spectra, dtype=float), np.arange(len(spectra))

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
        detail(qualities["above"], reach / 4, reach * 0.7),
        detail(qualities["above"], reach / 24, reach / 6),
    )
    return np.asarray(fine_against_coarse(fine, coarse).mean(axis=1))


def fine_against_coarse(fine: Floats, coarse: Floats) -> Floats:
    return np.asarray(np.log(fine + NOISE) - 0.75 * np.log(coarse + 2))


def bad_exposure(qualities: Any) -> Floats:
    off = np.abs(qualities["brightness"].astype(float) - 0.47)
    return np.asarray(3 * (off - 0.08).clip(0) + 1.5 * qualities["white"] + qualities["black"])


def fidelity(qualities: Any) -> Floats:
    """Heavy compression adds edges of its own, and takes few bits. Noise adds both."""
    bits = np.log(qualities["bits"].astype(float).clip(0.01, 3))
    return np.asarray(0.25 * bits - 0.9 * noisiness(qualities))


def noisiness(qualities: Any) -> Floats:
    """The log of the grain, in multiples of what a good photo may have.

    Grass or gravel is grainy too, but comes with coarse detail, which noise lacks.
    """
    coarse = np.sort(qualities["coarse"].reshape(len(qualities), -1).astype(float))
    noise = qualities["grain"].astype(float) ** 2 - coarse[:, coarse.shape[1] // 4] ** 2 / 4
    return np.asarray(np.log(noise.clip(_FINE_GRAIN**2) / _FINE_GRAIN**2) / 2)


def own_sharpness(qualities: Any) -> Floats:
    """(n_pictures,), each judged at its own size."""
    return sharpness(qualities, qualities["reach"].astype(float))
