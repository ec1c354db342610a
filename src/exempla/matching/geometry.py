"""Whether two pictures' keypoints correspond, and lie as in two views of one scene.

A place is a complex number x + iy, so that multiplying by one scales and turns.
"""

from typing import Any, NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask
from exempla._base.jit import kernel
from exempla.matching.hamming import mutual_matches

_RATIO = 0.97
_SUPPORT = 3  # The other matches that must move, turn and grow as one does.
_REACH = 120  # Pixels within which they must lie. From all over, three agree by chance.


class KeypointMatches(NamedTuple):
    """Keypoints that correspond. Each array is (n_matches,)."""

    starts: Any  # Places in the first picture.
    ends: Any  # Places in the second.
    sizes: Floats  # The keypoints' diameters, in pixels.
    changes: Any  # Of size and angle, from the first keypoint to the second.

    def only(self, chosen: Mask) -> KeypointMatches:
        return KeypointMatches(*(values[chosen] for values in self))


def keypoint_matches(ours: Any, theirs: Any) -> KeypointMatches:
    """The keypoints whose descriptors are each other's nearest. Most of these match by chance."""
    if min(len(ours), len(theirs)) <= _SUPPORT:
        ours, theirs = ours[:0], theirs[:0]
    else:
        matched = mutual_matches(ours["code"], theirs["code"], _RATIO)
        # SIFT gives some places twice, with two orientations.
        single = np.unique(ours["place"][matched.first], return_index=True)[1]
        ours, theirs = ours[matched.first[single]], theirs[matched.second[single]]
    sizes = np.sqrt(np.abs(ours["frame"] * theirs["frame"]))
    changes = theirs["frame"] / ours["frame"]
    return KeypointMatches(ours["place"].copy(), theirs["place"].copy(), sizes, changes)


def consistent(matches: KeypointMatches) -> KeypointMatches:
    """The matches that move, turn and grow as several others nearby do.

    This holds locally for any surface, so depth and moving people do not break it as they would
    one homography.
    """
    support = np.zeros(len(matches.starts), np.int32)
    _count_support(matches.starts, matches.ends, matches.changes, support)
    return matches.only(support == _SUPPORT)


def on_one_plane(matches: KeypointMatches) -> int:
    """How many fit one homography, beyond the four that always do."""
    import cv2

    if len(matches.starts) < 6:
        return 0
    starts, ends = points_of(matches.starts), points_of(matches.ends)
    homography, fits = cv2.findHomography(starts, ends, cv2.USAC_FAST, 2.5, maxIters=200)
    return 0 if homography is None else max(int(fits.sum()) - 4, 0)


def points_of(places: Any) -> Floats:
    """From complex places to (n, 2), as OpenCV takes them."""
    return np.stack([places.real, places.imag], axis=1).astype(np.float32)


@kernel
def _count_support(starts: Floats, ends: Floats, changes: Floats, support: Ints) -> None:
    """Counting stops at `_SUPPORT`."""
    for match in range(len(starts)):
        change = changes[match]
        for other in range(len(starts)):
            if _square(change - changes[other]) >= 0.5**2 * _square(change):
                continue
            before, after = starts[other] - starts[match], ends[other] - ends[match]
            slack = 0.35**2 * _square(after)
            support[match] += (
                (3**2 < _square(before) < _REACH**2)
                & (_square(change * before - after) < slack)
                & (_square(changes[other] * before - after) < slack)
            )
            if support[match] == _SUPPORT:
                break


@kernel
def _square(value: complex) -> float:
    return value.real * value.real + value.imag * value.imag
