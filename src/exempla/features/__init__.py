"""What is computed from a picture, one extractor a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from exempla._base.arrays import Floats
from exempla._base.errors import UsageError
from exempla._base.progress import Progress
from exempla.photos.picture import DECODER, Picture


class Extractor(Protocol):
    """Computes one feature. `extract` is called from several threads, or on a pickled copy."""

    # "name-version" or "name-version:settings". Raise the version when the output changes.
    key: str
    # The NumPy type of a feature's bytes, if all have one length. None is a row of float32.
    dtype: Any = None
    # How many pixels the picture should have.
    pixels: int = 120_000
    # Whether the thumbnail inside a HEIC will do, if it has about half of those pixels or more.
    takes_preview: bool = True
    # What progress calls the work of computing it from its `source`.
    activity: str = "Describing photos"
    # The feature, a JPEG, that gives the picture. With None it comes from the photo's file.
    source: Extractor | None = None

    def prepare(self, progress: Progress) -> None:
        """Download what `extract` needs, if it is not there yet. Loading waits for `extract`."""
        del progress  # Most need nothing.

    def extract(self, picture: Picture) -> bytes: ...


@runtime_checkable
class Embedder(Extractor, Protocol):
    """An extractor of float32 vectors, which lie close together for photos that look alike."""

    # Features that come from the same run of its model, and so cost next to nothing with it.
    byproducts: Sequence[Extractor] = ()
    # Whether its summaries look for bursts. Without patches that can take 60 ms a photo.
    looks_for_bursts: bool = True


def index_key(extractor: Extractor) -> str:
    """A feature's name in the index: its own key, and then those of its inputs.

    So a change to the decoder or to the thumbnail also renews all that is computed from them.
    """
    source = extractor.source
    return f"{extractor.key}/{index_key(source) if source else f'{DECODER}:{extractor.pixels}'}"


def with_byproducts(embedder: Embedder | None) -> list[Extractor]:
    return [embedder, *embedder.byproducts] if embedder else []


def embedder_named(features: str | Path | Embedder | None) -> Embedder:
    if isinstance(features, Embedder):
        return features
    if features in {None, "dinov2"}:
        from exempla.features.dinov2 import Dinov2

        return Dinov2()
    if features == "color":
        from exempla.features.colour_moments import ColourMoments

        return ColourMoments()
    if (path := Path(str(features))).suffix.lower() != ".onnx":
        raise UsageError(
            f"The features must be dinov2, color or an .onnx file, not {str(features)!r}."
        )
    from exempla.features.own_model import OwnModel

    return OwnModel(path)


def unit_vector(values: Floats) -> bytes:
    vector = values.astype("<f4").ravel()
    vector /= np.sqrt(np.square(vector).sum()) or 1
    return vector.tobytes()
