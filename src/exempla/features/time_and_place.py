"""A photo's time and place, as the index keeps them."""

from datetime import datetime
from math import isnan
from typing import Any

import numpy as np

from exempla.features import Extractor
from exempla.photos.capture import Capture, DateSource
from exempla.photos.picture import Picture

RECORD = np.dtype([("taken", "<M8[s]"), ("place", "<f4", 2), ("source", "u1")])


class TimeAndPlace(Extractor):
    key, dtype = "capture-2", RECORD

    def extract(self, picture: Picture) -> bytes:
        return record_of(picture.capture)


def record_of(capture: Capture) -> bytes:
    fields = capture.taken or "NaT", capture.place or np.nan, capture.source
    return np.array(fields, RECORD).tobytes()


def dates_in(records: Any) -> list[datetime | None]:
    return list(records["taken"].tolist())


def places_in(records: Any) -> list[tuple[float, float] | None]:
    """To five decimals, which is a metre."""
    degrees = records["place"].astype(float).round(5).T.tolist()
    return [None if isnan(north) else (north, east) for north, east in zip(*degrees, strict=True)]


def date_sources_in(records: Any) -> list[str | None]:
    names = {each.value: each.name.lower() for each in DateSource if each != DateSource.NONE}
    return list(map(names.get, records["source"].tolist()))
