"""Find the photos that are one picture, resized, recompressed or saved in another format."""

import io
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from PIL import Image

from exempla.arrays import Ints, Mask, Pixels
from exempla.cluster.graph import everyone, where
from exempla.cluster.neighbours import neighbours_among
from exempla.cluster.spaces import space_of

_NEIGHBOURS = 5
_DETAIL_SIDE = 64
_PAIRS_AT_ONCE = 2000


def copied_from(likenesses: Any, thumbnails: Callable[[Ints], Iterable[bytes]]) -> Ints:
    """For each photo, the earliest that it is a copy of, or itself.

    A copy must match that photo directly, so that the frames of a slow pan do not chain into one.
    """
    space, original = space_of(likenesses["luma"].astype(np.float32)), everyone(len(likenesses))
    active, rejected = original.copy(), set[tuple[int, int]]()
    while len(active) > 1:
        nearest, _ = neighbours_among(space, active, _NEIGHBOURS, np.random.default_rng(0))
        ends = np.stack([np.repeat(active, _NEIGHBOURS), nearest.ravel()], axis=1)
        pairs = np.unique(np.sort(ends[(ends[:, 1] >= 0) & (ends[:, 0] != ends[:, 1])]), axis=0)
        resembles, merged = np.zeros(len(original), bool), False
        for part in np.array_split(pairs, 1 + len(pairs) // _PAIRS_AT_ONCE):
            alike = part[_miniatures_match(likenesses[part[:, 0]], likenesses[part[:, 1]])]
            photos = np.unique(alike)
            resembles[photos] = True
            details = dict(zip(photos.tolist(), map(_detail, thumbnails(photos)), strict=True))
            for first, second in alike.tolist():
                if (
                    original[first] != first
                    or original[second] != second
                    or (first, second) in rejected
                ):
                    continue
                if _details_match(details[first], details[second], likenesses[[first, second]]):
                    original[second], merged = first, True
                else:
                    rejected.add((first, second))
        # Many copies crowd each other's neighbours, and so gather in several sets at first.
        original = original[original]
        active = where(merged & resembles & (original == everyone(len(original))))
    return original


def _miniatures_match(first: Any, second: Any) -> Mask:
    luma, chroma = (first[part].astype(np.float32) - second[part] for part in ("luma", "chroma"))
    contrast = np.minimum(first["luma"].std(axis=1), second["luma"].std(axis=1))
    shapes = [np.log(photo["width"] / photo["height"]) for photo in (first, second)]
    matches: Mask = (
        (np.sqrt(np.square(luma).mean(axis=1)) <= np.minimum(0.08 * contrast, 2.5))
        & (np.abs(chroma).max(axis=1) <= np.minimum(contrast, 5))
        & (np.abs(shapes[0] - shapes[1]) < 0.03)
    )
    return matches


def _detail(thumbnail: bytes) -> Pixels:
    image = Image.open(io.BytesIO(thumbnail))
    draft = image.draft("L", (2 * _DETAIL_SIDE, 2 * _DETAIL_SIDE))
    return np.asarray(
        image.resize((_DETAIL_SIDE, _DETAIL_SIDE), Image.Resampling.BILINEAR, draft and draft[1])
    )


def _details_match(first: Pixels, second: Pixels, likenesses: Any) -> bool:
    """Pages of different text share a miniature, and differ here. Small copies may differ more."""
    cell = math.sqrt((likenesses["width"] * likenesses["height"]).min()) / _DETAIL_SIDE
    gaps = np.abs(first.astype(np.float32) - second)
    return bool(np.sqrt(np.square(gaps).mean()) <= 1.6 + 5 / cell and gaps.max() <= 8 + 60 / cell)
