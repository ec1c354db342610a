"""A picture that a summary neither picks nor groups."""

from dataclasses import dataclass

from exempla.photos.photo import Photo


@dataclass(frozen=True)
class SetAside:
    photo: Photo
    kind: str  # "screenshot", "document", "blank" or "smear".
    reason: str
