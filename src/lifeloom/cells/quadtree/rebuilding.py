"""Moving, rotating and combining quadtrees, in a time that depends only on their distinct squares.

Each square of the new tree depends on a few *source* squares of the old trees: one for a rotation, two
for a combination, and four for a move. On the way down from the root, each level keeps only the
distinct rows of source ids. At the bottom those squares are laid side by side as `Blocks`, and one
operation on the blocks handles them all. The results are joined on the way back up.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from lifeloom import limits
from lifeloom.cells.blocks import Blocks, distinct_pairs, grid_keys
from lifeloom.cells.blocks.bitmaps import LEVEL, SIDE
from lifeloom.cells.blocks.merging import SHARED
from lifeloom.cells.geometry import Box, Symmetry, transformed_box
from lifeloom.cells.quadtree.nodes import NODES, RESULT, SMALLEST_ROOT
from lifeloom.cells.quadtree.store import NodeStore
from lifeloom.cells.quadtree.tree import QUADRANTS, Quadtree, level_holding
from lifeloom.jit import Array


def _grandchildren() -> Array:
    y, x, down, across, row, column = np.indices((2,) * 6)
    y, x = y + down + row, x + across + column
    indices: Array = (RESULT + 1) * (x // 2 + y // 2 * 2) + x % 2 + y % 2 * 2
    return indices.reshape(2, 2, 4, 2, 2)


_GRANDCHILDREN = _grandchildren()
"""Indices into the four rows of a 2 x 2 of nodes, laid end to end.

Entry `[y, x, quadrant]` picks the 2 x 2 of their children that a quadrant of the new square depends
on, at the offset `(x, y)`.
"""


@dataclass(frozen=True)
class Descent:
    """The distinct `rows` of source ids at the `bottom` level, and the paths to them from the root."""

    rows: Array
    bottom: int
    child_rows: list[Array]
    """For each level from the root down, a `[row, quadrant]` array of row numbers in the level below."""

    @classmethod
    def of(
        cls, root: list[int], top: int, bottom: int, children: Callable[[Array, int], Array]
    ) -> Self:
        """Descend from the sources of the root, at level `top`, to level `bottom`.

        `children(rows, level)` takes the rows of the level above `level`, and returns the sources of
        their quadrants as `[row, quadrant, id]`.
        """
        rows, child_rows = np.array([root], np.uint32), []
        for level in range(top - 1, bottom - 1, -1):
            below = children(rows, level).reshape(-1, len(root))
            padded = np.zeros((len(below), 4), np.uint32)
            padded[:, : len(root)] = below
            # A store's hash table finds the distinct rows of any four numbers far faster than a sort.
            distinct = NodeStore()
            row_numbers = distinct.join(padded)
            rows = distinct.arrays.nodes[: distinct.arrays.used[NODES], : len(root)]
            limits.check(len(rows), limits.BLOCKS, "distinct squares", "work on a smaller region")
            child_rows.append(row_numbers.reshape(-1, 4))
        return cls(rows, bottom, child_rows)

    def tree(self, blocks: Blocks, spacing: int = 1) -> Quadtree:
        """Return the new tree, given the new cells for each of the bottom `rows`.

        In `blocks`, the square for row `i` is square number `i * spacing` of a line that runs east
        from (0, 0).
        """
        store, keys = NodeStore(blocks.depth), blocks.keys
        ids = store.intern_blocks(blocks.planes)
        for _ in range(LEVEL, self.bottom):
            parents, indices = distinct_pairs(*(keys >> 1).T)
            children = np.zeros((len(parents), 4), np.uint32)
            children[indices, (keys & 1) @ (1, 2)] = ids
            keys, ids = parents, store.join(children)
        wanted = (keys[:, 1] == 0) & (keys[:, 0] % spacing == 0)
        squares = np.zeros(len(self.rows), np.uint32)
        squares[keys[wanted, 0] // spacing] = ids[wanted]
        for child_rows in reversed(self.child_rows):
            squares = store.join(squares[child_rows])
        tree = Quadtree(store, int(squares[0]), self.bottom + len(self.child_rows))
        return tree.at_level(tree.smallest_level())


def _as_blocks(tree: Quadtree, ids: Array, level: int) -> Blocks:
    """Return the cells of a `[y, x]` array of ids of one level, laid side by side from (0, 0)."""
    keys, ids = grid_keys(Box(0, 0, *ids.shape[::-1])), ids.ravel()
    for below in range(level, LEVEL - 1, -1):
        if below < level:
            keys = (2 * keys[:, None] + QUADRANTS).reshape(-1, 2)
            ids = tree.store.arrays.nodes[ids, :4].ravel()
        keys, ids = keys[ids != 0], ids[ids != 0]
        limits.check(len(ids), limits.BLOCKS, "occupied squares", "work on a smaller region")
    order = np.lexsort(keys.T) if level > LEVEL else slice(None)
    return Blocks(keys[order], tree.store.blocks_of(ids[order]))


def distinct_2x2s(
    tree: Quadtree, dx: int, dy: int, bottom: int, all_four: bool = True
) -> tuple[Descent, Blocks]:
    """Find each distinct 2 x 2 of squares that covers a square of the tree after a move by `(dx, dy)`.

    The squares are of level `bottom`. Return the descent to them, and their cells side by side. Unless
    `all_four` is set, the squares of a 2 x 2 that the new square does not overlap are left empty.
    """
    box = (tree.extent or Box(0, 0, 0, 0)).grown(1 << bottom)
    top = level_holding(box.union(box.moved(dx, dy)))
    tree = tree.detached().at_level(top)
    root = [0] * 4  # The old root is one of the four sources of the new root.
    root[-(-dx >> top) - 2 * (-dy >> top)] = tree.root
    nodes = tree.store.arrays.nodes

    def children(rows: Array, level: int) -> Array:
        x, y = -dx >> level & 1, -dy >> level & 1
        children_of_rows = nodes.take(rows, axis=0).reshape(len(rows), -1)
        sources: Array = children_of_rows.take(_GRANDCHILDREN[y, x], axis=1)
        if not all_four:
            sources[..., 1] *= dx % (1 << level) != 0
            sources[..., 1, :] *= dy % (1 << level) != 0
        return sources

    descent = Descent.of(root, top, bottom, children)
    line = descent.rows.reshape(-1, 2, 2).transpose(1, 0, 2).reshape(2, -1)
    return descent, _as_blocks(tree, line, bottom)


def moved(tree: Quadtree, dx: int, dy: int) -> Quadtree:
    """Return the tree's cells shifted by `(dx, dy)`."""
    if not (tree.root and (dx or dy)):
        return tree
    descent, blocks = distinct_2x2s(tree, dx, dy, LEVEL, all_four=False)
    return descent.tree(blocks.with_origin(-dx % SIDE, -dy % SIDE), spacing=2)


