"""The Python interface: a `Library` whose results can save and show themselves, and shortcuts."""

import os
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from exempla._base.progress import Progress, unwatched
from exempla.collection.annotations import Annotations
from exempla.collection.given_vectors import Embeddings
from exempla.collection.inputs import Source, Sources
from exempla.matching import Matcher, matcher_named
from exempla.matching.texts import USUAL_WEIGHT
from exempla.report.documents import result_document
from exempla.results.audit import Audit as PlainAudit
from exempla.results.duplicates import Duplicates as PlainDuplicates
from exempla.results.found import Found as PlainFound
from exempla.results.grouping import Grouping
from exempla.results.matches import Matches as PlainMatches
from exempla.results.scenes import Scenes as PlainScenes
from exempla.results.split import Split as PlainSplit
from exempla.results.summary import Summary as PlainSummary
from exempla.tasks.checks import check_find, check_scenes, check_summary
from exempla.tasks.choices import Choices
from exempla.tasks.library import Features, Options
from exempla.tasks.library import Library as PlainLibrary
from exempla.tasks.search import check_search

if TYPE_CHECKING:
    from exempla.export.files import Exported

type _Path = str | os.PathLike[str]


class _Reported(Grouping):
    def save_report(self, folder: _Path, *, progress: Progress = unwatched) -> Path:
        """Write a page beside a folder of thumbnails, and return the page's path."""
        from exempla.report.folder import write_folder

        return write_folder(self._shown(), Path(folder), progress)

    def save_single_file(self, path: _Path, *, progress: Progress = unwatched) -> Path:
        """Write the report as one HTML file under 20 MB, with no paths in it."""
        from exempla.report.embedded import write_single_file

        return write_single_file(self._shown(), Path(path), progress)

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return result_document(self)

    def _repr_html_(self) -> str:
        from exempla.report.embedded import notebook_view

        return notebook_view(self._shown())

    def _shown(self) -> Grouping:
        return self


class _Tabled(_Reported):
    def save_csv(self, path: _Path) -> Path:
        """Write a row for each photo, or in an audit for each finding, into a new file."""
        from exempla.export.tables import write_csv

        return write_csv(self, Path(path))


class _Exportable(_Tabled):
    def save_contact_sheet(self, path: _Path) -> Path:
        """Write the picks as one .jpg or .png image."""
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
    ) -> "list[Exported]":  # noqa: UP037 - `inspect.signature` would look the name up.
        """Put the picks in a folder, or with `groups` every photo, in a folder for each group.

        `kind` is "copy", "link" (symbolic) or "print" (JPEGs). `xmp` adds sidecars with a rating
        and a keyword. Nothing is overwritten. Returns each file's source, target and status.
        """
        from exempla.export.files import export_files

        return export_files(
            self, Path(folder), kind, groups=groups, xmp=xmp, dry_run=dry_run, progress=progress
        )


class Summary(PlainSummary, _Exportable):
    """The exemplars and their groups. In a notebook it shows itself as pictures.

    Attributes
    ----------
    exemplars : list of Photo
    groups : tuple of Group
    set_aside : tuple of SetAside, each with a `photo`, its `kind` and the `reason`
    events : tuple of Event
    skipped : tuple of (path, reason)
    stats : the number of photos, and of those decoded
    notes : tuple of str, such as why there are fewer than k exemplars
    """

    def save_parquet(self, path: _Path) -> Path:
        """Write the rows of `save_csv` with each photo's vector, into a new file."""
        from exempla.export.tables import write_parquet

        return write_parquet(self, Path(path))


class Scenes(PlainScenes, _Exportable):
    """Like a `Summary`, with a group for each scene, led by its best shot for a `reason`.

    A group's `related` are the best shots of other scenes that may show the same thing.
    """


class Duplicates(PlainDuplicates, _Tabled):
    """The `copies` that could go with nothing lost, and the `bytes` that they take.

    Each of its `groups` has an `original` and its `copies`, and `duplication(copy)` is "exact",
    "near" or "edit".
    """


class Matches(PlainMatches, _Exportable):
    """The `matches` of a `query`, the best first, each with a `photo`, `score` and `confident`.

    Exports take the confident ones.
    """


class Found(PlainFound, _Exportable):
    """Like `Matches`, for `words`. Each match leads one of the `groups`, which is its scene."""


