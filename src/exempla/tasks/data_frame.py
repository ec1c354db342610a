"""A library's photos as a pandas table."""

from importlib import import_module
from typing import Any

from exempla._base.errors import ExemplaError
from exempla.features.fingerprint import Fingerprint
from exempla.features.time_and_place import TimeAndPlace
from exempla.tasks.snapshot import Snapshot


def pandas() -> Any:
    """The module."""
    try:
        return import_module("pandas")
    except ImportError as error:
        raise ExemplaError(
            "A data frame needs Exempla's extra [pandas]: pip install pandas"
        ) from error


def data_frame_of(snapshot: Snapshot) -> Any:
    """With the caller's own vectors no photo was read, so there are only paths and names."""
    collection, order = snapshot.collection, snapshot.input_order
    photos = [collection.photos[at] for at in order.tolist()]
    columns = {"path": [photo.path for photo in photos], "name": [photo.name for photo in photos]}
    # As objects, since pandas's own strings refuse a name that is not UTF-8.
    frame = pandas().DataFrame(columns, dtype=object)
    if not collection.is_read:
        return frame
    fingerprints = collection.features.table(Fingerprint())[order]
    captures = collection.features.table(TimeAndPlace())[order]
    return frame.assign(
        id=[photo.digest.hex() for photo in photos],
        taken=captures["taken"],
        taken_from=[photo.taken_from for photo in photos],
        latitude=captures["place"][:, 0],
        longitude=captures["place"][:, 1],
        width=fingerprints["width"].astype(int),
        height=fingerprints["height"].astype(int),
        truncated=fingerprints["truncated"],
    )
