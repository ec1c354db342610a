"""What to call a collection, in a report that may be sent to others."""

import os
from collections.abc import Sequence
from pathlib import PurePath

from exempla.collection.inputs import Listed
from exempla.photos.formats import PHOTO_SUFFIXES, suffix_of

_MOST_NAMES = 3


def title_of(sources: Sequence[Listed]) -> str:
    """The folders that the user named, or that hold the named files. No folder above those.

    A home folder is named after its owner, and so gives no name.

    >>> title_of(["/home/ada/Pictures", "/home/ada/Desktop/a.jpg"]), title_of(["/home/ada/a.jpg"])
    ('Pictures, Desktop', 'Photos')
    """
    paths = (source.rpartition("::")[2] for source in sources if isinstance(source, str))
    folders = dict.fromkeys(
        os.path.dirname(path) if suffix_of(path) in PHOTO_SUFFIXES else path for path in paths
    )
    if len(folders) > _MOST_NAMES:
        return "Photos"
    places = (PurePath(os.path.abspath(folder)) for folder in folders)
    home = PurePath(os.path.expanduser("~"))
    names = (at.name for at in places if at != home and at.parent.name not in {"home", "Users"})
    return ", ".join(dict.fromkeys(filter(None, names))) or "Photos"
