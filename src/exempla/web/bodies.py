"""Large request bodies as arrays, in no more memory than the arrays need."""

import io
import re
from typing import Any

import numpy as np
from fastapi.exceptions import RequestValidationError
from pydantic import FiniteFloat, TypeAdapter, ValidationError

from exempla._base.arrays import Floats
from exempla._base.errors import UsageError
from exempla._base.text import printable
from exempla.web.limits import MOST_ITEMS, MOST_PLAIN_BYTES, MOST_WIDTH
from exempla.web.models import VectorsRequest

_VECTORS = re.compile(rb'"vectors"\s*:\s*\[')
_ROW = re.compile(rb"\s*+(\[[^][{]{0,%d}+\])\s*+([],])" % (64 * MOST_WIDTH))
_NUMBERS = TypeAdapter(list[FiniteFloat])


def array_in(body: bytes) -> Any:
    """The header is checked first, since NumPy would set aside whatever it claims."""
    file = io.BytesIO(body)
    try:
        is_first = np.lib.format.read_magic(file) == (1, 0)
        read = (
            np.lib.format.read_array_header_1_0 if is_first else np.lib.format.read_array_header_2_0
        )
        shape, by_column, dtype = read(file)
        array = np.frombuffer(body, dtype, offset=file.tell())
        return array.reshape(shape, order="F" if by_column else "C")
    except Exception as error:  # The header is Python text, and fails in many ways.
        raise UsageError(f"The body is no .npy file: {printable(error)[:200]}") from error


def vectors_in(body: bytes) -> tuple[Floats, VectorsRequest]:
    """A `VectorsRequest`'s vectors, and its other fields.

    The vectors are parsed a row at a time. Parsed whole, they would take 30 times their bytes, and
    hold up every other thread meanwhile.
    """
    wrong = UsageError(f"Send `vectors`: up to {MOST_ITEMS} rows of up to {MOST_WIDTH} numbers.")
    if not (start := _VECTORS.search(body)):
        raise wrong
    rows, at, mark = list[Floats](), start.end(), b","
    try:
        while mark == b",":
            if len(rows) == MOST_ITEMS or not (row := _ROW.match(body, at)):
                raise wrong
            with np.errstate(over="ignore"):
                rows.append(np.array(_NUMBERS.validate_json(row[1]), np.float32))
            if len(rows[-1]) != len(rows[0]):
                raise UsageError("The vectors differ in length.")
            at, mark = row.end(), row[2]
        if len(rest := body[: start.end()] + b"[0]]" + body[at:]) > MOST_PLAIN_BYTES:
            raise wrong
        return np.stack(rows), VectorsRequest.model_validate_json(rest)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
