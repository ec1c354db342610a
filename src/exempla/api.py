"""The Python interface to photos."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any, Self, TypeAlias, TypedDict, Unpack

from exempla.export.files import Exported, export_files
from exempla.export.tables import write_csv, write_parquet
from exempla.matching import Matcher
from exempla.progress import Progress, unwatched
from exempla.report.documents import result_document
from exempla.report.meter import meter
from exempla.tasks import duplicates as duplicates_task
from exempla.tasks import scenes as scenes_task
from exempla.tasks import search as search_task
from exempla.tasks import summarize as summary_task
from exempla.tasks.choices import Choices
from exempla.tasks.embeddings import Embeddings
from exempla.tasks.grouping import Grouping
from exempla.tasks.inputs import Source, Sources
from exempla.tasks.scope import Scope, When, scope_of

_Path: TypeAlias = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """What every function on photos takes."""

    exclude: str | Sequence[str] | None  # Globs for the names or path endings to leave out.
    since: When  # By capture date: a `date`, a `datetime`, or text such as "2026-07".
    until: When  # Included.
    executor: Any  # A `concurrent.futures.Executor`, a Dask client, or a scheduler's address.
    progress: bool | Progress  # On standard error, or a function of activity, done and total.


class _Reported(Grouping):
    @classmethod
    def _of(cls, result: Grouping) -> Self:
        return cls(*(getattr(result, field.name) for field in fields(result)))

    def save_report(self, folder: _Path, *, progress: Progress = unwatched) -> Path:
        """Write a page beside a folder of thumbnails, and return the page's path."""
        from exempla.report.folder import write_folder

        return write_folder(self, Path(folder), progress)

    def save_single_file(self, path: _Path, *, progress: Progress = unwatched) -> Path:
        """Write the report as one HTML file under 20 MB, with no paths in it."""
        from exempla.report.embedded import write_single_file

        return write_single_file(self, Path(path), progress)

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return result_document(self)

    def _repr_html_(self) -> str:
        from exempla.report.embedded import notebook_view

        return notebook_view(self)


class _Tabled(_Reported):
    def save_csv(self, path: _Path) -> Path:
        """Write a row for each photo of each group into a new file."""
        return write_csv(self, Path(path))


class _Exportable(_Tabled):
    def save_contact_sheet(self, path: _Path) -> Path:
        """Write the exemplars as one .jpg or .png image."""
        from exempla.report.sheet import write_sheet

        return write_sheet(self, Path(path))

    def export(
        self,
        folder: _Path,
        kind: str = "copy",
        *,
        groups: bool = False,
        xmp: bool = False,
        dry_run: bool = False,
        progress: Progress = unwatched,
    ) -> list[Exported]:
        """Put the picks in a folder, or with `groups` every photo, in a folder for each group.

        `kind` is "copy", "link" (symbolic) or "print" (JPEGs). `xmp` adds sidecars with a rating
        and a keyword. Nothing is overwritten. Returns each file's source, target and status.
        """
        return export_files(
            self, Path(folder), kind, groups=groups, xmp=xmp, dry_run=dry_run, progress=progress
        )


class Summary(summary_task.Summary, _Exportable):
    """The exemplars and their groups. In a notebook it shows itself as pictures.

    Attributes
    ----------
    exemplars : list of Photo
    groups : tuple of Group
    skipped : tuple of (path, reason)
    stats : the number of photos, and of those decoded
    notes : tuple of str, such as why there are fewer than k exemplars
    """

    def save_parquet(self, path: _Path) -> Path:
        """Write the rows of `save_csv` with each photo's vector, into a new file."""
        return write_parquet(self, Path(path))


class Scenes(scenes_task.Scenes, _Exportable):
    """Like a `Summary`, with a group for each scene, led by its best shot for a `reason`.

    A group's `related` are the best shots of other scenes that may show the same thing.
    """


class Duplicates(duplicates_task.Duplicates, _Tabled):
    """The `copies` that could go with nothing lost, and the `bytes` that they take.

    Each of its `groups` has an `original` and its `copies`, and `duplication(copy)` is "exact",
    "near" or "edit".
    """


