"""Download and build both models once, before several test processes want them."""

from exempla._base.progress import unwatched
from exempla.features.dinov2 import Dinov2
from exempla.features.siglip import Siglip

for model in (Dinov2(), Siglip()):
    model.prepare(unwatched)
