"""The problem of a search for catalysts: its shapes, its grid, and the tables for the compiled loops."""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from lifeloom.api.pattern import Pattern
from lifeloom.api.queries import as_pattern_data
from lifeloom.api.world import World
from lifeloom.cells import Blocks, Box
from lifeloom.cells.blocks.bitmaps import SIDE
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.jit.records import new_records
from lifeloom.model.pattern_data import PatternData
from lifeloom.runtime.files import PathLike
from lifeloom.search.catalysis.batch import BYTES_PER_CELL, new_batch
from lifeloom.search.catalysis.children import Workspace
from lifeloom.search.catalysis.contacts import (
    MOST_CHILDREN,
    MOST_SAVED,
    Contacts,
    History,
    NodeMemory,
)
from lifeloom.search.catalysis.kernel import WIDTH, block_kernel
from lifeloom.search.catalysis.tables import CHILD, MOST_CELLS, Tables
from lifeloom.search.cell_lists import new_cell_list
from lifeloom.search.space import ALIVE, Space, is_stable, neighbourhoods_of
from lifeloom.search.symmetry import GROUPS, images_of

Catalyst = Pattern | World | PathLike
"""A still life, or anything that `Pattern.load` opens as one."""

MOST_CATALYSTS = 16
"""The most catalysts that one result may have."""
LONGEST_SIDE = 32
"""The most cells along a side of a catalyst's bounding box."""

_LIST_LENGTH = 9 * (MOST_CELLS + MOST_CATALYSTS * LONGEST_SIDE**2) + 1
"""A list of cells has room for the longest list that is stepped, with all its neighbours."""
_HISTORY_CELLS = 20_000
"""The history of the active pattern ends before its generations have more live cells than this in all."""


