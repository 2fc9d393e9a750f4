"""The `Pattern`: cells as a value, with the algebra that builds new patterns from others."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Self, Unpack

import numpy as np

from lifeloom import engines, limits
from lifeloom.analysis import matching
from lifeloom.analysis.outcome.result import Outcome
from lifeloom.analysis.simulator import Simulator
from lifeloom.api.options import Options, hints_of, resources, with_options
from lifeloom.api.queries import CellQueries, CellSource, Region, as_pattern_data
from lifeloom.api.results import Matches, Object
from lifeloom.cells import Blocks, Box, Cells, algebra
from lifeloom.cells.blocks import check_grid_size
from lifeloom.cells.blocks.merging import EITHER, ONLY_LEFT, ONLY_RIGHT, SHARED
from lifeloom.cells.coordinates import cells_at, checked_box, coordinate
from lifeloom.cells.geometry import (
    FLIP_X,
    FLIP_Y,
    QUARTER_TURNS,
    TRANSPOSE,
    Symmetry,
    is_square_symmetry,
    transformed_box,
)
from lifeloom.checks import generation_count, whole_number
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.formats import font, reading
from lifeloom.jit import Array
from lifeloom.model import folding
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.model.setting import Setting
from lifeloom.runtime.files import PathLike

# Methods import most of `analysis` when they need it, as that would be a tenth of a small run's time.
if TYPE_CHECKING:
    from lifeloom.analysis.signals.gliders import Glider
    from lifeloom.analysis.signals.result import Response
    from lifeloom.analysis.statistics import Statistics

_SQUARE_SYMMETRIES = *QUARTER_TURNS, FLIP_X, FLIP_Y, TRANSPOSE, ((0, -1), (-1, 0))


class Pattern(CellQueries):
    """Cells under a rule, as a value: immutable, comparable and hashable.

    Two patterns are equal if they have the same rule, surface and cells in the same position, whatever
    their `generation` and `about`. `World(pattern)` runs a pattern, and `world.pattern()` returns one.
    """

    __slots__ = ("__weakref__", "_data")
    _data: PatternData

    def __init__(self, data: PatternData | None = None, /, *more: object, **named: object) -> None:
        """@private"""
        if data is None:
            data = PatternData()
        if not isinstance(data, PatternData) or more or named:
            raise CustomLifeException(
                "make a Pattern with Pattern.load(name), Pattern.loads(text), "
                "Pattern.from_cells(pairs) or world.pattern()"
            )
        self._data = data

    @classmethod
    def load(cls, source: PathLike, **options: Unpack[Options]) -> Self:
        """Return the pattern for a file's path, a bundled name, an apgcode or a soup's id."""
        data = reading.read(source, hints_of(options))
        return cls(simplified(with_options(data, options, centre=True)))

    @classmethod
    def loads(cls, text: str | bytes, **options: Unpack[Options]) -> Self:
        """Return the pattern in a file's content, which may be in any format."""
        data = reading.read_text(text, hints_of(options))
        return cls(simplified(with_options(data, options, centre=True)))

    @classmethod
    def from_cells(
        cls, cells: Iterable[tuple[int, int]] | Array, **options: Unpack[Options]
    ) -> Self:
        """Return a pattern with live cells at exactly these `(x, y)`, unbounded unless given a size."""
        return cls(simplified(with_options(PatternData(cells_at(cells)), options, centre=False)))

    @classmethod
    def from_text(cls, text: str, **options: Unpack[Options]) -> Self:
        """Return a pattern whose live cells spell `text`, in a font whose capitals are 7 cells high.

        The text starts at (0, 0), or is centred in a finite world. To read RLE text, use `loads`.
        """
        data = PatternData(cells_at(font.cells_of_text(text)))
        return cls(simplified(with_options(data, options, centre=True)))

    # Reading

    def pattern(self) -> Self:
        """Return this pattern, so that a pattern can stand in for a world."""
        return self

    @property
    def about(self) -> About:
        """The pattern's `name`, `author` and `comments`, which are saved with it."""
        return self._data.about

    @property
    def generation(self) -> int:
        return self._data.generation

    @property
    def population(self) -> int:
        return self._data.cells.population

    @property
    def bounding_box(self) -> Box | None:
        return self._data.cells.bounding_box

    @property
    def extent(self) -> Box | None:
        return self._data.extent

    @property
    def _setting(self) -> Setting:
        return self._data.setting

    def _pattern_data(self) -> PatternData:
        return self._data

    def _drawable(self) -> PatternData:
        return self._data

    def _blocks(self, box: Box | None) -> tuple[Box, Blocks]:
        box = box or self._data.frame
        check_grid_size(box)
        return box, self._data.cells.to_blocks(box)

    def _code(self, x: int, y: int) -> int:
        return self._data.cells.to_blocks(Box(x, y, 1, 1)).greatest_code()

    def __bool__(self) -> bool:
        """Return whether the pattern has any cells, so `if a & b` asks whether two overlap."""
        return self._data.cells.extent is not None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self._data == other._data

    def __hash__(self) -> int:
        return hash(self._data)

    def __reduce__(self) -> tuple[type[Self], tuple[PatternData]]:
        return type(self), (self._data,)

    def __repr__(self) -> str:
        name = f"{self.about.name!r:.60}, " if self.about.name else ""
        return f"<Pattern {name}{self._summary()}>"

    # Moving

    def shift(self, dx: int, dy: int) -> Self:
        """Return the pattern moved by `(dx, dy)`. Cells follow joined edges, but may not pass a dead edge."""
        cells = algebra.moved(self._data.cells, coordinate(dx, "dx"), coordinate(dy, "dy"))
        if self._data.setting.surface.size:
            cells, *others = folding.folded_parts(cells, self.surface)
            for part in others:
                if algebra.combined(cells, part, SHARED).extent:
                    raise CustomLifeException(
                        f"on the {self.surface.title} that shift would put two cells in one place"
                    )
                cells = algebra.combined(cells, part, EITHER)
        return type(self)(
            PatternData(cells, self._data.setting, self._data.generation, self._data.about)
        )

    def rotate(self, quarter_turns: int = 1) -> Self:
        """Return the pattern turned clockwise about the cell (0, 0). A finite world turns whole, in place."""
        return self.turned(QUARTER_TURNS[whole_number(quarter_turns, "quarter_turns") % 4])

    def flip(self, axis: Literal["x", "y"]) -> Self:
        """Return the pattern with x or y negated. On a finite surface that coordinate is reversed."""
        if axis not in ("x", "y"):
            raise CustomLifeException(f'flip takes "x" or "y", not {axis!r:.60}')
        return self.turned(FLIP_X if axis == "x" else FLIP_Y)

    def turned(self, symmetry: Symmetry) -> Self:
        """Return the pattern with each `(x, y)` at `(ax + by, cx + dy)`.

        The matrix `((a, b), (c, d))` is a symmetry of the square, or one of `rule.symmetries`.
        """
        if not (type(symmetry) is tuple and symmetry in _SQUARE_SYMMETRIES):
            symmetry = self._symmetry(symmetry)
        cells, setting = algebra.turned(self._data.cells, symmetry), self._data.setting
        if setting.surface.size:
            if not is_square_symmetry(symmetry):
                raise CustomLifeException(f"the {self.surface.title} cannot be sheared")
            surface = setting.surface.turned(symmetry)
            # An axis that the symmetry negates is moved back into the range from 0.
            dx, dy = (
                (side or 1) - 1 if sum(row) < 0 else 0
                for row, side in zip(symmetry, (surface.width, surface.height), strict=True)
            )
            cells, setting = algebra.moved(cells, dx, dy), replace(setting, surface=surface)
        return type(self)(PatternData(cells, setting, self._data.generation, self._data.about))

    def _symmetry(self, matrix: object) -> Symmetry:
        """Return the known symmetry that equals a matrix given as tuples, lists or an array."""
        given = np.array(matrix, object)
        for known in (*_SQUARE_SYMMETRIES, *self._data.rule.symmetries):
            if np.array_equal(given, known):
                return known
        raise CustomLifeException(f"{matrix!r:.60} is no symmetry of a square, or of the rule")

    def normalized(self) -> Self:
        """Return the pattern moved so that its top left corner is at (0, 0)."""
        return type(self)(_normalized(self._data))

    def canonical(self) -> Self:
        """Return the pattern normalized, in an orientation that is the same for all its symmetric images.

        Under a rule on triangles the result lies one cell from (0, 0) if it would otherwise be upside down.
        """
        rule, extent = self._data.rule, self._data.cells.extent
        symmetries = [each for each in rule.symmetries if is_square_symmetry(each) or not self.size]
        images = {each: self.turned(each)._data for each in symmetries}

        def outline(symmetry: Symmetry) -> tuple[str, int, int, bool]:
            """Return a cheap sort key, which leaves few images whose cells must be compared."""
            box = images[symmetry].cells.extent or Box(0, 0, 0, 0)
            upright = not extent or rule.is_invariant_under_shift(
                *transformed_box(extent, symmetry)[:2]
            )
            return str(images[symmetry].surface), box.height, box.width, not upright

        least_outline = min(map(outline, images))
        _, _, width, upside_down = least_outline
        best = [_normalized(images[each]) for each in images if outline(each) == least_outline]
        least = replace(best[0], cells=algebra.first_in_order([each.cells for each in best]))
        if upside_down:
            least = least.moved(0, 1) if width == least.surface.width else least.moved(1, 0)
        return type(self)(least)

    # Combining

    def crop(self, box: Region) -> Self:
        """Return only the cells in `(x, y, width, height)`, where they are, on the same surface."""
        return self._with(algebra.cropped(self._data.cells, checked_box(box)))

    def __or__(self, other: "Pattern") -> Self:
        """Return the cells of either pattern. A cell that is in both keeps the left pattern's state."""
        return self._combined(other, EITHER)

    def __and__(self, other: "Pattern") -> Self:
        """Return the cells that are in both patterns, with the left pattern's states."""
        return self._combined(other, SHARED)

    def __xor__(self, other: "Pattern") -> Self:
        """Return the cells that are in exactly one of the two patterns."""
        return self._combined(other, ONLY_LEFT + ONLY_RIGHT)

    def __sub__(self, other: "Pattern") -> Self:
        """Return the cells of this pattern that the other pattern lacks."""
        return self._combined(other, ONLY_LEFT)

    def _combined(self, other: "Pattern", keep: int) -> Self:
        """Return a set operation's result. `keep` has a bit for each class of cell that is kept."""
        if not isinstance(other, Pattern):
            return NotImplemented
        left, right = self._data, other._data
        if right.setting is not left.setting and right.setting != left.setting:
            if right.rule != left.rule:
                raise CustomLifeException(
                    f"one pattern is under {left.rule} and the other under {right.rule}",
                    for_programs="; give them one rule, as in pattern.copy(rule=...)",
                )
            right = right.in_setting(left.setting)
            if keep & ONLY_RIGHT:
                left.surface.check_holds(right.cells.extent)
        return self._with(algebra.combined(left.cells, right.cells, keep))

    def _with(self, cells: Cells) -> Self:
        """Return a pattern of other cells in this setting, without `about`, which would be untrue."""
        return type(self)(PatternData(cells, self._data.setting, self._data.generation))

    def copy(self, **options: Unpack[Options]) -> Self:
        """Return these cells with another `rule`, `size`, `surface`, `wrap` or `max_age`."""
        return type(self)(with_options(self._data, options, centre=True))

    # Running

    def after(self, generations: int | float, progress: Progress | None = None) -> Self:
        """Return the pattern as it is `generations` later. A float must be whole, as `1e3` is."""
        generations = generation_count(generations, "the number of generations")
        target = self.generation + generations
        whole_number(target, "the generation to reach", most=limits.GENERATION)
        if not generations:
            return self
        engine = engines.start(self._data, "auto", resources({}))
        engine.step(generations, progress)
        cells = algebra.as_blocks_if_small(engine.cells())
        return type(self)(replace(self._data, cells=cells, generation=engine.generation))

    def outcome(
        self, max_generations: int | None = None, progress: Progress | None = None
    ) -> Outcome:
        """Return what the pattern becomes within `max_generations`, or else within a budget of work."""
        from lifeloom.analysis.outcome.identify import identify

        return identify(self._data, resources({}), max_generations, progress)

    def statistics(self) -> "Statistics":
        """Return the statistics of the still life, oscillator or spaceship that this is or becomes.

        A gun or a puffer has only its period and its range of rules.
        """
        from lifeloom.analysis.outcome.identify import identify_with_motion
        from lifeloom.analysis.statistics import measure

        outcome, motion = identify_with_motion(self._data, resources({}), None, None)
        return measure(self._data, outcome, motion, resources({}))

    # Looking inside

    def objects(self) -> list[Object[Self]]:
        """Return the separate objects, in reading order. An object that does not repeat has no period."""
        from lifeloom.analysis.objects import objects_in

        return [
            Object(self._with(each.cells), each.name, each.apgcode, each.period, each.displacement)
            for each in objects_in(self._data, Simulator(resources({})))
        ]

    def find(
        self, needle: CellSource, orientations: bool = False, phases: bool | int = False
    ) -> Matches[Self]:
        """Return each copy of the needle's live cells that no other live cell touches.

        `orientations` also finds it turned by the rule's symmetries, and `phases` in each generation
        of its period, or in the first 16 of an active needle such as a Herschel. `phases=n` finds its
        first `n` generations. The needle is taken under this pattern's rule.
        """
        index = matching.MatchIndex(self._data, self._needle(needle, orientations, phases))
        return Matches(index, self._folded)

    def _folded(self, cells: Cells) -> Self:
        """Return a pattern of cells that may reach past this surface's joined edges."""
        return self._with(folding.folded(cells, self.surface))

    def replace(
        self,
        old: CellSource,
        new: CellSource,
        orientations: bool = False,
        phases: bool | int = False,
    ) -> Self:
        """Return the pattern with each match of `old` swapped for `new`.

        `new` is moved, turned and advanced just as `old` was to make that match.
        """
        needle = self._needle(old, orientations, phases)
        return self._with(
            algebra.as_blocks_if_small(matching.replaced(self._data, needle, as_pattern_data(new)))
        )

    def _needle(
        self, needle: CellSource, orientations: bool, phases: bool | int
    ) -> matching.Needle:
        return matching.needle_of(as_pattern_data(needle), self._data.rule, orientations, phases)

    # Signals

    def gliders(self) -> list["Glider[Self]"]:
        """Return each glider that no other live cell touches, in reading order."""
        from lifeloom.analysis.signals.gliders import gliders_in

        return gliders_in(self._data, self._folded)

    def rewind(self, generations: int | float) -> Self:
        """Return the spaceships, oscillators and still lifes as they were `generations` earlier.

        The result is checked to become this pattern. If it would not, the error says what is in the way.
        """
        from lifeloom.analysis.signals.rewinding import rewound

        generations = generation_count(
            generations, "the number of generations", 0, limits.GENERATION
        )
        if not generations:
            return self
        return type(self)(rewound(self._data, generations, Simulator(resources({}))))

    def response(self, signal: CellSource, max_generations: int | None = None) -> "Response[Self]":
        """Return what this still or periodic circuit does with a signal, such as a glider or a Herschel.

        The signal is taken where it lies, under this pattern's rule, and must not be part of this pattern.
        """
        from lifeloom.analysis.signals.response import response_of

        data, simulator = as_pattern_data(signal), Simulator(resources({}))
        return response_of(self._data, data, max_generations, simulator, self._output)

    def _output(self, output: PatternData) -> Self:
        """Return a circuit's output under this pattern's own rule, which may be one that leaves marks."""
        return type(self)(replace(output, setting=self._data.setting))


def simplified(data: PatternData) -> PatternData:
    """Return a pattern with its cells in the form, blocks or a tree, that suits the algebra best."""
    return PatternData(
        algebra.as_blocks_if_small(data.cells), data.setting, data.generation, data.about
    )


def _normalized(data: PatternData) -> PatternData:
    box = data.cells.extent
    return data.moved(-box.x, -box.y) if box else data
