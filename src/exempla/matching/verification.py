"""The closer look at a pair: its keypoint matches, less those on an overlay."""

from typing import Any, NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla.features.keypoints import Keypoints, keypoints_of
from exempla.features.thumbnail import Thumbnail
from exempla.matching import PairMeasure, Pictures
from exempla.matching.alignment import Miniature, fitted_map, maps_of, miniature_of
from exempla.matching.geometry import keypoint_matches, on_one_plane
from exempla.matching.overlays import scene_matches

_FINE = 3  # Pixels across a keypoint. Coarser ones count less, as look-alikes share them.
_PLAY = 8  # Pixels by which a match may miss the map.


class Verified(NamedTuple):
    """Each array has a row for each pair."""

    matches: Floats  # How many, the coarse ones in part.
    on_plane: Floats  # How many fit one homography.
    maps: Floats  # (n_pairs, 3, 3), from the first frame to the second. Zeros if there is none.


def verified(pictures: Pictures, pairs: Ints) -> Verified:
    values = pictures.measure_pairs(VERIFIED, pairs)
    return Verified(
        values[:, 0], values[:, 1], maps_of(values[:, 2:], pictures.are_reversed(pairs))
    )


def _load(keypoints: bytes, thumbnail: bytes) -> tuple[Any, Miniature]:
    return keypoints_of(keypoints), miniature_of(thumbnail)


def _measure(first: tuple[Any, Miniature], second: tuple[Any, Miniature]) -> list[float]:
    (ours, one), (theirs, two) = first, second
    matches = scene_matches(keypoint_matches(ours, theirs), one, two)
    mapping = fitted_map(matches.starts, matches.ends, _PLAY, one, two)
    return [np.minimum(1, _FINE / matches.sizes).sum(), on_one_plane(matches), *mapping[:2].ravel()]


VERIFIED = PairMeasure("verified-2", [Keypoints(), Thumbnail()], _load, _measure, width=8)
