"""The engine that moves between tiles and HashLife, by the clock.

Tiles cost about the same from one generation to the next, so what a run would cost on them can be
foreseen. HashLife may be a million times faster or ten times slower, and only trying tells. So it gets
a *credit*: a small share of the time that tiles have taken and would still take. Its own time is
charged to the credit, and each generation that it makes earns what tiles would have needed. When the
credit is gone the cells go back to tiles, and the next trial waits for a credit twice as large.
"""

import math
from time import perf_counter

from lifeloom.cells import Blocks, Box, Cells, Quadtree, Sample, Viewport
from lifeloom.cells.bitmaps import LEVEL
from lifeloom.engines.engine import Engine, OutOfRoom, Resources
from lifeloom.engines.hashlife import HashLife
from lifeloom.engines.tiles import Tiles
from lifeloom.errors import CustomLifeException
from lifeloom.pattern import Pattern

TRIAL_SHARE = 0.04
# Rough seconds, used until there are measurements, or where only their order of size matters.
TILE_STEP = 25e-9
SWITCH, SWITCH_PER_TILE = 4e-4, 4e-7
FIRST_USE = 0.2
"""Loading HashLife's machine code is not worth it for a run that is shorter than this."""
ONE_LEAP = 0.25
"""With this much credit HashLife first tries the whole way at once, which is what it does best."""

_FAR = 2**200


