"""Tell matches on a scene from those on what was laid over it: a watermark, a stamp or a frame.

The marks of an overlay fit one shift exactly. When a camera moves, the shifts vary smoothly across
the frame. Two takes from a tripod do fit one shift, but then the rest of the two pictures agrees
under that shift as well.
"""

from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask
from exempla._base.jit import kernel
from exempla.matching.alignment import Miniature, cell_correlations, frame_map, laid_over
from exempla.matching.geometry import KeypointMatches, consistent

# Distances are in pixels of the thumbnails.
_EXACT = 0.7  # By which two matches may miss one untilted shift.
_SAME, _SIMILAR = 1.0, 8.0  # Between two shifts.
_SAME_SHARE = 0.8  # Of the similar shifts. On an overlay it is near 1, and in a pan under 0.6.
_NEAR = 3.0  # By which a keypoint moves if it also takes in what lies behind the mark.
_BESIDE = 10  # From a mark, within which a keypoint describes the mark too.
_FEWEST = 4  # Matches that must share a shift.
_TRIED = 40  # Matches whose pairs propose a shift.
_AGREEING = 0.5  # A correlation.


def scene_matches(matches: KeypointMatches, first: Miniature, second: Miniature) -> KeypointMatches:
    """The `consistent` matches that owe nothing to an overlay.

    Matches on a mark lend support to chance matches around it, so support is counted again once
    they are gone.
    """
    found = consistent(matches)
    # Pictures of other shapes move and scale an overlay, and a repeated one has many shifts.
    for scale in (1, _commonest_scale(found.starts, found.ends)):
        shifts, company = _shifts(found, scale), _company(found, scale)
        is_mark = _are_near(shifts, shifts[company >= _FEWEST], _NEAR)
        if 3 * is_mark.sum() > len(shifts):
            if _agree(scale, shifts[company.argmax()], first, second):
                break
            is_shifted_so = _are_near(_shifts(matches, scale), shifts[is_mark], _NEAR)
            is_on_overlay = is_shifted_so | (_company(matches, scale) > 1)
            matches = _away_from(matches.only(~is_on_overlay), found.only(is_mark))
            found = consistent(matches)
    is_mark = np.abs(_shifts(found, 1)) < _NEAR
    if is_mark.any() and not _agree(1, 0, first, second):
        moved = matches.only(np.abs(_shifts(matches, 1)) >= _NEAR)
        found = consistent(_away_from(moved, found.only(is_mark)))
    return found


def _shifts(matches: KeypointMatches, scale: complex) -> Any:
    return matches.ends - scale * matches.starts


def _company(matches: KeypointMatches, scale: complex) -> Ints:
    """For each match, how many have its very shift, or 0 if it lies among shifts that vary."""
    company = np.zeros(len(matches.ends), np.int32)
    _count_company(_shifts(matches, scale), company)
    return company


def _away_from(matches: KeypointMatches, marks: KeypointMatches) -> KeypointMatches:
    is_beside = _are_near(matches.starts, marks.starts, _BESIDE)
    return matches.only(~(is_beside | _are_near(matches.ends, marks.ends, _BESIDE)))


def _are_near(places: Any, others: Any, distance: float) -> Mask:
    """For each of the complex `places`, whether any of the `others` is within this distance."""
    return np.asarray((np.abs(places[:, None] - others) < distance).any(axis=1))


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
        same = similar = 0
        for other in range(len(shifts)):
            gap = shifts[one] - shifts[other]
            same += gap.real**2 + gap.imag**2 < _SAME**2
            similar += gap.real**2 + gap.imag**2 < _SIMILAR**2
        company[one] = same if same >= _SAME_SHARE * similar else 0
