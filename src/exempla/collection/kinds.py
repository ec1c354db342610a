"""The kinds of a list of photos."""

from exempla.collection.photo_features import PhotoFeatures
from exempla.features import Extractor
from exempla.features.dinov2 import Dinov2
from exempla.features.provenance import Provenance
from exempla.features.structure import Structure
from exempla.quality.kinds import Classified, classify

# What `kinds_of` reads with the model, to be computed when a photo is decoded anyway.
KIND_FEATURES: tuple[Extractor, ...] = Dinov2(), Structure()


def kinds_of(features: PhotoFeatures, *, with_model: bool) -> Classified:
    """Without the model, only pixels and tags are asked."""
    vectors = features.table(Dinov2()) if with_model else None
    makers = features.table(Provenance())["maker"]
    return classify(features.table(Structure()), makers, vectors)
