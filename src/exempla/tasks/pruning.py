"""Rid the index of what nothing uses."""

from exempla.collection.usual import usual_extractors
from exempla.copies.edits import EDITS
from exempla.features import own_model
from exempla.features.colour_moments import ColourMoments
from exempla.features.dinov2 import Dinov2
from exempla.features.keypoints import Keypoints
from exempla.features.rotated import RotatedThumbnail
from exempla.features.siglip import Siglip
from exempla.features.signatures import Descriptors, KMeansCentres, Representatives
from exempla.index import Index, upkeep
from exempla.matching import paper
from exempla.matching.patches import LOOK, OVERLAP
from exempla.matching.verification import VERIFIED
from exempla.photos.picture import DECODER
from exempla.tasks import originals

# All that this release keeps in the index. A key with any other name in it is outdated.
_EXTRACTORS = (
    *usual_extractors(Dinov2()),
    *(ColourMoments(), Keypoints(), RotatedThumbnail(90), Siglip()),
    *(Descriptors(), KMeansCentres(), Representatives()),
)
_PAIR_MEASURES = LOOK, OVERLAP, VERIFIED, EDITS
_OTHER_NAMES = DECODER, own_model.KEY, originals.KEY, paper.DISTANCE_KEY, paper.NEGATIVE_KEY


def prune_index(index: Index) -> int:
    """Returns how many deleted files it forgot."""
    keys = [*(each.key for each in _EXTRACTORS), *(each.key for each in _PAIR_MEASURES)]
    current = {name for key in (*keys, *_OTHER_NAMES) for name in _names_in(key)}
    return upkeep.prune(index, lambda key: _names_in(key) <= current)


def _names_in(key: str) -> set[str]:
    """
    >>> sorted(_names_in("rotated-1:90/thumbnail-1/decoder-1:120000"))
    ['decoder-1', 'rotated-1', 'thumbnail-1']
    """
    return {part.partition(":")[0] for part in key.split("/")}
