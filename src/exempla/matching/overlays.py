"""Tell matches on a scene from those on what was laid over it: a watermark, a stamp or a frame.

The marks of an overlay fit one shift exactly, with no tilt. So do two takes from a tripod, but then
the rest of the two pictures agrees under that shift as well.
"""

from typing import Any

import numpy as np

from exempla.arrays import Floats, Ints, Mask
from exempla.jit import kernel
from exempla.matching.alignment import Miniature, cell_correlations, frame_map, laid_over
from exempla.matching.geometry import Matches, consistent

_EXACT = 0.7  # Pixels by which the same mark may be found in another place.
_NEAR = 3.0  # The same, for a keypoint that also takes in what lies behind the mark.
_BESIDE = 10  # Pixels from a mark, within which a keypoint describes the mark too.
_FEWEST = 4  # Matches that must share a shift.
_TRIED = 40  # Matches whose pairs propose a shift.
_AGREEING = 0.5  # A correlation.


def scene_matches(matches: Matches, first: Miniature, second: Miniature) -> Matches:
    """The `consistent` matches that owe nothing to an overlay.

    Matches on a mark lend support to chance matches around it, so support is counted again once
    they are gone.
    """
    found = consistent(matches)
    # Pictures of other shapes move and scale an overlay, and a repeated one has many shifts.
    for scale in (1, _commonest_scale(found.starts, found.ends)):
        shifts, company = _shifts(found, scale)
        is_exact = 3 * (company >= _FEWEST).sum() > len(shifts)
        if is_exact and not _agree(scale, shifts[company.argmax()], first, second):
            matches = _away_from(matches, _shifts(matches, scale)[1] > 1, found.only(company > 1))
            found = consistent(matches)
    if _are_in_place(found).any() and not _agree(1, 0, first, second):
        marks = found.only(_are_in_place(found))
        found = consistent(_away_from(matches, _are_in_place(matches), marks))
    return found


def _are_in_place(matches: Matches) -> Mask:
    return np.asarray(np.abs(matches.ends - matches.starts) < _NEAR)


def _shifts(matches: Matches, scale: complex) -> tuple[Any, Ints]:
    """Each match's shift at this scale, and how many matches have that very shift."""
    shifts, company = matches.ends - scale * matches.starts, np.zeros(len(matches.ends), np.int32)
    _count_company(shifts, company)
    return shifts, company


def _away_from(matches: Matches, are_on_overlay: Mask, marks: Matches) -> Matches:
    """Without those on the overlay, and those beside its `marks` in either picture."""
    for places, marked in ((matches.starts, marks.starts), (matches.ends, marks.ends)):
        are_on_overlay = are_on_overlay | (np.abs(places[:, None] - marked) < _BESIDE).any(axis=1)
    return matches.only(~are_on_overlay)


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
