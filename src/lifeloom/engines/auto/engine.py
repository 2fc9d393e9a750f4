"""The engine that holds the cells in tiles or in HashLife, and moves them as its `policy` says."""

from operator import sub

from lifeloom.cells import Blocks, Box, Cells, Quadtree, Sample, Viewport
from lifeloom.cells.bitmaps import LEVEL
from lifeloom.engines.auto.policy import FINE_NOVELTY, STINT, Account, Request, Slice, Stint
from lifeloom.engines.base import Engine, Resources, circuits
from lifeloom.engines.hashlife.engine import HashLife, is_costly
from lifeloom.engines.tiles.engine import Tiles
from lifeloom.errors import OutOfRoom
from lifeloom.model.pattern_data import PatternData

_CELLS_A_TILE = 16  # in a pattern that is large enough to matter
_AWAKE_SHARE = 1 / 4
_LEAP = 8192  # generations, in which a pattern may change out of recognition


class Auto(Engine):
    """The unbounded plane, on whichever engine is faster."""

    def __init__(self, moment: PatternData, resources: Resources) -> None:
        self._setting, self._resources = moment.setting, resources
        kind = HashLife if isinstance(moment.content, Quadtree) else Tiles
        self.engine: Tiles | HashLife = kind(moment, resources)
        self._start = self._target = moment.generation
        self._called = False
        self._call = 0  # the length of this call, unless it is the first
        self._account: Account | None = None
        self._due = self._start  # the generation at which tiles end their stint
        self._mark = Stint(self._start, 0, 0, 0)  # their counts when it began
        self._may_have_grown = False  # since the cost on tiles was known
        self._stuck = False  # on one engine, as the other has no room

    @property
    def _most_novelty(self) -> float:
        return FINE_NOVELTY if is_costly(circuits(self._setting.phases)[0]) else 1

    def advance(self, generations: int) -> None:
        engine = self.engine
        now = engine.generation
        if now + generations != self._target:
            self._target, self._call = now + generations, generations * self._called
            self._called = True
        try:
            if self._stuck or self._due > now:
                engine.advance(generations if self._stuck else min(generations, self._due - now))
                return
            request = Request(generations, now - self._start, self._call)
            if isinstance(engine, Tiles):
                self._on_tiles(engine, request)
            else:
                self._on_hashlife(engine, request)
        except OutOfRoom:
            if self._stuck or not self._switch():
                raise
            self._stuck = True
        finally:
            self.progress = self.engine.progress

    def _on_tiles(self, tiles: Tiles, request: Request) -> None:
        """Between stints: start a trial, or the next stint."""
        mark, self._mark = self._mark, _counts(tiles)
        if not (account := self._account):
            account = Account((tiles.count - 1) * tiles.effort + 1, self._most_novelty)
            trial = account.first_trial(request, tiles.count, tiles.population)
        elif tiles.generation > mark.generations:
            account = account.after_tiles(Stint(*map(sub, self._mark, mark)))
            trial = account.trial(request, tiles.count)
        else:
            trial = None
        self._account = trial or account
        if not (trial and self._switch()):
            self._due = tiles.generation + account.stint(request)

    def _on_hashlife(self, hashlife: HashLife, request: Request) -> None:
        if not (account := self._account):  # cells that came as a tree are likely to suit it
            account = Account(_tiles_in(hashlife.tree) * hashlife.effort, self._most_novelty)
            account = account.trusted(request)
        work = hashlife.work
        hashlife.advance(request.generations)
        finished = hashlife.generation == self._target
        last = Slice(hashlife.work - work, hashlife.novelty, 1 if finished else hashlife.progress)
        account, losing = account.after_hashlife(request, last)
        self._may_have_grown |= finished and request.generations >= _LEAP
        if losing and finished and self._may_have_grown:
            count, self._may_have_grown = _tiles_in(hashlife.tree), False
            account = account.regrown(count, count * hashlife.effort * _AWAKE_SHARE)
        elif losing:
            account, self._stuck = account.after_a_loss(), not self._switch()
        self._account = account

    def _switch(self) -> bool:
        """Move the cells to the other engine, if it can hold them."""
        engine = self.engine
        kind, cells = (
            (Tiles, engine.tree) if isinstance(engine, HashLife) else (HashLife, engine.cells())
        )
        try:
            self.engine = kind(
                PatternData(cells, self._setting, engine.generation), self._resources
            )
        except OutOfRoom:
            return False
        self._start = self._due = engine.generation
        self._mark = Stint(self._start, 0, 0, 0)
        return True

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        if self._account and isinstance(self.engine, Tiles):  # what it has done so far tells little
            self._due, self._mark = self.generation + STINT, _counts(self.engine)
        try:
            self.engine.write(blocks, erase)
        except OutOfRoom:
            if not (isinstance(self.engine, Tiles) and self._switch()):
                raise
            self.engine.write(blocks, erase)

    @property
    def generation(self) -> int:
        return self.engine.generation

    @property
    def population(self) -> int:
        return self.engine.population

    @property
    def bounding_box(self) -> Box | None:
        return self.engine.bounding_box

    @property
    def extent(self) -> Box | None:
        return self.engine.extent

    def cells(self) -> Cells:
        return self.engine.cells()

    def blocks(self, region: Box) -> Blocks:
        return self.engine.blocks(region)

    def code(self, x: int, y: int) -> int:
        return self.engine.code(x, y)

    def sample(self, viewport: Viewport) -> Sample:
        return self.engine.sample(viewport)


def _counts(tiles: Tiles) -> Stint:
    return Stint(tiles.generation, tiles.work, *tiles.sightings)


def _tiles_in(tree: Quadtree) -> int:
    """Roughly how many tiles a tree's cells would take."""
    box = tree.extent or Box(0, 0, 1, 1)
    return min(tree.population // _CELLS_A_TILE + 1, box.in_units(LEVEL).area, 2**200)
