"""A row search on disk, as a NumPy `.npz` archive of plain arrays. The archive's checksums detect damage."""

import json
import zipfile
import zlib
from typing import Any

import numpy as np

from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.runtime.files import PathLike, as_path, atomic_write, is_stream
from lifeloom.search.errors import GaveUp
from lifeloom.search.rows.breadth_first import Snapshot
from lifeloom.search.rows.problem import Problem
from lifeloom.search.rows.queue import Queue
from lifeloom.search.rows.tree import Nodes

_FORMAT, _VERSION = "lifeloom row search checkpoint", 1

_READING_ERRORS = (
    OSError,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    RuntimeError,
    OverflowError,
    zipfile.BadZipFile,
    zlib.error,
)
"""Reading a damaged archive may raise any of these."""


def save(path: PathLike, problem: Problem, snapshot: Snapshot) -> None:
    """Write a checkpoint, atomically."""
    header = {
        "format": _FORMAT,
        "version": _VERSION,
        "problem": _describe(problem),
        "columns": snapshot.columns,
        "depth": snapshot.depth,
        "target": snapshot.target,
        "survivors": snapshot.survivors,
        "has_new_states": snapshot.has_new_states,
        "restart_depth": snapshot.restart_depth,
    }
    arrays = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        "longest": snapshot.longest,
        "ship_states": snapshot.ship_states,
        "ship_rows": np.concatenate([np.zeros(0, np.uint16), *snapshot.ships]),
        "ship_ends": np.cumsum([len(ship) for ship in snapshot.ships], dtype=np.uint32),
        **snapshot.nodes._asdict(),
        **snapshot.queue._asdict(),
    }
    with atomic_write(path) as file:
        np.savez(file, **arrays)


def restore(path: PathLike, problem: Problem) -> Snapshot:
    """Return the search that a checkpoint of this problem holds, or a new search if there is no file."""
    try:
        arrays = _read_arrays(path)
        header = json.loads(arrays["header"].tobytes())
        if header["format"] != _FORMAT:
            raise ValueError("the file has another format")
        if header["version"] != _VERSION:
            raise CustomLifeException(
                f"the checkpoint {path} is from another version of lifeloom; choose another file"
            )
        for name, wanted in _describe(problem).items():
            if (saved := header["problem"][name]) != wanted:
                raise CustomLifeException(
                    f"the checkpoint {path} is of a search with the {name} {saved!s:.100}, "
                    f"not {wanted:.100}; use that {name}, or another file"
                )
        return _snapshot_of(arrays, header, problem)
    except FileNotFoundError:
        return Snapshot()
    except PermissionError as error:
        raise CustomLifeException(f"cannot read the checkpoint {path}: {error.strerror}") from None
    except MemoryError:
        raise GaveUp(f"the machine ran out of memory to read the checkpoint {path}") from None
    except _READING_ERRORS:
        raise CustomLifeException(
            f"{path} is damaged, or is not a checkpoint of a spaceship search; choose another file"
        ) from None


def _describe(problem: Problem) -> dict[str, str]:
    return {
        "period": str(problem.period),
        "displacement": str((0, problem.dy)),
        "width": str(problem.width),
        "symmetry": "D2|" if problem.mirrored else "C1",
        "rule": str(problem.space.rule),
        # A rule file can change while its name stays the same.
        "rule checksum": str(zlib.crc32(problem.transitions.tobytes())),
    }


def _read_arrays(path: PathLike) -> dict[str, Array]:
    if is_stream(path):
        raise ValueError("a checkpoint must be a regular file")
    with zipfile.ZipFile(as_path(path)) as archive:
        if archive.testzip() is not None:
            raise ValueError("a checksum is wrong")
    with np.load(as_path(path), allow_pickle=False) as members:
        return dict(members)


def _snapshot_of(arrays: dict[str, Array], header: dict[str, Any], problem: Problem) -> Snapshot:
    """Return the snapshot that the arrays hold. Compiled loops trust their indices, so each is checked."""

    def checked(name: str, dtype: type, limit: int, shape: tuple[int, ...] | None = None) -> Array:
        array = arrays[name]
        has_shape = array.shape == (shape or (len(array),))
        if array.dtype != dtype or not has_shape or int(array.max(initial=0)) > limit:
            raise ValueError(f"the array {name} does not fit the search")
        return np.ascontiguousarray(array)

    columns, depth, target = int(header["columns"]), int(header["depth"]), int(header["target"])
    if not 1 <= columns <= problem.columns or depth < 0:
        raise ValueError("the header does not fit the search")
    size, entries = len(arrays["parents"]), len(arrays["nodes"])
    last_row, longest_cursor = problem.row_count - 1, max(0, target - depth)
    nodes = Nodes(
        parents=checked("parents", np.uint32, size - 1),
        rows=checked("rows", np.uint16, last_row, (size,)),
        tags=checked("tags", np.uint16, 2**16 - 1, (size,)),
    )
    queue = Queue(
        nodes=checked("nodes", np.uint32, size - 1),
        cursors=checked("cursors", np.uint16, last_row, (entries, longest_cursor)),
        cursor_lengths=checked("cursor_lengths", np.uint32, longest_cursor, (entries,)),
        statuses=checked("statuses", np.uint8, 255, (entries,)),
    )
    ship_rows = checked("ship_rows", np.uint16, last_row)
    ships = np.split(ship_rows, checked("ship_ends", np.uint32, len(ship_rows)))[:-1]
    longest = checked("longest", np.uint16, last_row)
    return Snapshot(
        nodes,
        queue,
        columns,
        depth,
        target,
        int(header["survivors"]),
        ships,
        longest,
        checked("ship_states", np.uint64, 2**64 - 1),
        bool(header["has_new_states"]),
        int(header["restart_depth"]),
    )
