"""Making new quadtrees from old ones, in a time that depends on their distinct squares alone.

A new square depends on a few old ones: one to turn it, two to combine, four to move. Going down, each
level keeps only the distinct such *rows* of ids. At the bottom `Blocks` does the work on them all, side by
side, and the results are joined on the way back up.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from lifeloom import limits
from lifeloom.cells.bitmaps import LEVEL, SIDE
from lifeloom.cells.blocks import Blocks, distinct_pairs, grid_keys
from lifeloom.cells.geometry import Box, Symmetry, image
from lifeloom.cells.merging import SHARED
from lifeloom.cells.nodes import NODES, RESULT, SMALLEST_ROOT
from lifeloom.cells.quadtree import QUADRANTS, Quadtree, level_holding
from lifeloom.cells.store import NodeStore
from lifeloom.jit import Array


def _grandchildren() -> Array:
    y, x, down, across, row, column = np.indices((2,) * 6)
    y, x = y + down + row, x + across + column
    places: Array = (RESULT + 1) * (x // 2 + y // 2 * 2) + x % 2 + y % 2 * 2
    return places.reshape(2, 2, 4, 2, 2)


_GRANDCHILDREN = _grandchildren()
"""`[y, x, quadrant]`: where that 2 x 2 of the next level lies among the rows of a 2 x 2 of nodes."""


@dataclass(frozen=True)
class Descent:
    """The distinct rows of ids at the `bottom` level, and how the levels above lead to them."""

    rows: Array
    bottom: int
    places: list[Array]
    """For each level from the root down, `[row, quadrant]`: a row of the next."""

    @classmethod
    def of(
        cls, root: list[int], top: int, bottom: int, children: Callable[[Array, int], Array]
    ) -> Self:
        """`children` gives `[row, quadrant, id]` from the rows of a level, and the level below."""
        rows, places = np.array([root], np.uint32), []
        for level in range(top - 1, bottom - 1, -1):
            below = children(rows, level).reshape(-1, len(root))
            padded = np.zeros((len(below), 4), np.uint32)
            padded[:, : len(root)] = below
            # A store tells apart any fours of numbers, far sooner than a sort.
            distinct = NodeStore()
            found = distinct.join(padded)
            rows = distinct.tables.nodes[: distinct.tables.used[NODES], : len(root)]
            limits.check(len(rows), limits.BLOCKS, "distinct squares", "work on a smaller region")
            places.append(found.reshape(-1, 4))
        return cls(rows, bottom, places)

    def tree(self, blocks: Blocks, spacing: int = 1) -> Quadtree:
        """The tree whose square for each row is every `spacing`th of a line of them, from (0, 0)."""
        store, keys = NodeStore(blocks.depth), blocks.keys
        ids = store.keep_blocks(blocks.planes)
        for _ in range(LEVEL, self.bottom):
            parents, places = distinct_pairs(*(keys >> 1).T)
            children = np.zeros((len(parents), 4), np.uint32)
            children[places, (keys & 1) @ (1, 2)] = ids
            keys, ids = parents, store.join(children)
        wanted = (keys[:, 1] == 0) & (keys[:, 0] % spacing == 0)
        squares = np.zeros(len(self.rows), np.uint32)
        squares[keys[wanted, 0] // spacing] = ids[wanted]
        for places in reversed(self.places):
            squares = store.join(squares[places])
        tree = Quadtree(store, int(squares[0]), self.bottom + len(self.places))
        return tree.at_level(tree.snug_level())


def _laid_out(tree: Quadtree, ids: Array, level: int) -> Blocks:
    """The cells of a `[y, x]` array of a tree's squares of some level."""
    keys, ids = grid_keys(Box(0, 0, *ids.shape[::-1])), ids.ravel()
    for below in range(level, LEVEL - 1, -1):
        if below < level:
            keys = (2 * keys[:, None] + QUADRANTS).reshape(-1, 2)
            ids = tree.store.tables.nodes[ids, :4].ravel()
        keys, ids = keys[ids != 0], ids[ids != 0]
        limits.check(len(ids), limits.BLOCKS, "occupied squares", "work on a smaller region")
    order = np.lexsort(keys.T) if level > LEVEL else slice(None)
    return Blocks(keys[order], tree.store.blocks_of(ids[order]))


