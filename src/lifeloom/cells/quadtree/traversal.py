"""The compiled traversals of a quadtree, which count its cells, list its squares and resize its root."""

from lifeloom.cells.quadtree.nodes import INDEX, LEAF, PLANE_WORDS, SMALLEST_ROOT, NodeArrays, join
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import count_ones, lowest_bit

SATURATED = 2**60
"""Counts of cells stop here, so that the sum of four fits in int64."""


@compiled
def count_cells(
    nodes: Array, leaves: Array, cache: Array, ids: Array, counts: Array, path: Array
) -> None:
    """Fill `counts` with the populations of the squares in `ids`, which stop at `SATURATED`.

    `cache` holds each node's population plus one, or 0 if it is unknown. `path` is the stack of the
    depth-first search, and needs an entry for each level.
    """
    for index in range(len(ids)):
        square = signed(ids[index])
        path[0] = square
        depth = 0 if _cached_count(leaves, cache, square) < 0 else -1
        while depth >= 0:
            node, total = path[depth], 0
            for quadrant in range(4):
                count = _cached_count(leaves, cache, signed(nodes[node, quadrant]))
                if count < 0:
                    depth += 1
                    path[depth] = nodes[node, quadrant]
                    break
                total += count
            else:
                cache[node] = 1 + min(total, SATURATED)
                depth -= 1
        counts[index] = _cached_count(leaves, cache, square)


@inlined
def _cached_count(leaves: Array, cache: Array, square: int) -> int:
    """Return a square's population, or -1 if it has not been counted yet."""
    if square & LEAF:
        words = leaves[square & INDEX]
        return (
            count_ones(words[0])
            + count_ones(words[1])
            + count_ones(words[2])
            + count_ones(words[3])
        )
    return signed(cache[square]) - 1 if square else 0


@compiled
def read_example_codes(nodes: Array, leaves: Array, cache: Array, ids: Array, codes: Array) -> None:
    """Fill `codes` with the code of one cell of each square in `ids`: a live cell, if there is any.

    The squares must not be empty, and `count_cells` must have counted them.
    """
    for index in range(len(ids)):
        square = signed(ids[index])
        while not square & LEAF:
            fullest = most = -1
            for child in nodes[square, :4]:
                if child and _cached_count(leaves, cache, signed(child)) > most:
                    fullest, most = signed(child), _cached_count(leaves, cache, signed(child))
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
    """Fill `children` with the occupied children of `squares` that lie in a window, and return their count.

    Both arrays have rows of `(id, column, row)`. The window starts at `(left, top)` in the grid of the
    children, and their columns and rows are counted from there.
    """
    count = 0
    for index in range(len(squares)):
        for quadrant in range(4):
            child = nodes[squares[index, 0], quadrant]
            column = 2 * squares[index, 1] + (quadrant & 1) - left
            row = 2 * squares[index, 2] + (quadrant >> 1) - top
            children[count, 0], children[count, 1], children[count, 2] = child, column, row
            # A child that is not wanted is overwritten by the next, which avoids a branch.
            count += (child != 0) & (column >= 0) & (column < width) & (row >= 0) & (row < height)
    return count


@compiled
def smallest_level(nodes: Array, root: int, level: int) -> int:
    """Return the level of the smallest square with the root's centre that holds all of its cells."""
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
def resized(tables: NodeArrays, root: int, growth: int) -> int:
    """Return the id of the square with the root's centre that is `growth` levels larger.

    If `growth` is negative, the cells outside the smaller square are dropped.
    """
    nodes = tables.nodes
    quadrants = nodes[root]
    nw, ne, sw, se = (
        signed(quadrants[0]),
        signed(quadrants[1]),
        signed(quadrants[2]),
        signed(quadrants[3]),
    )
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