class Matches(search_task.Matches, _Reported):
    """The `matches` of a `query`, the best first, each with a `photo`, `score` and `confident`."""


def summarize(
    sources: Sources,
    k: int = 20,
    *,
    method: str = "fsap",
    features: str | Path | None = None,
    embeddings: Embeddings | None = None,
    keep: Choices = (),
    never: Choices = (),
    order: str = "size",
    **options: Unpack[Options],
) -> Summary:
    """Pick the `k` photos that best stand for all, and group the others under them.

    Parameters
    ----------
    sources
        A folder, file or URL, or any number of those, PIL images and arrays.
    k
        With fewer distinct pictures, all are returned, and `notes` says so.
    method
        "fsap", "ap" (exact affinity propagation) or "kcenters".
    features
        "dinov2" (the default), "color", or the path of an ONNX model.
    embeddings
        Your own vectors in place of features: an array or a .npy file, with a row for each photo in
        the order listed. They are compared by Euclidean distance.
    keep, never
        Photos that are already chosen, which count towards `k`, and photos that must not be. Give
        paths, folders, or positions among the inputs.
    order
        Of the groups: "size" or "time".
    **options
        `exclude`, `since`, `until`, `executor` and `progress`: see `Options`.

    Raises
    ------
    ExemplaError
        If there is no result. An unreadable photo is no error, and is listed in `skipped`.

    Examples
    --------
    >>> from PIL import Image
    >>> images = [Image.new("RGB", (8, 8), (level, 0, 0)) for level in (20, 30, 40, 240)]
    >>> summary = summarize(images, k=2, features="color")
    >>> [(group.exemplar.index, len(group)) for group in summary.groups]
    [(1, 3), (3, 1)]
    """
    with _scoped(**options) as scope:
        return Summary._of(
            summary_task.summarize(
                sources,
                scope,
                k,
                method=method,
                features=features,
                embeddings=embeddings,
                keep=keep,
                never=never,
                order=order,
            )
        )


def group_scenes(
    sources: Sources,
    *,
    matcher: str | Matcher = "auto",
    strictness: float = 0.5,
    order: str = "size",
    **options: Unpack[Options],
) -> Scenes:
    """Group the photos of one scene, and lead each group with its best shot.

    Parameters
    ----------
    matcher
        "auto", or with no download "semd", "kemd", "aemd", or `Semd(alpha, beta, a)`.
    strictness
        From 0 to 1. The higher, the more alike a scene's photos must be.
    sources, order, **options
        As for `summarize`.
    """
    with _scoped(**options) as scope:
        return Scenes._of(scenes_task.group_scenes(sources, scope, matcher, strictness, order))


def duplicates(sources: Sources, *, edits: bool = False, **options: Unpack[Options]) -> Duplicates:
    """Find the files that repeat another's picture: identical, resized, recompressed or converted.

    Nothing is deleted.

    Parameters
    ----------
    edits
        Also find cropped, flipped, squashed, grey and brightened versions, which are never among
        the result's `copies`. Only this needs the model.
    sources, **options
        As for `summarize`.
    """
    with _scoped(**options) as scope:
        return Duplicates._of(duplicates_task.find_duplicates(sources, scope, edits))


def search(
    query: Source,
    sources: Sources,
    top: int = 10,
    *,
    matcher: str | Matcher = "auto",
    **options: Unpack[Options],
) -> Matches:
    """The `top` photos that best match `query`, which is a path, a PIL image or an array.

    The query may be among the sources or not, and is never its own match. The other parameters are
    those of `group_scenes`.
    """
    with _scoped(**options) as scope:
        return Matches._of(search_task.search(query, sources, scope, top, matcher))


@contextmanager
def _scoped(progress: bool | Progress = True, **others: Any) -> Iterator[Scope]:
    watcher = meter() if progress is True else nullcontext(progress or unwatched)
    with watcher as watch, scope_of(**others, progress=watch) as scope:
        yield scope
