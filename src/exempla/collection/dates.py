"""When and where photos were taken: by their headers, their sidecars and their names."""

import io
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from exempla._base.threads import in_threads
from exempla.collection.feature_cache import FeatureCache, PhotoSource
from exempla.features import index_key
from exempla.features.time_and_place import RECORD, TimeAndPlace, dates_in, record_of
from exempla.photos import remote, sidecars
from exempla.photos.capture import DateSource
from exempla.photos.decoding import read_capture
from exempla.photos.files import PhotoFile, UnreadableError, stamp_digest
from exempla.photos.formats import suffix_of
from exempla.photos.names import date_in_name, split_path
from exempla.photos.opening import opened

_KEY = f"by-stamp-1/{index_key(TimeAndPlace())}"
_HEAD_BYTES, _SIDECAR_BYTES = 1 << 17, 1 << 20


def read_dates(cache: FeatureCache, files: Sequence[PhotoFile]) -> dict[str, datetime | None]:
    """By path, with no decoding. A file that cannot be read is left out."""
    headers = read_headers(cache, files)
    files = [file for file in files if file.path in headers]
    records = completed(cache, files, np.array([headers[file.path] for file in files], RECORD))
    return {file.path: taken for file, taken in zip(files, dates_in(records), strict=True)}


def read_headers(cache: FeatureCache, files: Sequence[PhotoFile]) -> dict[str, Any]:
    """By path, a `TimeAndPlace` record of what each readable file says itself."""
    return _by_stamp(cache, files, _record)


def completed(cache: FeatureCache, sources: Sequence[PhotoSource], records: Any) -> Any:
    """The photos' own `TimeAndPlace` records, with what their sidecars and names add."""
    records = records.copy()
    is_lacking = (records["source"] > DateSource.XMP) | np.isnan(records["place"][:, 0])
    lacking = ((at, sources[at]) for at in np.flatnonzero(is_lacking).tolist())
    files = {at: file for at, file in lacking if isinstance(file, PhotoFile)}
    beside = [
        (at, sidecar)
        for at, file in files.items()
        for sidecar in file.sidecars
        if sidecar.stamp and suffix_of(remote.inner_path(sidecar.path)) in sidecars.DESCRIBING
    ]
    described = _by_stamp(cache, [sidecar for _, sidecar in beside], _sidecar_record)
    for at, sidecar in beside:
        if (theirs := described.get(sidecar.path)) is not None:
            own = records[at]
            if theirs["source"] < own["source"]:
                own["taken"], own["source"] = theirs["taken"], theirs["source"]
            if np.isnan(own["place"][0]):
                own["place"] = theirs["place"]
    for at in np.flatnonzero(records["source"] > DateSource.NAME).tolist():
        if at in files and (taken := date_in_name(split_path(files[at].path)[1])):
            records["taken"][at], records["source"][at] = taken, DateSource.NAME
    return records


def _by_stamp(
    cache: FeatureCache, files: Sequence[PhotoFile], read: Callable[[PhotoFile], bytes | None]
) -> dict[str, Any]:
    """Kept by path and stamp, since the content's digest would take reading it all."""
    if not files:
        return {}
    named = {stamp_digest(file.path, file.stamp): file for file in files}
    with cache.index.opened() as store, store.saving() as save:
        known = store.values(_KEY, sorted(named))
        new = [name for name in named if name not in known]
        records = in_threads(read, map(named.__getitem__, new))
        for done, (name, record) in enumerate(zip(new, records, strict=True), 1):
            if record:
                known[name] = record
                if not named[name].stamp.endswith(remote.UNVERSIONED):
                    save([], [(_KEY, name, record)])
            cache.progress("Reading dates", done, len(new))
    table = np.frombuffer(b"".join(known.values()), RECORD)
    return {named[name].path: record for name, record in zip(known, table, strict=True)}


def _sidecar_record(file: PhotoFile) -> bytes | None:
    try:
        with opened(file) as (content, _, _):
            name = remote.inner_path(file.path)
            return record_of(sidecars.capture_in_sidecar(name, content.read(_SIDECAR_BYTES)))
    except OSError, UnreadableError:
        return None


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
    except OSError, UnreadableError:
        return None
