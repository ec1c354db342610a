"""Scores of rankings and groups against the true scenes.

Each photo that shares its scene ranks all the others. No score gains from the order of ties.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints

_THRESHOLDS = 50


class Curve(NamedTuple):
    thresholds: list[float]
    precision: list[float]
    recall: list[float]

    def precision_at(self, recall: float) -> float:
        return float(np.interp(recall, self.recall, self.precision))


def anar_and_map(dissimilarities: Floats, truth: Ints) -> tuple[float, float]:
    """The scene paper's equation 4, with ranks from 0, and the mean average precision."""
    ranks, precisions = [], []
    for others, relevant in _queries(dissimilarities, truth):
        ahead, level = (np.searchsorted(others, relevant, side) for side in ("left", "right"))
        count = len(relevant)
        excess = ((ahead + level - 1) / 2).sum() - count * (count - 1) / 2
        ranks.append(excess / (len(others) * count))
        precisions.append(np.mean(np.searchsorted(relevant, relevant, "right") / level))
    return float(np.mean(ranks)), float(np.mean(precisions))


def precision_recall(
    dissimilarities: Floats, truth: Ints, thresholds: Floats | None = None
) -> Curve:
    """Equation 5, averaged over photos. One with nothing under a threshold has no precision."""
    if thresholds is None:
        matching = np.concatenate([relevant for _, relevant in _queries(dissimilarities, truth)])
        steps = np.unique(np.quantile(matching, np.linspace(0, 1, _THRESHOLDS)))
        thresholds = np.nextafter(steps, np.inf)
    counts = np.array(
        [
            [np.searchsorted(row, thresholds) for row in (others, relevant)]
            + [np.full(len(thresholds), len(relevant))]
            for others, relevant in _queries(dissimilarities, truth)
        ]
    )
    found, right, wanted = counts.swapaxes(0, 1)
    precision = (right / found.clip(1)).sum(axis=0) / (found > 0).sum(axis=0).clip(1)
    return Curve(thresholds.tolist(), precision.tolist(), (right / wanted).mean(axis=0).tolist())


def bcubed_f1(labels: Ints, truth: Ints) -> float:
    """The harmonic mean of each photo's mean precision and recall (Bagga and Baldwin, 1998)."""

    def sizes(keys: Ints) -> Ints:
        _, inverse, counts = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
        return counts[inverse.ravel()]

    shared = sizes(np.stack([labels, truth], axis=1))
    precision, recall = np.mean(shared / sizes(labels)), np.mean(shared / sizes(truth))
    return float(2 * precision * recall / (precision + recall))


def lost_and_extra(picks: Ints, truth: Ints) -> tuple[int, int]:
    """The true scenes with no pick, and the picks beyond one for each scene that has any."""
    shown = len(np.unique(truth[picks]))
    return len(np.unique(truth)) - shown, len(picks) - shown


def cut_down(truth: Ints) -> dict[str, Ints]:
    """The photos of three libraries, since in a real one most photos have no partner.

    "lone" has only the first photo of each scene, and "half" does that to every second scene.
    """
    is_first = np.zeros(len(truth), bool)
    is_first[np.unique(truth, return_index=True)[1]] = True
    kept = {"lone": is_first, "half": is_first | (truth % 2 == 1), "whole": is_first | True}
    return {name: np.flatnonzero(mask) for name, mask in kept.items()}


def _queries(dissimilarities: Floats, truth: Ints) -> Iterator[tuple[Floats, Floats]]:
    """For each photo, its sorted dissimilarities to all others, and to those of its scene."""
    for photo, row in enumerate(dissimilarities):
        others, is_relevant = np.delete(row, photo), np.delete(truth == truth[photo], photo)
        if is_relevant.any():
            yield np.sort(others), np.sort(others[is_relevant])