class Problem:
    """An active pattern on a flat grid, and the shapes that may be placed around it."""

    def __init__(
        self,
        active: Pattern,
        catalysts: Catalyst | Iterable[Catalyst],
        count: int,
        generations: int,
    ) -> None:
        self.space = Space.of(active)
        self.count = count
        self.generations = generations
        self._active = active
        self._shapes = _shapes_of(catalysts, self.space)
        # A change spreads by one cell a generation at most, but in the first generation a chain of
        # catalysts can touch each other.
        margin = generations + count * (max(int(shape.max()) for shape in self._shapes) + 3) + 3
        margin += WIDTH  # A batch steps whole blocks.
        assert active.bounding_box is not None
        self._box: Box = active.bounding_box.grown(margin)
        self._neighbourhoods = [neighbourhoods_of(shape.tolist()) for shape in self._shapes]
        self._contexts = sorted(
            {_context(own) for each in self._neighbourhoods for own in each.values()}
        )
        self._mark_words = math.ceil(len(self._contexts) / 64)

    @property
    def workspace_bytes(self) -> int:
        """The size of one thread's memory."""
        list_words = 2 * _LIST_LENGTH + MOST_SAVED + 8 * MOST_CHILDREN
        # Besides the batch, a cell has a neighbourhood of two bytes, and words in `marks` and `marked`.
        return self._box.area * (BYTES_PER_CELL + 2 + 16 * self._mark_words) + 8 * list_words

    def new_workspace(self) -> Workspace:
        """Return the memory for one thread."""
        area, timelines = self._box.area, (self.count, self.generations + 1)
        node_memory = NodeMemory(
            cells=new_cell_list(area, _LIST_LENGTH),
            marks=np.zeros(area * self._mark_words, np.int64),
            marked=np.zeros(area * self._mark_words, np.int64),
            candidates=np.zeros(sum(map(len, self._neighbourhoods)), np.int64),
            children=new_records(CHILD, MOST_CHILDREN),
            saved=np.zeros(MOST_SAVED, np.int64),
            is_whole=np.zeros(timelines, bool),
        )
        batch = new_batch(self._box.width, self._box.height)
        return Workspace(
            node_memory, batch, np.zeros(MOST_CHILDREN, np.int64), np.zeros(timelines, np.int64)
        )

    def tables(self, recovery: int) -> Tables:
        """Return the problem in the form that the compiled loops take. This may compile the rule."""
        table = sum(1 << each for each in np.flatnonzero(self.space.table).tolist())
        self._kernel = block_kernel(table)  # Its address is valid only while it is kept.
        return Tables(
            rule=self.space.table.astype(np.uint8),
            kernel=self._kernel.addresses[0],
            active=self._indices(self._active_points()),
            offsets=self._offsets(),
            populations=np.array([len(shape) for shape in self._shapes], np.int64),
            areas=np.array([len(each) for each in self._neighbourhoods], np.int64),
            sizes=np.array([shape.max(axis=0) + 1 for shape in self._shapes], np.int64),
            stride=self._box.width,
            catalysts=self.count,
            generations=self.generations,
            recovery=recovery,
        )

    def contacts(self) -> Contacts:
        """Return the ways in which a reaction can touch the shapes."""
        rule, reaction = self.space.table, np.arange(512)
        word_of, bit_of = np.divmod(np.arange(len(self._contexts)), 64)
        marks = np.zeros((512, self._mark_words), np.int64)
        for own, word, bit in zip(self._contexts, word_of, bit_of, strict=True):
            if own != ALIVE:
                marks[rule | rule[reaction | own], word] |= 1 << bit
        marks[reaction & ALIVE != 0] = -1

        offsets = self._offsets()
        neighbourhoods, contexts = np.zeros((2, *offsets.shape), np.int64)
        records, is_touched = [], []
        for shape, around in enumerate(self._neighbourhoods):
            # The reaction has no live cell on or next to a catalyst that is still untouched.
            forbidden = neighbourhoods_of(list(around))
            width, height = self._shapes[shape].max(axis=0) + 1
            for index, ((x, y), own) in enumerate(around.items()):
                neighbourhoods[shape, index] = own
                contexts[shape, index] = context = self._contexts.index(_context(own))
                if not own & ALIVE:
                    is_born = rule | rule[reaction | own]
                    is_touched.append(is_born & (reaction & forbidden[x, y] == 0))
                    mark = word_of[context], 1 << bit_of[context]
                    edges = -1 - x, -1 - y, width - x, height - y
                    records.append((shape, offsets[shape, index], *mark, *edges))
        touching, record = np.nonzero(np.transpose(is_touched))
        return Contacts(
            marks=marks,
            neighbourhoods=neighbourhoods,
            words=offsets * self._mark_words + word_of[contexts],
            bits=1 << bit_of[contexts],
            touched=np.array(records, np.int64)[record].ravel(),
            starts=np.searchsorted(touching, np.arange(513)),
        )

    def history(self) -> History:
        """Return the first generations of the active pattern, as far as a node can start from them."""
        live = self._active_points().tolist()
        # These cells need an event when nothing is near them, as that is not how they start.
        empty = dict.fromkeys(neighbourhoods_of(live), 0)
        rule, width = self.space.table.tolist(), self._box.width
        cells: list[int] = []
        events: dict[int, None] = {}
        has_lived: set[int] = set()
        cell_starts, event_starts = [0], [0]
        for _ in range(self.generations if self.count > 1 else 1):
            near = empty | neighbourhoods_of(live)
            for (x, y), around in near.items():
                if (cell := y * width + x) not in has_lived:
                    events[cell * 512 + around] = None
            cells += [y * width + x for x, y in live]
            has_lived.update(cells[cell_starts[-1] :])
            cell_starts.append(len(cells))
            event_starts.append(len(events))
            live = [point for point, around in near.items() if rule[around]]
            if len(cells) + len(live) > _HISTORY_CELLS:
                break
        lists = cells, list(events), cell_starts, event_starts
        return History(*(np.array(each, np.int64) for each in lists))

    def symmetries(self) -> Array:
        """Return each turn and reflection that keeps the rule and the active pattern.

        Each is a row `(p, q, r)`, which takes the cell in column `x` and row `y` to `p * x + q * y + r`.
        """
        points, rows = self._active_points(), []
        cells = np.sort(self._indices(points))
        for symmetry in GROUPS["D8"]:
            p, q = np.array([1, self._box.width]) @ symmetry
            image = np.sort(points @ (p, q))
            shift = cells[0] - image[0]
            if symmetry in self.space.symmetries and np.array_equal(image + shift, cells):
                rows.append((p, q, shift))
        return np.array(rows, np.int64)

    def patterns_of(self, tables: Tables, results: Array) -> list[Pattern]:
        """Return the active pattern with the catalysts of each row of placements."""
        corners, shapes = np.divmod(results, len(self._shapes))
        # Repeating a shape's last live cell makes all the shapes equally long.
        populations = tables.populations
        indices = np.minimum(np.arange(populations.max()), populations[shapes, None] - 1)
        catalysts = corners[..., None] + tables.offsets[shapes[..., None], indices]
        active = np.tile(tables.active, (len(results), 1))
        y, x = np.divmod(np.hstack([active, catalysts.reshape(len(results), -1)]), tables.stride)
        # It costs far less to make one `Blocks`, with each result below the one before, and to cut it up.
        rows = self._box.height // SIDE + 1
        tops = rows * np.arange(len(results) + 1)
        y += SIDE * tops[:-1, None]
        blocks = Blocks.from_points(np.column_stack([x.ravel(), y.ravel()]))
        keys, origin = blocks.keys.copy(), (self._box.x, self._box.y)
        keys[:, 1] %= rows
        setting = as_pattern_data(self._active).setting
        return [
            Pattern(PatternData(Blocks(keys[start:end], blocks.planes[start:end], origin), setting))
            for start, end in pairwise(np.searchsorted(blocks.keys[:, 1], tops).tolist())
        ]

    def _active_points(self) -> Array:
        """Return the `(x, y)` rows of the active pattern's live cells in the grid."""
        return self._active.shift(-self._box.x, -self._box.y).cells()

    def _indices(self, points: Array) -> Array:
        """Return some `(x, y)` rows as indices into the grid."""
        indices: Array = points @ (1, self._box.width)
        return indices

    def _offsets(self) -> Array:
        """Return the offsets of each shape's live cells and of the cells next to them, padded with zeros."""
        offsets = np.zeros((len(self._shapes), max(map(len, self._neighbourhoods))), np.int64)
        for row, around in zip(offsets, self._neighbourhoods, strict=True):
            row[: len(around)] = self._indices(np.array(list(around)))
        return offsets


