"""Whether photos match some words. `benchmarks/fit_words.py` fits the rule.

The model's own probability is no guide, as it was trained on whole captions: a plain photo of a
beach gets under 1% for "beach". So the cosine is set against two things. One is how well the photo
matches common subjects, as an elephant is somewhat like a giraffe, and much more like an elephant.
The other is how general the words are, since general words reach lower cosines.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Floats
from exempla.features.siglip.text import text_vector

RULE = Path(__file__).with_name("words.npz")
_SOFTNESS = 0.018  # Of the maximum over the subjects, as a cosine.


class Rule(NamedTuple):
    subjects: Floats  # (n_subjects, 768): the vectors of common words.
    weights: Floats  # (4,): of the cosine, the rival, the generality, and 1.

    def rivals(self, photos: Floats) -> Floats:
        """(n_photos,), from (n_photos, 768): about each one's best cosine with a subject."""
        cosines = photos @ self.subjects.T
        return np.asarray(_SOFTNESS * np.log(np.exp(cosines / _SOFTNESS).sum(axis=1)))

    def generality(self, words: str) -> float:
        return float(np.mean(self.subjects @ text_vector(words)))

    def log_odds(self, photos: Floats, rivals: Floats, words: str) -> Floats:
        """(n_photos,): that each matches. No other photo has a say in that."""
        cosine, rival, generality, constant = self.weights
        own = cosine * (photos @ text_vector(words)) + rival * rivals
        return np.asarray(own + generality * self.generality(words) + constant)


@cache
def fitted_rule() -> Rule:
    with np.load(RULE) as stored:
        return Rule(*(stored[name].astype(np.float32) for name in Rule._fields))
