"""The `World`: cells, the rule that they live by, and the generation that they have reached."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from lifeloom import engines, limits
from lifeloom.analysis.outcome.result import Outcome
from lifeloom.api.options import Options, hints_of, resources, setting_with, with_options
from lifeloom.api.pattern import Pattern
from lifeloom.api.queries import CellQueries, CellSource, Region, as_pattern_data
from lifeloom.cells import Blocks, Box, Cells, Sample, Viewport, algebra
from lifeloom.cells.blocks import check_grid_size
from lifeloom.cells.blocks.merging import EITHER, ONLY_LEFT, SHARED
from lifeloom.cells.coordinates import cells_at, checked_box, clusters, coordinate
from lifeloom.cells.random_fill import random_cells
from lifeloom.checks import generation_count, is_real, whole_number
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.formats import reading
from lifeloom.jit import Array
from lifeloom.model.arrays import as_array, blocks_of
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import finite_surface
from lifeloom.runtime.files import PathLike
from lifeloom.runtime.forking import ForkSafeLock
from lifeloom.text import format_number

_BLOCK_BYTES = 256  # A block of cells takes about this much memory in an engine.


class World(CellQueries):
    """Cells that evolve, on the unbounded plane or on a surface with edges.

    Coordinates are `(x, y)`, with y down. A call that fails leaves the world as it was, except that a
    `step` that is interrupted or runs out of memory stays at the whole generation that it had reached.
    Several threads may share a world.
    """

    about: About
    """The pattern's `name`, `author` and `comments`, which are saved with it."""
    options: Options
    """The `engine`, `threads`, `memory` and any `rules` that the world was made with."""

    def __init__(
        self, pattern: Pattern | PatternData | None = None, /, **options: Unpack[Options]
    ) -> None:
        """Make an empty world, or a world that starts from a `Pattern`."""
        if pattern is None:
            pattern = PatternData()
        elif isinstance(pattern, Pattern):
            pattern = as_pattern_data(pattern)
        elif not isinstance(pattern, PatternData):
            raise CustomLifeException(
                "World takes a Pattern and keyword options, as in World(size=(30, 20))"
            )
        pattern = with_options(pattern, options, centre=True)
        self.options = {
            "engine": options.get("engine", "auto"),
            "threads": options.get("threads"),
            "memory": options.get("memory"),
        }
        if options.get("rules"):
            self.options["rules"] = options["rules"]
        self._resources = resources(options)
        self._engine = engines.start(pattern, self.options["engine"], self._resources)
        self._fixed_setting = pattern.setting
        # Cells that are set one by one are written to the engine together, which is far faster.
        self._pending_edits: dict[tuple[int, int], int] = {}
        self._guard = ForkSafeLock()
        self.about = pattern.about

    @classmethod
    def random(
        cls,
        area: tuple[int, int] | int | None = None,
        /,
        density: float | None = None,
        *,
        count: int | None = None,
        seed: "int | np.random.Generator | None" = None,
        **options: Unpack[Options],
    ) -> Self:
        """Return a finite world in which each cell is alive with the chance `density`, by default 0.5.

        With a `count`, exactly that many are alive instead. With another `size`, or `size=None`, the
        random `area` lies in that world.
        """
        given = setting_with(Setting(), options) if area is None else None
        surface = finite_surface(given.surface.size if given else area)
        _, _, width, height = box = surface.box or Box(0, 0, 0, 0)
        if count is not None and density is not None:
            raise CustomLifeException("give a density or a count, not both")
        if count is not None and not 0 <= whole_number(count, "count") <= width * height:
            raise CustomLifeException(
                f"count must be from 0 to the area's {width * height:,} cells, not {format_number(count)}"
            )
        density = 0.5 if density is None else density
        if not (is_real(density) and 0 <= density <= 1):
            raise CustomLifeException(f"density must be a number from 0 to 1, not {density!r:.60}")
        if isinstance(seed, np.random.Generator):
            seed = int.from_bytes(seed.bytes(16))
        seed = None if seed is None else whole_number(seed, "seed", 0)
        setting = setting_with(Setting(surface=surface), options)
        # A finite world takes a fixed size; on the plane, a cell takes at most one block.
        population = int(width * height * density if count is None else count)
        sparse_bytes = min(width * height // 2, _BLOCK_BYTES * population)
        resources(options).require(width * height // 4 if setting.surface.box else sparse_bytes)
        shift = setting.surface.centring(box)
        cells = random_cells(width, height, float(density), count, seed)
        return cls(PatternData(cells.moved(*shift), setting), **options)

    @classmethod
    def from_array(cls, array: ArrayLike, **options: Unpack[Options]) -> Self:
        """Return a finite world with the shape and the states of a `[y, x]` array."""
        cells = as_array(array, "the array")
        setting = setting_with(Setting(surface=finite_surface(cells.shape[::-1])), options)
        blocks = blocks_of(cells, setting.rule, "the array")
        setting.surface.check_holds(blocks.extent)
        return cls(PatternData(blocks, setting), **options)

    @classmethod
    def from_cells(
        cls, cells: Iterable[tuple[int, int]] | Array, **options: Unpack[Options]
    ) -> Self:
        """Return a world with live cells at exactly these `(x, y)`, unbounded unless given a size."""
        return cls(with_options(PatternData(cells_at(cells)), options, centre=False), **options)

    def copy(self, **options: Unpack[Options]) -> Self:
        """Return an independent world at the same generation, with any given options changed."""
        return type(self)(self._pattern_data(), **(self.options | options))

    @property
    def generation(self) -> int:
        with self._guard.lock:
            return self._engine.generation

    @property
    def population(self) -> int:
        with self._guard.lock:
            return self._flushed_engine().population

    @property
    def bounding_box(self) -> Box | None:
        with self._guard.lock:
            return self._flushed_engine().bounding_box

    @property
    def extent(self) -> Box | None:
        with self._guard.lock:
            return self.surface.box or self.surface.frame(self._flushed_engine().extent)

    def step(self, n: int | float = 1, progress: Progress | None = None) -> None:
        """Advance `n` generations, in place. A float must be whole, as `1e3` is."""
        if type(n) is not int or n < 0:
            n = generation_count(n, "the number of generations")
        with self._guard.lock:
            engine = self._flushed_engine()
            if (target := engine.generation + n) > limits.GENERATION:
                whole_number(target, "the generation to reach", most=limits.GENERATION)
            report = self._guard.report_between_slices
            engine.step(n, partial(report, progress=progress) if progress else report)

    def outcome(
        self, max_generations: int | None = None, progress: Progress | None = None
    ) -> Outcome:
        """Return what the world becomes within `max_generations`, or else within a budget of work."""
        from lifeloom.analysis.outcome.identify import identify

        return identify(self._pattern_data(), self._resources, max_generations, progress)

    def __eq__(self, other: object) -> bool:
        """Return whether two worlds have the same rule, edges, aging and cells, at any generations."""
        if not isinstance(other, World):
            return NotImplemented
        return self._pattern_data() == other._pattern_data()

    def __setitem__(self, cell: tuple[int, int], state: bool | int) -> None:
        """Set the state of the cell at `[x, y]`; True is 1. A cell that stays alive keeps its age."""
        cell = self._checked(cell)
        if not isinstance(state, int | np.bool_ | np.integer):
            raise CustomLifeException(
                f"a cell is set to True, False or a state's number, not {state!r:.60}"
            )
        self._setting.rule.check_state(int(state))
        code = self._setting.rule.codes.item(int(state))
        with self._guard.lock:
            if code and self.max_age and self[cell]:
                return
            if self._engine.reaches(*cell):
                self._pending_edits[cell] = code
            else:  # Writing now means that any refusal comes from this call, and not a later one.
                self._flushed_engine()
                self._write_code([cell], code)

    def pattern(self) -> Pattern:
        """Return the present generation as an immutable value."""
        return Pattern(self._pattern_data())

    def _pattern_data(self) -> PatternData:
        with self._guard.lock:
            engine = self._flushed_engine()
            return PatternData(engine.cells(), self._setting, engine.generation, self.about)

    def _drawable(self) -> Self:
        return self

    @property
    def _setting(self) -> Setting:
        return self._fixed_setting

    def sample(self, viewport: Viewport) -> Sample:
        """Return the number and the age of the cells in each square of a viewport. No cell is listed."""
        with self._guard.lock:
            return self._flushed_engine().sample(viewport)

    def crop(self, box: Region) -> Self:
        """Return a new world with only the cells in `(x, y, width, height)`, where they are.

        As with `Pattern.crop`, the rule, surface, aging and generation stay the same.
        """
        with self._guard.lock:
            part = PatternData(self._cells_in(checked_box(box)), self._setting, self.generation)
        return type(self)(part, **self.options)

    def paste(self, other: CellSource, dx: int = 0, dy: int = 0) -> None:
        """Add the cells of a pattern or of another world, moved by `(dx, dy)`.

        The new cells replace those beneath, except that a live cell keeps its age and is never
        covered by a mark.
        """
        pattern = as_pattern_data(other).in_setting(replace(self._setting, max_age=None))
        cells = algebra.moved(pattern.cells, coordinate(dx, "dx"), coordinate(dy, "dy"))
        box = cells.extent
        self.surface.check_holds(box)
        with self._guard.lock:
            if box and self.max_age:
                cells = algebra.combined(cells, self._cells_in(box), ONLY_LEFT)
            elif box and self._setting.rule.has_marks:
                cells = algebra.pasted(algebra.combined(self._cells_in(box), cells, SHARED), cells)
            self._write_cells(cells, erase=False)

    def clear(self, box: Region | Pattern) -> None:
        """Empty the cells in `(x, y, width, height)`, or those that a pattern occupies."""
        with self._guard.lock:
            if isinstance(box, Pattern):
                cells = as_pattern_data(box).cells
                if cells.extent:
                    cells = algebra.cropped(cells, self.surface.part_of(cells.extent))
            else:
                cells = self._cells_in(checked_box(box))
            self._write_cells(cells, erase=True)

    def __repr__(self) -> str:
        return f"<World {self._summary()}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self._pattern_data(), self.options)

    def _blocks(self, box: Box | None) -> tuple[Box, Blocks]:
        with self._guard.lock:
            box = box or self.frame or Box(0, 0, 0, 0)
            check_grid_size(box)
            return box, self._flushed_engine().blocks(box)

    def _code(self, x: int, y: int) -> int:
        with self._guard.lock:
            edit = self._pending_edits.get((x, y))
            return self._engine.code(x, y) if edit is None else edit

    def _cells_in(self, box: Box) -> Cells:
        """Return the cells in a box. A large box is cut from a tree, as its cells may be too many to list."""
        engine = self._flushed_engine()
        small = self.size or algebra.is_small(box)
        return engine.blocks(box) if small else algebra.cropped(engine.cells(), box)

    def _write_cells(self, cells: Cells, erase: bool) -> None:
        """Add cells to the engine or, if `erase`, remove them. A tree of cells needs a new engine."""
        engine = self._flushed_engine()
        if isinstance(cells, Blocks) or self.size:
            engine.write(cells.to_blocks(), erase)
            return
        old = engine.cells()
        if erase:
            self._restart(algebra.combined(old, cells, ONLY_LEFT))
        else:
            # The new cells go on the left, so that their states win.
            self._restart(algebra.combined(cells, old, EITHER))

    def _restart(self, cells: Cells) -> None:
        """Replace the engine with a new one that holds these cells, at the same generation."""
        pattern = PatternData(cells, self._setting, self._engine.generation)
        self._engine = engines.start(pattern, self.options["engine"], self._resources)

    def _write_code(self, cells: list[tuple[int, int]], code: int) -> None:
        """Set some single cells to one code in the engine."""
        for blocks in clusters(cells):
            self._engine.write(
                blocks.recoded(np.array([0, code])) if code > 1 else blocks, not code
            )

    def _flushed_engine(self) -> engines.Engine:
        """Return the engine, after writing the pending edits of single cells to it."""
        if self._pending_edits:
            try:
                edits = self._pending_edits
                for code in sorted(set(edits.values())):
                    self._write_code([cell for cell, each in edits.items() if each == code], code)
            except CustomLifeException as error:
                self._pending_edits.clear()
                raise error.with_prefix("the cells last set could not be added: ") from None
            self._pending_edits.clear()
        return self._engine


def _restore(cls: type[World], pattern: PatternData, options: Options) -> World:
    """Rebuild a pickled world."""
    return cls(pattern, **options)


def load(source: PathLike, **options: Unpack[Options]) -> World:
    """Return the world for a path, a bundled name, an apgcode, a soup's id or RLE text.

    Options override what the source says. `bundle.zip#member.rle` is one of the patterns in a zip.
    """
    return World(reading.read(source, hints_of(options)), **options)


def loads(text: str | bytes, **options: Unpack[Options]) -> World:
    """Return the world in a file's content, in any format. Options override what the content says."""
    return World(reading.read_text(text, hints_of(options)), **options)
