"""Tell matches on a scene from those on what was laid over it: a watermark, a stamp or a frame.

The marks of an overlay fit one shift exactly, with no tilt. So do two takes from a tripod, but then
the rest of the two pictures agrees under that shift as well.
"""

import numpy as np

from exempla.arrays import Floats, Ints
from exempla.jit import kernel
from exempla.matching.alignment import Miniature, cell_correlations, frame_map, laid_over
from exempla.matching.geometry import Matches

_EXACT = 0.7  # Pixels by which the same mark may be found in another place.
_NEAR = 3.0  # The same, for a keypoint that also takes in what lies behind the mark.
_FEWEST = 4  # Matches that must share a shift.
_TRIED = 40  # Matches whose pairs propose a shift.
_AGREEING = 0.5  # A correlation.


def without_overlays(matches: Matches, first: Miniature, second: Miniature) -> Matches:
    in_place = np.abs(matches.ends - matches.starts) < _NEAR
    if in_place.any() and not _agree(1, 0, first, second):
        matches = matches.only(~in_place)
    # Pictures of other shapes move and scale an overlay, and a repeated one has many shifts.
    scale = _commonest_scale(matches.starts, matches.ends)
    shifts = matches.ends - scale * matches.starts
    company = np.zeros(len(shifts), np.int32)
    _count_company(shifts, company)
    is_exact = company >= _FEWEST
    if 3 * is_exact.sum() <= len(shifts) or _agree(scale, shifts[company.argmax()], first, second):
        return matches
    return matches.only(np.abs(shifts[:, None] - shifts[is_exact]).min(axis=1) > _NEAR)


def _agree(scale: complex, offset: complex, first: Miniature, second: Miniature) -> bool:
    """In their detail, and also in their broad light and shade, which lettering leaves alone."""
    mapping = frame_map(complex(scale), complex(offset), first, second)
    cells = cell_correlations(first, second, mapping, play=1)
    if not len(cells) or np.median(cells) < _AGREEING:
        return False
    theirs = laid_over(second.levels, first.levels.shape, mapping)
    overlap = ~np.isnan(theirs)
    (own, both), (_, other) = np.cov(first.levels[overlap], theirs[overlap])
    return bool(both > _AGREEING * np.sqrt(own * other))


@kernel
def _commonest_scale(starts: Floats, ends: Floats) -> complex:
    """Of the untilted shifts that two matches give, the scale of the one that most others fit."""
    best, most, step = 1 + 0j, 0, 1 + len(starts) // _TRIED
    for one in range(0, len(starts), step):
        for other in range(one + step, len(starts), step):
            before, after = starts[other] - starts[one], ends[other] - ends[one]
            if abs(before) < 15:
                continue
            scale = complex(after / before)  # It may turn by right angles.
            scale = scale.real + 0j if abs(scale.real) > abs(scale.imag) else scale.imag * 1j
            if abs(scale * before - after) > _EXACT:
                continue
            offset, count = ends[one] - scale * starts[one], 0
            for match in range(len(starts)):
                miss = scale * starts[match] + offset - ends[match]
                count += miss.real**2 + miss.imag**2 < _EXACT**2
            if count > most:
                best, most = scale, count
    return best


@kernel
def _count_company(shifts: Floats, company: Ints) -> None:
    for one in range(len(shifts)):
        for other in range(len(shifts)):
            gap = shifts[one] - shifts[other]
            company[one] += gap.real**2 + gap.imag**2 < _EXACT**2
