"""Von Neumann's rule for self-reproducing machines, and Nobili's and Hutton's variants of it.

Pulses run along *wires* (von Neumann's transmission states), which point in one of four directions and
are either ordinary or special. A pulse destroys a wire of the other type. A *confluent* cell is an AND
gate with a delay, and feeds every wire that does not point at it. A pulse into empty space leaves a
*sensitized* cell, which the next few pulses and gaps turn into a wire or a confluent cell.
"""

from lifeloom.rules.jvn.hutton import Hutton32
from lifeloom.rules.jvn.von_neumann import JvN29, Nobili32

__all__ = ["Hutton32", "JvN29", "Nobili32"]
