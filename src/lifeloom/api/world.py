"""The `World`: cells, the rule that they live by, and the generation that they have reached."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from lifeloom import engines, limits
from lifeloom.analysis.outcome.identify import Outcome, identify
from lifeloom.api.options import Options, hints_of, resources, setting_with, with_options
from lifeloom.api.pattern import Pattern, as_pattern_data
from lifeloom.api.queries import CellQueries, Region
from lifeloom.cells import Blocks, Box, Cells, Sample, Viewport, algebra
from lifeloom.cells.blocks import check_picturable
from lifeloom.cells.coordinates import cells_at, checked_box, clusters, coordinate
from lifeloom.cells.merging import EITHER, ONLY_LEFT, SHARED
from lifeloom.cells.random_fill import random_cells
from lifeloom.checks import generation_count, whole_number
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.formats import reading
from lifeloom.jit import Array
from lifeloom.model.arrays import as_array, blocks_of
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import PLANE, finite
from lifeloom.rules import LIFE
from lifeloom.runtime.files import PathLike
from lifeloom.runtime.forking import ForkSafeLock
from lifeloom.text import format_number


class World(CellQueries):
    """Cells that evolve, on the unbounded plane or on a surface with edges.

    Coordinates are `(x, y)`, with y down. A call that fails leaves the world as it was, except that a
    `step` that is interrupted or runs out of memory stays at the whole generation that it had reached.
    Several threads may share a world.
    """

    about: About
    """The pattern's `name`, `author` and `comments`, which are saved with it."""
    options: Options
    """The `engine`, `threads`, `memory` and any `rules` that it was made with."""

    def __init__(self, pattern: PatternData | None = None, /, **options: Unpack[Options]) -> None:
        """An empty world, or one that starts from a `Pattern`."""
        if not isinstance(pattern, PatternData | None):
            raise CustomLifeException(
                "World takes a Pattern and keyword options, as in World(size=(30, 20))"
            )
        pattern = with_options(PatternData() if pattern is None else pattern, options, centre=True)
        self.options = {
            "engine": options.get("engine", "auto"),
            "threads": options.get("threads"),
            "memory": options.get("memory"),
        }
        if options.get("rules"):
            self.options["rules"] = options["rules"]
        self._resources = resources(options)
        self._engine = engines.start(pattern, self.options["engine"], self._resources)
        self.setting = pattern.setting
        self._edits: dict[tuple[int, int], int] = {}  # single cells reach the engine together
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
        """A finite world whose cells are alive by `density` (default 0.5), or `count` of them are.

        With another `size`, or `size=None`, the random `area` lies in that world instead.
        """
        given = setting_with(Setting(), options) if area is None else None
        surface = finite(given.surface.size if given else area)
        _, _, width, height = box = surface.box or Box(0, 0, 0, 0)
        if count is not None and density is not None:
            raise CustomLifeException("give a density or a count, not both")
        if count is not None and not 0 <= whole_number(count, "count") <= width * height:
            raise CustomLifeException(
                f"count must be from 0 to the area's {width * height:,} cells, not {format_number(count)}"
            )
        density = 0.5 if density is None else density
        if not (isinstance(density, Real) and 0 <= density <= 1):
            raise CustomLifeException(f"density must be a number from 0 to 1, not {density!r:.60}")
        if isinstance(seed, np.random.Generator):
            seed = int.from_bytes(seed.bytes(16))
        seed = None if seed is None else whole_number(seed, "seed", 0)
        setting = setting_with(Setting(surface=surface), options)
        blocks = min(width * height // 2, 256 * int(count or width * height * density))
        resources(options).require(width * height // 4 if setting.surface.box else blocks)
        shift = setting.surface.centring(box)
        cells = random_cells(width, height, float(density), count, seed)
        return cls(PatternData(cells.moved(*shift), setting), **options)

    @classmethod
    def from_array(cls, array: ArrayLike, **options: Unpack[Options]) -> Self:
        """A finite world of the shape of a `[y, x]` array of states."""
        cells = as_array(array, "the array")
        setting = setting_with(Setting(surface=finite(cells.shape[::-1])), options)
        blocks = blocks_of(cells, setting.rule, "the array")
        setting.surface.check_holds(blocks.extent)
        return cls(PatternData(blocks, setting), **options)

    @classmethod
    def from_cells(
        cls, cells: Iterable[tuple[int, int]] | Array, **options: Unpack[Options]
    ) -> Self:
        """A world with live cells at exactly these `(x, y)`; unbounded unless given a size."""
        return cls(with_options(PatternData(cells_at(cells)), options, centre=False), **options)

    def copy(self, **options: Unpack[Options]) -> Self:
        """An independent world at the same generation, with any options changed."""
        return type(self)(self.pattern(), **(self.options | options))

    @property
    def generation(self) -> int:
        """How many generations have passed."""
        with self._guard.lock:
            return self._engine.generation

    @property
    def population(self) -> int:
        with self._guard.lock:
            return self._edited().population

    @property
    def bounding_box(self) -> Box | None:
        with self._guard.lock:
            return self._edited().bounding_box

    @property
    def frame(self) -> Box | None:
        """A finite world's own box; along an endless side, the bounding box."""
        return self.surface.box or self.surface.frame(self.bounding_box)

    @property
    def extent(self) -> Box | None:
        """The same, but with room for any marks on dead cells."""
        with self._guard.lock:
            return self.surface.box or self.surface.frame(self._edited().extent)

    def step(self, n: int | float = 1, progress: Progress | None = None) -> None:
        """Advance `n` generations, in place. A float must be whole, as `1e3` is."""
        if type(n) is not int or n < 0:
            n = generation_count(n, "the number of generations")
        with self._guard.lock:
            engine = self._edited()
            if engine.generation + n > limits.GENERATION:
                whole_number(
                    engine.generation + n, "the generation to reach", most=limits.GENERATION
                )
            engine.step(
                n, partial(self._guard.rest, progress=progress) if progress else self._guard.rest
            )

    def outcome(
        self, max_generations: int | None = None, progress: Progress | None = None
    ) -> Outcome:
        """What the world becomes: within so many generations, or else within a budget of work."""
        return identify(self.pattern(), self._resources, max_generations, progress)

    def __eq__(self, other: object) -> bool:
        """Whether both have the same rule, edges, aging and cells, whatever their generations."""
        if not isinstance(other, World):
            return NotImplemented
        return self.pattern() == other.pattern()

    def __setitem__(self, cell: tuple[int, int], state: bool | int) -> None:
        """Set the state of the cell at `[x, y]`; True is 1. One that is already alive keeps its age."""
        cell = self._checked(cell)
        if not isinstance(state, int | np.bool_ | np.integer):
            raise CustomLifeException(
                f"a cell is set to True, False or a state's number, not {state!r:.60}"
            )
        self.rule.check_state(int(state))
        code = self.rule.codes.item(int(state))
        with self._guard.lock:
            if code and self.max_age and self[cell]:
                return
            if self._engine.reaches(*cell):
                self._edits[cell] = code
            else:  # if it must be refused, then at once
                self._edited()
                self._write([cell], code)

    def pattern(self) -> Pattern:
        """The present generation, as a value."""
        with self._guard.lock:
            return Pattern(self._edited().cells(), self.setting, self.generation, self.about)

    def sample(self, viewport: Viewport) -> Sample:
        """How many cells are in each square of a viewport, and how old. No cell is listed."""
        with self._guard.lock:
            return self._edited().sample(viewport)

    def crop(self, box: Region) -> "World":
        """The cells in `(x, y, width, height)`, where they are, as an unbounded world of their own."""
        with self._guard.lock:
            part = PatternData(self._part(checked_box(box)), self.setting, self.generation)
        shows_all = self.rule.fills_empty_space and self.surface.box
        part = part.under(Setting(LIFE if shows_all else self.rule, PLANE))
        return World(replace(part, generation=part.generation % len(part.setting.phases)))

    def paste(self, other: "World | Pattern", dx: int = 0, dy: int = 0) -> None:
        """Add the cells of a pattern or of another world, moved by `(dx, dy)`.

        They take the place of those that are there, except that a live cell keeps its age, and is never
        covered by a mark.
        """
        pattern = as_pattern_data(other).under(replace(self.setting, max_age=None))
        cells = algebra.moved(pattern.content, coordinate(dx, "dx"), coordinate(dy, "dy"))
        self.surface.check_holds(box := cells.extent)
        with self._guard.lock:
            if box and self.max_age:
                cells = algebra.combined(cells, self._part(box), ONLY_LEFT)
            elif box and self.rule.has_marks:
                cells = algebra.pasted(algebra.combined(self._part(box), cells, SHARED), cells)
            self._put(cells, erase=False)

    def clear(self, box: Region | Pattern) -> None:
        """Empty the cells in `(x, y, width, height)`, or those that a pattern occupies."""
        with self._guard.lock:
            if isinstance(box, Pattern):
                cells = box.crop(self.surface.part_of(box.content.extent or box.frame)).content
            else:
                cells = self._part(checked_box(box))
            self._put(cells, erase=True)

    def __repr__(self) -> str:
        return f"<World {self._summary(self.generation)}>"

    def _repr_png_(self) -> bytes:
        from lifeloom.render.pictures import thumbnail

        return thumbnail(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self.pattern(), self.options)

    def _blocks(self, box: Box | None) -> tuple[Box, Blocks]:
        with self._guard.lock:
            check_picturable(box := box or self.frame or Box(0, 0, 0, 0))
            return box, self._edited().blocks(box)

    def _code(self, x: int, y: int) -> int:
        with self._guard.lock:
            edit = self._edits.get((x, y))
            return self._engine.code(x, y) if edit is None else edit

    def _part(self, box: Box) -> Cells:
        """The cells in a box. Those of a large one may be too many for anything but a tree."""
        engine = self._edited()
        small = self.size or algebra.is_small(box)
        return engine.blocks(box) if small else algebra.cropped(engine.cells(), box)

    def _put(self, cells: Cells, erase: bool) -> None:
        engine = self._edited()
        if isinstance(cells, Blocks) or self.size:
            engine.write(cells.blocks(), erase)
            return
        old = engine.cells()
        cells = algebra.combined(*((old, cells, ONLY_LEFT) if erase else (cells, old, EITHER)))
        moment = PatternData(cells, self.setting, engine.generation)
        self._engine = engines.start(moment, self.options["engine"], self._resources)

    def _write(self, cells: list[tuple[int, int]], code: int) -> None:
        for blocks in clusters(cells):
            self._engine.write(
                blocks.recoded(np.array([0, code])) if code > 1 else blocks, not code
            )

    def _edited(self) -> engines.Engine:
        """The engine, once it has every edit."""
        if self._edits:
            try:
                for code in sorted(set(self._edits.values())):
                    self._write([cell for cell, each in self._edits.items() if each == code], code)
            except CustomLifeException as error:
                self._edits.clear()
                raise CustomLifeException(
                    f"the cells last set could not be added: {error}"
                ) from None
            self._edits.clear()
        return self._engine


def _restore(kind: type[World], pattern: PatternData, options: Options) -> World:
    return kind(pattern, **options)


def load(source: PathLike, **options: Unpack[Options]) -> World:
    """The world in a file, or of a bundled name, an apgcode, a soup's id or RLE text. Options override it.

    `bundle.zip#member.rle` is one of the patterns in a zip.
    """
    return World(reading.read(source, hints_of(options)), **options)


def loads(text: str | bytes, **options: Unpack[Options]) -> World:
    """The world in a file's content, in any format. Options override it."""
    return World(reading.read_text(text, hints_of(options)), **options)
