"""Whether anything but resampling and compression tells two pictures apart.

Those two leave differences all over a picture, and larger ones where it has more contrast. Another
figure, a closed eye or a bird leaves a larger one in a few blocks than in others of like contrast.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from exempla._base.arrays import Floats, Pixels

_FILTERS = [each for each in Image.Resampling if each != Image.Resampling.HAMMING]
_TRIED_ROWS = 48
_BLOCK = 8
_CONTRASTS = np.array([4, 8, 16, 32, 64, 128])  # Levels. They part the blocks into classes.
_FEWEST_ALIKE = 30  # Blocks that a class needs, to say what is usual in it.
_FITTED_PIXELS = 20_000


class _Tolerance(NamedTuple):
    """A block may differ by `levels` and `share` of its contrast, and by less if others do."""

    blur: float  # Pixels.
    levels: float
    share: float
    times_usual: float
    always: float  # Levels that are never a change.


_LUMA = _Tolerance(blur=1.1, levels=7, share=0.15, times_usual=2.7, always=3.5)
_CHROMA = _Tolerance(blur=2.5, levels=10, share=0.3, times_usual=2.5, always=5)
_ROUNDING = 1.2  # Levels.
_MOST_DRIFT = 2.5  # Levels over the whole picture.


def change_between(first: Image.Image, second: Image.Image, *, resampled: bool = False) -> float:
    """The largest difference as a multiple of what a copy may have, at the smaller one's size.

    Two of one size must agree pixel for pixel, unless they have been `resampled` to that size.
    """
    small, large = sorted((first, second), key=lambda image: image.width * image.height)
    resampled |= small.size != large.size
    large = resized_like(large, small)
    planes = zip(_planes(small), _planes(large), strict=True)
    worst = 0.0
    for (ours, theirs), tolerance in zip(planes, (_LUMA, _CHROMA, _CHROMA), strict=True):
        worst = max(worst, _change(ours, theirs, tolerance, resampled))
        if worst > 1:
            break
    return worst


def resized_like(image: Image.Image, model: Image.Image) -> Image.Image:
    """At the size of `model`, by whichever of the usual filters comes nearest to it."""
    import cv2

    if image.size == model.size:
        return image
    # Pillow's filters are slow, so all are tried on the band of rows that has most detail.
    wanted, rows = np.asarray(model), min(_TRIED_ROWS, model.height)
    tops = range(0, model.height - rows + 1, rows)
    top = max(tops, key=lambda at: cv2.norm(wanted[at : at + rows - 1], wanted[at + 1 : at + rows]))
    scale = image.height / model.height
    box = 0, top * scale, image.width, min((top + rows) * scale, image.height)
    wholes, factor = [cv2.resize(np.asarray(image), model.size)], round(scale)
    if factor > 1 and model.size == tuple(math.ceil(side / factor) for side in image.size):
        wholes.append(np.asarray(image.reduce(factor)))
    bands = [np.asarray(image.resize((model.width, rows), each, box)) for each in _FILTERS]
    bands += [whole[top : top + rows] for whole in wholes]
    best = int(np.argmin([cv2.norm(band, wanted[top : top + rows]) for band in bands]))
    if best < len(_FILTERS):
        return image.resize(model.size, _FILTERS[best])
    return Image.fromarray(wholes[best - len(_FILTERS)])


def _planes(image: Image.Image) -> Sequence[Any]:
    import cv2

    return cv2.split(cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2YCrCb))


def _change(ours: Pixels, theirs: Pixels, tolerance: _Tolerance, resampled: bool) -> float:
    import cv2

    def blurred(levels: Floats) -> Floats:
        return np.asarray(cv2.GaussianBlur(levels, (0, 0), tolerance.blur))

    gaps = blurred(cv2.subtract(ours, theirs, dtype=cv2.CV_32F))
    drift = abs(float(gaps.mean()))
    if resampled and min(gaps.shape) > _BLOCK:
        _remove_resampling(gaps, blurred(theirs.astype(np.float32)))
    peaks = _block_maxima(np.abs(gaps, out=gaps))
    # The lower of the two, so that a new mark in a plain place cannot excuse itself.
    contrasts = np.minimum(_contrasts(ours), _contrasts(theirs))
    usual = _usual(peaks, contrasts)
    # Where nearly every pixel is the same, nothing was compressed, and any mark is a change.
    always = min(tolerance.always, _ROUNDING + 100 * float(peaks.mean()))
    allowed = np.minimum(
        tolerance.levels + tolerance.share * contrasts,
        always + tolerance.times_usual * usual,
    )
    return max(float((peaks / allowed).max()), drift / _MOST_DRIFT)


def _remove_resampling(gaps: Floats, levels: Floats) -> None:
    """Take from `gaps` what another filter explains: some blur, and a shift by part of a pixel."""
    import cv2

    def terms() -> Iterator[Floats]:
        """One at a time, since each is as large as the picture."""
        for axis in (0, 1):
            slope = cv2.Sobel(levels, -1, axis, 1 - axis, ksize=1, scale=0.5)
            along = np.linspace(-1, 1, gaps.shape[axis], dtype=np.float32)
            yield from (slope, slope * np.expand_dims(along, 1 - axis))
        yield (bend := cv2.Laplacian(levels, -1))
        yield cv2.Laplacian(bend, -1)

    step = max(1, int(np.sqrt(gaps.size / _FITTED_PIXELS)))
    sampled = np.stack([term[::step, ::step].astype(float).ravel() for term in terms()])
    weights = np.linalg.lstsq(sampled @ sampled.T, sampled @ gaps[::step, ::step].ravel())[0]
    for weight, term in zip(weights.clip(-0.8, 0.8).tolist(), terms(), strict=True):
        cv2.scaleAdd(term, -weight, gaps, gaps)


def _block_maxima(levels: Floats | Pixels) -> Floats:
    import cv2

    square = np.ones((_BLOCK, _BLOCK), np.uint8)
    return np.asarray(cv2.dilate(levels, square, anchor=(0, 0))[::_BLOCK, ::_BLOCK], np.float32)


def _contrasts(levels: Pixels) -> Floats:
    """The range of levels in each block and those around it, as far as an edge can ring."""
    import cv2

    highs, lows = (cv2.dilate(_block_maxima(each), None) for each in (levels, 255 - levels))
    return np.asarray(highs + lows - 255)


def _usual(peaks: Floats, contrasts: Floats) -> Floats:
    """For each block, the difference that most blocks of its contrast stay under."""
    classes, usual = np.digitize(contrasts, _CONTRASTS), np.empty_like(peaks)
    for number in np.unique(classes):
        # A class with few blocks is widened, so that a change cannot make up most of it.
        gaps = np.abs(classes - number)
        reach = np.searchsorted(np.bincount(gaps.ravel()).cumsum(), _FEWEST_ALIKE)
        usual[classes == number] = np.quantile(peaks[gaps <= reach], 0.75)
    return usual
