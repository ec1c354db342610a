"""Where a picture's subject is."""

import numpy as np
from PIL import Image

from exempla.features.dinov2.model import KEY, TokenExtractor, patch_tokens
from exempla.features.quality import GRID
from exempla.photos.picture import Picture

_NEAREST = 4


class Subject(TokenExtractor):
    """For each cell, from 0 to 255, how unlike the top and sides of the frame it is to DINOv2.

    The foot of the frame is no guide to the background, as people reach down to it.
    """

    key = f"{KEY}-subject"
    dtype = np.dtype([("subject", "u1", (GRID, GRID))])

    def extract(self, picture: Picture) -> bytes:
        tokens = patch_tokens(picture)
        tokens = tokens / np.linalg.norm(tokens, axis=2, keepdims=True)
        border = np.concatenate([tokens[0], tokens[1:, 0], tokens[1:, -1]])
        cosines = np.sort(np.einsum("ijk,lk->ijl", tokens, border))[..., -_NEAREST:].mean(axis=2)
        levels = Image.fromarray((255 * (1 - cosines.clip(0, 1))).astype(np.uint8))
        return levels.resize((GRID, GRID), Image.Resampling.BILINEAR).tobytes()
