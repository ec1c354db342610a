"""What a caller says of each photo, such as its title or its label."""

import csv
import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from exempla._base.errors import UsageError
from exempla._base.progress import unwatched
from exempla._base.text import counted
from exempla.collection import Collection
from exempla.collection.inputs import Listed, find_inputs
from exempla.collection.scope import Scope
from exempla.photos.files import PhotoFile, reason_for
from exempla.photos.remote import is_url

# A value for each photo as the sources list them, values by path, or the path of a CSV table.
type Annotations = Iterable[Any] | Mapping[Any, Any] | str | os.PathLike[str]


def values_of(
    given: Annotations, column: str, collection: Collection, sources: Sequence[Listed], scope: Scope
) -> list[str]:
    """One for each of the collection's photos, which is empty if none is given.

    `column` is what a table, and any message, calls a value.
    """
    folders = [source for source in sources if isinstance(source, str) and os.path.isdir(source)]
    if isinstance(given, str | os.PathLike):
        folders.insert(0, os.path.dirname(given := os.path.expanduser(given)))
        return _by_path(_rows_in(given, column), column, collection, folders)
    if isinstance(given, Mapping):
        return _by_path(given.items(), column, collection, folders)
    values, inputs = list(given), collection.inputs
    if collection.is_read:  # Then its inputs have each file only once, and the unreadable last.
        inputs = find_inputs(sources, scope, unwatched, as_listed=True)
    if len(values) != len(inputs):
        raise UsageError(
            f"There are {counted(len(inputs), 'photo')} and {counted(len(values), column)}. "
            "Each photo needs one, in the same order."
        )
    if collection.is_read and all(photo.path for photo in collection.photos):
        rows = zip(inputs, values, strict=True)
        named = [(file.path, value) for file, value in rows if isinstance(file, PhotoFile)]
        return _by_path(named, column, collection, [])
    return [_text(values[photo.index]) for photo in collection.photos]


def _by_path(
    rows: Iterable[tuple[Any, Any]], column: str, collection: Collection, folders: list[str]
) -> list[str]:
    """A relative path may start from any of `folders`, or from the working one."""
    photos = collection.photos
    named = {
        path: at for at, photo in enumerate(photos) for path in (photo.path, *photo.companions)
    }

    @cache
    def by_real_path() -> dict[str, int]:
        return {_composed(os.path.realpath(path)): at for path, at in named.items() if path}

    def position_of(name: str) -> int | None:
        if is_url(name):
            return named.get(name)
        paths = [
            os.path.abspath(os.path.join(folder, spelling))
            for spelling in dict.fromkeys([os.path.expanduser(name), name.replace("\\", "/")])
            for folder in (*folders, "")
        ]
        if known := [path for path in paths if path in named]:
            return named[known[0]]
        real = (by_real_path().get(_composed(os.path.realpath(path))) for path in paths)
        return next((at for at in real if at is not None), None)

    values, example = [""] * len(photos), None
    for name, value in rows:
        example = example or name
        if (at := position_of(os.fspath(name))) is None or not (value := _text(value)):
            continue
        if values[at] not in {"", value}:
            raise UsageError(f"{name} has two {column}s: {values[at]!r} and {value!r}.")
        values[at] = value
    if not any(values):
        cause = f"The first path given is {example}." if example else "None is given."
        raise UsageError(f"No photo has a {column}. {cause}")
    return values


def _rows_in(table: str, column: str) -> Iterator[tuple[str, str]]:
    """Its header is the first row that has both columns, between commas, semicolons or tabs."""
    try:
        with open(table, encoding="utf-8-sig", newline="") as file:
            lines = file.readlines()
        for delimiter in ",;\t":
            rows = (
                [cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)
            )
            for row in rows:
                if {"path", column} <= set(header := list(map(str.lower, row))):
                    cells = (dict(zip(header, row, strict=False)) for row in rows)
                    return iter(
                        [(at["path"], at.get(column, "")) for at in cells if at.get("path")]
                    )
    except UnicodeError as error:
        raise UsageError(f"{table} is not UTF-8. Save it as CSV UTF-8.") from error
    except (OSError, csv.Error) as error:
        raise UsageError(f"Cannot read {table}: {reason_for(error)}.") from error
    raise UsageError(f"{table} needs a header with the columns path and {column}.")


def _text(value: Any) -> str:
    """A data frame has NaN or NA where a value is missing."""
    is_missing = not isinstance(value, str) and str(value) in {"None", "nan", "<NA>"}
    return "" if is_missing else _composed(str(value).strip())


def _composed(text: str) -> str:
    """macOS spells an accented letter as two characters."""
    return unicodedata.normalize("NFC", text)
