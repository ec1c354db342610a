"""From the odds of pairs to scenes, by sparse affinity propagation.

Every photo of a scene is linked to its centre directly, so a slow pan cannot chain into one.
"""

from collections.abc import Callable

import numpy as np

from exempla.arrays import Floats, Ints
from exempla.cluster.graph import everyone, where
from exempla.cluster.problem import Problem
from exempla.cluster.propagation import Schedule, bands_of, propagate
from exempla.cluster.search import improve
from exempla.cluster.spaces.precomputed import SparseSimilarities
from exempla.matching import Links, Matcher, Pictures
from exempla.matching.shortlist import chance, distinct_pairs, pair_codes

_SCHEDULE = Schedule(damping=0.8, max_iter=200, convergence_iter=12, nudge=1e-3, min_iter=25)
_ODDS_PER_STRICTNESS = 14
_FAINTEST = 0.03  # A smaller chance is no link.
_LARGE = 10  # From this size, a scene may fill its photos' shortlists.
_MOST_ROUNDS = 12


def scene_centres(
    matcher: Matcher,
    pictures: Pictures,
    links: Links,
    hints: Callable[[Ints], Floats],
    strictness: float,
) -> Ints:
    """For each picture, the centre of its scene."""
    bar = _ODDS_PER_STRICTNESS * (strictness - 0.5)
    pairs, odds = links.pairs, links.odds + hints(links.pairs) - bar
    centres = _propagated(len(pictures), pairs, odds)
    # As in FSAP's refinement, photos are offered the centres of the scenes that touch theirs.
    for _ in range(_MOST_ROUNDS):
        sizes = np.bincount(centres, minlength=len(centres))
        touching = centres[pairs[odds > 2]]
        if len(large := where(sizes >= _LARGE)) > 1:
            among = matcher.links(pictures.subset(large))
            touching = np.concatenate([touching, large[among.pairs[among.odds > bar]]])
        offers = _offers(centres, sizes, touching)
        offers = offers[~np.isin(pair_codes(offers), pair_codes(pairs))]
        if not len(offers):
            break
        offered = matcher.odds(pictures, offers) + hints(offers) - bar
        pairs, odds = np.concatenate([pairs, offers]), np.concatenate([odds, offered])
        if not (offered > 0).any():
            break
        centres = _improved(_problem(len(pictures), pairs, odds), np.unique(centres))
    return centres


def _offers(centres: Ints, sizes: Ints, touching: Ints) -> Ints:
    """Pairs of each photo with the centre of the largest larger scene that touches its own."""
    rank = np.argsort(np.argsort(sizes, kind="stable"))
    best = everyone(len(centres))
    for own, other in (touching.T, touching.T[::-1]):
        highest = rank[best]
        np.maximum.at(highest, own, rank[other])
        best = np.argsort(rank)[highest].astype(np.int32)
    offered = where(best[centres] != centres)
    return distinct_pairs(np.stack([offered, best[centres[offered]]], axis=1))[0]


def _problem(size: int, pairs: Ints, odds: Floats) -> Problem:
    """Similarity is the chance of one scene, and the preference is an even chance."""
    from scipy.sparse import csr_array

    chances = chance(odds)
    pairs, chances = pairs[chances > _FAINTEST], chances[chances > _FAINTEST]
    ends = np.concatenate([pairs, pairs[:, ::-1]]).T
    matrix = csr_array((np.tile(chances, 2), tuple(ends)), (size, size))
    return Problem.of(SparseSimilarities(matrix), preference=0.5)


def _propagated(size: int, pairs: Ints, odds: Floats) -> Ints:
    if not (odds > 0).any():
        return everyone(size)
    problem = _problem(size, pairs, odds)
    assert isinstance(problem.space, SparseSimilarities)
    graph = problem.space.graph
    outcome = propagate(bands_of(graph), problem.weights, -problem.prices, _SCHEDULE)
    return _improved(problem, np.unique(graph.cover(outcome.is_exemplar)))


def _improved(problem: Problem, exemplars: Ints) -> Ints:
    """Sure links tie, which propagation alone leaves unsettled."""
    found = improve(problem, exemplars, None, np.random.default_rng(0))
    return found.exemplars[found.labels]
