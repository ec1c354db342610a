"""Farthest-first traversal (Gonzalez, 1985), the baseline of the FSAP paper."""

import numpy as np

from exempla._base.arrays import Ints, Mask, all_indices, indices_where
from exempla._base.threads import in_threads
from exempla.cluster.problem import Clustering, Merged, Problem, out_of_reach

_RUNS_AT_ONCE = 4  # The height of a tile of distances, so that four runs cost as much as one.


def kcenters(problem: Problem, count: int, runs: int = 10, seed: int = 0) -> Clustering:
    """Of several runs, the one with the smallest largest distance."""
    return min(kcenters_runs(problem, count, runs, seed), key=lambda run: run.distances.max())


def kcenters_runs(problem: Problem, count: int, runs: int, seed: int = 0) -> list[Clustering]:
    """Each run starts at the kept points or a random one, and adds the farthest point in turn."""
    problem.check_count(count)
    merged = Merged(problem)
    distinct, wanted = merged.problem, merged.count_for(count)
    space, points = distinct.space, all_indices(distinct.space.size)
    if distinct.keep.any():
        starts = indices_where(distinct.keep)[None]
    else:
        allowed = indices_where(~distinct.never)
        starts = np.random.default_rng(seed).permutation(allowed)[:runs, None]
    measure = space.towards(points) if space.symmetric else lambda new: space.block(points, new).T

    def traverse(first: int) -> list[Ints]:
        """A few runs side by side. Each goes past the count if some point has no link yet."""
        given = starts[first : first + _RUNS_AT_ONCE]
        chosen, unlinked, runs = list[Ints](), list[Mask](), np.arange(len(given))
        gaps = np.tile(np.where(distinct.never, -1, np.inf).astype(space.dtype), (len(given), 1))
        farthest = given[:, 0]
        while len(chosen) < wanted or unlinked[-1].all():
            chosen.append(
                given[:, len(chosen)].copy() if len(chosen) < given.shape[1] else farthest
            )
            np.minimum(gaps, measure(chosen[-1])[: len(given), : space.size], out=gaps)
            gaps[runs, chosen[-1]] = -1
            farthest = gaps.argmax(axis=1).astype(np.int32)
            unlinked.append(gaps[runs, farthest] == np.inf)
        return list(np.transpose(chosen)[~unlinked[-1]])

    worthwhile = space.repays_threads(
        space.size * wanted * len(starts), wanted * len(starts) // _RUNS_AT_ONCE
    )
    batches = in_threads(traverse, range(0, len(starts), _RUNS_AT_ONCE), worthwhile=worthwhile)
    found = [distinct.assign(exemplars) for batch in batches for exemplars in batch]
    if complete := [run for run in found if len(run.exemplars) == wanted]:
        return [merged.unmerge(run, count) for run in complete]
    raise out_of_reach(count, min(len(run.exemplars) for run in found))