def _context(neighbourhood: int) -> int:
    """Return the context of a cell that has this neighbourhood in a whole catalyst.

    All live cells have one context, as a cell is marked for them only by having been alive.
    """
    return ALIVE if neighbourhood & ALIVE else neighbourhood


def _shapes_of(catalysts: Catalyst | Iterable[Catalyst], space: Space) -> list[Array]:
    """Return the `(x, y)` rows of each different orientation in which a catalyst is a still life."""
    if not isinstance(catalysts, Iterable) or isinstance(catalysts, str | Pattern | World):
        catalysts = [catalysts]
    shapes: dict[bytes, Array] = {}
    for number, given in enumerate(catalysts, 1):
        if isinstance(given, Pattern | World):
            name, catalyst = f"catalyst number {number}", given.pattern()
        else:
            name, catalyst = f"the catalyst {given!r:.60}", Pattern.load(given)
        box = catalyst.bounding_box
        if box is None:
            raise CustomLifeException(f"{name} has no live cells")
        if max(box.width, box.height) > LONGEST_SIDE:
            raise CustomLifeException(
                f"{name} is larger than the limit of {LONGEST_SIDE} x {LONGEST_SIDE} cells"
            )
        cells = catalyst.shift(-box.x, -box.y).cells()
        if not is_stable(cells.tolist(), space.table):
            raise CustomLifeException(f"{name} is not a still life in the rule {space.rule!s:.100}")
        for image in images_of(cells, (*GROUPS["D8"], *space.symmetries)):
            shape = np.unique(image, axis=0)
            if is_stable(shape.tolist(), space.table):
                shapes[shape.tobytes()] = shape
    if not shapes:
        raise CustomLifeException("give at least one catalyst, such as 'block' or 'eater'")
    return list(shapes.values())
