"""Each class by its exemplars, and the classes that get confused."""

from collections.abc import Iterator

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, indices_where
from exempla.cluster.fsap import fsap
from exempla.cluster.graph import grouped
from exempla.cluster.problem import Problem
from exempla.cluster.spaces import space_of
from exempla.cluster.strays import without_strays

_EXEMPLARS, _SAMPLED = 5, 300
_LEAST_SHARE, _MOST_CONFUSIONS = 0.02, 20


def class_members(labels: Ints) -> list[Ints]:
    """For each label from 0, its photos. Those with -1 have none."""
    offsets, order = grouped(1 + labels, int(labels.max()) + 2)
    return np.split(order, offsets[1:-1])[1:]


def class_exemplars(vectors: Floats, labels: Ints, is_sound: Mask) -> Iterator[Ints]:
    """For each label from 0, a few of its sound photos, those of the largest groups first."""
    for members in class_members(labels):
        members = members[is_sound[members]] if is_sound[members].any() else members
        sample = members[:: 1 + len(members) // _SAMPLED]
        problem = Problem.of(space_of(vectors[sample]))
        exemplars = fsap(problem, min(_EXEMPLARS, len(sample)), passes=2).exemplars
        found = problem.assign(without_strays(problem, exemplars, problem.keep)[1])
        yield sample[found.exemplars[np.argsort(-np.bincount(found.labels), kind="stable")]]


def confusions(neighbours: Ints, labels: Ints, is_sound: Mask) -> Iterator[tuple[int, float, int]]:
    """Pairs of classes, the most confused first. `neighbours` is (n_photos, n_neighbours).

    Each is the photo with most neighbours in the other class, the share of its class's neighbours
    that are there, and that other class. Only sound photos count.
    """
    classes, count = np.where(is_sound, labels, -1), int(labels.max()) + 1
    theirs = np.where((neighbours >= 0) & (classes >= 0)[:, None], classes[neighbours], -1)
    photos, places = np.nonzero((theirs >= 0) & (theirs != classes[:, None]))
    pairs = classes[photos].astype(np.int64) * count + theirs[photos, places]
    codes, links = np.unique(pairs, return_counts=True)
    sizes = np.bincount(classes[indices_where(classes >= 0)], minlength=count)
    # The photos of a class that is smaller than their lists must have neighbours elsewhere.
    shares = links / (sizes[codes // count] * neighbours.shape[1])
    shares[sizes[codes // count] <= neighbours.shape[1]] = 0
    for at in np.argsort(-shares, kind="stable")[:_MOST_CONFUSIONS]:
        if shares[at] >= _LEAST_SHARE:
            deepest = np.bincount(photos[pairs == codes[at]]).argmax()
            yield int(deepest), float(shares[at]), int(codes[at] % count)
