"""`Grid` and `Cell`: the classroom interface, a thin layer over `World`."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np

from lifeloom.api.options import Options
from lifeloom.api.pattern import Pattern
from lifeloom.api.queries import CellSource, as_pattern_data
from lifeloom.api.world import World
from lifeloom.cells import Box
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException, NegativeCoordinateException
from lifeloom.jit import Array
from lifeloom.model.arrays import as_array
from lifeloom.model.folding import covered_boxes
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.surface import finite_surface
from lifeloom.rules.public import Rule
from lifeloom.runtime.files import PathLike


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    """One square of a grid, at one generation. A live cell counts as True, and equals True."""

    x: int
    y: int
    alive: bool = False

    def __post_init__(self) -> None:
        if not (type(self.x) is type(self.y) is int and type(self.alive) is bool):
            if not hasattr(self.alive, "real") or self.alive not in (True, False):
                raise CustomLifeException(f"alive must be True or False, not {self.alive!r:.60}")
            object.__setattr__(self, "x", whole_number(self.x, "x"))
            object.__setattr__(self, "y", whole_number(self.y, "y"))
            object.__setattr__(self, "alive", bool(self.alive))
        if self.x < 0 or self.y < 0:
            raise NegativeCoordinateException(
                f"a cell's x and y start at 0, so ({self.x}, {self.y}) is no cell"
            )

    def __bool__(self) -> bool:
        return self.alive

    def __radd__(self, count: int) -> int:
        """Add 1 to a count for a live cell, so that `sum(grid.neighbors(x, y))` counts the live ones."""
        return count + self.alive

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Cell):
            return (self.x, self.y, self.alive) == (other.x, other.y, other.alive)
        return self.alive == other if isinstance(other, int) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.x, self.y, self.alive))


GivenCells = Iterable[Cell] | Iterable[tuple[int, int]] | Iterable[Iterable[int]]
"""A grid's cells may be given as `Cell`s, the `(x, y)` of the live cells, or rows of 0 and 1."""

_NEIGHBOURS = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]
_WAYS_TO_GIVE_CELLS = "Cells, pairs such as [(1, 0), (1, 1)], or rows such as [[0, 1], [1, 1]]"


class Grid(CellSource):
    """A square or rectangle of cells, by default under Conway's rule and with dead edges."""

    world: World
    """The world that does the work."""

    def __init__(
        self,
        size: int | tuple[int, int] | Iterable[Iterable[int]] | Pattern,
        cells: GivenCells | Pattern | None = None,
        *,
        wrap: bool | None = None,
        seed: int | np.random.Generator | None = None,
        rule: PathLike | Rule | None = None,
        density: float | None = None,
    ) -> None:
        """Make a grid with exactly the given cells alive, or else with random cells.

        `size` is a side, `(width, height)`, the rows themselves, or a `Pattern` that the grid just
        holds. A `Pattern` given as `cells` is centred. `density` is the chance that a random cell is
        alive, by default 1/2. `rule` and `wrap` are by default a pattern's own, or else Life and False.
        """
        options: Options = {}
        if wrap is not None:
            options["wrap"] = wrap
        if rule is not None:
            options["rule"] = rule
        given: Any = list(cast(Any, size)) if _is_list(size) else size
        is_rows = _is_list(given) and any(_is_list(row) or isinstance(row, Cell) for row in given)
        has_own_cells = is_rows or isinstance(given, Pattern)
        if (has_own_cells and cells is not None) or (is_rows and all(map(_is_position, given))):
            raise CustomLifeException(
                "give a size and cells, as in Grid(5, [(1, 0), (1, 1)]), "
                "or only rows as lists, as in Grid([[0, 1], [1, 1]])"
            )
        if density is not None and (has_own_cells or cells is not None):
            raise CustomLifeException(
                "a density is for random cells; give a density or cells, not both"
            )
        if isinstance(given, Pattern):
            self.world = _world_around(given, options)
            return
        if is_rows:
            given = as_array(given, "the array")
        sides = given.shape[::-1] if is_rows else _checked_size(given)
        if is_rows:
            self.world = World.from_array(given, **options)
        elif cells is None:
            self.world = World.random(sides, density, seed=seed, **options)
        elif isinstance(cells, Pattern):
            options["size"] = sides
            self.world = World(cells, **options)
        elif _is_list(cells):
            self.world = _world_with([*cells], sides, options)
        else:
            raise CustomLifeException(
                f"cells must be a list of {_WAYS_TO_GIVE_CELLS}, not {cells!r:.60}"
            )

        if self.world.size != sides:
            raise CustomLifeException(
                f"the rule's suffix makes a {self.world.surface.title}, which is not the grid's size"
            )

    def __copy__(self) -> Self:
        """Return a grid with a world of its own, so that stepping it leaves this grid as it is."""
        return deepcopy(self)

    def _pattern_data(self) -> PatternData:
        return as_pattern_data(self.world)

    @property
    def size(self) -> int | tuple[int, int]:
        """The number of cells along each side; or `(width, height)`, if those differ."""
        width, height = self._sides
        return width if width == height else (width, height)

    @property
    def _sides(self) -> tuple[int, int]:
        box = self.world.frame
        assert box
        return box.width, box.height

    @property
    def population(self) -> int:
        """The number of live cells."""
        return self.world.population

    @property
    def generation(self) -> int:
        """The number of generations that have passed."""
        return self.world.generation

    def step(self, n: int = 1) -> None:
        """Advance all cells at once by one generation, or by `n`."""
        self.world.step(n)

    def tick(self, n: int = 1) -> None:
        """Advance all cells at once by one generation, or by `n`. This is another name for `step`."""
        self.step(n)

    def neighbors(self, x: int, y: int) -> list[Cell]:
        """Return the cells that touch `(x, y)`: 8 of them, but 5 on a dead edge and 3 in its corners."""
        centre, (width, height) = self[x, y], self._sides
        around = []
        for dx, dy in _NEIGHBOURS:
            i, j = centre.x + dx, centre.y + dy
            if 0 <= i < width and 0 <= j < height:
                around.append(self[i, j])
            else:
                across_the_edge = covered_boxes(Box(i, j, 1, 1), self.world.surface)
                around += [self[box.x, box.y] for box in across_the_edge]
        return around

    def show(self) -> None:
        """Draw the grid in the notebook or the terminal."""
        self.world.show()

    def save(self, path: PathLike) -> None:
        """Write a pattern file, or a `.png` picture."""
        self.world.save(path)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """Return the cells as a `[y, x]` array: bools under a two-state rule, or else uint8 states."""
        return self.world.__array__(dtype, copy)

    def __getitem__(self, position: tuple[int, int]) -> Cell:
        """Return the cell at `[x, y]`."""
        alive = self.world[position]
        return Cell(*position, alive)

    def __setitem__(self, position: tuple[int, int], alive: bool | Cell) -> None:
        """Create or kill the cell at `[x, y]`."""
        self.world[position] = alive.alive if isinstance(alive, Cell) else alive

    def __eq__(self, other: object) -> bool:
        """Return whether two grids have the same size, rule, edges and cells."""
        return self.world == other.world if isinstance(other, Grid) else NotImplemented

    def __iter__(self) -> Iterator[Cell]:
        """Yield every cell, row by row."""
        for y, row in enumerate(self.world.to_array()):
            for x, alive in enumerate(row.tolist()):
                yield Cell(x, y, alive)

    def __str__(self) -> str:
        """Return one line for each row, with `*` for alive and `-` for dead."""
        return str(self.world)

    def __repr__(self) -> str:
        return repr(self.world).replace("World", "Grid", 1)

    def _repr_png_(self) -> bytes:
        return self.world._repr_png_()


