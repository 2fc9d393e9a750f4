"""Boxes that move steadily, and when they will meet."""

import numpy as np

from lifeloom.jit import Array, compiled, inlined

# A body is a box, its last column and row included, that moves by (DX, DY) in some period.
LEFT, TOP, RIGHT, BOTTOM, DX, DY = range(6)
BODY = 6

_ROUNDED_DOWN = 1 - 2**-48  # so that rounding cannot hide a meeting that is very far off


@inlined
def meeting_time(a: Array, b: Array, laps: int) -> float:
    """The periods before two bodies come close enough to affect each other; infinite if they never do.

    The period is that of `a`, which is `laps` times that of `b`.
    """
    earliest, latest = 0.0, np.inf
    for axis in range(2):
        closing = a[DX + axis] - laps * b[DX + axis]
        # They are near on this axis while `closing * time` lies between these two.
        near, far = b[LEFT + axis] - a[RIGHT + axis] - 3, b[RIGHT + axis] - a[LEFT + axis] + 3
        if (near >= 0 and closing <= 0) or (far <= 0 and closing >= 0):
            return np.inf
        if closing:
            earliest = max(earliest, min(near / closing, far / closing) * _ROUNDED_DOWN)
            latest = min(latest, max(near / closing, far / closing))
    return earliest if earliest < latest else np.inf


@compiled
def first_meeting(bodies: Array, others: Array, laps: int) -> float:
    """The periods before any of the bodies that move may meet another that moves differently."""
    time = np.inf
    for ship in bodies:
        if ship[DX] | ship[DY]:
            for other in others:
                if (ship[DX] - laps * other[DX]) | (ship[DY] - laps * other[DY]):
                    time = min(time, meeting_time(ship, other, laps))
    return time
