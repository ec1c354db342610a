"""How two pictures compare patch by patch, and how they lie on each other by their patches."""

from typing import Any, NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla.features.dinov2.patches import Patches, patches_of
from exempla.features.thumbnail import Thumbnail
from exempla.matching import PairMeasure, Pictures
from exempla.matching.alignment import (
    Miniature,
    cell_correlations,
    fitted_map,
    maps_of,
    miniature_of,
)
from exempla.matching.hamming import mutual_matches

_BEST = 12  # Patches.
HOPELESS = 0.55  # With a lower `similarity`, no other evidence is looked for.
_SAME_DETAIL = 0.7  # A correlation.
_GREY = 1  # Levels by which chroma varies in a picture with no colours.
_FEWEST_CELLS = 36  # Of some 48. The outlines of two small things agree by chance.


class Overlap(NamedTuple):
    """Each array has a row for each pair."""

    similarity: Floats  # Of the best few patches, which is high if any part looks the same.
    colour_change: Floats  # Levels of chroma between matched patches, less a common cast.
    unmoved: Floats  # The share of the patches that match at their own place in the frame.
    plainness: Floats  # Of the less plain picture.
    agreement: Floats  # The share of the overlap that has the same detail.
    maps: Floats  # (n_pairs, 3, 3), from the first frame to the second. Zeros if there is none.


class _Loaded(NamedTuple):
    patches: Any
    places: Any  # Of the patches' centres, in the thumbnail.
    miniature: Miniature
    plainness: float
    is_grey: bool


def look_scores(pictures: Pictures, pairs: Ints, cosines: Floats) -> Floats:
    """(n_pairs,): how alike DINOv2 finds each pair, as wholes and by patch. 3 is the highest."""
    return cosines + pictures.measure_pairs(LOOK, pairs)[:, 0]


def overlaps(pictures: Pictures, pairs: Ints) -> Overlap:
    values = pictures.measure_pairs(OVERLAP, pairs)
    return Overlap._make([*values[:, :5].T, maps_of(values[:, 5:], pictures.are_reversed(pairs))])


def _look(first: Any, second: Any) -> float:
    """The share of the patches that match, plus their mean similarity."""
    similarity = mutual_matches(first["code"], second["code"]).similarity
    return float(2 * len(similarity) / (len(first) + len(second)) + similarity.mean())


def _load(value: bytes, thumbnail: bytes) -> _Loaded:
    patches, miniature = patches_of(value), miniature_of(thumbnail)
    centres = (patches["place"] + 0.5) / (patches["place"][-1] + 1.0) * miniature.size - 0.5
    is_grey = patches["chroma"].std(axis=0).max() < _GREY
    return _Loaded(patches, centres @ [1, 1j], miniature, miniature.plainness, is_grey)


def _measure(first: _Loaded, second: _Loaded) -> list[float]:
    ours, theirs, similarity = mutual_matches(first.patches["code"], second.patches["code"])
    best = float(np.sort(similarity)[-_BEST:].mean())
    recolouring = _colour_change(first, second, ours, theirs)
    moves = np.abs(first.patches["place"][ours].astype(int) - second.patches["place"][theirs])
    unmoved = np.count_nonzero(moves.max(axis=1) <= 1) / len(first.patches)
    terms = [best, recolouring, unmoved, min(first.plainness, second.plainness)]
    if best < HOPELESS:
        return [*terms, *np.zeros(7)]
    patch = abs(second.places[1] - second.places[0])
    starts, ends = first.places[ours], second.places[theirs]
    if not (
        mapping := fitted_map(starts, ends, 1.1 * patch, first.miniature, second.miniature)
    ).any():
        return [*terms, *np.zeros(7)]
    cells = cell_correlations(first.miniature, second.miniature, mapping, play=2)
    agreement = np.count_nonzero(cells > _SAME_DETAIL) / max(len(cells), _FEWEST_CELLS)
    return [*terms, agreement, *mapping[:2].ravel()]


def _colour_change(first: _Loaded, second: _Loaded, ours: Ints, theirs: Ints) -> float:
    """The median over these matched patches. A black-and-white picture has no colours to change."""
    if first.is_grey or second.is_grey:
        return 0
    changes = first.patches["chroma"][ours].astype(float) - second.patches["chroma"][theirs]
    return float(np.sort(np.hypot(*(changes - changes.mean(axis=0)).T))[len(changes) // 2])


LOOK = PairMeasure("look-1", [Patches()], patches_of, _look)
OVERLAP = PairMeasure("overlap-3", [Patches(), Thumbnail()], _load, _measure, width=11)
