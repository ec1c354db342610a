"""A row for each photo, as CSV or Parquet."""

import csv
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from exempla._base.atomic import new_file
from exempla._base.errors import ExemplaError, UsageError
from exempla.photos.files import reason_for
from exempla.photos.photo import Photo
from exempla.results import audit
from exempla.results.audit import Audit
from exempla.results.duplicates import Duplicates
from exempla.results.grouping import Grouping
from exempla.results.matches import Ranking
from exempla.results.split import Split
from exempla.results.summary import Summary
from exempla.tasks.data_frame import pandas

# With their types in Parquet.
_COLUMNS = {
    "path": "string",
    "name": "string",
    "group": "int32",
    "exemplar": "bool",
    "pick": "bool",
    "taken": "timestamp[s]",
    "duplicate_of": "string",
    "reason": "string",
    "kind": "string",
    "set_aside": "bool",
    "distance": "double",
    "event": "int32",
    "place": "string",
    "latitude": "double",
    "longitude": "double",
    "taken_from": "string",
}
_COPY_COLUMNS = ("path", "name", "group", "kind", "duplicate_of", "bytes")
_MATCH_COLUMNS = ("path", "name", "rank", "score", "confident", "pick", "taken")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_ROWS_AT_ONCE = 50_000


def check_new(path: Path) -> None:
    if os.path.lexists(path):
        raise UsageError(f"{path} exists, and an export overwrites nothing. Choose another name.")


def check_parquet(path: Path) -> None:
    if not find_spec("pyarrow"):
        raise ExemplaError("Parquet needs Exempla's extra [parquet]: pip install pyarrow")
    check_new(path)


def write_csv(result: Grouping | Split, path: Path) -> Path:
    """With the mark by which spreadsheets know UTF-8, and no cell that one would run."""
    text = io.StringIO()
    table = csv.writer(text)
    for row in _table(result):
        table.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
            for cell in row
        )
    with _created(path) as file:
        file.write(text.getvalue().encode("utf-8-sig"))
    return path.absolute()


def write_parquet(summary: Summary, path: Path) -> Path:
    check_parquet(path)
    import pyarrow as pa
    from pyarrow import parquet

    vectors = summary.vectors
    schema = pa.schema(_COLUMNS | {"embedding": pa.list_(pa.float32(), vectors.shape[1])})
    rows = _rows(summary)
    with _created(path) as file, parquet.ParquetWriter(file, schema) as writer:
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            values = vectors[summary.vector_rows[[index for index, _ in batch]]].ravel()
            columns = list(zip(*(row for _, row in batch), strict=True))
            embedding = pa.FixedSizeListArray.from_arrays(values, vectors.shape[1])
            writer.write_table(pa.table([*map(list, columns), embedding], schema=schema))
    return path.absolute()


def data_frame(result: Audit | Split) -> Any:
    """The rows of its CSV file."""
    header, *rows = map(list, _table(result))
    return pandas().DataFrame(rows, columns=header)


def _table(result: Grouping | Split) -> Iterator[Iterable[Any]]:
    """The header, and then the rows."""
    if isinstance(result, Split):
        columns = (
            map(_text, result.photos),
            map(_text, result.labels),
            result.group_ids,
            result.parts,
        )
        return chain([("path", "label", "group", "split")], zip(*columns, strict=True))
    if isinstance(result, Audit):
        rows = (each.cells().values() for each in result.findings)
        spelled = ([_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
        return chain([audit.COLUMNS], spelled)
    if isinstance(result, Duplicates):
        return chain([_COPY_COLUMNS], _copy_rows(result))
    if isinstance(result, Ranking):
        return chain([_MATCH_COLUMNS], _match_rows(result))
    return chain([_COLUMNS], (row for _, row in _rows(result)))


def _rows(result: Grouping) -> Iterator[tuple[int, tuple[Any, ...]]]:
    picks = set(result.picks)

    def row(photo: Photo, **cells: Any) -> tuple[int, tuple[Any, ...]]:
        cells |= {"path": _text(photo), "name": _text(photo.name), "taken": photo.taken}
        cells |= {"pick": photo in picks, "taken_from": photo.taken_from}
        cells["latitude"], cells["longitude"] = photo.place or (None, None)
        if event := result.event_of.get(photo):
            cells |= {"event": event.number, "place": event.town or None}
        return photo.index, tuple(map(cells.get, _COLUMNS))

    for number, group in enumerate(result.groups, 1):
        for rank, photo in enumerate(group.members):
            yield row(
                photo,
                group=number,
                exemplar=not rank,
                duplicate_of=(original := group.copies.get(photo)) and _text(original),
                reason=None if rank else group.reason or None,
                kind=group.kinds.get(photo, "photo"),
                set_aside=False,
                distance=round(group.distances[rank], 6) if group.distances else None,
            )
    for aside in result.set_aside:
        yield row(aside.photo, exemplar=False, reason=aside.reason, kind=aside.kind, set_aside=True)


def _copy_rows(result: Duplicates) -> Iterator[tuple[Any, ...]]:
    for number, group in enumerate(result.groups, 1):
        for photo in group.members:
            kind, original = group.duplication(photo), group.copies.get(photo)
            named = _text(photo), _text(photo.name), number, kind or "original"
            yield *named, original and _text(original), group.bytes[photo]


def _match_rows(result: Ranking) -> Iterator[tuple[Any, ...]]:
    picks = set(result.picks)
    for rank, match in enumerate(result.matches, 1):
        named = _text(photo := match.photo), _text(photo.name)
        yield *named, rank, round(match.score, 6), match.confident, photo in picks, photo.taken


def _text(value: object) -> str:
    r"""Bytes of a name that are not UTF-8 are spelled like \xff."""
    return os.fsencode(str(value)).decode(errors="backslashreplace")


@contextmanager
def _created(path: Path) -> Iterator[BinaryIO]:
    check_new(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with new_file(path) as file:
            yield file
    except OSError as error:
        raise ExemplaError(f"Cannot write {path}: {reason_for(error)}.") from error
