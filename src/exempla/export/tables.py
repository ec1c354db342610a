"""A row for each photo, as CSV or Parquet."""

import csv
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from exempla._base.atomic import new_file
from exempla._base.errors import ExemplaError, UsageError
from exempla.photos.files import reason_for
from exempla.results.duplicates import Duplicates
from exempla.results.grouping import Grouping
from exempla.results.summary import Summary

_COLUMNS = ("path", "name", "group", "exemplar", "pick", "taken", "duplicate_of", "reason")
_COPY_COLUMNS = ("path", "name", "group", "kind", "duplicate_of", "bytes")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_ROWS_AT_ONCE = 50_000


def check_new(path: Path) -> None:
    if os.path.lexists(path):
        raise UsageError(f"{path} exists, and an export overwrites nothing. Choose another name.")


def check_parquet(path: Path) -> None:
    if not find_spec("pyarrow"):
        raise ExemplaError("Parquet needs Exempla's extra [parquet]: pip install pyarrow")
    check_new(path)


def write_csv(result: Grouping, path: Path) -> Path:
    """With the mark by which spreadsheets know UTF-8, and no cell that one would run."""
    text = io.StringIO()
    table = csv.writer(text)
    rows = _copy_rows(result) if isinstance(result, Duplicates) else _rows(result)
    table.writerow(_COPY_COLUMNS if isinstance(result, Duplicates) else _COLUMNS)
    for _, row in rows:
        table.writerow(
            f"'{cell}" if str(cell).startswith(_FORMULA_STARTS) else cell for cell in row
        )
    with _created(path) as file:
        file.write(text.getvalue().encode("utf-8-sig"))
    return path.absolute()


def write_parquet(summary: Summary, path: Path) -> Path:
    check_parquet(path)
    import pyarrow as pa
    from pyarrow import parquet

    vectors = summary.vectors
    kinds = [pa.string()] * 2 + [pa.int32(), pa.bool_(), pa.bool_(), pa.timestamp("s")]
    kinds += [pa.string(), pa.string(), pa.list_(pa.float32(), vectors.shape[1])]
    schema, rows = pa.schema(zip((*_COLUMNS, "embedding"), kinds, strict=True)), _rows(summary)
    with _created(path) as file, parquet.ParquetWriter(file, schema) as writer:
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            values = vectors[summary.vector_rows[[index for index, _ in batch]]].ravel()
            columns = list(zip(*(row for _, row in batch), strict=True))
            embedding = pa.FixedSizeListArray.from_arrays(values, vectors.shape[1])
            writer.write_table(pa.table([*map(list, columns), embedding], schema=schema))
    return path.absolute()


def _rows(result: Grouping) -> Iterator[tuple[int, tuple[Any, ...]]]:
    picks = set(result.picks)
    for number, group in enumerate(result.groups, 1):
        for rank, photo in enumerate(group.members):
            original = group.copies.get(photo)
            named = _text(photo), _text(photo.name), number, not rank, photo in picks, photo.taken
            reason = None if rank else group.reason or None
            yield photo.index, (*named, original and _text(original), reason)


def _copy_rows(result: Duplicates) -> Iterator[tuple[int, tuple[Any, ...]]]:
    for number, group in enumerate(result.groups, 1):
        for photo in group.members:
            kind, original = group.duplication(photo), group.copies.get(photo)
            named = _text(photo), _text(photo.name), number, kind or "original"
            yield photo.index, (*named, original and _text(original), group.bytes[photo])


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
