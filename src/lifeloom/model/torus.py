"""Arithmetic for things that move steadily around a torus, whose edges may be joined with a shift."""

import math

import numpy as np

from lifeloom.cells import Blocks
from lifeloom.jit import Array
from lifeloom.model.folding import folded
from lifeloom.model.surface import TORUS, Surface

Shift = tuple[int, int]
"""A move by `(dx, dy)`."""

_MOST_LISTED = 2**17
"""The most cells that `likely_shift` lists. More at each comparison would slow stepping down."""


def is_torus(surface: Surface) -> bool:
    """Return whether a surface is a finite torus, on which a pattern behaves alike in every place."""
    return surface.kind == TORUS and surface.box is not None


def likely_shift(earlier: Blocks, later: Blocks, torus: Surface) -> Shift:
    """Guess how far a pattern has moved on a torus. The caller must confirm it on the cells."""
    if not 0 < earlier.population <= _MOST_LISTED or earlier.population != later.population:
        return 0, 0
    if torus.axis:
        dy, dx = likely_shift(earlier.transposed(), later.transposed(), torus.transposed())
        return dx, dy
    width, height = torus.width or 1, torus.height or 1
    (x, y), (later_x, later_y) = (_corner(cells, torus) for cells in (earlier, later))
    wraps, dy = divmod(later_y - y + height // 2, height)
    dx = (later_x - x + wraps * torus.shift + width // 2) % width
    return dx - width // 2, dy - height // 2


def _corner(cells: Blocks, torus: Surface) -> tuple[int, int]:
    """Return the column and the row that follow the widest gaps between a pattern's cells."""
    top = _after_widest_gap(cells.with_origin(0, 0).offsets()[:, 1], torus.height or 1)
    # Once no part of the pattern crosses the shifted edge, its columns can be compared.
    rolled = folded(cells.moved(0, -top), torus).to_blocks()
    return _after_widest_gap(rolled.with_origin(0, 0).offsets()[:, 0], torus.width or 1), top


def _after_widest_gap(coordinates: Array, side: int) -> int:
    occupied = np.unique(coordinates)
    return int(occupied[np.diff(occupied, prepend=occupied[-1] - side).argmax()])


def moves_to_return(shift: Shift, torus: Surface) -> int:
    """Return the least number of moves by `shift` that brings every cell back to its place."""
    if torus.axis:
        return moves_to_return((shift[1], shift[0]), torus.transposed())
    moves, drift = _back_to_the_same_row(shift, torus)
    return moves * (torus.width or 1) // math.gcd(drift, torus.width or 1)


def _back_to_the_same_row(shift: Shift, torus: Surface) -> tuple[int, int]:
    """Return the moves after which a cell is in its own row again, and how far along it is then."""
    (dx, dy), height = shift, torus.height or 1
    moves = height // math.gcd(dy, height)
    return moves, moves * dx + moves * dy // height * torus.shift


def moves_to_reach(targets: Array, shift: Shift, torus: Surface) -> int | None:
    """Return the fewest moves by `shift` that take (0, 0) to any of an `(n, 2)` array of cells.

    The result is None if no number of moves does. The row gives one linear congruence for that
    number, and the column then gives another.
    """
    if torus.axis:
        return moves_to_reach(targets[:, ::-1], (shift[1], shift[0]), torus.transposed())
    (dx, dy), width, height = shift, torus.width or 1, torus.height or 1
    x, y = targets.T
    to_row, reachable = _solve(dy, y, height)
    x, y, to_row = x[reachable], y[reachable], to_row[reachable]
    column = to_row * dx % width + (to_row * dy - y) // height % width * torus.shift
    moves, drift = _back_to_the_same_row(shift, torus)
    returns, reachable = _solve(drift, x - column, width)
    return int((to_row + returns * moves)[reachable].min()) if reachable.any() else None


def _solve(step: int, targets: Array, side: int) -> tuple[Array, Array]:
    """Solve `n * step = target` modulo `side`. Return each least `n`, and where there is one."""
    divisor = math.gcd(step, side)
    inverse = pow(step // divisor, -1, side // divisor)
    return targets % side // divisor * inverse % (side // divisor), targets % divisor == 0
