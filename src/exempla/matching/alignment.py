"""Lay one picture over another, and see how much of the two agrees."""

import io
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from exempla._base.arrays import Floats, Mask
from exempla._base.jit import summing_kernel, unsigned
from exempla.matching.geometry import points_of
from exempla.photos.picture import size_within

_PIXELS = 7500
_FEWEST_FITTING = 12
_CELL = 12  # Pixels of the miniature.
_PLAIN = 0.6  # Of `slopes`. Under it, a cell says nothing.

# A map between frames is an affine 3 × 3 matrix, and a frame runs from 0 to 1 across and down.
_QUARTER_TURN = np.array([[0, 1, 0], [-1, 0, 1], [0, 0, 1]])  # Anticlockwise.
ROTATION_MAPS = np.stack([np.linalg.matrix_power(_QUARTER_TURN, turns) for turns in range(4)])


class Miniature(NamedTuple):
    size: tuple[int, int]  # The width and height of the thumbnail that it was made from.
    levels: Floats  # Grey: (rows, columns).

    @property
    def plainness(self) -> float:
        """The share of the picture that has hardly any detail."""
        import cv2

        detail = np.abs(self.levels - cv2.GaussianBlur(self.levels, (13, 13), 3))
        return float((cv2.blur(detail, (7, 7)) < 0.7).mean())


def miniature_of(thumbnail: bytes) -> Miniature:
    import cv2

    image = Image.open(io.BytesIO(thumbnail))
    size, small = image.size, size_within(image.size, _PIXELS)
    draft = image.draft("L", small)
    levels = np.asarray(image.resize(small, box=draft and draft[1]), np.float32)
    return Miniature(size, cv2.GaussianBlur(levels, (5, 5), 0.7))


def frame_map(scale: complex, offset: complex, first: Miniature, second: Miniature) -> Floats:
    """The map `scale * z + offset` between two thumbnails' pixels, as a map between frames."""
    pixels = [[scale.real, -scale.imag, offset.real], [scale.imag, scale.real, offset.imag]]
    return np.asarray(to_frame(second.size) @ [*pixels, [0, 0, 1]] @ to_pixels(first.size))


def fitted_map(starts: Any, ends: Any, play: float, first: Miniature, second: Miniature) -> Floats:
    """The shift, turn and zoom that most matches follow to within `play` pixels, or zeros."""
    import cv2

    if len(starts) >= _FEWEST_FITTING:
        fitted, fits = cv2.estimateAffinePartial2D(
            points_of(starts),
            points_of(ends),
            ransacReprojThreshold=play,
            maxIters=60,
            refineIters=3,
        )
        if fitted is not None and fits.sum() >= _FEWEST_FITTING and fitted[:, 0].any():
            return frame_map(complex(*fitted[:, 0]), complex(*fitted[:, 2]), first, second)
    return np.zeros((3, 3))


def maps_of(rows: Floats, are_reversed: Mask) -> Floats:
    """(n, 3, 3) maps from their upper two rows, (n, 6), as the index keeps them."""
    maps = np.zeros((len(rows), 3, 3))
    maps[:, :2], maps[:, 2, 2] = rows.reshape(-1, 2, 3), rows.any(axis=1)
    return inverted(maps, are_reversed)


def inverted(maps: Floats, chosen: Mask) -> Floats:
    """(n, 3, 3) maps, with the `chosen` ones the other way round. Zeros stand for no map."""
    maps, chosen = maps.copy(), chosen & (maps[:, 2, 2] != 0)
    maps[chosen] = np.linalg.inv(maps[chosen])
    return maps


def to_pixels(size: tuple[int, ...]) -> Floats:
    """From a frame to the pixels of a picture with this width and height."""
    return np.array([[size[0], 0, -0.5], [0, size[1], -0.5], [0, 0, 1]])


def to_frame(size: tuple[int, ...]) -> Floats:
    return np.array([[1 / size[0], 0, 0.5 / size[0]], [0, 1 / size[1], 0.5 / size[1]], [0, 0, 1]])


def laid_over(
    levels: Any, shape: tuple[int, ...], mapping: Floats, beyond: float | None = np.nan
) -> Any:
    """The second picture's `levels` in the first one's `shape`.

    Where it has none they are `beyond`, or if that is None, those of its edge.
    """
    import cv2

    warp = to_pixels(levels.shape[1::-1]) @ mapping @ to_frame(shape[::-1])
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    border = cv2.BORDER_REPLICATE if beyond is None else cv2.BORDER_CONSTANT
    return cv2.warpAffine(levels, warp[:2], shape[::-1], None, flags, border, beyond or 0)


def cell_correlations(first: Miniature, second: Miniature, mapping: Floats, play: int) -> Floats:
    """For each cell of the overlap with detail in either picture, how well that detail correlates.

    It is the lower of the correlations across and down. A straight edge, such as a bar's or the
    horizon, has detail one way only, and so proves nothing. A cell may move `play` pixels to fit.
    """
    laid = np.pad(laid_over(second.levels, first.levels.shape, mapping), play, "edge")
    correlations = np.full([(side - 2) // _CELL for side in first.levels.shape], np.nan, "f")
    _fill_correlations(_slopes(first.levels), _slopes(laid), play, correlations)
    return np.asarray(correlations[~np.isnan(correlations)])


def _slopes(levels: Floats) -> Floats:
    """(2, rows - 2, columns - 2). Their roots, so that an outline cannot drown what lies in it."""
    slopes = np.stack([levels[1:-1, 2:] - levels[1:-1, :-2], levels[2:, 1:-1] - levels[:-2, 1:-1]])
    return np.asarray(slopes / np.sqrt(np.abs(slopes) + 2))


@summing_kernel
def _fill_correlations(ours: Floats, theirs: Floats, play: int, out: Floats) -> None:
    for row, column in np.ndindex(out.shape):
        top = row * _CELL + ours.shape[1] % _CELL // 2
        left = column * _CELL + ours.shape[2] % _CELL // 2
        for down, across in np.ndindex(2 * play + 1, 2 * play + 1):
            one = _correlation(ours[0], theirs[0], top, left, down, across)
            two = _correlation(ours[1], theirs[1], top, left, down, across)
            if not (np.isnan(one + two) or out[row, column] > min(one, two)):
                out[row, column] = min(one, two)


@summing_kernel
def _correlation(ours: Floats, theirs: Floats, top: int, left: int, down: int, across: int) -> Any:
    """NaN if the cell leaves the overlap, or is plain in both pictures."""
    one_sum = two_sum = both = own = other = np.float32(0)
    for y in range(top, top + _CELL):
        for x in range(left, left + _CELL):
            one = ours[unsigned(y), unsigned(x)]
            two = theirs[unsigned(y + down), unsigned(x + across)]
            one_sum, two_sum = one_sum + one, two_sum + two
            both, own, other = both + one * two, own + one * one, other + two * two
    count = _CELL**2
    first, second = own - one_sum**2 / count, other - two_sum**2 / count
    if first < count * _PLAIN**2 and second < count * _PLAIN**2:
        return np.nan
    return (both - one_sum * two_sum / count) / np.sqrt(first * second + 1)
