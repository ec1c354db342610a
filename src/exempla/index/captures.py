"""Files' capture dates from their headers alone, so that a trip is found before any decoding."""

import hashlib
import io
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from exempla.features.capture import RECORD, record_of
from exempla.index.store import open_store
from exempla.photos import remote
from exempla.photos.decoding import read_capture
from exempla.photos.files import PhotoFile, UnreadableError
from exempla.photos.opening import opened
from exempla.progress import Progress
from exempla.threads import in_threads

_KEY = "capture-1-by-stamp"
_HEAD_BYTES = 1 << 17


def captures_of(files: Sequence[PhotoFile], progress: Progress) -> tuple[Any, set[int]]:
    """A record for each file, and the positions of those that cannot be read."""
    # Kept by path and stamp, since the content's digest would take reading it all.
    marks = [hashlib.sha256(os.fsencode(f"{path}\0{stamp}")).digest() for path, stamp, _ in files]
    with open_store() as store, store.saving() as save:
        known = store.values(_KEY, sorted(marks))
        new = [at for at, mark in enumerate(marks) if mark not in known]
        records = in_threads(_record, (files[at] for at in new))
        for done, (at, record) in enumerate(zip(new, records, strict=True), 1):
            if record:
                known[marks[at]] = record
                save([], [(_KEY, marks[at], record)])
            progress("Reading dates", done, len(new))
    none = np.array(("NaT", np.nan), RECORD).tobytes()
    table = np.frombuffer(b"".join(known.get(mark, none) for mark in marks), RECORD)
    return table, {at for at, mark in enumerate(marks) if mark not in known}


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
