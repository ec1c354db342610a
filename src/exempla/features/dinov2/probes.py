"""What linear models read from DINOv2's features. `python -m benchmarks.fit_probes` fits them."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from exempla._base.arrays import Floats

WEIGHTS = Path(__file__).with_name("probes.npz")
ROTATIONS = np.array([0, 90, 180, 270])  # Degrees, anticlockwise.
_AT_ONCE = 10_000


def page_log_odds(vectors: Floats) -> Floats:
    """(n_pictures,): the log odds of a document, screenshot or slide, from the class tokens."""
    return np.asarray(_scores("page", vectors)[:, 0])


def screen_log_odds(vectors: Floats) -> Floats:
    """(n_pictures,): for a page, the log odds of a screenshot against a document."""
    return np.asarray(_scores("screen", vectors)[:, 0])


def smear_log_odds(vectors: Floats, structures: Any) -> Floats:
    """(n_pictures,), from the class tokens and the `Structure` records."""
    return np.concatenate(
        [
            _scores("smear", smear_inputs(vectors[at], structures[at]))[:, 0]
            for at in _parts(vectors)
        ]
    )


def smear_inputs(vectors: Floats, structures: Any) -> Floats:
    levels = np.concatenate([structures["spots"], structures["corners"]], axis=1, dtype=np.float32)
    return np.concatenate([vectors, np.log(levels.reshape(len(levels), -1) + 0.3) / 4], axis=1)


def rotation_chances(vectors: Floats, trends: Any) -> Floats:
    """(n_pictures, 4): the chance that each of `ROTATIONS` makes the picture upright."""
    scores = np.concatenate(
        [_scores("turn", rotation_inputs(vectors[at], trends[at])) for at in _parts(vectors)]
    )
    chances = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def rotation_inputs(vectors: Floats, trends: Any) -> Floats:
    return np.concatenate([vectors, trends["trends"] / np.float32(600)], axis=1)


def _parts(rows: Floats) -> list[slice]:
    return [slice(start, start + _AT_ONCE) for start in range(0, len(rows), _AT_ONCE)]


def _scores(name: str, inputs: Floats) -> Floats:
    weights = _weights()[name]  # (n_outputs, n_inputs + 1), the intercept last.
    return np.asarray(np.einsum("ij,kj->ik", inputs, weights[:, :-1]) + weights[:, -1])


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
