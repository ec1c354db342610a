"""What capture time and place add to the odds of one scene: too little to overrule the pixels."""

from typing import Any

import numpy as np

from exempla.arrays import Floats, Ints

_KILOMETRES_PER_DEGREE = 111.2


def hinted_odds(captures: Any, pairs: Ints) -> Floats:
    """Another day says nothing, since people go back. Nor does a missing tag."""
    first, second = captures[pairs[:, 0]], captures[pairs[:, 1]]
    seconds = np.abs((first["taken"] - second["taken"]) / np.timedelta64(1, "s"))
    north, east = (first["place"] - second["place"]).T
    east = ((east + 180) % 360 - 180) * np.cos(np.radians(first["place"][:, 0]))
    kilometres = _KILOMETRES_PER_DEGREE * np.hypot(north, east)
    soon = np.interp(np.log1p(seconds), np.log1p([15, 300]), [1, 0])
    near = np.interp(np.log1p(kilometres), np.log1p([0.05, 1, 20]), [0.3, 0, -4])
    return np.asarray(np.nan_to_num(soon) + np.nan_to_num(near))
