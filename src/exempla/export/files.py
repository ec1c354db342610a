"""Export photos into a folder."""

import hashlib
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from exempla._base.atomic import new_file
from exempla._base.errors import ExemplaError, UsageError
from exempla._base.progress import Progress, unwatched
from exempla._base.threads import in_threads
from exempla.export.contents import content_of, plain_jpeg, sidecar
from exempla.export.families import Family, families_of
from exempla.photos.files import UnreadableError, reason_for
from exempla.photos.formats import RAW_SUFFIXES
from exempla.photos.remote import is_url
from exempla.results.grouping import Grouping

KINDS = ("copy", "link", "print")
_PICK_RATING = 5


class Exported(NamedTuple):
    source: str  # Empty for a sidecar of ours.
    target: str
    status: str  # "written", "planned" in a dry run, "present" from an earlier export, or "failed".
    reason: str = ""


class _File(NamedTuple):
    kind: str
    source: str
    target: Path
    text: bytes = b""

    def content(self) -> BinaryIO:
        if self.kind == "copy":
            return content_of(self.source)
        return io.BytesIO(self.text or plain_jpeg(self.source))

    def is_present(self) -> bool:
        if self.kind == "link":
            return self.target.is_symlink() and os.readlink(self.target) == self.source
        with suppress(OSError, UnreadableError):
            if not self.target.is_symlink():
                with self.content() as new, content_of(str(self.target)) as old:
                    return _digest(new) == _digest(old)
        return False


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
    plan = list(_planned(list(families_of(result, groups)), folder.absolute(), kind, xmp))

    def carry_out(file: _File) -> Exported:
        done = Exported(file.source, str(file.target), "planned" if dry_run else "written")
        if os.path.lexists(file.target):
            return done._replace(status="present")
        return done if dry_run else _written(file, done)

    exported = []
    for outcome in in_threads(carry_out, plan):
        exported.append(outcome)
        progress("Exporting", len(exported), len(plan))
    return exported


def _planned(families: list[Family], top: Path, kind: str, xmp: bool) -> Iterator[_File]:
    """A family takes the first stem under which each of its names is free, or holds its file."""
    taken: set[tuple[str, str]] = set()
    for family in families:
        if kind == "link" and is_url(str(family.photo)):
            raise UsageError(f"{family.photo} is no file, so it cannot be linked. Export copies.")
        sources = {".jpg": str(family.photo)} if kind == "print" else family.files
        for stem in family.stems():
            place = top / family.folder
            files = [_File(kind, path, place / (stem + ending)) for ending, path in sources.items()]
            if (family.folder, stem.casefold()) not in taken and all(
                not os.path.lexists(file.target) or file.is_present() for file in files
            ):
                break
        taken.add((family.folder, stem.casefold()))
        yield from files
        text = sidecar(_PICK_RATING * family.is_pick, family.label)
        for ending in _sidecar_endings(list(sources)) if xmp else ():
            yield _File("text", "", place / (stem + ending), text)


def _sidecar_endings(endings: list[str]) -> list[str]:
    """digiKam reads `a.jpg.xmp`, and Lightroom `a.xmp` for a RAW. One that travels is left be."""
    raws = [ending for ending in endings if ending[1:].lower() in RAW_SUFFIXES]
    wanted = [f"{ending}.xmp" for ending in dict.fromkeys([endings[0], *raws])]
    wanted += [".xmp"] if raws else []
    return [ending for ending in wanted if ending.lower() not in map(str.lower, endings)]


def _written(file: _File, done: Exported) -> Exported:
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
                return done
            with new_file(file.target) as new:
                shutil.copyfileobj(content, new, 1 << 20)
    except OSError as error:
        raise ExemplaError(f"Cannot write {file.target}: {reason_for(error)}.") from error
    if file.kind == "copy":
        with suppress(OSError):  # A URL has no times, and some drives take none.
            status = os.stat(file.source)
            os.utime(file.target, ns=(status.st_atime_ns, status.st_mtime_ns))
    return done


def _digest(file: Any) -> bytes:
    return hashlib.file_digest(file, "sha256").digest()