def fours(
    tree: Quadtree, dx: int, dy: int, bottom: int, whole: bool = True
) -> tuple[Descent, Blocks]:
    """Each 2 x 2 of squares that comes to hold a square of the tree, when that is moved.

    Also gives their cells, side by side. Unless `whole`, squares that are not overlapped are left out.
    """
    box = (tree.extent or Box(0, 0, 0, 0)).grown(1 << bottom)
    top = level_holding(box.union(box.moved(dx, dy)))
    tree, root = tree.detached().at_level(top), [0] * 4
    root[-(-dx >> top) - 2 * (-dy >> top)] = tree.root
    nodes = tree.store.tables.nodes

    def children(rows: Array, level: int) -> Array:
        x, y = -dx >> level & 1, -dy >> level & 1
        families = nodes.take(rows, axis=0).reshape(len(rows), -1)
        found: Array = families.take(_GRANDCHILDREN[y, x], axis=1)
        if not whole:
            found[..., 1] *= dx % (1 << level) != 0
            found[..., 1, :] *= dy % (1 << level) != 0
        return found

    descent = Descent.of(root, top, bottom, children)
    line = descent.rows.reshape(-1, 2, 2).transpose(1, 0, 2).reshape(2, -1)
    return descent, _laid_out(tree, line, bottom)


def moved(tree: Quadtree, dx: int, dy: int) -> Quadtree:
    """The same cells elsewhere."""
    if not (tree.root and (dx or dy)):
        return tree
    descent, blocks = fours(tree, dx, dy, LEVEL, whole=False)
    return descent.tree(blocks.regridded(-dx % SIDE, -dy % SIDE), spacing=2)


def changed(tree: Quadtree, reach: int, change: Callable[[Blocks], Blocks]) -> Quadtree:
    """The result of a change that is the same everywhere, and acts over no more than some distance."""
    level = max(reach.bit_length() + 1, LEVEL)
    half = 1 << (level - 1)
    descent, blocks = fours(tree, -half, -half, level)
    return moved(descent.tree(change(blocks).regridded(half, half), spacing=2), half, half)


def turned(tree: Quadtree, symmetry: Symmetry) -> Quadtree:
    """The cells turned or mirrored about the cell (0, 0), by one of a square's symmetries."""
    if not tree.extent:
        return tree
    nodes, order = tree.store.tables.nodes, np.empty(4, np.int64)
    order[((2 * QUADRANTS - 1) @ np.transpose(symmetry) > 0) @ (1, 2)] = range(4)
    descent = Descent.of([tree.root], tree.level, LEVEL, lambda rows, _: nodes[rows, order])
    line = _laid_out(tree, descent.rows.T, LEVEL).turned(symmetry)
    # The line of squares has turned too: take each back to its place, the way it is now.
    places = np.where(line.keys < 0, ~line.keys, line.keys).sum(axis=1)
    about_centre = descent.tree(Blocks(np.stack([places, 0 * places], axis=1), line.planes))
    old, new = about_centre.extent or tree.extent, image(tree.extent, symmetry)
    return moved(about_centre, new.x - old.x, new.y - old.y)


def combined(left: Quadtree, right: Quadtree, keep: int) -> Quadtree:
    """The cells of two trees that `keep` chooses, as in `merging`."""
    level = max(left.level, right.level)
    left, right = (
        tree if tree.level == level else tree.detached().at_level(level) for tree in (left, right)
    )

    def children(rows: Array, _: int) -> Array:
        ours, theirs = left.store.tables.nodes, right.store.tables.nodes
        found = np.stack([ours[rows[:, 0], :4], theirs[rows[:, 1], :4]], axis=2)
        return found * found.all(axis=2, keepdims=True) if keep == SHARED else found

    descent = Descent.of([left.root, right.root], level, LEVEL, children)
    ours, theirs = (
        _laid_out(tree, ids[None], LEVEL)
        for tree, ids in zip((left, right), descent.rows.T, strict=True)
    )
    return descent.tree(ours.combined(theirs, keep))


def filled(box: Box) -> Quadtree:
    """Every cell of a box: where two large squares overlap."""
    store, level = NodeStore(), max(max(box.width, box.height).bit_length(), SMALLEST_ROOT)
    ids = store.keep_blocks(np.full((1, 1, SIDE), 2**SIDE - 1, np.uint32))
    for _ in range(LEVEL, level):
        ids = store.join(ids.repeat(4)[None])
    square = Quadtree(store, int(ids[0]), level)
    at = square.box
    from_first = moved(square, box.x - at.x, box.y - at.y)
    return combined(from_first, moved(square, box.right - at.right, box.bottom - at.bottom), SHARED)