class Audit(PlainAudit, _Tabled):
    """A data set's faults. In a notebook it shows each beside its evidence.

    `leaks`, `shared_scenes`, `duplicates`, `label_conflicts`, `wrong_labels`, `outliers` and
    `bad_files` are tuples of `Finding`, which `counts` counts. It also has `classes` and
    `confusions`.
    """

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each finding."""
        from exempla.export.tables import data_frame

        return data_frame(self)

    def _shown(self) -> Grouping:
        from exempla.report.exhibits import exhibits_of

        return exhibits_of(self)


class Split(PlainSplit):
    """For each of the `photos`, one of the `labels`, `group_ids` and `parts`."""

    def save_csv(self, path: _Path) -> Path:
        """Write the columns path, label, group and split into a new file."""
        from exempla.export.tables import write_csv

        return write_csv(self, Path(path))

    def to_dataframe(self) -> Any:
        """The same as a pandas table."""
        from exempla.export.tables import data_frame

        return data_frame(self)


def _returning[Result, **Arguments](
    kind: type[Result], method: Callable[Arguments, Grouping | PlainSplit]
) -> Callable[Arguments, Result]:
    """The method, with its result as one of the classes above."""

    @wraps(method)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        plain = method(*arguments, **keywords)
        return kind(**{field.name: getattr(plain, field.name) for field in fields(plain)})

    return call


class Library(PlainLibrary):
    # Tasks know nothing of reports and exports, so their results gain those methods here.
    __doc__ = PlainLibrary.__doc__

    summarize = _returning(Summary, PlainLibrary.summarize)
    group_scenes = _returning(Scenes, PlainLibrary.group_scenes)
    duplicates = _returning(Duplicates, PlainLibrary.duplicates)
    search = _returning(Matches, PlainLibrary.search)
    find = _returning(Found, PlainLibrary.find)
    audit = _returning(Audit, PlainLibrary.audit)
    split = _returning(Split, PlainLibrary.split)


def summarize(
    sources: Sources,
    k: int = 20,
    *,
    method: str = "fsap",
    features: Features = None,
    embeddings: Embeddings | None = None,
    keep: Choices = (),
    never: Choices = (),
    order: str = "size",
    about: str | None = None,
    texts: Annotations | None = None,
    text_weight: float = USUAL_WEIGHT,
    per_folder: bool = False,
    **options: Unpack[Options],
) -> Summary:
    """Pick the `k` photos that best stand for all, and group the others under them.

    `Library` describes `sources`, `features`, `embeddings` and the options, and
    `Library.summarize` the other parameters.

    >>> from PIL import Image
    >>> images = [Image.new("RGB", (8, 8), (level, 0, 0)) for level in (20, 30, 40, 240)]
    >>> summary = summarize(images, k=2, features="color")
    >>> [(group.exemplar.index, len(group)) for group in summary.groups]
    [(1, 3), (3, 1)]
    """
    check_summary(k, method, order, about, text_weight)
    with Library(sources, features=features, embeddings=embeddings, **options) as library:
        return library.summarize(
            k,
            method=method,
            keep=keep,
            never=never,
            order=order,
            about=about,
            texts=texts,
            text_weight=text_weight,
            per_folder=per_folder,
        )


def group_scenes(
    sources: Sources,
    *,
    matcher: str | Matcher = "auto",
    strictness: float = 0.5,
    order: str = "size",
    about: str | None = None,
    **options: Unpack[Options],
) -> Scenes:
    """Group the photos of one scene, and lead each group with its best shot.

    `Library` and `Library.group_scenes` describe the parameters.
    """
    check_scenes(strictness, order, about)
    matcher = matcher_named(matcher)
    with Library(sources, features=matcher.embedder or False, **options) as library:
        return library.group_scenes(
            matcher=matcher, strictness=strictness, order=order, about=about
        )


def duplicates(sources: Sources, *, edits: bool = False, **options: Unpack[Options]) -> Duplicates:
    """Find the files that repeat another's picture: identical, resized or saved again.

    Nothing is deleted. `Library` and `Library.duplicates` describe the parameters.
    """
    features: Features = "dinov2" if edits else False
    with Library(sources, features=features, extractors=(), **options) as library:
        return library.duplicates(edits=edits)


def search(
    query: Source,
    sources: Sources,
    top: int = 10,
    *,
    matcher: str | Matcher = "auto",
    **options: Unpack[Options],
) -> Matches:
    """The `top` photos that best match `query`, which is a path, a PIL image or an array.

    `Library` and `Library.search` describe the parameters.
    """
    check_search(query, top)
    matcher = matcher_named(matcher)
    with Library(sources, features=matcher.embedder or False, **options) as library:
        return library.search(query, top, matcher=matcher)


def find(words: str, sources: Sources, top: int = 10, **options: Unpack[Options]) -> Found:
    """The `top` photos that best match `words`. The first use downloads a model of 1.5 GB.

    `Library` and `Library.find` describe the parameters.
    """
    check_find(words, top)
    with Library(sources, **options) as library:
        return library.find(words, top)
