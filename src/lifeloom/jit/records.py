"""Records with named integer fields, for compiled loops.

A compiled loop takes only arrays of numbers, so records are stored in a flat int64 array. A loop calls
`as_records(storage, RECORD_TYPE)`, which copies nothing, and then
reads and writes fields as `record.name`.
"""

from functools import cache
from typing import Any

import numpy as np

from lifeloom.jit import Array

Record = Any
"""One element of an array that is viewed as a `record_type`. Assigning to a field changes the array."""


def record_type(*fields: str, size: int | None = None) -> np.dtype[Any]:
    """Return the dtype of a record with these int64 fields, padded to `size` bytes if that is given."""
    formats = [np.int64] * len(fields)
    return np.dtype({"names": fields, "formats": formats, "itemsize": size or 8 * len(fields)})


def new_records(dtype: np.dtype[Any], count: int = 1) -> Array:
    """Return the flat int64 storage for `count` records, with every field 0."""
    return np.zeros(count * dtype.itemsize // 8, np.int64)


def as_records(storage: Array, dtype: np.dtype[Any]) -> Array:
    """Return flat int64 storage as an array of records, without copying it.

    Compiled code can call this too, and it compiles much faster there than `storage.view` does.
    """
    return storage.view(dtype)


def python_view(storage: Array, dtype: np.dtype[Any]) -> Record:
    """Return the first record of some storage, as an object whose fields Python can use quickly."""
    return _ctypes_structure(dtype).from_buffer(storage)


@cache
def _ctypes_structure(dtype: np.dtype[Any]) -> Any:
    return np.ctypeslib.as_ctypes_type(dtype)


def field_pairs(records: Array, first: str, second: str) -> Array:
    """Return a copy of two fields of some records, as an `(n, 2)` array."""
    return np.column_stack([records[first], records[second]])