def unwrap_grid(given: object) -> object:
    """Return a grid's world. Anything else is returned as it is."""
    return given.world if isinstance(given, Grid) else given


def _is_list(value: object) -> bool:
    return np.iterable(value) and not isinstance(value, str | bytes)


def _is_position(item: object) -> bool:
    """Return whether an item names one cell, as a `Cell` or an `(x, y)` tuple does."""
    return isinstance(item, Cell) or (isinstance(item, tuple) and len(item) == 2)


def _checked_size(size: Any) -> tuple[int, int]:
    """Return `(width, height)` for a pair of sides, or for the one side of a square."""
    sides = size if _is_list(size) and len(size) == 2 else (size, size)
    width, height = (whole_number(side, "a grid's size", 1) for side in sides)
    return width, height


def _world_around(pattern: Pattern, options: Options) -> World:
    """Return a pattern's own finite world, or else the smallest finite world that holds its cells."""
    box = pattern.extent
    if not (box and box.area):
        raise CustomLifeException("an empty pattern has no size; give one, as in Grid(5, pattern)")
    return World(pattern, **(options | {"size": (box.width, box.height)}))


def _world_with(items: list[Any], sides: tuple[int, int], options: Options) -> World:
    """Return a finite world with the cells that are given as rows, `Cell`s or `(x, y)` pairs.

    Lists of two numbers are pairs, unless they have exactly the shape of the grid's rows.
    """
    width, height = sides
    items = [
        list(item) if _is_list(item) and not isinstance(item, tuple) else item for item in items
    ]
    lengths = [len(item) if _is_list(item) and not _is_position(item) else 0 for item in items]
    if len(items) == height and set(lengths) == {width}:
        return World.from_array(items, **options)
    states, surface = {}, finite_surface(sides)
    for item in items:
        if not (isinstance(item, Cell) or (_is_list(item) and len(item) == 2)):
            raise CustomLifeException(
                f"cells must be {_WAYS_TO_GIVE_CELLS}, with {height} rows of {width}; not {item!r:.60}"
            )
        cell = item if isinstance(item, Cell) else Cell(item[0], item[1], alive=True)
        surface.check_inside(cell.x, cell.y)
        states[cell.x, cell.y] = cell.alive
    live = [position for position, alive in states.items() if alive]
    return World.from_cells(live, **(options | {"size": sides}))
