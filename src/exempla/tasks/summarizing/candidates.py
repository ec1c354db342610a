"""What is known of a collection's photos when exemplars are chosen among them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, indices_where
from exempla.cluster.graph import grouped
from exempla.cluster.problem import Problem
from exempla.cluster.spaces import space_of
from exempla.features import Embedder, index_key
from exempla.features.dinov2 import is_dinov2
from exempla.matching.bursts import find_bursts
from exempla.matching.texts import parted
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
        relevance = self.collection.relevance
        self.relevance = np.ones(len(vectors)) if relevance is None else relevance.astype(float)
        self.are_dinov2 = is_dinov2(self.collection.embedder)
        if embedder := self.collection.embedder:
            self.judge = judge = Judge(roll, embedder)
            self._embedder_key = index_key(embedder)
            self.shot_of = self.remembered(
                "bursts", lambda: self._best_shots(judge, embedder), roll.edits
            )

    def remembered(self, name: str, compute: Callable[[], Any], *inputs: Any) -> Any:
        known = self._embedder_key, self.original_of, self.shot_of, self.roll.is_suspect
        return self.collection.remembered.array(compute, name, *known, *inputs)

    def problem(self, points: Ints, kept: Mask, barred: Mask) -> Problem:
        """Over these photos, which are in rising order. The masks are (n_points,)."""
        vectors = self.vectors if len(points) == len(self.vectors) else self.vectors[points]
        # DINOv2's distances level off between subjects. Squared, a small subject's count for more.
        space = space_of(vectors, "sqeuclidean" if self.are_dinov2 else "euclidean")
        return Problem.of(space, weights=self.relevance[points], keep=kept, never=barred)

    def _best_shots(self, judge: Judge, embedder: Embedder) -> Ints:
        self.collection.cache.progress("Looking for bursts")
        shots, features = self.original_of.copy(), self.collection.features
        originals = np.unique(self.original_of[~self.roll.is_clutter])
        if embedder.looks_for_bursts:
            pictures = features if len(originals) == len(features) else features.subset(originals)
            shots[originals] = originals[find_bursts(pictures, embedder)]
        labels = self.roll.with_edits(shots[self.original_of])[originals]
        if (texts := self.collection.text_numbers) is not None:
            labels = parted(labels, texts[originals])
        offsets, order = grouped(labels, len(shots))
        bursts = [
            originals[order[offsets[at] : offsets[at + 1]]]
            for at in indices_where(np.diff(offsets) > 1)
        ]
        # Most bursts get no pick, so a look at their files in full would be wasted.
        for takes, ranked in zip(bursts, judge.ranked(bursts, closely=False), strict=True):
            shots[takes] = ranked.photos[0]
        return np.asarray(shots[self.original_of])


def one_each(photos: Ints, unit_of: Ints) -> Ints:
    """Of the photos with one value in `unit_of`, the first only. They come in rising order."""
    return np.sort(photos[np.unique(unit_of[photos], return_index=True)[1]])
