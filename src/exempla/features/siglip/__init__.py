"""SigLIP 2 (Tschannen et al., 2025), which puts photos and words into one space."""

import numpy as np
from PIL import Image

from exempla._base.progress import Progress
from exempla.features import Extractor
from exempla.features.runtime import built_session
from exempla.features.siglip.model import KEY, PICTURE_GRAPH, WIDTH, install, path_of
from exempla.features.thumbnail import Thumbnail
from exempla.photos.picture import Picture

_PATCH, _GRID = 16, 14


class Siglip(Extractor):
    """A unit vector of 768 numbers. The thumbnail has more pixels than the model takes."""

    key, dtype = KEY, np.dtype(("<f2", WIDTH))
    source, activity = Thumbnail(), "Describing photos for words"

    def prepare(self, progress: Progress) -> None:
        install(progress)

    def extract(self, picture: Picture) -> bytes:
        levels = np.asarray(picture.image.resize((_GRID * _PATCH,) * 2, Image.Resampling.BILINEAR))
        patches = levels.reshape(_GRID, _PATCH, _GRID, _PATCH, 3).swapaxes(1, 2)
        inputs = {"patches": patches.reshape(1, _GRID**2, -1)}
        vector = built_session(path_of(PICTURE_GRAPH)).run(None, inputs)[0].ravel()
        return bytes((vector / np.linalg.norm(vector)).astype("<f2").tobytes())