def apply_locally(tree: Quadtree, reach: int, change: Callable[[Blocks], Blocks]) -> Quadtree:
    """Return the tree after a local operation, `change`, has been applied to all of its cells.

    The operation must act alike at every position, and no cell may affect another that is more than
    `reach` away.
    """
    level = max(reach.bit_length() + 1, LEVEL)
    half = 1 << (level - 1)
    descent, blocks = distinct_2x2s(tree, -half, -half, level)
    return moved(descent.tree(change(blocks).with_origin(half, half), spacing=2), half, half)


def turned(tree: Quadtree, symmetry: Symmetry) -> Quadtree:
    """Return the tree's cells rotated or reflected about the cell (0, 0), by a symmetry of the square."""
    if not tree.extent:
        return tree
    nodes, order = tree.store.arrays.nodes, np.empty(4, np.int64)
    order[((2 * QUADRANTS - 1) @ np.transpose(symmetry) > 0) @ (1, 2)] = range(4)
    descent = Descent.of([tree.root], tree.level, LEVEL, lambda rows, _: nodes[rows, order])
    line = _as_blocks(tree, descent.rows.T, LEVEL).turned(symmetry)
    # The line as a whole has turned too, so put each turned square back in its own column.
    columns = np.where(line.keys < 0, ~line.keys, line.keys).sum(axis=1)
    about_centre = descent.tree(Blocks(np.stack([columns, 0 * columns], axis=1), line.planes))
    old, new = about_centre.extent or tree.extent, transformed_box(tree.extent, symmetry)
    return moved(about_centre, new.x - old.x, new.y - old.y)


def combined(left: Quadtree, right: Quadtree, operation: int) -> Quadtree:
    """Return the cells of two trees that `operation` selects. It is a sum of the flags in `merging`."""
    level = max(left.level, right.level)
    left, right = (
        tree if tree.level == level else tree.detached().at_level(level) for tree in (left, right)
    )

    def children(rows: Array, _: int) -> Array:
        ours, theirs = left.store.arrays.nodes, right.store.arrays.nodes
        sources = np.stack([ours[rows[:, 0], :4], theirs[rows[:, 1], :4]], axis=2)
        return sources * sources.all(axis=2, keepdims=True) if operation == SHARED else sources

    descent = Descent.of([left.root, right.root], level, LEVEL, children)
    ours, theirs = (
        _as_blocks(tree, ids[None], LEVEL)
        for tree, ids in zip((left, right), descent.rows.T, strict=True)
    )
    return descent.tree(ours.combined(theirs, operation))


def filled(box: Box) -> Quadtree:
    """Return a tree in which every cell of a box is alive.

    It is the intersection of two full squares.
    """
    store, level = NodeStore(), max(max(box.width, box.height).bit_length(), SMALLEST_ROOT)
    ids = store.intern_blocks(np.full((1, 1, SIDE), 2**SIDE - 1, np.uint32))
    for _ in range(LEVEL, level):
        ids = store.join(ids.repeat(4)[None])
    square = Quadtree(store, int(ids[0]), level)
    at = square.box
    from_first = moved(square, box.x - at.x, box.y - at.y)
    return combined(from_first, moved(square, box.right - at.right, box.bottom - at.bottom), SHARED)
