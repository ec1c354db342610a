"""The FSAP paper's features: three moments of each HSV channel."""

import numpy as np

from exempla.features import Embedder
from exempla.photos.picture import Picture


class ColourMoments(Embedder):
    key = "colour-moments-1"
    looks_for_bursts = False  # It would take several times as long as all the rest.

    def extract(self, picture: Picture) -> bytes:
        """Means, deviations and cube roots of the third moments (Stricker and Orengo, 1995)."""
        shares = np.reshape(picture.image.convert("HSV").histogram(), (3, 256)).astype(float)
        shares /= shares[0].sum()
        levels = np.arange(256) / 255
        means = (shares * levels).sum(axis=1)
        second, third = (
            (shares * (levels - means[:, None]) ** power).sum(axis=1) for power in (2, 3)
        )
        return np.concatenate([means, np.sqrt(second), np.cbrt(third)]).astype("<f4").tobytes()
