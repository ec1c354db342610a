"""Find the photos that may lie on their side, which DINOv2 would not match with their scene."""

import numpy as np

from exempla.arrays import Floats, Ints
from exempla.cluster.graph import everyone, where
from exempla.cluster.neighbours import neighbours_among
from exempla.cluster.spaces import space_of
from exempla.features.dinov2 import Dinov2, Patches, SideGlances
from exempla.matching import Pictures
from exempla.matching.shortlist import MOST_EXACT, cosines, shortlist

_AT_HOME = 0.85  # A photo with a neighbour this near needs no turn.
_LEAST = 0.5
_GLANCE_LOSS = 0.05  # What a glance's cosine may fall short of a full look's.


def with_turned(pictures: Pictures) -> tuple[Pictures, Ints]:
    """The pictures, then turned ones that may have nearer neighbours, and whose each is."""
    owners = everyone(len(pictures))
    if len(pictures) < 2:
        return pictures, owners
    vectors = pictures.table(Dinov2())
    pairs, nearest = shortlist(vectors, 1)
    own = np.where(nearest >= 0, cosines(vectors, pairs)[nearest], -1).max(axis=1)
    if not len(lonely := where(own < _AT_HOME)):
        return pictures, owners
    pictures.derive(SideGlances(), lonely)
    glances = pictures.subset(lonely).table(SideGlances()).reshape(2 * len(lonely), -1)
    glanced = _best_cosines(glances, np.repeat(lonely, 2), vectors).reshape(-1, 2)
    is_promising = glanced.max(axis=1) + _GLANCE_LOSS > own[lonely].clip(_LEAST)
    if not len(tried := lonely[is_promising]):
        return pictures, owners
    turned = pictures.turned(tried, SideGlances.TURNS[glanced[is_promising].argmax(axis=1)])
    for extractor in (Dinov2(), Patches()):
        turned.derive(extractor, everyone(len(tried)))
    return pictures.joined(turned), np.concatenate([owners, tried])


def _best_cosines(probes: Floats, owners: Ints, vectors: Floats) -> Floats:
    """For each probe, with the nearest of `vectors` that is not its owner's."""
    space, size = space_of(np.concatenate([vectors, probes])), len(vectors)
    rows, rng = size + everyone(len(probes)), np.random.default_rng(0)
    if size <= MOST_EXACT:
        nearest, distances = space.nearest(rows, everyone(size), 2)
    else:
        nearest, distances = neighbours_among(space, everyone(space.size), 12, rng)
        nearest, distances = nearest[size:], distances[size:]
    is_other = (nearest >= 0) & (nearest < size) & (nearest != owners[:, None])
    return np.asarray(np.where(is_other, 1 - np.square(distances) / 2, -1).max(axis=1))
