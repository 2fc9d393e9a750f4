"""Boxes that move at a steady velocity, and when the cells in two of them may first interact."""

import math

import numpy as np

from lifeloom.cells.blocks import distinct_pairs
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.records import Record, as_records, record_type
from lifeloom.runtime.progress import Poll

MOVING_BOX_FIELDS = ("left", "top", "right", "bottom", "dx", "dy")
"""A moving box is any record with these fields. As in a `Box`, `right` and `bottom` are exclusive.
The box moves by `(dx, dy)` in each period."""

_MOVING_BOX = record_type(*MOVING_BOX_FIELDS)
_SAFE_GAP = 2
"""With this many empty columns or rows between two boxes, no cell has neighbours in both."""
_ROUNDED_DOWN = 1 - 2**-48
"""Times are scaled by this, so that a rounding error cannot hide a meeting that is very far off."""
_PAIRS_BETWEEN_POLLS = 2**22


@inlined
def meeting_time(a: Record, b: Record, period_ratio: int) -> float:
    """Return the periods of `a` that pass before two moving boxes can interact, or infinity.

    The period of `a` is `period_ratio` times the period of `b`.
    """
    earliest, latest = 0.0, np.inf
    x_axis = a.dx - period_ratio * b.dx, b.left - a.right, b.right - a.left
    y_axis = a.dy - period_ratio * b.dy, b.top - a.bottom, b.bottom - a.top
    for closing_speed, to_touch, to_pass in (x_axis, y_axis):
        # The boxes are close on this axis while `closing_speed * time` is between `near` and `far`.
        near, far = to_touch - _SAFE_GAP, to_pass + _SAFE_GAP
        if (near >= 0 and closing_speed <= 0) or (far <= 0 and closing_speed >= 0):
            return np.inf
        if closing_speed:
            earliest = max(earliest, min(near / closing_speed, far / closing_speed) * _ROUNDED_DOWN)
            latest = min(latest, max(near / closing_speed, far / closing_speed))
    return earliest if earliest < latest else np.inf


@inlined
def first_meeting(boxes: Array, others: Array, period_ratio: int) -> float:
    """Return the least `meeting_time` of a box that moves with another box of a different velocity."""
    time = np.inf
    for box in boxes:
        if box.dx | box.dy:
            for other in others:
                if (box.dx - period_ratio * other.dx) | (box.dy - period_ratio * other.dy):
                    time = min(time, meeting_time(box, other, period_ratio))
    return time


def first_meeting_among(
    top_left: Array, bottom_right: Array, displacement: Array, poll: Poll
) -> float:
    """Return the periods that pass before any two of some moving boxes can interact, or infinity.

    Each array is `(n, 2)`. Boxes with the same velocity never meet, so they are not compared.
    """
    boxes = np.hstack([top_left, bottom_right, displacement])
    velocities, groups = distinct_pairs(*displacement.T)
    time = math.inf
    for group in np.flatnonzero(velocities.any(axis=1)):
        moving, others = boxes[groups == group], boxes[groups != group]
        stride = _PAIRS_BETWEEN_POLLS // (len(others) + 1) + 1
        for start in range(0, len(moving), stride):
            poll()
            time = min(time, _first_meeting(moving[start : start + stride].ravel(), others.ravel()))
    return time


@compiled
def _first_meeting(boxes: Array, others: Array) -> float:
    return first_meeting(as_records(boxes, _MOVING_BOX), as_records(others, _MOVING_BOX), signed(1))
