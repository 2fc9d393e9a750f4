"""`Grid` and `Cell`: the classroom interface, a thin layer over `World`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lifeloom.api.world import World
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException, NegativeCoordinateException
from lifeloom.jit import Array
from lifeloom.model.surface import finite
from lifeloom.runtime.files import PathLike


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    """One square of a grid, at one moment. It counts as True, and equals True, if it is alive."""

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
        """So that `sum(grid.neighbors(x, y))` counts the live ones."""
        return count + self.alive

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Cell):
            return (self.x, self.y, self.alive) == (other.x, other.y, other.alive)
        return self.alive == other if isinstance(other, int) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.x, self.y, self.alive))


Cells = Iterable[Cell] | Iterable[tuple[int, int]] | Iterable[Iterable[int]]
"""`Cell`s, the `(x, y)` of the live cells, or rows of 0 and 1."""

_ADVICE = "Cells, pairs such as [(1, 0), (1, 1)], or rows such as [[0, 1], [1, 1]]"


class Grid:
    """A square or rectangle of cells under Conway's rule, with dead edges unless it wraps."""

    world: World
    """The world that does the work."""

    def __init__(
        self,
        size: int | tuple[int, int] | Iterable[Iterable[int]],
        cells: Cells | None = None,
        *,
        wrap: bool = False,
        seed: int | np.random.Generator | None = None,
    ) -> None:
        """Exactly the given cells alive; or, with none given, each alive with probability 1/2.

        `size` is a side, `(width, height)`, or else the rows themselves.
        """
        given: Any = size
        given = list(given) if _is_list(given) else given
        if _is_list(given) and any(_is_list(row) or isinstance(row, Cell) for row in given):
            if cells is not None or all(map(_is_place, given)):
                raise CustomLifeException(
                    "give a size and cells, as in Grid(5, [(1, 0), (1, 1)]), "
                    "or only rows as lists, as in Grid([[0, 1], [1, 1]])"
                )
            self.world = World.from_array(given, wrap=wrap)
            return
        sides = given if _is_list(given) and len(given) == 2 else (given, given)
        width, height = (whole_number(side, "a grid's size", 1) for side in sides)
        if cells is None:
            self.world = World.random((width, height), seed=seed, wrap=wrap)
        elif not _is_list(cells):
            raise CustomLifeException(f"cells must be a list of {_ADVICE}, not {cells!r:.60}")
        else:
            self.world = _world_of([*cells], width, height, wrap)

    @property
    def size(self) -> int | tuple[int, int]:
        """How many cells each side has; or `(width, height)`, if those differ."""
        width, height = self._sides
        return width if width == height else (width, height)

    @property
    def _sides(self) -> tuple[int, int]:
        box = self.world.frame
        assert box
        return box.width, box.height

    @property
    def population(self) -> int:
        """How many cells are alive."""
        return self.world.population

    @property
    def generation(self) -> int:
        """How many generations have passed."""
        return self.world.generation

    def step(self, n: int = 1) -> None:
        """Move every cell on by a generation, all at once; or by `n`."""
        self.world.step(n)

    def tick(self, n: int = 1) -> None:
        """The same as `step`."""
        self.step(n)

    def neighbors(self, x: int, y: int) -> list[Cell]:
        """The cells that touch one: 8 inside or if the grid wraps, 5 on a border and 3 in a corner."""
        centre, (width, height) = self[x, y], self._sides
        places = (
            (centre.x + dx, centre.y + dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy
        )
        return [
            self[i % width, j % height]
            for i, j in places
            if self.world.wrap or (0 <= i < width and 0 <= j < height)
        ]

    def show(self) -> None:
        """Draw it in the notebook or the terminal."""
        self.world.show()

    def save(self, path: PathLike) -> None:
        """Write a pattern file, or a `.png` picture."""
        self.world.save(path)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """The `[y, x]` bools."""
        return self.world.__array__(dtype, copy)

    def __getitem__(self, place: tuple[int, int]) -> Cell:
        """The cell at `[x, y]`."""
        alive = self.world[place]
        return Cell(*place, alive)

    def __setitem__(self, place: tuple[int, int], alive: bool | Cell) -> None:
        """Create or kill the cell at `[x, y]`."""
        self.world[place] = alive.alive if isinstance(alive, Cell) else alive

    def __eq__(self, other: object) -> bool:
        """Whether both have the same size and live cells."""
        return self.world == other.world if isinstance(other, Grid) else NotImplemented

    def __iter__(self) -> Iterator[Cell]:
        """Every cell, row by row."""
        for y, row in enumerate(self.world.to_array()):
            for x, alive in enumerate(row.tolist()):
                yield Cell(x, y, alive)

    def __str__(self) -> str:
        """One line for each row, with `*` for alive and `-` for dead."""
        return str(self.world)

    def __repr__(self) -> str:
        return repr(self.world).replace("World", "Grid", 1)

    def _repr_png_(self) -> bytes:
        return self.world._repr_png_()


def _is_list(value: object) -> bool:
    return np.iterable(value) and not isinstance(value, str | bytes)


def _is_place(item: object) -> bool:
    return isinstance(item, Cell) or (isinstance(item, tuple) and len(item) == 2)


def _world_of(items: list[Any], width: int, height: int, wrap: bool) -> World:
    """Lists of two numbers are pairs, unless they have just the shape of the grid's rows."""
    items = [
        list(item) if _is_list(item) and not isinstance(item, tuple) else item for item in items
    ]
    lengths = [len(item) if _is_list(item) and not _is_place(item) else 0 for item in items]
    if len(items) == height and set(lengths) == {width}:
        return World.from_array(items, wrap=wrap)
    states, surface = {}, finite((width, height))
    for item in items:
        if not (isinstance(item, Cell) or (_is_list(item) and len(item) == 2)):
            raise CustomLifeException(
                f"cells must be {_ADVICE}, with {height} rows of {width}; not {item!r:.60}"
            )
        cell = item if isinstance(item, Cell) else Cell(item[0], item[1], alive=True)
        surface.check_inside(cell.x, cell.y)
        states[cell.x, cell.y] = cell.alive
    live = [place for place, alive in states.items() if alive]
    return World.from_cells(live, size=(width, height), wrap=wrap)
