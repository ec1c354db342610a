"""The photos that a caller names as `keep` or `never`."""

import os
from collections.abc import Iterable, Sequence

import numpy as np

from exempla._base.errors import UsageError
from exempla.photos.photo import Photo

type Choice = str | os.PathLike[str] | int | Photo
type Choices = Choice | Iterable[Choice]


def chosen(photos: Sequence[Photo], choices: Choices, name: str) -> list[int]:
    """The `index` of each photo that these paths, folders or input positions name."""
    single = isinstance(choices, str | os.PathLike) or not isinstance(choices, Iterable)
    wanted: list[Choice] = [choices] if single else list(choices)  # type: ignore[list-item, arg-type]
    if not wanted:
        return []
    indices: list[int] = []
    positions: dict[object, int] = {}
    for photo in photos:
        positions[photo.index] = photo.index
        for path in (photo.path, *photo.companions) if photo.path else ():
            positions[os.path.realpath(path)] = photo.index
    for choice in wanted:
        if isinstance(choice, Photo) and choice.path is None:
            choice = choice.index
        key = (
            os.path.realpath(os.path.expanduser(choice))
            if isinstance(choice, str | os.PathLike)
            else choice
        )
        if isinstance(key, str) and os.path.isdir(key):
            found = [
                at for path, at in positions.items() if str(path).startswith(os.path.join(key, ""))
            ]
        else:
            found = (
                [positions[key]]
                if key in positions and not isinstance(key, bool | np.bool_)
                else []
            )
        if not found:
            raise UsageError(
                f"{name} names {choice}, which is not among the photos that were read."
            )
        indices += found
    return indices
