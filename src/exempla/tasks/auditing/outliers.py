"""How far each photo lies from the others of its kind."""

from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask
from exempla.tasks.auditing.classes import class_members
from exempla.tasks.auditing.votes import Neighbours

_SAMPLED = 2000  # Of a class, for its centre.
_FEWEST = 5  # A smaller class has no centre to speak of.
_MISFILED = 1.1  # Times the distance, for a photo that is also under a wrong label.
_AT_ONCE = 20_000


class Remoteness(NamedTuple):
    """Each is (n_photos,), in steps from the median to the upper quartile, and 0 at the median."""

    score: Floats  # From its class's centre, or with no labels from its neighbours.
    isolation: Floats  # From both. A class may have several parts, all far from its centre.


def remoteness(
    vectors: Floats, neighbours: Neighbours, classes: Ints, is_misfiled: Mask
) -> Remoteness:
    """`classes` is (n_photos,): the label that each should have, or -1."""
    is_there = neighbours.photos >= 0
    near = neighbours.distances.sum(axis=1, where=is_there) / is_there.sum(axis=1).clip(1)
    central = near.copy()
    for members in class_members(classes):
        if len(members) >= _FEWEST:
            centre = vectors[members[:: 1 + len(members) // _SAMPLED]].mean(axis=0)
            for rows in np.array_split(members, 1 + len(members) // _AT_ONCE):
                central[rows] = np.linalg.norm(vectors[rows] - centre, axis=1)
    return Remoteness(
        _scaled(central * np.where(is_misfiled, _MISFILED, 1)), _scaled(central + near)
    )


def _scaled(values: Floats) -> Floats:
    median, upper = np.percentile(values, [50, 75])
    # Where nearly all are equally far, a hair's breadth would be many steps.
    return np.asarray((values - median) / max(upper - median, 0.03 * median, 1e-30))
