"""Set one take beside another, on the parts of the scene that both show."""

from typing import Any, NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Mask
from exempla.features.quality import GRID
from exempla.quality.measures import fine_against_coarse

_CENTRES = (np.indices((GRID, GRID))[::-1].reshape(2, -1) + 0.5) / GRID  # (2, n_cells): x and y.
_CENTRAL = np.exp(-np.square(_CENTRES - 0.5).sum(axis=0) / (2 * 0.25**2))
_FEWEST_SHARED = 12  # Cells.
_PLAIN = 2.0  # Levels of coarse detail, under which a cell says little about focus.
_SAME_FRAME = 0.04  # The largest difference between a map and no change at all.
_MARKED_SHARE = 0.3


class Comparison(NamedTuple):
    """The first take of each pair beside the second. Each array is (n_pairs,)."""

    sharper: Floats  # By how much, or NaN if the two share too little.
    wider: Floats  # The share of the second that it shows, less the reverse. NaN if unknown.
    is_turned: Mask  # By a right angle or more.
    is_marked: Mask  # It is the second with something laid over it.


def compare(qualities: Any, subjects: Floats, maps: Floats) -> Comparison:
    """`qualities`: (2, n_pairs) records. `subjects`: (2, n_pairs, n_cells), from 0 to 1.

    `maps`: (n_pairs, 3, 3), from the first frame to the second, or zeros where none is known.
    """
    is_known = maps[:, 2, 2] != 0
    maps = np.where(is_known[:, None, None], maps, np.eye(3))
    cells, is_shared = _cells_under(maps)
    fine, coarse = (
        qualities[name].reshape(2, len(maps), -1).astype(float) for name in ("fine", "coarse")
    )
    fine = _without_noise(fine, coarse)
    fine, coarse, subjects = (
        np.stack([values[0], np.take_along_axis(values[1], cells, axis=1)])
        for values in (fine, coarse, subjects)
    )
    # Lettering stands out like a subject, so both takes must have the subject there.
    weights = (0.05 + subjects.min(axis=0)) ** 6 * _CENTRAL * is_shared
    weights *= np.minimum(coarse.min(axis=0) / _PLAIN, 1) + 1e-3
    ours, theirs = fine_against_coarse(fine, coarse)
    # A median, so that lettering or a passer-by in a few cells counts for nothing.
    sharper = _weighted_median(ours - theirs, weights)
    is_judged = is_known & (is_shared.sum(axis=1) >= _FEWEST_SHARED)
    is_same_frame = is_known & (np.abs(maps - np.eye(3)).max(axis=(1, 2)) < _SAME_FRAME)
    wider = _cells_under(np.linalg.inv(maps))[1].mean(axis=1) - is_shared.mean(axis=1)
    return Comparison(
        np.where(is_judged, sharper, np.nan),
        np.where(is_known, wider, np.nan),
        maps[:, 0, 0] + maps[:, 1, 1] < np.abs(maps[:, 0, 1] - maps[:, 1, 0]),
        is_same_frame & _has_marks(qualities),
    )


def _without_noise(fine: Floats, coarse: Floats) -> Floats:
    """A scene's fine detail comes with coarse detail. Noise has little, and is in every cell."""
    noise = np.quantile(fine**2 - coarse**2 / 1.5, 0.5, axis=-1, keepdims=True).clip(0)
    return np.asarray(np.sqrt(np.maximum(fine**2 - noise, fine**2 / 10)))


def _cells_under(maps: Floats) -> tuple[Any, Mask]:
    """(n_pairs, n_cells): the second take's cell under each of the first's, and if there is one."""
    places = np.floor(GRID * (maps[:, :2, :2] @ _CENTRES + maps[:, :2, 2:]))
    x, y = places.clip(0, GRID - 1).astype(int).swapaxes(0, 1)
    return y * GRID + x, np.asarray(((places >= 0) & (places < GRID)).all(axis=1))


def _weighted_median(values: Floats, weights: Floats) -> Floats:
    order = np.argsort(values, axis=1)
    running = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
    middle = (running >= running[:, -1:] / 2).argmax(axis=1)
    rows = np.arange(len(values))
    return np.asarray(values[rows, order[rows, middle]])


def _has_marks(qualities: Any) -> Mask:
    """Most cells have the same detail, and a few have new shapes in the first take."""
    coarse, fine = (
        np.subtract(*np.log(qualities[name].reshape(2, qualities.shape[1], -1) + np.float32(1)))
        for name in ("coarse", "fine")
    )
    is_same = (np.abs(coarse) < 0.04).mean(axis=1) > 1 - _MARKED_SHARE
    # Over a busy part, letters hide as many shapes as they add. Their crisp edges still show.
    gains = coarse + fine
    is_added = gains.max(axis=1) > -2 * gains.min(axis=1)
    return np.asarray(is_same & (coarse.max(axis=1) > 0.1) & is_added)
