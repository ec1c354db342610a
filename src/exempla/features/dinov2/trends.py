"""How a picture's patches change across and down the frame, which says which way up it is."""

import numpy as np

from exempla.features.dinov2.model import KEY, TokenExtractor, patch_tokens
from exempla.photos.picture import Picture


class Trends(TokenExtractor):
    """The slope of each token entry's sign, across and then down: 2 × 384 signed bytes."""

    key = f"{KEY}-trends"
    dtype = np.dtype([("trends", "i1", 768)])

    def extract(self, picture: Picture) -> bytes:
        signs = np.sign(patch_tokens(picture))
        rows, columns, _ = signs.shape
        across = np.linspace(-1, 1, columns) @ signs.mean(axis=0) / columns
        down = np.linspace(-1, 1, rows) @ signs.mean(axis=1) / rows
        return bytes((180 * np.concatenate([across, down])).round().astype(np.int8))
