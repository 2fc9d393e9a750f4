"""The compiled loop that runs one pattern under many rules, to see if the pattern comes back.

Each generation is moved so that its bounding box starts at (1, 1) of a small grid. So a spaceship never
leaves the grid, and two generations of the same shape have the same cells.
"""

from typing import NamedTuple

from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.search.cell_lists import CellList, find_neighbourhoods, step

STRIDE = 256
"""The width of the grid."""


class Trial(NamedTuple):
    """The pattern that is tried under each rule, and the bounds on its run."""

    live: Array
    """The live cells, as indices into the grid."""
    is_live: Array
    """Whether each cell of the grid is one of those."""
    noise: Array
    """A random number for each cell of the grid. The sum over a generation's live cells is its hash."""
    transitions: Array
    """For each of the 512 neighbourhoods, the index of the transition that holds it."""
    widest: int
    """The greatest width that a generation may have."""
    tallest: int
    """The greatest height that a generation may have."""
    generations: int


@inlined
def _cycle(trial: Trial, cells: CellList, table: Array) -> tuple[int, int, int]:
    """Return the `(period, dx, dy)` with which the pattern comes back under a table, or else zeros."""
    live, population = cells.live, len(trial.live)
    for index in range(population):
        live[index] = trial.live[index]
    dx, dy, noted_hash = 0, 0, 0
    for generation in range(1, trial.generations + 1):
        population = step(cells, find_neighbourhoods(cells, population, STRIDE), table)
        left, right, first, last = STRIDE, 0, len(cells.grid), 0
        for index in range(population):
            cell = signed(live[index])
            left, right = min(left, cell % STRIDE), max(right, cell % STRIDE)
            first, last = min(first, cell), max(last, cell)
        top, bottom = first // STRIDE, last // STRIDE
        if population == 0 or right - left >= trial.widest or bottom - top >= trial.tallest:
            break
        dx, dy = dx + left - 1, dy + top - 1
        shared, shape_hash = 0, 0
        for index in range(population):
            live[index] -= (top - 1) * STRIDE + left - 1
            shared += trial.is_live[unsigned(live[index])]
            shape_hash += trial.noise[unsigned(live[index])]
        if shared == population == len(trial.live):
            return generation, dx, dy
        # This is Brent's method: a pattern that has entered another cycle will never come back.
        if shape_hash == noted_hash:
            break
        if generation & (generation - 1) == 0:
            noted_hash = shape_hash
    return 0, 0, 0


@compiled
def try_rules(trial: Trial, cells: CellList, table: Array, rules: Array, cycles: Array) -> None:
    """Write the pattern's `(period, dx, dy)` under each rule in `cycles`, or zeros if it does not come back.

    Each row of `rules` has a flag for each transition. `table` is scratch memory of 512 bytes.
    """
    for rule in range(len(rules)):
        for neighbourhood in range(512):
            table[neighbourhood] = rules[rule, trial.transitions[neighbourhood]]
        cycles[rule, 0], cycles[rule, 1], cycles[rule, 2] = _cycle(trial, cells, table)
