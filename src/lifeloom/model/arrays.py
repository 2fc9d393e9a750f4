"""Checking and converting the arrays of states that users give and get."""

import numpy as np

from lifeloom.cells import Blocks, Box
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.rules import BaseRule

_CELLS_AT_ONCE = 2**16


def as_array(cells: object, name: str, stacked: bool = False) -> Array:
    """Return cells as a `[y, x]` array of bools or numbers.

    If `stacked`, other axes may come first. `name` is what an error calls the array.
    """
    try:
        array = np.asarray(cells)
    except ValueError:
        raise CustomLifeException(f"the rows of {name} must all be of one length") from None
    if array.ndim < 2 or (array.ndim > 2 and not stacked) or array.dtype.kind not in "biuf":
        shape = "of shape (..., height, width)" if stacked else "two-dimensional"
        raise CustomLifeException(
            f"{name} must be {shape}, of bools or numbers; "
            f"this one is {array.dtype} of shape {array.shape}"
        )
    return array


def check_states(cells: Array, states: int, name: str) -> None:
    """Refuse an array that holds anything but whole numbers from 0 to below `states`."""
    dtype_kind = cells.dtype.kind
    if dtype_kind == "b" or not cells.size:
        return
    if dtype_kind != "f" and cells.max() < states and (dtype_kind == "u" or cells.min() >= 0):
        return
    for part in np.nditer(cells, ["external_loop", "buffered"], buffersize=_CELLS_AT_ONCE):
        values = np.asarray(part)
        wrong = values[(values < 0) | (values >= states) | (values != np.floor(values))]
        if len(wrong):
            advice = ""
            if states == 2:
                advice = "; give a rule with more, or compare it with 0 to get bools"
            raise CustomLifeException(
                f"{name} holds {wrong[0]}, but states are whole numbers from 0 to {states - 1}{advice}"
            )


def blocks_of(cells: Array, rule: BaseRule, name: str) -> Blocks:
    """Return the cells of a `[y, x]` array of a rule's states. `name` is what an error calls the array."""
    check_states(cells, rule.states, name)
    if rule.states == 2:
        return Blocks.from_array(cells.astype(bool, copy=False))
    return Blocks.from_array(rule.codes[cells.astype(np.uint8, copy=False)])


def array_of(blocks: Blocks, box: Box, rule: BaseRule) -> Array:
    """Return the cells in a box as a `[y, x]` array: bools under a two-state rule, or else uint8 states."""
    if rule.states == 2:
        return blocks.to_array(box)
    return np.asarray(rule.state_of(blocks.to_codes(box)), np.uint8)
