"""A RAW file and the JPEG or HEIC of the same shot are one photo. A shared name is not enough."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from exempla._base.arrays import Mask
from exempla.collection.dates import read_headers
from exempla.collection.feature_cache import FeatureCache
from exempla.collection.photo_features import PhotoFeatures
from exempla.features.fingerprint import Fingerprint, miniature_vectors
from exempla.features.provenance import Provenance
from exempla.photos import formats, remote
from exempla.photos.files import PhotoFile
from exempla.photos.names import shot_name, split_path

_SAME_SHOT = np.timedelta64(2, "s")  # A phone may stamp the two apart.
_ALIKE = 0.8  # A correlation of miniatures. Developing changes the tones and the lens's distortion.


class Twin(NamedTuple):
    """Two files with the names of one shot, by their places among the inputs."""

    raw: int
    developed: int


def namesakes(files: Mapping[int, PhotoFile]) -> list[Twin]:
    # All RAW suffixes have three letters, and a slice is quicker than a split.
    raws = [
        (at, file)
        for at, file in files.items()
        if (path := remote.inner_path(file.path))[-3:].lower() in formats.RAW_SUFFIXES
        and path[-4] == "."
    ]
    developed: dict[tuple[str, str], int] = {}
    for at, file in files.items() if raws else ():
        if formats.suffix_of(remote.inner_path(file.path)) in formats.DEVELOPED_SUFFIXES:
            developed.setdefault(_shot_of(file), at)
    return [Twin(at, developed[shot]) for at, raw in raws if (shot := _shot_of(raw)) in developed]


def share_a_time(
    cache: FeatureCache, files: Mapping[int, PhotoFile], twins: list[Twin]
) -> list[bool]:
    """For each pair, by their headers. It spares reading the RAW file."""
    headers = read_headers(cache, [files[at] for twin in twins for at in twin])

    def is_shared(twin: Twin) -> bool:
        first, second = (headers.get(files[at].path) for at in twin)
        if first is None or second is None:
            return False
        return bool(abs(first["taken"] - second["taken"]) <= _SAME_SHOT)

    return list(map(is_shared, twins))


def show_one_picture(raws: PhotoFeatures, developed: PhotoFeatures) -> Mask:
    """(n_pairs,), for those whose dates did not settle it."""
    first, second = (each.table(Provenance())["exposed"] for each in (raws, developed))
    ours, theirs = (miniature_vectors(each.table(Fingerprint())) for each in (raws, developed))
    return np.asarray(((ours * theirs).sum(axis=1) > _ALIKE) & ~(abs(first - second) > _SAME_SHOT))


def joined(photo: PhotoFile, raw: PhotoFile) -> PhotoFile:
    sidecars = tuple(dict.fromkeys((*photo.sidecars, *raw.sidecars)))
    return photo._replace(companions=(*photo.companions, raw.path), sidecars=sidecars)


def _shot_of(file: PhotoFile) -> tuple[str, str]:
    folder, name = split_path(file.path)
    return folder, shot_name(name)
