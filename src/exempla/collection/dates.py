"""Files' capture dates from their headers alone, so that a trip is found before any decoding."""

import io
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from exempla._base.progress import Progress
from exempla._base.threads import in_threads
from exempla.features import index_key
from exempla.features.time_and_place import TimeAndPlace, dates_in, record_of
from exempla.index import Index
from exempla.photos import remote
from exempla.photos.decoding import read_capture
from exempla.photos.files import PhotoFile, UnreadableError, stamp_digest
from exempla.photos.opening import opened

_KEY = f"by-stamp-1/{index_key(TimeAndPlace())}"
_HEAD_BYTES = 1 << 17


def read_dates(
    index: Index, files: Sequence[PhotoFile], progress: Progress
) -> dict[str, datetime | None]:
    """By path. A file that cannot be read is left out."""
    if not files:
        return {}
    # Kept by path and stamp, since the content's digest would take reading it all.
    named = {stamp_digest(file.path, file.stamp): file for file in files}
    with index.opened() as store, store.saving() as save:
        known = store.values(_KEY, sorted(named))
        new = [name for name in named if name not in known]
        records = in_threads(_record, map(named.__getitem__, new))
        for done, (name, record) in enumerate(zip(new, records, strict=True), 1):
            if record:
                known[name] = record
                save([], [(_KEY, name, record)])
            progress("Reading dates", done, len(new))
    dates = dates_in(np.frombuffer(b"".join(known.values()), TimeAndPlace.dtype))
    return {named[name].path: taken for name, taken in zip(known, dates, strict=True)}


def _record(file: PhotoFile) -> bytes | None:
    try:
        if remote.is_url(file.path) and file.path.lower().endswith((".jpg", ".jpeg")):
            head = io.BytesIO(remote.download(file.path, most=_HEAD_BYTES))
            try:
                return record_of(read_capture(head, file.path))
            except UnreadableError:
                pass  # Its header is longer.
        with opened(file) as (content, _, _):
            return record_of(read_capture(content, file.path))
    except (OSError, UnreadableError):
        return None
