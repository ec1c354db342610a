"""What the places of capture say about one scene.

They only ever count against it. Many different pictures share a place or a minute, and a stuck
clock or a scanner gives one time to all.
"""

from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla.photos.gazetteer import kilometres_between


def place_log_odds(captures: Any, pairs: Ints) -> Floats:
    """(n_pairs,): from 0 within a kilometre, or with a missing tag, to -4 beyond twenty."""
    apart = kilometres_between(*captures["place"][pairs.T])
    return np.asarray(np.nan_to_num(np.interp(np.log1p(apart), np.log1p([1, 20]), [0, -4])))
