"""What a JPEG's quantisation says of its kinship with another version of its picture.

JPEG rounds each block's frequencies to whole steps. Its source therefore differs from it by
anything up to half a step, evenly. What was made from it with care differs by far less, and any
other version often differs by more.
"""

from enum import Enum, auto

import numpy as np
from PIL import Image

from exempla._base.arrays import Floats
from exempla.copies.changes import resized_like
from exempla.photos.picture import Picture, as_stored

_MOST_BLOCKS = 2000
_LEAST_STEP = 3  # Smaller steps drown in the rounding of the pixels.
_FEWEST_BLOCKS, _FEWEST = 20, 300  # That must have a frequency, and frequencies in all.
_CLOSE = 0.2  # A median error, in steps. A source's is a quarter.
_CLOSE_JPEG = 0.14  # A JPEG of the same size can be less, as it lies on steps of its own.
_STRAYS = 0.06  # The share of a source's errors that rounding may carry past half a step.
_WAVES = np.cos(np.pi * np.outer(np.arange(8), np.arange(8) + 0.5) / 8) / 2
_WAVES[0] /= np.sqrt(2)


class Kin(Enum):
    SOURCE = auto()
    DESCENDANT = auto()
    OTHER = auto()
    UNKNOWN = auto()


def kin_to(jpeg: Picture, other: Picture) -> Kin:
    """What `other` is to `jpeg`. That must be a JPEG, decoded in full."""
    if not jpeg.encoding.steps or jpeg.grey.size != jpeg.size:
        return Kin.UNKNOWN
    steps, orientation = np.reshape(jpeg.encoding.steps, (8, 8)).clip(1), jpeg.encoding.orientation
    ours, theirs = (
        _frequencies(as_stored(grey, orientation))
        for grey in (jpeg.grey, resized_like(other.grey, jpeg.grey))
    )
    # Where JPEG left nothing, even its source has little. Clipped blocks are off the steps.
    rounded = ours / steps
    is_telling = (np.abs(rounded) > 0.5) & (steps >= _LEAST_STEP)
    is_telling &= (np.abs(rounded - rounded.round()) * steps < 1.5).all(axis=(1, 2))[:, None, None]
    is_telling &= is_telling.sum(axis=0) >= _FEWEST_BLOCKS
    is_telling[:, 0, 0] = False
    if is_telling.sum() < _FEWEST:
        return Kin.UNKNOWN
    if other.size[0] > jpeg.size[0]:  # A filter weakens each frequency by some factor.
        gains = (ours * theirs).sum(axis=0) / (np.square(ours).sum(axis=0) + 1)
        theirs = theirs / gains.clip(0.3, 2)
    is_twin = other.encoding.steps and other.size == jpeg.size
    errors = np.abs(ours - theirs)
    if np.median((errors / steps)[is_telling]) < (_CLOSE_JPEG if is_twin else _CLOSE):
        return Kin.DESCENDANT
    beyond = (errors > steps / 2 + 0.6)[is_telling].mean()
    return Kin.SOURCE if beyond < _STRAYS else Kin.OTHER


def _frequencies(grey: Image.Image) -> Floats:
    """(n_blocks, 8, 8): the cosine transform of the whole blocks, or of some from all over."""
    rows, columns = grey.height // 8, grey.width // 8
    levels = np.asarray(grey)[: 8 * rows, : 8 * columns]
    blocks = levels.reshape(rows, 8, columns, 8).swapaxes(1, 2).reshape(-1, 8, 8)
    return np.asarray(_WAVES @ (blocks[:: 1 + len(blocks) // _MOST_BLOCKS] - 128.0) @ _WAVES.T)
