"""DINOv2-small (Oquab et al., 2023), the default description of a photo and of its patches."""

from exempla.features import Embedder, unit_vector
from exempla.features.dinov2.model import KEY, TokenExtractor, tokens_of
from exempla.features.dinov2.patches import Patches
from exempla.features.dinov2.subject import Subject
from exempla.features.dinov2.trends import Trends
from exempla.photos.picture import Picture


class Dinov2(TokenExtractor, Embedder):
    """The class token, as a unit vector of 384 numbers."""

    key = KEY
    byproducts = Patches(), Trends(), Subject()

    def extract(self, picture: Picture) -> bytes:
        return unit_vector(tokens_of(picture)[0])


def has_patches(embedder: Embedder | None) -> bool:
    """Whether it also gives the patches by which takes are aligned."""
    return bool(embedder and Patches.key in (each.key for each in embedder.byproducts))


def is_dinov2(embedder: Embedder | None) -> bool:
    return bool(embedder and embedder.key == KEY)
