"""The kernels of affinity propagation (Frey and Dueck, 2007), on rows sorted by distance.

They give the result of dense propagation, but keep messages for a prefix of each row only.
Off the diagonal, a(i,k) <= 0. So the scan of row i for its two largest a + s can stop at the first
s(i,k) below the second. An edge that no scan has reached has never had a positive responsibility,
so its messages have a closed form:

    r(i,k) = gain * s(i,k) - idle_responsibility[i]        a(i,k) = idle_availability[k]

where the gain is the damped sum of ones, and the others are damped sums kept per point.
"""

from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask
from exempla._base.jit import kernel, unsigned
from exempla.cluster.graph import Graph

# Availabilities decay to this and not to zero, since subnormal numbers are slow on many processors.
_NEARLY_ZERO = -1e-36


class Points(NamedTuple):
    """The state of propagation that is not on the edges. Each array is (n_points,)."""

    weights: Floats
    preferences: Floats
    own_responsibility: Floats
    own_availability: Floats
    idle_responsibility: Floats
    idle_availability: Floats
    support: Floats  # r(k,k) plus the positive r(i,k), as of the last iteration.
    is_exemplar: Mask


class Edges(NamedTuple):
    """The messages in a band of rows. The first two are (n_edges,), the next two (n_rows,)."""

    responsibility: Floats
    availability: Floats  # One update behind. It catches up as its row is next scanned.
    reached: Ints  # The length of each row's prefix.
    is_short: Mask
    votes: Floats  # For every point k, the band's positive r(i,k) in this iteration.


# One instruction each. The built-ins take several, to treat NaN, which cannot occur.
@kernel
def _larger(first: float, second: float) -> float:
    return first if first > second else second


@kernel
def _smaller(first: float, second: float) -> float:
    return first if first < second else second


@kernel
def update_band(
    points: Points,
    edges: Edges,
    graph: Graph,
    first: int,
    horizons: Floats,
    damping: float,
    gain: float,
    resumed: bool,
) -> bool:
    """Update the responsibilities of points `first` onwards, and return whether a row was short.

    A row holds every edge nearer than its horizon. A row whose scan needs more is marked as short,
    to be lengthened and finished by a call with `resumed` set.
    """
    offsets, targets, distances = graph
    responsibility, availability, reached, is_short, votes = edges
    weights, preferences, own_responsibility, own_availability = points[:4]
    idle_responsibility, idle_availability, support = points[4:7]
    fresh = 1 - damping
    catch_up = 0.0 if resumed else fresh
    one, any_short = unsigned(1), False
    for row in range(len(reached)):
        if resumed and not is_short[row]:
            continue
        point = first + row
        start, end = unsigned(offsets[row]), unsigned(offsets[row + 1])
        stop = start + unsigned(reached[row])
        scale, own_score = -weights[point], preferences[point] + own_availability[point]
        best, second = own_score, -np.inf
        for edge in range(start, stop):
            offer = support[np.uint32(targets[edge])] - _larger(responsibility[edge], 0.0)
            availability[edge] = (1 - catch_up) * availability[edge] + catch_up * _smaller(
                offer, _NEARLY_ZERO
            )
            score = availability[edge] + scale * distances[edge]
            best, second = _larger(score, best), _larger(_smaller(score, best), second)
        while stop < end and scale * distances[stop] > second:
            similarity = scale * distances[stop]
            availability[stop] = idle_availability[targets[stop]]
            responsibility[stop] = gain * similarity - idle_responsibility[point]
            score = availability[stop] + similarity
            best, second = _larger(score, best), _larger(_smaller(score, best), second)
            stop += one
        reached[row] = stop - start
        is_short[row] = stop == end and scale * horizons[row] > second
        if is_short[row]:
            any_short = True
            continue

        for edge in range(start, stop):
            similarity = scale * distances[edge]
            rival = second if availability[edge] + similarity == best else best
            responsibility[edge] = damping * responsibility[edge] + fresh * (similarity - rival)
        for edge in range(start, stop):
            votes[np.uint32(targets[edge])] += _larger(responsibility[edge], 0.0)
        own = preferences[point] - (second if own_score == best else best)
        own_responsibility[point] = damping * own_responsibility[point] + fresh * own
        idle_responsibility[point] = damping * idle_responsibility[point] + fresh * best
    return any_short


@kernel
def update_points(points: Points, votes_by_band: Floats, damping: float) -> tuple[int, int]:
    """End an iteration. Return the number of exemplars, and of points that changed sides."""
    fresh, exemplars, changes = 1 - damping, 0, 0
    for point in range(len(points.support)):
        votes = 0.0
        for band in range(len(votes_by_band)):
            votes += votes_by_band[band, point]
            votes_by_band[band, point] = 0
        support = points.own_responsibility[point] + votes
        points.support[point] = support
        points.own_availability[point] = damping * points.own_availability[point] + fresh * votes
        idle = damping * points.idle_availability[point] + fresh * min(support, _NEARLY_ZERO)
        points.idle_availability[point] = idle
        is_exemplar = points.own_availability[point] + points.own_responsibility[point] > 0
        exemplars += is_exemplar
        changes += is_exemplar != points.is_exemplar[point]
        points.is_exemplar[point] = is_exemplar
    return exemplars, changes
