"""The Python interface to photos."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from exempla.progress import Progress, unwatched
from exempla.report.documents import document, group_document
from exempla.report.embedded import notebook_view, write_single_file
from exempla.report.folder import write_folder
from exempla.report.meter import meter
from exempla.report.sheet import write_sheet
from exempla.tasks import summarize as task
from exempla.tasks.collection import Embeddings
from exempla.tasks.inputs import Sources


class Summary(task.Summary):
    """The exemplars and their groups. In a notebook it shows itself as pictures.

    Attributes
    ----------
    exemplars : list of Photo
    groups : tuple of Group, the largest first
    skipped : tuple of (path, reason)
    stats : the number of photos, and of those decoded
    notes : tuple of str, such as why there are fewer than k exemplars
    """

    def save_report(
        self, folder: str | os.PathLike[str], *, progress: Progress = unwatched
    ) -> Path:
        """Write a page beside a folder of thumbnails, and return the page's path."""
        return write_folder(self, Path(folder), progress)

    def save_single_file(
        self, path: str | os.PathLike[str], *, progress: Progress = unwatched
    ) -> Path:
        """Write the report as one HTML file under 20 MB, with no paths in it."""
        return write_single_file(self, Path(path), progress)

    def save_contact_sheet(self, path: str | os.PathLike[str]) -> Path:
        """Write the exemplars as one .jpg or .png image."""
        return write_sheet(self, Path(path))

    def to_dict(self) -> dict[str, Any]:
        """What `exempla summarize --json` prints."""
        stats = replace(self.stats, decoded=self.stats.decoded + self.thumbnails.decoded)
        return document(
            self.skipped,
            stats,
            groups=list(map(group_document, self.groups)),
            notes=list(self.notes),
        )

    def _repr_html_(self) -> str:
        return notebook_view(self)


def summarize(
    sources: Sources,
    k: int = 20,
    *,
    method: str = "fsap",
    features: str | Path | None = None,
    embeddings: Embeddings | None = None,
    keep: task.Choices = (),
    never: task.Choices = (),
    exclude: str | Sequence[str] = (),
    progress: bool | Progress = True,
) -> Summary:
    """Pick the `k` photos that best stand for all, and group the others under them.

    Parameters
    ----------
    sources
        A folder or file, or any number of folders, files, PIL images and arrays.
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
    exclude
        Globs for the names or path endings to leave out.
    progress
        Whether to show it on standard error, or a function of the activity, done and total.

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
    watcher = meter() if progress is True else nullcontext(progress or unwatched)
    with watcher as watch:
        result = task.summarize(
            sources,
            k,
            method=method,
            features=features,
            embeddings=embeddings,
            keep=keep,
            never=never,
            exclude=[exclude] if isinstance(exclude, str) else exclude,
            progress=watch,
        )
    return Summary(*(getattr(result, field.name) for field in fields(result)))
