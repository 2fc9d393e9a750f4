"""The searches for oscillators and spaceships in a box. An oscillator is a ship that moves by (0, 0)."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from lifeloom.cells import Box
from lifeloom.cells.geometry import Symmetry
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.rules.public import Rule
from lifeloom.search.arguments import given_pair
from lifeloom.search.budget import Budget, Results, SearchOptions
from lifeloom.search.errors import verify
from lifeloom.search.periods import shorter_cycles
from lifeloom.search.sat.encoding import Encoder, formula_bytes
from lifeloom.search.sat.formula import FALSE, TRUE, Formula
from lifeloom.search.sat.process import check_installed
from lifeloom.search.sat.region import Region, coordinates
from lifeloom.search.sat.solutions import solutions
from lifeloom.search.space import Space
from lifeloom.search.symmetry import group_named, keeps_vector, shape_key, swaps_axes, turned

_EARLIER = ((-1, 0), (0, -1), (-1, -1), (1, -1))
"""The steps to the four neighbours that come before a cell in reading order."""
_COMPARED_BITS = 1000
"""The most leading bits by which two solutions are compared. Later ones would rarely decide."""


def oscillators(
    period: int,
    size: tuple[int, int] | int,
    symmetry: str = "C1",
    *,
    rule: str | Rule = "B3/S23",
    **options: Unpack[SearchOptions],
) -> Results:
    """Return an iterator of the oscillators of a period whose phases all fit one box of `size`.

    Some cell of each oscillator has the full period. Every phase has the `symmetry`, about the centre of
    the box, whose top left cell is (0, 0).
    """
    if isinstance(size, int | np.integer):
        width = height = size
    else:
        width, height = given_pair(size, "the size", "(width, height) or one number")
    return search_in_box(
        period, (0, 0), width, height, symmetry, Space.plane(rule), Budget(options)
    )


def search_in_box(
    period: int,
    displacement: tuple[int, int],
    width: Any,
    height: Any,
    symmetry: str,
    space: Space,
    budget: Budget,
) -> Results:
    """Check the bounds of a search for oscillators or spaceships in a box, and return its iterator."""
    period = whole_number(period, "the period", 1)
    box = Box(0, 0, whole_number(width, "the width", 1), whole_number(height, "the height", 1))
    group = group_named(symmetry)
    if box.width != box.height and any(map(swaps_axes, group)):
        raise CustomLifeException(
            f"the symmetry {symmetry} needs a square box, not {box.width} x {box.height}"
        )
    budget.check_fits(formula_bytes(space, box.grown(1).area * period))
    check_installed()
    return budget.timed(
        _PeriodicSearch(Region(space, box), period, displacement, group, budget).results()
    )


class _PeriodicSearch:
    """The formula of the patterns in a region that come back, displaced, after a period."""

    def __init__(
        self,
        region: Region,
        period: int,
        displacement: tuple[int, int],
        group: tuple[Symmetry, ...],
        budget: Budget,
    ) -> None:
        self._region = region
        self._period = period
        self._displacement = displacement
        self._moves = displacement != (0, 0)
        self._shorter_cycles = shorter_cycles(period, *displacement)
        self._group = group
        self._budget = budget
        self._formula = Formula()
        self._representatives = _first_of_orbits(region.shape, group) & region.inside
        """One cell of each set that the group maps to each other. The set shares that cell's variables."""

    def results(self) -> Results:
        """Write the formula, and yield its solutions."""
        variables = self._formula.variables(
            np.repeat(self._representatives[..., None], self._period, 2)
        )
        phases = np.max([turned(variables, each) for each in self._group], axis=0)
        self._require_cycle(phases)
        if self._moves:
            self._forbid_shorter_periods(phases)
        else:
            self._require_cell_of_full_period(phases[self._representatives])
        self._break_symmetries(phases)
        yield from solutions(
            self._formula, self._region, phases[..., 0], self._budget, self._verified_key
        )

    def _require_cycle(self, phases: Array) -> None:
        """Require that a `[y, x, phase]` array is not empty, and that each phase steps to the next."""
        first = phases[..., 0]
        self._formula.add(first[self._representatives].tolist())
        moved = _shifted(first, *self._displacement, FALSE)
        # A cell that the displacement takes out of the frame is beyond the reach of the last phase.
        frame = np.ones(self._region.shape, bool)
        self._formula.add_each(-first[_leaving(frame, *self._displacement)])
        # Cells that a symmetry of the rule maps to each other would only repeat each other's clauses.
        shared = [each for each in self._group if each in self._region.space.symmetries]
        distinct = _first_of_orbits(self._region.shape, shared)
        encoder = Encoder(self._formula, self._region, self._budget)
        for phase in range(self._period):
            after = phases[..., phase + 1] if phase + 1 < self._period else moved
            encoder.require_step(phases[..., phase], after, distinct)

    def _forbid_shorter_periods(self, phases: Array) -> None:
        """Require that a spaceship has not come back after any of the shorter cycles."""
        for period, dx, dy in self._shorter_cycles:
            first = phases[..., 0]
            later = phases[..., period]
            differences = [
                self._only_first(first, _shifted(later, -dx, -dy, FALSE)),
                self._only_first(later, _shifted(first, dx, dy, FALSE)),
            ]
            self._formula.add(np.ravel(differences).tolist())

    def _require_cell_of_full_period(self, cells: Array) -> None:
        """Require that some row of a `[cell, phase]` array repeats with no shorter period."""
        chosen = self._formula.variables(np.ones(len(cells), bool))
        self._formula.add(chosen.tolist())
        for period, _, _ in self._shorter_cycles:
            # A cell that differs from itself `period` later is, in some phase, alive now and dead then.
            dies = self._only_first(cells, np.roll(cells, -period, axis=1))
            self._formula.add_rows(np.column_stack([-chosen, dies]))

    def _only_first(self, first: Array, second: Array) -> Array:
        """Return literals that can be true only where `first` is true and `second` is false."""
        literals = self._formula.variables(first != FALSE)
        self._formula.add_each(-literals, first)
        self._formula.add_each(-literals, -second)
        return literals

    def _break_symmetries(self, phases: Array) -> None:
        """Rule out most solutions that are only another's shift, turn, reflection or later phase.

        Read as a binary number, cell by cell in reading order and phase by phase within a cell, one of
        a set of such solutions is the greatest. Each requirement here holds for that one, so they can
        be combined, and no result is lost.
        """
        for dx, dy in _EARLIER:
            if all(keeps_vector(each, dx, dy) for each in self._group):
                self._formula.add(phases[_leaving(self._region.inside, dx, dy)].ravel().tolist())
        for symmetry in self._region.symmetries():
            image = turned(phases, symmetry)
            keeps_group = all(np.array_equal(turned(image, each), image) for each in self._group)
            if keeps_group and keeps_vector(symmetry, *self._displacement):
                self._require_no_less(phases, image)
        # A spaceship that starts from a later phase may not fit the box, as it ends further along.
        if not self._moves:
            for delay in range(1, self._period):
                self._require_no_less(phases, np.roll(phases, delay, axis=2))

    def _require_no_less(self, first: Array, second: Array) -> None:
        """Require that one `[y, x, phase]` array of literals, as a binary number, is no less than another."""
        self._budget.poll()
        differing = (first != second) & self._representatives[..., None]
        first, second = first[differing][:_COMPARED_BITS], second[differing][:_COMPARED_BITS]
        equal_through = self._formula.variables(np.ones(len(first), bool))
        equal_before = np.append(TRUE, equal_through)[:-1]
        self._formula.add_each(-equal_before, first, -second)
        self._formula.add_each(-equal_before, first, equal_through)
        self._formula.add_each(-equal_before, -second, equal_through)

    def _verified_key(self, cells: Array) -> bytes:
        """Check a solution by stepping it, and return a key that it shares with its phases and images."""
        history = [cells]
        for _ in range(self._period):
            self._budget.poll()
            verify(not history[-1][~self._region.inside].any())
            verify(
                all(np.array_equal(turned(history[-1], each), history[-1]) for each in self._group)
            )
            history.append(self._region.step(history[-1]))

        def comes_back(period: int, dx: int, dy: int) -> bool:
            moved = coordinates(cells) + np.array([dx, dy])
            return np.array_equal(coordinates(history[period]), moved)

        verify(bool(cells.any()) and comes_back(self._period, *self._displacement))
        verify(not any(comes_back(*cycle) for cycle in self._shorter_cycles))
        return min(
            shape_key(coordinates(phase), self._region.space.symmetries) for phase in history
        )


def _first_of_orbits(shape: tuple[int, int], group: Sequence[Symmetry]) -> Array:
    """Return whether each cell of a frame is the first, in reading order, of its images under a group."""
    indices = np.arange(shape[0] * shape[1]).reshape(shape)
    first: Array = np.all([indices <= turned(indices, each) for each in group], axis=0)
    return first


def _shifted(array: Array, dx: int, dy: int, fill: int) -> Array:
    """Return a `[y, x]` array with its entries moved, and `fill` where none has moved to."""
    height, width = array.shape
    moved = np.full_like(array, fill)
    if abs(dx) < width and abs(dy) < height:
        kept = array[max(-dy, 0) : height - max(dy, 0), max(-dx, 0) : width - max(dx, 0)]
        moved[max(dy, 0) : height + min(dy, 0), max(dx, 0) : width + min(dx, 0)] = kept
    return moved


def _leaving(mask: Array, dx: int, dy: int) -> Array:
    """Return whether each cell is in a mask, and a move by `(dx, dy)` takes it out of the mask."""
    leaving: Array = mask & ~_shifted(mask, -dx, -dy, False)
    return leaving
