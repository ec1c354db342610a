"""The folders that photos lie in, below the one that holds them all."""

import os
import re
from collections.abc import Sequence

from exempla.photos.photo import Photo
from exempla.photos.remote import inner_path

_SEPARATOR = re.compile(f"[/{re.escape(os.sep)}]+")
_SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing"}


def folders_of(photos: Sequence[Photo]) -> list[str]:
    """For each, a relative path with slashes. An archive counts as a folder.

    >>> folders_of([Photo(0, "/a/cats/1.jpg"), Photo(1, "/a/dogs/old/2.jpg"), Photo(2, "/a/3.jpg")])
    ['cats', 'dogs/old', '']
    """
    places = [_place_of(photo.path) if photo.path else "" for photo in photos]
    parts = {place: _SEPARATOR.split(place) for place in set(places) - {""}}
    shared = len(os.path.commonprefix(list(parts.values())))  # noqa: RUF071 - Lists of names.
    below = {place: "/".join(own[shared:]) for place, own in parts.items()}
    return [below.get(place, "") for place in places]


def folder_labels(photos: Sequence[Photo]) -> list[str]:
    """For each, its top folder, or the next if all top folders are named after splits.

    >>> folder_labels([Photo(0, "/a/train/cat/old/1.jpg"), Photo(1, "/a/test/dog/2.jpg")])
    ['cat', 'dog']
    """
    folders = folders_of(photos)
    tops = {folder.partition("/")[0].lower() for folder in set(folders) - {""}}
    level = int(tops <= _SPLITS)
    labels = {folder: f"{folder}/".split("/")[level] for folder in set(folders)}
    return [labels[folder] for folder in folders]


def _place_of(path: str) -> str:
    if (inner := inner_path(path)) != path:
        path = f"{path.rpartition('::')[2]}/{inner.partition('://')[2]}"
    return os.path.dirname(path)
