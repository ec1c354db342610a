"""What a file says of its own history, as the index keeps it."""

import numpy as np

from exempla.features import Extractor
from exempla.photos.picture import Picture

RECORD = np.dtype(
    [
        ("exposed", "<M8[ms]"),  # When the shutter opened. The date of an edit never stands in.
        ("has_place", "?"),
        ("tags", "<u2"),
        ("extras", "u1"),  # Of `photos.encoding.Extra`.
        ("maker", "u1"),  # A `photos.encoding.Maker`.
        ("orientation", "u1"),  # EXIF's.
        ("step", "<f2"),  # A JPEG's mean quantisation step, or 0.
    ]
)


class Provenance(Extractor):
    key, dtype = "provenance-3", RECORD

    def extract(self, picture: Picture) -> bytes:
        capture, encoding = picture.capture, picture.encoding
        fields = (
            capture.exposed or "NaT",
            capture.place is not None,
            min(encoding.tags, 1000),
            encoding.extras,
            encoding.maker,
            encoding.orientation if 1 <= encoding.orientation <= 8 else 1,
            np.mean(encoding.steps or 0),
        )
        return np.array(fields, RECORD).tobytes()