class Auto(Engine):
    """The unbounded plane without aging, on whichever engine is faster."""

    _hashlife_is_loaded = False

    def __init__(self, pattern: Pattern, resources: Resources) -> None:
        self._rule, self._resources = pattern.rule, resources
        kind = HashLife if isinstance(pattern.cells, Quadtree) else Tiles
        self._engine: Tiles | HashLife = kind(pattern, resources)
        self._tile_cost: float | None = None  # seconds a generation
        self._spent = self._lost = self._last_credit = 0.0
        self._credit: float | None = None
        self._leap = 1  # how far HashLife is asked to go at once
        self._leap_time = self._next_survey = 0.0

    def advance(self, generations: int) -> None:
        try:
            if isinstance(self._engine, Tiles):
                self._advance_tiles(self._engine, generations)
            else:
                self._advance_hashlife(self._engine, generations)
        except OutOfRoom:
            if not self._switch(for_good=True):
                raise

    def _advance_tiles(self, tiles: Tiles, generations: int) -> None:
        foreseen = min(generations, _FAR) * (self._tile_cost or tiles.size * TILE_STEP)
        credit = TRIAL_SHARE * (self._spent + foreseen) - self._lost
        worth_trying = credit > 2 * max(self._last_credit, SWITCH + tiles.size * SWITCH_PER_TILE)
        if worth_trying and (Auto._hashlife_is_loaded or self._spent + foreseen > FIRST_USE):
            self._tile_cost = foreseen / min(generations, _FAR)
            self._last_credit = credit
            if self._switch():
                return
        start, before = perf_counter(), tiles.generation
        tiles.advance(generations)
        elapsed = perf_counter() - start
        if done := tiles.generation - before:
            # The first call may have loaded machine code, and a short one is mostly the call.
            self._tile_cost = min(elapsed / min(done, _FAR), 4 * tiles.size * TILE_STEP)
            self._spent += self._tile_cost * min(done, _FAR)

    def _advance_hashlife(self, hashlife: HashLife, generations: int) -> None:
        if self._tile_cost is None:
            self._tile_cost = _tiles_in(hashlife.tree) * TILE_STEP
        allowance = TRIAL_SHARE * (self._spent + min(generations, _FAR) * self._tile_cost)
        if self._credit is None:
            self._load_hashlife()
            self._credit = self._last_credit = max(allowance - self._lost, SWITCH)
            self._leap = (
                generations if self._credit > ONE_LEAP else self._affordable(self._tile_cost)
            )
            self._leap_time, self._next_survey = 0.0, self._spent + 100 * SWITCH

        leap = generations if generations < 2 * self._leap else self._leap
        start, before = perf_counter(), hashlife.generation
        hashlife.advance(leap)
        elapsed = perf_counter() - start
        self._spent += elapsed
        self._leap_time += elapsed
        self._credit -= elapsed
        self.progress = hashlife.progress * (leap / generations)

        if hashlife.generation != before:
            earned = self._credit + min(leap, _FAR) * self._tile_cost
            self._credit = min(earned, max(self._last_credit, allowance + self._spent / 5))
            self._leap = min(8 * self._leap, self._affordable(self._leap_time / min(leap, _FAR)))
            self._leap_time = 0.0
            if self._spent > self._next_survey:
                self._survey(hashlife)
        elif self._leap_time > self._credit > 0 and leap > self._affordable(self._tile_cost):
            self._leap, self._leap_time = self._affordable(self._tile_cost), 0.0
        if self._credit < 0:
            self._lost += self._last_credit
            if not self._switch():
                self._credit = self._last_credit = math.inf

    def _affordable(self, cost: float) -> int:
        """The longest leap, a power of two, that takes a quarter of the credit at most."""
        return 1 << max(
            int(min((self._credit or 0) / 4 / max(cost, 1e-99), _FAR)).bit_length() - 1, 0
        )

    def _survey(self, hashlife: HashLife) -> None:
        """Time tiles on a copy of the present cells, if that is cheap beside the time so far."""
        count = _tiles_in(hashlife.tree)
        cost = SWITCH + count * (SWITCH_PER_TILE + 8 * TILE_STEP)
        self._next_survey = self._spent + max(self._spent / 2, 25 * SWITCH)
        if cost > TRIAL_SHARE * self._spent:
            return
        try:
            tiles = Tiles(Pattern(hashlife.tree, self._rule), self._resources)
            tiles.step(4)
        except CustomLifeException:
            return
        self._tile_cost = (tiles.awake + 1) * TILE_STEP

    def _load_hashlife(self) -> None:
        """Run HashLife once off the clock, so that loading its code does not count against it."""
        if not Auto._hashlife_is_loaded:
            HashLife(Pattern(rule=self._rule), Resources()).step(1)
            Auto._hashlife_is_loaded = True

    def _switch(self, for_good: bool = False) -> bool:
        """Move the cells to the other engine, if it can hold them and has not run out of room."""
        if self._last_credit == math.inf:
            return False
        engine = self._engine
        try:
            kind, cells = (
                (Tiles, engine.tree) if isinstance(engine, HashLife) else (HashLife, engine.cells())
            )
            self._engine = kind(
                Pattern(cells, self._rule, generation=engine.generation), self._resources
            )
        except CustomLifeException:
            return False
        self._credit, self.progress = None, 0.0
        if for_good:
            self._credit = self._last_credit = math.inf
            self._leap = _FAR
        return True

    def write(self, blocks: Blocks, alive: bool) -> None:
        try:
            self._engine.write(blocks, alive)
        except OutOfRoom:
            if not (isinstance(self._engine, Tiles) and self._switch()):
                raise
            self._engine.write(blocks, alive)

    @property
    def generation(self) -> int:
        return self._engine.generation

    @property
    def population(self) -> int:
        return self._engine.population

    @property
    def bounding_box(self) -> Box | None:
        return self._engine.bounding_box

    def cells(self) -> Cells:
        return self._engine.cells()

    def blocks(self, region: Box) -> Blocks:
        return self._engine.blocks(region)

    def age(self, x: int, y: int) -> int:
        return self._engine.age(x, y)

    def sample(self, viewport: Viewport) -> Sample:
        return self._engine.sample(viewport)


def _tiles_in(tree: Quadtree) -> int:
    """Roughly how many tiles a tree's cells would take."""
    box = tree.bounding_box or Box(0, 0, 1, 1)
    return min(tree.population // 16 + 1, box.in_units(LEVEL).area, _FAR)
