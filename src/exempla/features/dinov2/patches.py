"""A short code for each patch of a picture, by which parts of two pictures are matched."""

from typing import Any

import numpy as np
from PIL import Image

from exempla.features.codes import packed
from exempla.features.dinov2.model import KEY, TokenExtractor, patch_tokens
from exempla.photos.picture import Picture

RECORD = np.dtype(
    [
        ("code", "<u8", 6),  # The signs of its token, which match nearly as well as the token.
        ("place", "u1", 2),  # Its column and row.
        ("chroma", "u1", 2),  # Its mean Cb and Cr.
    ]
)


class Patches(TokenExtractor):
    """A `RECORD` for each patch, row by row."""

    key = f"{KEY}-patches-2"

    def extract(self, picture: Picture) -> bytes:
        tokens = patch_tokens(picture)
        rows, columns, _ = tokens.shape
        colours = picture.image.resize((columns, rows), Image.Resampling.BOX).convert("YCbCr")
        records = np.empty(rows * columns, RECORD)
        records["code"] = packed(tokens.reshape(rows * columns, -1) > 0)
        records["place"] = np.indices((rows, columns))[::-1].reshape(2, -1).T
        records["chroma"] = np.asarray(colours).reshape(-1, 3)[:, 1:]
        return records.tobytes()


def patches_of(value: bytes) -> Any:
    """(n_patches,) records."""
    return np.frombuffer(value, RECORD)
