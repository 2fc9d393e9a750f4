"""The `Pattern`: cells as a value, with the algebra that builds one from others."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, Unpack, overload

import numpy as np

from lifeloom import engines, limits
from lifeloom.analysis import matching
from lifeloom.analysis.objects import objects_in
from lifeloom.analysis.outcome.identify import Outcome, identify, settle
from lifeloom.analysis.simulator import Simulator
from lifeloom.analysis.statistics import Statistics, statistics_of
from lifeloom.api.options import Options, hints_of, resources, with_options
from lifeloom.api.queries import CellQueries, Region
from lifeloom.cells import Blocks, Box, Cells, Quadtree, algebra
from lifeloom.cells.blocks import check_picturable
from lifeloom.cells.coordinates import cells_at, checked_box, coordinate
from lifeloom.cells.geometry import (
    FLIP_X,
    FLIP_Y,
    QUARTER_TURNS,
    TRANSPOSE,
    Symmetry,
    image,
    is_square,
)
from lifeloom.cells.merging import EITHER, ONLY_LEFT, ONLY_RIGHT, SHARED
from lifeloom.checks import generation_count, whole_number
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.formats import reading
from lifeloom.jit import Array
from lifeloom.model import folding
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.runtime.files import PathLike
from lifeloom.text import format_number

_NO_WORDS = About()
_TURNS = *QUARTER_TURNS, FLIP_X, FLIP_Y, TRANSPOSE, ((0, -1), (-1, 0))


class Pattern(PatternData, CellQueries):
    """Cells under a rule, as a value: immutable, comparable and hashable.

    Two are equal if they have the same rule, surface, cells and place, whatever their `generation` and
    `about`. `World(pattern)` runs one, and `world.pattern()` gives one back.
    """

    def __new__(cls, content: object = None, *_: object, **__: object) -> Self:
        if content is not None and not isinstance(content, Blocks | Quadtree):
            raise CustomLifeException(
                "make a Pattern with Pattern.load(name), Pattern.loads(text), "
                "Pattern.from_cells(pairs) or world.pattern()"
            )
        return object.__new__(cls)

    @classmethod
    def of(cls, moment: PatternData) -> Self:
        """@private"""
        return cls(
            algebra.simplest(moment.content), moment.setting, moment.generation, moment.about
        )

    @classmethod
    def load(cls, source: PathLike, **options: Unpack[Options]) -> Self:
        """The pattern in a file, or with a bundled name, an apgcode or a soup's id."""
        return cls.of(with_options(reading.read(source, hints_of(options)), options, centre=True))

    @classmethod
    def loads(cls, text: str | bytes, **options: Unpack[Options]) -> Self:
        """The pattern in a file's content, in any format."""
        return cls.of(
            with_options(reading.read_text(text, hints_of(options)), options, centre=True)
        )

    @classmethod
    def from_cells(
        cls, cells: Iterable[tuple[int, int]] | Array, **options: Unpack[Options]
    ) -> Self:
        """Live cells at exactly these `(x, y)`; on the unbounded plane unless given a size."""
        return cls.of(with_options(PatternData(cells_at(cells)), options, centre=False))

    # Reading

    def pattern(self) -> Self:
        """Itself, so that a pattern can stand in for a world."""
        return self

    @property
    def population(self) -> int:
        return self.content.population

    @property
    def bounding_box(self) -> Box | None:
        return self.content.bounding_box

    def _blocks(self, box: Box | None) -> tuple[Box, Blocks]:
        check_picturable(box := box or self.frame)
        return box, self.content.blocks(box)

    def _code(self, x: int, y: int) -> int:
        return self.content.blocks(Box(x, y, 1, 1)).greatest_code()

    def __bool__(self) -> bool:
        """Whether it has any cells, as for a set: `if a & b` asks whether two overlap."""
        return self.content.extent is not None

    def __repr__(self) -> str:
        name = f"{self.about.name!r:.60}, " if self.about.name else ""
        return f"<Pattern {name}{self._summary(self.generation)}>"

    def _repr_png_(self) -> bytes:
        from lifeloom.render.pictures import thumbnail

        return thumbnail(self)

    # Moving

    def shift(self, dx: int, dy: int) -> Self:
        """Moved. Cells follow joined edges, and any that would pass a dead edge are refused."""
        cells = algebra.moved(self.content, coordinate(dx, "dx"), coordinate(dy, "dy"))
        if self.setting.surface.size:
            cells, *others = folding.pieces(cells, self.surface)
            for piece in others:
                if algebra.combined(cells, piece, SHARED).extent:
                    raise CustomLifeException(
                        f"on the {self.surface.title} that shift would put two cells in one place"
                    )
                cells = algebra.combined(cells, piece, EITHER)
        return type(self)(cells, self.setting, self.generation, self.about)

    def rotate(self, quarter_turns: int = 1) -> Self:
        """Turned clockwise about the cell (0, 0); on a finite surface, with the whole world, in place."""
        return self.turned(QUARTER_TURNS[whole_number(quarter_turns, "quarter_turns") % 4])

    def flip(self, axis: Literal["x", "y"]) -> Self:
        """With that coordinate negated; on a finite surface, reversed."""
        if axis not in ("x", "y"):
            raise CustomLifeException(f'flip takes "x" or "y", not {axis!r:.60}')
        return self.turned(FLIP_X if axis == "x" else FLIP_Y)

    def turned(self, symmetry: Symmetry) -> Self:
        """With `(x, y)` at `(ax + by, cx + dy)`, for one of `rule.symmetries`, `((a, b), (c, d))`."""
        if not (type(symmetry) is tuple and symmetry in _TURNS):
            symmetry = self._symmetry(symmetry)
        cells, setting = algebra.turned(self.content, symmetry), self.setting
        if setting.surface.size:
            if not is_square(symmetry):
                raise CustomLifeException(f"the {self.surface.title} cannot be sheared")
            surface = setting.surface.turned(symmetry)
            dx, dy = (
                (side or 1) - 1 if sum(row) < 0 else 0
                for row, side in zip(symmetry, (surface.width, surface.height), strict=True)
            )
            cells, setting = algebra.moved(cells, dx, dy), replace(setting, surface=surface)
        return type(self)(cells, setting, self.generation, self.about)

    def _symmetry(self, matrix: object) -> Symmetry:
        """That which tuples, lists or an array spell."""
        given = np.array(matrix, object)
        for known in (*_TURNS, *self.rule.symmetries):
            if np.array_equal(given, known):
                return known
        raise CustomLifeException(f"{matrix!r:.60} is no symmetry of a square, or of the rule")

    def normalized(self) -> Self:
        """Moved so that its top left corner is at (0, 0)."""
        box = self.content.extent
        return self.moved(-box.x, -box.y) if box else self

    def canonical(self) -> Self:
        """Normalized, in the same orientation for all that the rule's symmetries make of it.

        Under a rule on triangles it lies one cell from there, if it would otherwise be upside down.
        """
        symmetries = [each for each in self.rule.symmetries if is_square(each) or not self.size]
        images, extent = {each: self.turned(each) for each in symmetries}, self.content.extent

        def outline(symmetry: Symmetry) -> tuple[str, int, int, bool]:
            box = images[symmetry].content.extent or Box(0, 0, 0, 0)
            upright = not extent or self.rule.keeps_shift(*image(extent, symmetry)[:2])
            return str(images[symmetry].surface), box.height, box.width, not upright

        *_, width, upside_down = first = min(map(outline, images))
        best = [images[each].normalized() for each in images if outline(each) == first]
        least = replace(best[0], content=algebra.least([each.content for each in best]))
        aside = (0, 1) if width == least.surface.width else (1, 0)
        return least.moved(*aside) if upside_down else least

    # Combining

    def crop(self, box: Region) -> Self:
        """The cells in `(x, y, width, height)`, where they are."""
        return self._with(algebra.cropped(self.content, checked_box(box)))

    def __or__(self, other: "Pattern") -> Self:
        """The cells of either. Where both have one, here and below, it keeps the left one's state."""
        return self._combined(other, EITHER)

    def __and__(self, other: "Pattern") -> Self:
        """The cells of both."""
        return self._combined(other, SHARED)

    def __xor__(self, other: "Pattern") -> Self:
        """The cells of just one."""
        return self._combined(other, ONLY_LEFT + ONLY_RIGHT)

    def __sub__(self, other: "Pattern") -> Self:
        """The cells that the other lacks."""
        return self._combined(other, ONLY_LEFT)

    def _combined(self, other: PatternData, keep: int) -> Self:
        if not isinstance(other, PatternData):
            return NotImplemented
        if other.setting is not self.setting and other.setting != self.setting:
            if other.rule != self.rule:
                raise CustomLifeException(
                    f"one pattern is under {self.rule} and the other under {other.rule}; "
                    "give them one rule, as in pattern.copy(rule=...)"
                )
            other = other.under(self.setting)
            if keep & ONLY_RIGHT:
                self.surface.check_holds(other.content.extent)
        return self._with(algebra.combined(self.content, other.content, keep))

    def _with(self, cells: Cells) -> Self:
        """Other cells make another pattern, which this one's name does not describe."""
        return type(self)(cells, self.setting, self.generation, _NO_WORDS)

    def copy(self, **options: Unpack[Options]) -> Self:
        """The same cells with another `rule`, `size`, `surface`, `wrap` or `max_age`."""
        return with_options(self, options, centre=True)

    # Running

    def after(self, generations: int | float, progress: Progress | None = None) -> Self:
        """Some generations later. A float must be whole, as `1e3` is."""
        generations = generation_count(generations, "the number of generations")
        whole_number(
            self.generation + generations, "the generation to reach", most=limits.GENERATION
        )
        if not generations:
            return self
        engine = engines.start(self, "auto", resources({}))
        engine.step(generations, progress)
        return replace(self, content=algebra.simplest(engine.cells()), generation=engine.generation)

    def outcome(
        self, max_generations: int | None = None, progress: Progress | None = None
    ) -> Outcome:
        """What it becomes: within so many generations, or else within a budget of work."""
        return identify(self, resources({}), max_generations, progress)

    def statistics(self) -> Statistics:
        """Those of the still life, oscillator or spaceship that it is, or becomes."""
        return statistics_of(*settle(self, resources({}), None, None), resources({}))

    # Looking inside

    def objects(self) -> list["Object"]:
        """The separate objects, in reading order. What does not repeat by itself has no period."""
        return [
            Object(self._with(each.cells), each.name, each.apgcode, each.period, each.displacement)
            for each in objects_in(self, Simulator(resources({})))
        ]

    def find(
        self, needle: CellQueries, orientations: bool = False, phases: bool = False
    ) -> "Matches":
        """Each place where the needle's live cells are, with no other live cell touching them.

        `orientations` also finds it turned by the rule's symmetries, and `phases` in each generation
        of its period. The needle is taken under this pattern's rule.
        """
        return Matches(self, matching.Places(self, self._needle(needle, orientations, phases)))

    def replace(
        self, old: CellQueries, new: CellQueries, orientations: bool = False, phases: bool = False
    ) -> Self:
        """With each match of `old` swapped for `new`, moved, turned and advanced as the match was."""
        needle = self._needle(old, orientations, phases)
        return self._with(algebra.simplest(matching.replaced(self, needle, as_pattern_data(new))))

    def _needle(self, needle: CellQueries, orientations: bool, phases: bool) -> matching.Needle:
        return matching.needle_of(as_pattern_data(needle), self.rule, orientations, phases)


