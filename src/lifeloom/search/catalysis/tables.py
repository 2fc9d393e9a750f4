"""What the compiled loops of the search for catalysts know of a problem.

A *cell* is an index into a flat grid, which is so large that no reaction reaches its edge. A *shape* is one
orientation of one catalyst. A *placement* is the number `cell * shapes + shape`, where the cell is the top
left corner of the shape's box. A *node* is the active pattern with some catalysts. A *child* has one more.
"""

from typing import NamedTuple

from lifeloom.jit import Array, inlined, signed, unsigned
from lifeloom.jit.records import record_type

MOST_CELLS = 10_000
"""The greatest population that a reaction may reach."""
OVERFLOW = -1
"""What a loop returns if a reaction has grown past `MOST_CELLS`."""
NOBODY = -1
"""Stands in for the index of the catalyst that fails, if all of them recover."""

CHILD = record_type("placement", "touched_at", "ends_at", "failing", "saved_at", "population")
"""A child's new placement, its fields of `Node`, and the start and the length of the saved list of its
parent's live cells in the generation before `touched_at`."""

Edges = tuple[int, int, int, int]
"""The left, top, right and bottom of a box. All four are inside it."""


class Node(NamedTuple):
    """The active pattern with some catalysts, and what is known of its run."""

    placed: Array
    """The placements of the catalysts, in the order in which they are touched."""
    first_touched_at: int
    """The generation in which the first catalyst is first touched, or 0 if there is none."""
    touched_at: int
    """The generation in which the last catalyst is first touched, or 0 if there is none."""
    ends_at: int
    """The generation in which a catalyst fails to recover, or else the search's last generation."""
    failing: int
    """The index of the catalyst that fails, or `NOBODY`."""
    children_run: int = 0
    """The number of the node's children that have already been run."""


class Tables(NamedTuple):
    """The rule, the active pattern, the shapes and the bounds. Offsets are from a placement's cell."""

    rule: Array
    """The next state of each of the 512 neighbourhoods."""
    kernel: int
    """The address of the rule's `block_kernel`."""
    active: Array
    """The live cells of the active pattern."""
    offsets: Array
    """For each shape, the offsets of its live cells, followed by those of the dead cells next to them."""
    populations: Array
    """The number of live cells of each shape."""
    areas: Array
    """The number of offsets of each shape."""
    sizes: Array
    """The width and the height of each shape."""
    stride: int
    """The width of the grid."""
    catalysts: int
    """The number of catalysts in a result."""
    generations: int
    recovery: int


@inlined
def to_rescue(tables: Tables, node: Node) -> int:
    """Return the index of the catalyst that every child of a node has to keep from failing, or `NOBODY`.

    Any later catalyst may be the one that does so. So only the last one has to.
    """
    return node.failing if len(node.placed) + 1 == tables.catalysts else NOBODY


@inlined
def divide(number: int, divisor: int) -> tuple[int, int]:
    """Return `divmod` of two numbers that are not negative, without the cost of handling signs."""
    quotient = signed(unsigned(number) // unsigned(divisor))
    return quotient, number - quotient * divisor


@inlined
def edges_of(tables: Tables, placement: int) -> Edges:
    """Return the box of a catalyst and the cells next to it."""
    corner, shape = divide(placement, len(tables.areas))
    y, x = divide(corner, tables.stride)
    return x - 1, y - 1, x + tables.sizes[shape, 0], y + tables.sizes[shape, 1]


@inlined
def distance(first: Edges, second: Edges) -> int:
    """Return the fewest generations in which a change in one box can get into another."""
    left, top, right, bottom = first
    other_left, other_top, other_right, other_bottom = second
    across = max(other_left - right, left - other_right)
    down = max(other_top - bottom, top - other_bottom)
    return max(across, down)
