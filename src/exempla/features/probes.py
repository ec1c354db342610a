"""What linear models read from DINOv2's features. `python -m benchmarks.fit_probes` fits them."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from exempla.arrays import Floats

WEIGHTS = Path(__file__).with_name("probes.npz")
TURNS = np.array([0, 90, 180, 270])  # Degrees, anticlockwise.
_AT_ONCE = 10_000


def page_odds(vectors: Floats) -> Floats:
    """For each class token, the log odds of a document, a screenshot or a slide."""
    return np.asarray(_scores("page", vectors)[:, 0])


def turn_chances(vectors: Floats, trends: Any) -> Floats:
    """(n_pictures, 4): the chance that each of `TURNS` makes the picture upright."""
    parts = (slice(start, start + _AT_ONCE) for start in range(0, len(vectors), _AT_ONCE))
    scores = np.concatenate([_scores("turn", turn_inputs(vectors[at], trends[at])) for at in parts])
    chances = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def turn_inputs(vectors: Floats, trends: Any) -> Floats:
    return np.concatenate([vectors, trends["trends"] / np.float32(600)], axis=1)


def _scores(name: str, inputs: Floats) -> Floats:
    weights = _weights()[name]  # (n_outputs, n_inputs + 1), the intercept last.
    return np.asarray(np.einsum("ij,kj->ik", inputs, weights[:, :-1]) + weights[:, -1])


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