def as_pattern_data(given: object) -> PatternData:
    """The cells of a world, a pattern or a grid."""
    given = getattr(given, "world", given)
    if not isinstance(given, CellQueries):
        raise CustomLifeException(
            f"expected a Pattern or a World, not {given!r:.60}; Pattern.load opens one by name"
        )
    return given.pattern()


@dataclass(frozen=True)
class Object:
    """A part of a pattern that goes its own way."""

    pattern: Pattern
    """Its cells, where they are."""
    name: str | None
    """Its common name, such as `block`."""
    apgcode: str | None
    period: int | None
    displacement: tuple[int, int]
    """How far it moves in a period."""


@dataclass(frozen=True)
class Match:
    """A needle that was found. It is `needle.after(generations).turned(symmetry).shift(*offset)`."""

    box: Box
    """Around its cells. Across a joined edge, it reaches past that."""
    pattern: Pattern
    """Its cells, where they are."""
    generations: int
    symmetry: Symmetry
    offset: tuple[int, int]


class Matches(Sequence[Match]):
    """What `find` found. Each match is worked out when it is asked for."""

    def __init__(self, pattern: Pattern, places: matching.Places) -> None:
        self._pattern, self._places = pattern, places
        self.total = places.total
        """How many there are, even past the 2^63 that `len` can give."""

    def __len__(self) -> int:
        return self.total

    def __bool__(self) -> bool:
        return self.total > 0

    @overload
    def __getitem__(self, index: int) -> Match: ...
    @overload
    def __getitem__(self, index: slice) -> list[Match]: ...
    def __getitem__(self, index: int | slice) -> Match | list[Match]:
        if isinstance(index, slice):
            return [self[each] for each in range(self.total)[index]]
        x, y, (generations, move, cells) = self._places.at(range(self.total)[index])
        box = (cells.extent or Box(0, 0, 0, 0)).moved(x, y)
        found = self._pattern._with(folding.folded(cells.moved(x, y), self._pattern.surface))
        return Match(box, found, generations, move.symmetry, (x + move.dx, y + move.dy))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | Matches):
            return NotImplemented
        total = other.total if isinstance(other, Matches) else len(other)
        return self.total == total and all(map(operator.eq, self, other))

    def __reversed__(self) -> Iterator[Match]:
        return (self[index] for index in reversed(range(self.total)))

    def __repr__(self) -> str:
        return f"<{format_number(self.total)} {'match' if self.total == 1 else 'matches'}>"
