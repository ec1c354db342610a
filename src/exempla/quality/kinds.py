"""What kind of picture each is. Any but a photo needs evidence, so doubt makes it a photo."""

from typing import Any, NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask
from exempla.features.dinov2 import probes
from exempla.photos.encoding import Maker

KINDS = ("photo", "screenshot", "document", "blank", "smear")
REASONS = {
    "screenshot": "A screenshot",
    "document": "A document, such as a receipt, page or slide",
    "blank": "A blank frame: nothing stands out in it",
    "smear": "A smear: no part of it is sharp",
}

_SURE, _POSSIBLE = 0.7, -1.4  # Log odds: two to one, and one to four.
_NOISE_PEAK = 2.5  # The highest spot that noise makes, in multiples of its usual one.
_FAINTEST_SPOT = 3.3  # Levels.
# The strongest corner at full size, as a share of that at a quarter of the size.
_MAY_BE_SMEAR, _SMEAR_BY_PIXELS = 0.95, 0.3


class Classified(NamedTuple):
    """Each array is (n_pictures,)."""

    kinds: Ints  # Positions in `KINDS`.
    is_suspect: Mask  # Whether it may be no photo, whatever its kind.


def classify(structures: Any, makers: Ints, vectors: Floats | None) -> Classified:
    """From `Structure` records, `Maker`s and DINOv2's class tokens.

    Without the tokens it finds blank frames, the worst smears, and screenshots that say so.
    """
    corners = structures["corners"][..., -1].astype(np.float32)
    crispness = corners[:, 0] / (corners[:, 2] + 0.1)
    if vectors is None:
        page = screen = np.full(len(makers), -np.inf)
        smear = np.where(crispness < _SMEAR_BY_PIXELS, np.inf, -np.inf)
    else:
        page, screen = probes.page_log_odds(vectors), probes.screen_log_odds(vectors)
        smear = probes.smear_log_odds(vectors, structures)
    # What a camera took of a screen is a document.
    seems_screenshot = (page > _SURE) & (screen > 0) & (makers != Maker.CAMERA)
    found = {
        "blank": _is_blank(structures),
        "screenshot": seems_screenshot | (makers == Maker.SCREEN),
        "smear": (smear > _SURE) & (crispness < _MAY_BE_SMEAR),
        "document": page > _SURE,
    }
    kinds = np.select(list(found.values()), list(map(KINDS.index, found)))
    return Classified(kinds, (kinds > 0) | (np.maximum(page, smear) > _POSSIBLE))


def _is_blank(structures: Any) -> Mask:
    """No spot rises above the noise at any scale, and at the coarsest there is none at all."""
    usual, _, highest = np.moveaxis(structures["spots"].astype(np.float32), 2, 0)
    above_noise = (highest - _NOISE_PEAK * usual).max(axis=1)
    return np.asarray(np.maximum(above_noise, highest[:, -1]) < _FAINTEST_SPOT)
