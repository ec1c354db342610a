"""Pick the photos that stand for a collection."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import TypeAlias

import numpy as np

from exempla.arrays import Ints, Mask
from exempla.cluster.fsap import fsap
from exempla.cluster.graph import everyone, grouped, where
from exempla.cluster.kcenters import kcenters
from exempla.cluster.problem import Clustering, Problem
from exempla.cluster.spaces import space_of
from exempla.errors import ExemplaError, UsageError
from exempla.photos.files import Skipped
from exempla.progress import Progress, unwatched
from exempla.tasks.collection import Collection, Embeddings, collect
from exempla.tasks.inputs import Sources
from exempla.tasks.results import Group, Photo, Stats
from exempla.tasks.thumbnails import Thumbnails

Choice: TypeAlias = str | os.PathLike[str] | int | Photo
Choices: TypeAlias = Choice | Iterable[Choice]


def _exact(problem: Problem, count: int) -> Clustering:
    from exempla.cluster.exact import ExactPropagation

    try:
        return ExactPropagation().fit(problem, count).clustering
    except MemoryError as error:
        raise ExemplaError(
            "Exact affinity propagation needs too much memory here. Use the method fsap."
        ) from error


METHODS: dict[str, Callable[[Problem, int], Clustering]] = {
    "fsap": fsap,
    "ap": _exact,
    "kcenters": kcenters,
}


@dataclass(frozen=True)
class Summary:
    groups: tuple[Group, ...]  # The largest first.
    skipped: tuple[Skipped, ...]
    stats: Stats
    notes: tuple[str, ...]  # What the user should know, such as why there are fewer than k.
    thumbnails: Thumbnails = field(repr=False, compare=False)

    @property
    def exemplars(self) -> list[Photo]:
        return [group.exemplar for group in self.groups]


def summarize(
    sources: Sources,
    k: int = 20,
    *,
    method: str = "fsap",
    features: str | Path | None = None,
    embeddings: Embeddings | None = None,
    keep: Choices = (),
    never: Choices = (),
    exclude: Sequence[str] = (),
    progress: Progress = unwatched,
) -> Summary:
    check_count(k)
    if method not in METHODS:
        raise UsageError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")
    collection = collect(sources, features, embeddings, exclude, progress)
    progress("Choosing exemplars")

    # A picture counts once however many copies it has, so that copies change nothing.
    originals, picture_of = np.unique(collection.original_of, return_inverse=True)
    kept, barred = _chosen(collection, keep, "keep"), _chosen(collection, never, "never")
    if (kept & barred).any():
        raise UsageError(f"{collection.photos[where(kept & barred)[0]]} is in both keep and never.")
    kept_pictures = np.unique(picture_of[kept])
    barred_pictures = np.setdiff1d(picture_of[barred], kept_pictures)
    allowed = len(originals) - len(barred_pictures)
    if len(kept_pictures) > k:
        raise UsageError(
            f"{len(kept_pictures)} pictures are to be kept, and they count towards k, which is {k}."
        )
    if not allowed:
        raise UsageError("Every photo is in never, so none can be chosen.")

    problem = Problem.of(
        space_of(collection.vectors[originals]), keep=kept_pictures, never=barred_pictures
    )
    clustering = METHODS[method](problem, min(k, allowed))
    shown = originals.astype(np.int32)
    shown[picture_of[kept][::-1]] = where(kept)[::-1]
    groups = _groups(
        collection, shown[clustering.exemplars], clustering.labels[picture_of], shown[picture_of]
    )
    return Summary(
        groups,
        collection.skipped,
        collection.stats,
        _notes(collection, k, allowed, bool(barred.any())),
        collection.thumbnails,
    )


def check_count(k: int) -> None:
    if not isinstance(k, Integral) or k < 1:
        raise UsageError(f"k must be a whole number from 1, not {k!r}.")


def _chosen(collection: Collection, choices: Choices, name: str) -> Mask:
    """The photos that these paths, folders or input positions name."""
    single = isinstance(choices, str | os.PathLike) or not isinstance(choices, Iterable)
    wanted: list[Choice] = [choices] if single else list(choices)  # type: ignore[list-item, arg-type]
    mask = np.zeros(len(collection.photos), bool)
    if not wanted:
        return mask
    positions: dict[object, int] = {}
    for position, photo in enumerate(collection.photos):
        positions[photo.index] = position
        for path in (photo.path, *photo.companions) if photo.path else ():
            positions[os.path.realpath(path)] = position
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
        mask[found] = True
    return mask


def _groups(
    collection: Collection, exemplars: Ints, labels: Ints, shown_as: Ints
) -> tuple[Group, ...]:
    photos, positions = collection.photos, everyone(len(collection.photos))
    distances = space_of(collection.vectors).pairs(positions, exemplars[labels])
    order = np.lexsort((distances, exemplars[labels] != positions))
    offsets, ranked = grouped(labels[order], len(exemplars))
    groups = []
    for label in np.lexsort((exemplars, -np.diff(offsets))):
        members = order[ranked[offsets[label] : offsets[label + 1]]]
        copies = frozenset(photos[at] for at in members[shown_as[members] != members])
        groups.append(
            Group(tuple(photos[at] for at in members), tuple(distances[members].tolist()), copies)
        )
    return tuple(groups)


def _notes(collection: Collection, k: int, allowed: int, some_barred: bool) -> tuple[str, ...]:
    notes = []
    if allowed < k:
        found = "1 distinct picture" if allowed == 1 else f"{allowed} distinct pictures"
        notes.append(
            f"Found only {found}{' that may be chosen' * some_barred}, "
            f"fewer than the {k} asked for, so all are exemplars."
        )
    notes += [
        f"{photo} is truncated. What is left of it was used."
        for photo in collection.photos
        if photo.truncated
    ]
    return tuple(notes)
