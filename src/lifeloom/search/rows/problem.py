"""What a row search looks for, and where each row of each generation lies in the sequence of rows."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lifeloom.api.pattern import Pattern
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.search.periods import shorter_cycles
from lifeloom.search.space import Space

MOST_COLUMNS = 12
"""A row has at most this many bits, so that a set of rows fits in 64 words."""
LONGEST_PERIOD = 64
"""The look-ahead needs a bit of one word for each generation."""


@dataclass(frozen=True, eq=False)
class Problem:
    """The ships that move down by `dy` in `period` generations, within `width` columns.

    The search always builds a ship that moves up. `transitions` is turned upside down if `dy` is positive.
    """

    period: int
    dy: int
    width: int
    mirrored: bool
    space: Space
    transitions: Array
    """The next state of a cell, indexed by the nine cells of its square in reading order."""

    @property
    def distance(self) -> int:
        """The number of cells that the ship moves in one period."""
        return abs(self.dy)

    @property
    def columns(self) -> int:
        """The number of bits in a row. Bit 0 is the left column, or the one nearest the mirror."""
        return (self.width + 1) // 2 if self.mirrored else self.width

    def width_of(self, columns: int) -> int:
        """Return the width of the cells that rows of so many bits stand for."""
        return 2 * columns - self.width % 2 if self.mirrored else columns

    @property
    def row_count(self) -> int:
        """The number of possible rows."""
        return 1 << self.columns

    @property
    def words(self) -> int:
        """The number of 64-bit words in a set of rows."""
        return max(1, self.row_count // 64)

    @property
    def common_factor(self) -> int:
        """The greatest common divisor of the period and the distance."""
        return math.gcd(self.period, self.distance)

    @property
    def at_light_speed(self) -> bool:
        """Whether the ship moves one cell in every generation."""
        return self.distance == self.period

    @property
    def is_too_fast(self) -> bool:
        """Whether the ship is faster than light, or the rule has no birth ahead of a pattern."""
        is_born_ahead = self.transitions[0, 0, 0, 0, 0, 0].any()
        return self.distance > self.period or not is_born_ahead

    @property
    def state_rows(self) -> int:
        """The number of rows in a state. At the speed of light, the rule ties rows further apart."""
        return (3 if self.at_light_speed else 2) * self.period

    def index_of(self, generation: int) -> int:
        """Return the index of row 0 of a generation. Each row below it lies `period` further on.

        `distance * generation` is a multiple of the common factor, which that many generations share.
        They take the indices from that multiple on, the latest generation first.
        """
        factor = self.common_factor
        rank = -(generation // (self.period // factor)) % factor
        return self.distance * generation + rank

    @cached_property
    def earlier_offsets(self) -> Array:
        """For each index modulo the period, how far back the same row lies a generation earlier."""
        offsets = np.zeros(self.period, np.int64)
        for generation in range(self.period):
            index = self.index_of(generation + 1)
            offsets[index % self.period] = index - self.index_of(generation)
        return offsets

    @property
    def subperiod_offsets(self) -> Array:
        """For each longest shorter period, how far apart a ship of that period has equal rows."""
        cycles = shorter_cycles(self.period, 0, self.dy)
        return np.array([math.gcd(period, dy) for period, _, dy in cycles], np.int64)

    @cached_property
    def _reflections(self) -> Array | None:
        """The mirror image of each row, or None if a ship's mirror image is not a second solution."""
        if self.mirrored or not _treats_left_and_right_alike(self.transitions):
            return None
        return np.array([int(f"{row:0{self.width}b}"[::-1], 2) for row in range(2**self.width)])

    def first_rows(self, columns: int) -> Array:
        """Return the set of rows that may start a path in so many columns.

        They are not empty, and there is only one of each pair of mirror images.
        """
        rows = np.arange(2**columns)
        allowed = rows > 0
        if self._reflections is not None:
            allowed &= rows <= self._reflections[rows] >> (self.columns - columns)
        padded = np.pad(allowed, (0, 64 * self.words - len(rows)))
        return np.packbits(padded, bitorder="little").view("<u8")

    def identity_of(self, path: Array) -> bytes | None:
        """Return a key that a ship shares with its phases, shifted copies and mirror image.

        Return None if the path is empty, or is a ship of a shorter period.
        """
        if not path.any():
            return None
        keys = self._phase_keys(path)
        if len(keys) < self.period:
            return None
        if self._reflections is not None:
            keys |= self._phase_keys(self._reflections[path])
        return min(keys)

    def _phase_keys(self, path: Array) -> set[bytes]:
        """Return the distinct generations of a ship, each moved to the origin."""
        keys = set()
        for start in range(self.period):
            rows = path[start :: self.period].astype(np.uint16)
            occupied = np.flatnonzero(rows)
            rows = rows[occupied[0] : occupied[-1] + 1]
            if not self.mirrored:
                columns = int(np.bitwise_or.reduce(rows))
                rows //= columns & -columns
            keys.add(rows.tobytes())
        return keys

    def pattern_of(self, path: Array) -> Pattern:
        """Return generation 0 of a path, within columns 0 to `width - 1`, with its top row at y = 0."""
        ys, xs = np.nonzero(path[:: self.period, None] >> np.arange(self.columns) & 1)
        if self.mirrored:
            right = xs + self.width // 2
            xs, ys = np.concatenate([right, self.width - 1 - right]), np.tile(ys, 2)
        if self.dy > 0:
            ys = ys.max(initial=0) - ys
        return self.space.pattern(np.column_stack([xs, ys]))

    def is_solved_by(self, ship: Pattern) -> bool:
        """Step a pattern, and return whether it moves as wanted, with no shorter period."""
        if not ship or ship.after(self.period) != ship.shift(0, self.dy):
            return False
        return all(
            ship.after(period) != ship.shift(dx, dy)
            for period, dx, dy in shorter_cycles(self.period, 0, self.dy)
        )


