"""A photo's size, and a miniature that a resized or recompressed copy of it shares."""

from typing import Any

import numpy as np
from PIL import Image

from exempla._base.arrays import Floats
from exempla.features import Extractor
from exempla.photos.picture import Picture

LUMA_SIDE, _CHROMA_SIDE = 16, 4
RECORD = np.dtype(
    [
        ("width", "<u4"),
        ("height", "<u4"),
        ("truncated", "?"),
        ("is_preview", "?"),  # Whether the usual features are from a thumbnail inside the file.
        ("luma", "u1", LUMA_SIDE**2),
        ("chroma", "u1", 2 * _CHROMA_SIDE**2),
    ]
)


class Fingerprint(Extractor):
    key, dtype = "fingerprint-2", RECORD

    def extract(self, picture: Picture) -> bytes:
        # The triangle filter spreads each pixel over cells, so that a shift by one moves little.
        miniature = picture.image.resize((LUMA_SIDE, LUMA_SIDE), Image.Resampling.BILINEAR).convert(
            "YCbCr"
        )
        chroma = np.asarray(miniature.reduce(LUMA_SIDE // _CHROMA_SIDE))[..., 1:]
        fields = (
            *picture.size,
            picture.truncated,
            picture.is_preview,
            np.asarray(miniature)[..., 0].ravel(),
            chroma.ravel(),
        )
        return np.array(fields, RECORD).tobytes()


def pixels_of(fingerprints: Any) -> Floats:
    """Each photo's width times its height."""
    return np.asarray(fingerprints["width"].astype(float) * fingerprints["height"])


def miniature_vectors(fingerprints: Any) -> Floats:
    """(n_pictures, n_cells), of unit length, so that a product is the miniatures' correlation."""
    vectors = fingerprints["luma"].astype(np.float32)
    vectors -= vectors.mean(axis=1, keepdims=True)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1))
