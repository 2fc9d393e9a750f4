"""The compiled walks down a quadtree: to count its cells, to list its squares, and to fit its root."""

from lifeloom.cells.nodes import INDEX, LEAF, PLANE_WORDS, SMALLEST_ROOT, Tables, join
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import count_ones, lowest_bit

SATURATED = 2**60
"""Counts of cells stop here, so that the sum of four fits in int64."""


@compiled
def count_cells(
    nodes: Array, leaves: Array, known: Array, ids: Array, counts: Array, path: Array
) -> None:
    """Fill `counts` with the populations of `ids`. `known` remembers one more than a node's, or holds 0."""
    for index in range(len(ids)):
        square = signed(ids[index])
        path[0] = square
        depth = 0 if _count(leaves, known, square) < 0 else -1
        while depth >= 0:
            node, total = path[depth], 0
            for quadrant in range(4):
                count = _count(leaves, known, signed(nodes[node, quadrant]))
                if count < 0:
                    depth += 1
                    path[depth] = nodes[node, quadrant]
                    break
                total += count
            else:
                known[node] = 1 + min(total, SATURATED)
                depth -= 1
        counts[index] = _count(leaves, known, square)


@inlined
def _count(leaves: Array, known: Array, square: int) -> int:
    """A square's population, or -1 if it has yet to be worked out."""
    if square & LEAF:
        words = leaves[square & INDEX]
        return (
            count_ones(words[0])
            + count_ones(words[1])
            + count_ones(words[2])
            + count_ones(words[3])
        )
    return signed(known[square]) - 1 if square else 0


@compiled
def witness_codes(nodes: Array, leaves: Array, known: Array, ids: Array, codes: Array) -> None:
    """Fill in the code of a cell in each of some counted squares: a live one, if it has any."""
    for index in range(len(ids)):
        square = signed(ids[index])
        while not square & LEAF:
            fullest = most = -1
            for child in nodes[square, :4]:
                if child and _count(leaves, known, signed(child)) > most:
                    fullest, most = signed(child), _count(leaves, known, signed(child))
            square = fullest
        words, first = leaves[square & INDEX], 0
        while not words[first]:
            first += 1
        bit, codes[index] = lowest_bit(words[first]), 0
        for plane in range(len(words) // PLANE_WORDS):
            word = signed(words[plane * PLANE_WORDS + first % PLANE_WORDS])
            codes[index] |= (word >> bit & 1) << plane


@compiled
def descend(
    nodes: Array, squares: Array, left: int, top: int, width: int, height: int, children: Array
) -> int:
    """List the occupied children of `(id, column, row)` squares that lie in a window of their grid.

    The window starts at `(left, top)`, which becomes (0, 0). Returns how many there are.
    """
    found = 0
    for index in range(len(squares)):
        for quadrant in range(4):
            child = nodes[squares[index, 0], quadrant]
            column = 2 * squares[index, 1] + (quadrant & 1) - left
            row = 2 * squares[index, 2] + (quadrant >> 1) - top
            children[found, 0], children[found, 1], children[found, 2] = child, column, row
            found += (child != 0) & (column >= 0) & (column < width) & (row >= 0) & (row < height)
    return found


@compiled
def snug_level(nodes: Array, root: int, level: int) -> int:
    """The level of the smallest square about the centre that holds all of a root's cells."""
    nw, ne, sw, se = nodes[root, 0], nodes[root, 1], nodes[root, 2], nodes[root, 3]
    while level > SMALLEST_ROOT:
        for quadrant, square in enumerate((nw, ne, sw, se)):
            for child in range(4):
                if child != 3 - quadrant and nodes[square, child]:
                    return level
        nw, ne, sw, se = nodes[nw, 3], nodes[ne, 2], nodes[sw, 1], nodes[se, 0]
        level -= 1
    return level


@compiled
def resized(tables: Tables, root: int, growth: int) -> int:
    """The square about the same centre that is `growth` levels larger, or smaller."""
    nodes = tables.nodes
    four = nodes[root]
    nw, ne, sw, se = signed(four[0]), signed(four[1]), signed(four[2]), signed(four[3])
    for _ in range(-growth):
        nw = signed(nodes[nw, 3])
        ne = signed(nodes[ne, 2])
        sw = signed(nodes[sw, 1])
        se = signed(nodes[se, 0])
    zero = signed(0)
    for _ in range(growth):
        nw, ne = join(tables, zero, zero, zero, nw), join(tables, zero, zero, ne, zero)
        sw, se = join(tables, zero, sw, zero, zero), join(tables, se, zero, zero, zero)
    return join(tables, nw, ne, sw, se)