def checked_problem(
    period: int, displacement: tuple[int, int], width: int, symmetry: str, space: Space
) -> Problem:
    """Return the problem of a search for spaceships, or refuse bounds that a row search cannot take.

    The caller has checked that the displacement is not (0, 0), and that it suits the symmetry.
    """
    period = whole_number(period, "the period", 1, LONGEST_PERIOD)
    width = whole_number(width, "the width", 1)
    dx, dy = displacement
    if dx != 0:
        raise CustomLifeException(
            "a search without a height finds ships that move along y, so the displacement must be "
            f"like (0, 1), not {displacement!r:.60}; give a height for other directions"
        )
    mirrored = symmetry == "D2|"
    if width > (2 * MOST_COLUMNS if mirrored else MOST_COLUMNS):
        raise CustomLifeException(
            f"a search without a height takes a width of up to {MOST_COLUMNS}, or {2 * MOST_COLUMNS} "
            "with the symmetry 'D2|'; give a height for wider ships"
        )
    transitions = space.table.astype(np.uint8).reshape((2,) * 9)
    if mirrored and not _treats_left_and_right_alike(transitions):
        raise CustomLifeException(
            f"the rule {space.rule!s:.100} is not symmetric from left to right; "
            "use the symmetry 'C1', or give a height"
        )
    if dy > 0:
        transitions = transitions.transpose(6, 7, 8, 3, 4, 5, 0, 1, 2)
    return Problem(period, dy, width, mirrored, space, transitions)


def reflected(transitions: Array) -> Array:
    """Return a rule's transitions with left and right exchanged."""
    return transitions.transpose(2, 1, 0, 5, 4, 3, 8, 7, 6)


def _treats_left_and_right_alike(transitions: Array) -> bool:
    return np.array_equal(transitions, reflected(transitions))
