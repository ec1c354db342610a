"""The pairs of pictures that are worth reading in full, to see if one is a copy of the other."""

import io
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from PIL import Image

from exempla._base.arrays import Ints, Mask, Pixels, indices_where
from exempla._base.threads import in_threads
from exempla.cluster.graph import components, grouped
from exempla.copies.confirmation import can_replace
from exempla.matching.shortlist import shortlist

_NEIGHBOURS = 5
_DETAIL_SIDE = 48
_PAIRS_AT_ONCE = 2000


class Candidates:
    """`fingerprints` and `provenances` are each picture's records."""

    def __init__(
        self, fingerprints: Any, provenances: Any, thumbnails: Callable[[Ints], Iterable[bytes]]
    ) -> None:
        self._fingerprints, self._provenances, self._thumbnails = (
            fingerprints,
            provenances,
            thumbnails,
        )
        self._details: dict[int, Pixels] = {}

    def among(self, pictures: Ints) -> tuple[Ints, Ints]:
        """The pairs, (n_pairs, 2), and the pictures that resemble any other."""
        lumas = self._fingerprints["luma"][pictures].astype(np.float32)
        pairs = self._resembling(pictures[shortlist(lumas, _NEIGHBOURS, most_exact=0)])
        resembling, counts = np.unique(pairs, return_counts=True)
        if counts.max(initial=0) >= _NEIGHBOURS:
            pairs = np.concatenate([pairs, *map(self._nearest_in_detail, _crowds(pairs))])
        first, second = self._provenances[pairs.T]
        return pairs[can_replace(first, second) | can_replace(second, first)], resembling

    def _nearest_in_detail(self, crowd: Ints) -> Ints:
        """Pages of one form share a miniature, and would crowd a page's true copy out."""
        new = np.array([at for at in crowd.tolist() if at not in self._details], np.int32)
        for part in np.array_split(new, 1 + len(new) // _PAIRS_AT_ONCE):
            details = in_threads(_detail, self._thumbnails(part))
            self._details.update(zip(part.tolist(), details, strict=True))
        vectors = np.array([self._details[at] for at in crowd.tolist()], np.float32)
        return self._resembling(crowd[shortlist(vectors, 2, most_exact=0)])

    def _resembling(self, pairs: Ints) -> Ints:
        parts = np.array_split(pairs, 1 + len(pairs) // _PAIRS_AT_ONCE)
        return np.concatenate([part[_resemble(*self._fingerprints[part.T])] for part in parts])


def _resemble(first: Any, second: Any) -> Mask:
    luma, chroma = (first[part].astype(np.float32) - second[part] for part in ("luma", "chroma"))
    contrast = np.minimum(first["luma"].std(axis=1), second["luma"].std(axis=1))
    shapes = [np.log(photo["width"] / photo["height"]) for photo in (first, second)]
    slack = 1 + (first["is_preview"] != second["is_preview"])  # A thumbnail is a rough copy itself.
    return np.asarray(
        (np.sqrt(np.square(luma).mean(axis=1)) <= slack * np.minimum(0.8 + 0.08 * contrast, 2.5))
        & (np.abs(chroma).max(axis=1) <= slack * np.minimum(1 + contrast, 5))
        & (np.abs(shapes[0] - shapes[1]) < 0.03)
    )


def _crowds(pairs: Ints) -> list[Ints]:
    """The connected sets of pictures that are too large for each to have met all the others."""
    size = int(pairs.max()) + 1
    offsets, order = grouped(components(size, pairs), size)
    return [
        order[offsets[at] : offsets[at + 1]]
        for at in indices_where(np.diff(offsets) > _NEIGHBOURS + 1)
    ]


def _detail(thumbnail: bytes) -> Pixels:
    image = Image.open(io.BytesIO(thumbnail))
    draft = image.draft("L", (2 * _DETAIL_SIDE, 2 * _DETAIL_SIDE))
    square = _DETAIL_SIDE, _DETAIL_SIDE
    return np.asarray(image.resize(square, Image.Resampling.BILINEAR, draft and draft[1])).ravel()
