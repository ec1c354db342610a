"""Find the picks that show the same scene as another pick."""

import numpy as np

from exempla._base.arrays import Ints
from exempla.features.dinov2 import Dinov2
from exempla.features.time_and_place import TimeAndPlace
from exempla.matching.auto import Auto
from exempla.matching.places import place_log_odds
from exempla.matching.rotation import rotation_chances
from exempla.matching.shortlist import cosines, shortlist
from exempla.tasks.summarizing.candidates import Candidates

_NEIGHBOURS = 3
_LEAST_COSINE, _LEAST_IF_SIDEWAYS = 0.45, 0.2  # Turning a picture changes its vector.
# Log odds. Unlike in `scenes`, a mistake hides nothing, and only moves a pick to another photo.
_LIKELY = -2.5


def same_scene(candidates: Candidates, picks: Ints) -> Ints:
    """(n_pairs, 2) positions in `picks`. Photos that the caller names differently are no pair."""
    pictures = candidates.collection.features.subset(picks)
    pairs = shortlist(vectors := pictures.table(Dinov2()), _NEIGHBOURS)
    if (texts := candidates.collection.text_numbers) is not None:
        pairs = pairs[np.equal(*texts[picks][pairs.T])]
    is_sideways = (rotation_chances(pictures)[pairs, 0] < 0.5).any(axis=1)
    pairs = pairs[
        cosines(vectors, pairs) > np.where(is_sideways, _LEAST_IF_SIDEWAYS, _LEAST_COSINE)
    ]
    by_place = place_log_odds(pictures.table(TimeAndPlace()), pairs)
    return np.asarray(pairs[Auto().log_odds(pictures, pairs) + by_place > _LIKELY])
