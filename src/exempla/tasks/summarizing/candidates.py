"""What is known of a collection's photos when exemplars are chosen among them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, indices_where
from exempla.cluster.graph import grouped
from exempla.cluster.problem import Problem
from exempla.cluster.spaces import space_of
from exempla.features import Embedder, index_key
from exempla.matching.bursts import find_bursts
from exempla.tasks.best_shot import Judge
from exempla.tasks.roll import Roll


class Candidates:
    """Photos go by their positions in the collection, and masks are (n_photos,).

    Bursts are found when it is made. `shot_of` has for each photo the best shot of its burst, or
    if it is in none, its original. There is no `judge` of photos that were not read.
    """

    def __init__(self, roll: Roll, vectors: Floats) -> None:
        self.roll, self.collection, self.original_of = roll, roll.collection, roll.original_of
        self.vectors, self.space = vectors, space_of(vectors)
        self.shot_of, self.judge, self._embedder_key = self.original_of, None, ""
        if embedder := self.collection.embedder:
            self.judge = judge = Judge(self.collection, self.original_of, embedder)
            self._embedder_key = index_key(embedder)
            if embedder.looks_for_bursts:
                self.shot_of = self.remembered("bursts", lambda: self._best_shots(judge, embedder))

    def remembered(self, name: str, compute: Callable[[], Any], *inputs: Any) -> Any:
        known = self._embedder_key, self.original_of, self.shot_of, self.roll.is_suspect
        return self.collection.remembered.array(compute, name, *known, *inputs)

    def problem(self, points: Ints, kept: Mask, barred: Mask) -> Problem:
        """Over these photos, which are in rising order. The masks are (n_points,)."""
        is_all = len(points) == self.space.size
        space = self.space if is_all else space_of(self.vectors[points])
        return Problem.of(space, keep=kept, never=barred)

    def _best_shots(self, judge: Judge, embedder: Embedder) -> Ints:
        self.collection.cache.progress("Looking for bursts")
        shots, features = self.original_of.copy(), self.collection.features
        originals = np.unique(self.original_of[~self.roll.is_clutter])
        pictures = features if len(originals) == len(features) else features.subset(originals)
        leaders = find_bursts(pictures, embedder)
        offsets, order = grouped(leaders, len(leaders))
        bursts = [
            originals[order[offsets[at] : offsets[at + 1]]]
            for at in indices_where(np.diff(offsets) > 1)
        ]
        for takes, (best_first, _) in zip(bursts, judge.ranked(bursts), strict=True):
            shots[takes] = best_first[0]
        return np.asarray(shots[self.original_of])


def one_each(photos: Ints, unit_of: Ints) -> Ints:
    """Of the photos with one value in `unit_of`, the first only. They come in rising order."""
    return np.sort(photos[np.unique(unit_of[photos], return_index=True)[1]])
