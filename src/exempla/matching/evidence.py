"""The evidence that two pictures show the same thing, from those two pictures alone.

docs/methods.md explains each term.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask
from exempla.features.dinov2 import Dinov2
from exempla.features.dinov2.probes import page_log_odds
from exempla.features.dinov2.subject import Subject
from exempla.matching import Pictures
from exempla.matching.patches import HOPELESS
from exempla.matching.rotation import Views
from exempla.matching.verification import verified

WEIGHTS = Path(__file__).with_name("weights.json")  # By `python -m benchmarks.fit_matcher`.
TERMS = ("keypoints", "plane", "similarity", "colour_change", "plainness", "same_pose")

PROVEN = 0.55  # With this much agreement, keypoints could only confirm it.
_PROVEN_LOG_ODDS = 11  # For whole agreement.
_FEWEST_MATCHES, _CHANCE_MATCHES, _SURE_MATCHES = 2, 3, 10
_ALIKE_ENOUGH = 0.72  # Two of a kind are often more alike than two views of one thing.
_PLAIN_SHARES, _OUTLINE_DISCOUNTS = (0.25, 0.75), (1, 0.1)
_SAME_COLOUR = 2.3  # Levels. A smaller change is no evidence for a match.
_MAY_BE_PAGE = -2.0  # Log odds. A receipt on a busy table can seem a little more like a photo.
_DOUBT = -1.0


class Evidence(NamedTuple):
    """Each array has a row for each pair."""

    views: Ints  # (n_pairs, 2): the views that were compared.
    terms: Floats  # (n_pairs, len(TERMS))
    proof: Floats  # The agreement of the two when laid on each other, if that settles it, or 0.
    is_enough: Mask  # Whether this is the kind of evidence that may join the two.

    def log_odds(self, weights: dict[str, float]) -> Floats:
        """The log odds of one scene."""
        log_odds = self._sum(weights, [weights[term] for term in TERMS])
        return np.where(self.is_enough, log_odds, in_doubt(log_odds))

    def resemblance(self, weights: dict[str, float]) -> Floats:
        """The log odds with no term against them, by which to rank what is in doubt."""
        return self._sum(weights, [max(weights[term], 0) for term in TERMS])

    def _sum(self, weights: dict[str, float], slopes: list[float]) -> Floats:
        log_odds = self.terms @ slopes + weights["intercept"]
        return np.where(self.proof, _PROVEN_LOG_ODDS * self.proof, log_odds)


def in_doubt(log_odds: Floats) -> Floats:
    """Log odds in the same order, all of them short of even."""
    return np.asarray(_DOUBT - np.logaddexp(0, -log_odds))


@cache
def fitted_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_text("utf-8")))


def evidence_for(views: Views, pairs: Ints, *, with_keypoints: bool = True) -> Evidence:
    """`pairs`: (n_pairs, 2) positions of pictures. Keypoints can only add to the evidence."""
    if not len(pairs):
        return Evidence(pairs, np.empty((0, len(TERMS))), np.empty(0), np.empty(0, bool))
    pictures, (seen, overlap) = views.pictures, views.best_overlaps(pairs)
    involved, places = np.unique(seen, return_inverse=True)
    pages = page_log_odds(pictures.table(Dinov2())[involved])[places.reshape(-1, 2)]
    is_proven = overlap.agreement >= PROVEN
    counts = np.zeros((len(pairs), 2))
    is_open = with_keypoints & ~is_proven & (overlap.similarity >= HOPELESS)
    counts[is_open] = np.stack(verified(views.unrotated, pairs[is_open])[:2], axis=1)
    # Against a plain background many matches are on the outline, which any such shape shares.
    counts *= np.interp(overlap.plainness, _PLAIN_SHARES, _OUTLINE_DISCOUNTS)[:, None]
    recolouring = np.log((1 + overlap.colour_change.clip(_SAME_COLOUR)) / (1 + _SAME_COLOUR))
    terms = (
        *np.log1p(counts.T / _CHANCE_MATCHES),
        overlap.similarity.clip(max=_ALIKE_ENOUGH),
        # Night changes colours too, so a change counts the less, the more keypoints match.
        recolouring * np.exp(-counts[:, 0] / _SURE_MATCHES),
        overlap.plainness,
        overlap.unmoved * _prominence(views.unrotated)[pairs].min(axis=1),
    )
    # Similarity alone joins nothing.
    # Two pages can agree in all but a figure, and that figure is why both were kept. So only the
    # check for copies, which reads them at full size, may put them together.
    is_enough = (is_proven | (counts[:, 0] >= _FEWEST_MATCHES)) & (
        pages.mean(axis=1) <= _MAY_BE_PAGE
    )
    return Evidence(seen, np.stack(terms, axis=1), is_proven * overlap.agreement, is_enough)


def _prominence(pictures: Pictures) -> Floats:
    """How far each picture's subject stands out from its background, from 0 to 1."""
    cells = pictures.table(Subject())["subject"].reshape(len(pictures), -1)
    background, foreground = np.percentile(cells, [35, 85], axis=1)
    return np.asarray((foreground - background) / 255)
