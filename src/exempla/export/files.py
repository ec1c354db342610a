"""Export photos into a folder."""

import io
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from exempla._base.atomic import new_file
from exempla._base.errors import ExemplaError, UsageError
from exempla._base.progress import Progress, unwatched
from exempla._base.threads import in_threads
from exempla.export.families import families_of
from exempla.export.plan import Planned, plan
from exempla.photos import manifest
from exempla.photos.files import UnreadableError, reason_for
from exempla.results.grouping import Grouping

KINDS = ("copy", "link", "print")


class Exported(NamedTuple):
    source: str  # Empty for a sidecar of ours.
    target: str
    status: str  # "written", "planned" in a dry run, "present" from an earlier export, or "failed".
    reason: str = ""


def export_files(
    result: Grouping,
    folder: Path,
    kind: str = "copy",
    *,
    groups: bool = False,
    xmp: bool = False,
    dry_run: bool = False,
    progress: Progress = unwatched,
) -> list[Exported]:
    if kind not in KINDS:
        raise UsageError(f"Photos are exported as {', '.join(KINDS)}, not {kind!r}.")
    files = list(plan(list(families_of(result, groups)), folder.absolute(), kind, xmp))

    def carry_out(file: Planned) -> Exported:
        done = Exported(file.source, str(file.target), "planned" if dry_run else "written")
        if os.path.lexists(file.target):
            return done._replace(status="present")
        return done if dry_run else _written(file, done)

    exported = []
    for outcome in in_threads(carry_out, files):
        exported.append(outcome)
        progress("Exporting", len(exported), len(files))
    return exported


def _written(file: Planned, done: Exported) -> Exported:
    """A source that cannot be read fails alone. A target that cannot be written ends the export."""
    try:
        content = io.BytesIO() if file.kind == "link" else file.content()
    except (OSError, UnreadableError) as error:
        return done._replace(status="failed", reason=reason_for(error))
    try:
        with content:
            file.target.parent.mkdir(parents=True, exist_ok=True)
            if file.kind == "link":
                file.target.symlink_to(file.source)
            else:
                with new_file(file.target) as new:
                    shutil.copyfileobj(content, new, 1 << 20)
        if file.source:
            manifest.record(file.target, file.family.file)
    except OSError as error:
        raise ExemplaError(f"Cannot write {file.target}: {reason_for(error)}.") from error
    if file.kind == "copy":
        with suppress(OSError):  # A URL has no times, and some drives take none.
            status = os.stat(file.source)
            os.utime(file.target, ns=(status.st_atime_ns, status.st_mtime_ns))
    return done
