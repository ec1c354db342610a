"""The picks as a zip file, made as it is sent."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress

from exempla.export.families import Family, families_of
from exempla.export.numbering import Numbering
from exempla.export.plan import digest_of
from exempla.photos.files import UnreadableError, reason_for
from exempla.photos.opening import content_of
from exempla.results.grouping import Grouping


class _Outbox(io.RawIOBase):
    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, chunk: bytes) -> int:  # type: ignore[override]
        self.chunks.append(bytes(chunk))
        return len(chunk)

    def emptied(self) -> bytes:
        chunks, self.chunks = self.chunks, []
        return b"".join(chunks)


def zipped_picks(result: Grouping) -> Iterator[bytes]:
    """Files that cannot be read are listed in it, since it is too late for an error."""
    outbox, numbering, missing = _Outbox(), Numbering(), []
    with zipfile.ZipFile(outbox, "w") as archive:
        for family in families_of(result, whole_groups=False):
            relatives = [
                each._replace(stem=each.stem.encode(errors="replace").decode())
                for each in family.relatives
            ]
            number = next(
                at for at in numbering.untried(relatives) if numbering.take(relatives, at)
            )
            if _has_changed(family):
                missing.append(f"{relatives[0].name(number)}: it has changed since it was picked\n")
                continue
            for relative in relatives:
                entry = zipfile.ZipInfo(relative.name(number).encode(errors="replace").decode())
                if (when := family.photo.taken) and 1980 <= when.year <= 2107:
                    entry.date_time = when.timetuple()[:6]
                try:
                    with (
                        content_of(relative.path) as file,
                        archive.open(entry, "w", force_zip64=True) as copy,
                    ):
                        while chunk := file.read(1 << 20):
                            copy.write(chunk)
                            yield outbox.emptied()
                except (OSError, UnreadableError) as error:
                    missing.append(f"{entry.filename}: {reason_for(error)}\n")
        if missing:
            archive.writestr("missing files.txt", "".join(missing))
    yield outbox.emptied()


def _has_changed(family: Family) -> bool:
    with suppress(OSError, UnreadableError), content_of(family.file.path) as file:
        return digest_of(file) != family.photo.digest
    return False  # Reading it again will give the cause.
