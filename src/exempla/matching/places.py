"""What the places of capture say about one scene.

They only ever count against it. Many different pictures share a place or a minute, and a stuck
clock or a scanner gives one time to all.
"""

from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints

_KILOMETRES_PER_DEGREE = 111.2


def place_log_odds(captures: Any, pairs: Ints) -> Floats:
    """(n_pairs,): from 0 within a kilometre, or with a missing tag, to -4 beyond twenty."""
    first, second = captures["place"][pairs[:, 0]], captures["place"][pairs[:, 1]]
    north, east = (first - second).T
    east = ((east + 180) % 360 - 180) * np.cos(np.radians(first[:, 0]))
    kilometres = _KILOMETRES_PER_DEGREE * np.hypot(north, east)
    return np.asarray(np.nan_to_num(np.interp(np.log1p(kilometres), np.log1p([1, 20]), [0, -4])))
