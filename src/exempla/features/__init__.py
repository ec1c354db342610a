"""What is computed from a picture, one extractor a file."""

from pathlib import Path
from typing import Protocol

import numpy as np

from exempla.arrays import Floats
from exempla.errors import UsageError
from exempla.photos.picture import Picture
from exempla.progress import Progress


class Extractor(Protocol):
    """One feature. `extract` is called from several threads at once, or on a pickled copy."""

    # Names the feature and all its settings in the index. Change it when the output changes.
    key: str
    # How many pixels the picture should have.
    pixels: int = 120_000

    def prepare(self, progress: Progress) -> None:
        """Load what `extract` needs. Not called when the index has everything, and quick again."""
        del progress  # Most have nothing to load.

    def extract(self, picture: Picture) -> bytes: ...


def embedder_named(features: str | Path) -> Extractor:
    """An extractor of float32 vectors."""
    if features == "dinov2":
        from exempla.features.dinov2 import Dinov2

        return Dinov2()
    if features == "color":
        from exempla.features.colour_moments import ColourMoments

        return ColourMoments()
    if Path(features).suffix.lower() != ".onnx":
        raise UsageError(
            f"The features must be dinov2, color or an .onnx file, not {str(features)!r}."
        )
    from exempla.features.own_model import OwnModel

    return OwnModel(Path(features))


def unit_vector(values: Floats) -> bytes:
    vector = values.astype("<f4").ravel()
    vector /= np.sqrt(np.square(vector).sum()) or 1
    return vector.tobytes()
