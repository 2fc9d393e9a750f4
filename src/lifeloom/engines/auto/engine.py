"""The engine that holds the cells in one of three other engines, and moves them as the policies decide."""

from contextlib import suppress
from operator import sub
from typing import ClassVar, cast

from lifeloom.cells import Blocks, Box, Cells, Quadtree, Sample, Viewport
from lifeloom.cells.blocks.bitmaps import LEVEL
from lifeloom.cells.quadtree.nodes import NODES
from lifeloom.engines.auto.policy import (
    ENDLESS,
    MIN_INTERVAL,
    SMALL_LEAF_WORK,
    CostModel,
    HashLifeStats,
    Request,
    TileStats,
)
from lifeloom.engines.auto.roles import LeapingRole, SteppingRole, StreamingRole
from lifeloom.engines.auto.stream_policy import MIN_GENERATIONS, StreamModel, streamlife_pays
from lifeloom.engines.base import Engine, Resources
from lifeloom.errors import OutOfRoom
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting

_CELLS_PER_TILE = 16
"""A pattern that is large enough to matter has about this many cells in each tile."""
_AWAKE_FRACTION = 1 / 4
"""This fraction of the tiles of a pattern that has grown in a leap is assumed to be awake."""
_LONG_LEAP = 8192
"""In this many generations, a pattern may change so much that its cost on tiles is no longer known."""


class Auto(Engine):
    """An engine that runs a pattern on a stepping engine or on a leaping engine, whichever is faster.

    A streaming engine takes the leaping engine's place while streams of ships pass each other. A subclass,
    in `registry`, names the classes that fill the three roles.
    """

    stepping_class: ClassVar[type[SteppingRole]]
    leaping_class: ClassVar[type[LeapingRole]]
    streaming_class: ClassVar[type[StreamingRole]]

    @classmethod
    def can_run(cls, setting: Setting) -> bool:
        return cls.stepping_class.can_run(setting) and cls.leaping_class.can_run(setting)

    def __init__(self, pattern: PatternData, resources: Resources) -> None:
        self._setting, self._resources = pattern.setting, resources
        self._target = pattern.generation
        self._was_called = False
        self._call_length = 0  # This stays 0 during the first call.
        self._model: CostModel | None = None
        # A long leap sets this, until the cost on tiles is estimated anew.
        self._may_have_grown = False
        self._cannot_switch = False  # This is set for good once either engine has run out of room.
        self._streams = StreamModel()
        self._can_stream = self.streaming_class.can_run(pattern.setting)
        self._start_engine(pattern, leaping=isinstance(pattern.cells, Quadtree))

    def _start_engine(self, pattern: PatternData, leaping: bool) -> None:
        """Put a pattern in a new engine of one role. If there is no room, the present engine stays."""
        stepper = None if leaping else self.stepping_class(pattern, self._resources)
        leaper = self.leaping_class(pattern, self._resources) if leaping else None
        self._use(stepper, leaper)
        self._switched_at = self._review_at = pattern.generation
        self._totals_at_review = TileStats(pattern.generation, 0, 0, 0)

    def _use(
        self,
        stepper: SteppingRole | None,
        leaper: LeapingRole | None,
        streamer: StreamingRole | None = None,
    ) -> None:
        """Make an engine the present one. A streaming engine is also the present leaping engine."""
        engine = cast(Engine, stepper or leaper)
        self.engine, self._stepper, self._leaper, self._streamer = engine, stepper, leaper, streamer
        self._streams = self._streams.after_review()
        self._has_lost = False  # This is set when the leaping engine's credit is gone.

    def _first_model(self, cost: float, effort: float) -> CostModel:
        """Return a model that has only a guess at the `cost`, for a rule with a given `effort`."""
        has_small_leaves = self.leaping_class.has_small_leaves(self._setting)
        return CostModel(cost, min(SMALL_LEAF_WORK / effort, 1) if has_small_leaves else 1)

    def advance(self, generations: int) -> None:
        engine = self.engine
        now = engine.generation
        if now + generations != self._target:
            # This is a new call, and not a further slice of the last call.
            self._target = now + generations
            self._call_length = generations if self._was_called else 0
            self._was_called = True
        try:
            if self._cannot_switch:
                engine.advance(generations)
            elif self._has_lost:
                # The cells move only now that more generations are wanted, as moving may take long.
                self._cannot_switch = not self._switch()
            elif self._review_at > now:
                engine.advance(min(generations, self._review_at - now))
            else:
                request = Request(generations, now - self._switched_at, self._call_length)
                if self._stepper:
                    self._review_stepper(self._stepper, request)
                elif self._leaper:
                    self._advance_leaper(self._leaper, request)
        except OutOfRoom:
            if self._streamer:
                self._can_stream = False
                self._leave_streamer(self._streamer)
                return
            if self._cannot_switch or not self._switch():
                raise
            self._cannot_switch = True
        finally:
            self.progress = self.engine.progress

    def _review_stepper(self, stepper: SteppingRole, request: Request) -> None:
        """Start a trial of the leaping engine if one is due. Otherwise schedule the next review."""
        before, totals = self._totals_at_review, self._totals(stepper)
        self._totals_at_review = totals
        model = self._model
        if not model:
            model = self._first_model((stepper.tile_count - 1) * stepper.effort + 1, stepper.effort)
            trial = model.first_trial(request, stepper.tile_count, self.population)
        elif totals.generations > before.generations:
            model = model.after_tiles(TileStats(*map(sub, totals, before)))
            trial = model.trial(request, stepper.tile_count)
        else:
            trial = None
        self._model = trial or model
        if trial and self._switch():
            return
        self._review_at = totals.generations + model.review_interval(request)

    def _totals(self, stepper: SteppingRole) -> TileStats:
        """Return the stepping engine's running totals. Subtracting two gives the stats of an interval."""
        return TileStats(self.engine.generation, stepper.work, *stepper.novelty_counts)

    def _advance_leaper(self, leaper: LeapingRole, request: Request) -> None:
        """Do one slice of work on the leaping engine, and leave that engine if its credit is gone."""
        engine, model = self.engine, self._model
        if not model:
            # Cells that came as a quadtree are likely to suit the leaping engine.
            model = self._first_model(_estimate_tiles(leaper.tree) * leaper.effort, leaper.effort)
            model = model.forecast_trial(request)
        work_before = leaper.work
        engine.advance(request.generations)
        finished = engine.generation == self._target
        done = 1 if finished else engine.progress
        stats = HashLifeStats(leaper.work - work_before, leaper.novelty, done)
        model, losing = model.after_hashlife(request, stats)
        if finished and request.generations >= _LONG_LEAP:
            self._may_have_grown = True
        if losing and finished and self._may_have_grown:
            self._may_have_grown = False
            tiles = _estimate_tiles(leaper.tree)
            model = model.after_growth(tiles, tiles * leaper.effort * _AWAKE_FRACTION)
        elif losing:
            model = model.after_failed_trial()
            self._has_lost = True
        self._model = model
        self._streams = self._streams.after_work(stats.work)
        if self._has_lost or not self._can_stream:
            return
        if self._streamer:
            self._review_streamer(self._streamer, finished)
        elif self._streams.is_review_due and request.generations >= MIN_GENERATIONS:
            self._review_streams(leaper, 0 if finished else done)

    def _review_streams(self, leaper: LeapingRole, done: float) -> None:
        """Move the cells to the streaming engine, if the leaping engine's newest nodes show that it pays."""
        tree = leaper.tree
        nodes = int(tree.store.arrays.used[NODES])
        # After a garbage collection there may be fewer nodes than at the last review.
        rows = range(self._streams.nodes if self._streams.nodes < nodes else 0, nodes)
        self._streams = self._streams.after_review(nodes=nodes)
        share = self.streaming_class.share_saved(tree.store, rows, self._setting)
        if streamlife_pays(share, done, leaper.speedup):
            pattern = PatternData(tree, self._setting, self.generation)
            with suppress(OutOfRoom):
                streamer = self.streaming_class(pattern, self._resources)
                self._use(None, streamer, streamer)

    def _review_streamer(self, streamer: StreamingRole, finished: bool) -> None:
        """Move the cells back, if the streaming engine lacks the memory for a step or finds few streams."""
        streams = self._streams
        if not finished:
            if streams.is_streamlife_thrashing(streamer.progress_at_collections):
                self._leave_streamer(streamer)
        elif streams.is_review_due and streams.is_streamlife_idle(streamer.width_apart):
            self._leave_streamer(streamer)
        elif streams.is_review_due:
            self._streams = streams.after_review(width_apart=streamer.width_apart)

    def _leave_streamer(self, streamer: StreamingRole) -> None:
        """Move the cells from the streaming engine to the leaping engine."""
        self._start_engine(PatternData(streamer.tree, self._setting, self.generation), leaping=True)
        self._streams = self._streams.after_leaving_streamlife()

    def _switch(self) -> bool:
        """Move the cells to the engine of the other role, and return whether it had room for them."""
        cells = self._leaper.tree if self._leaper else self.engine.cells()
        pattern = PatternData(cells, self._setting, self.generation)
        try:
            self._start_engine(pattern, leaping=not self._leaper)
        except OutOfRoom:
            return False
        return True

    def write(self, blocks: Blocks, erase: bool = False) -> None:
        if self._model and self._stepper:
            # The work before an edit says little about the work after it, so a new interval starts.
            self._review_at = self.generation + MIN_INTERVAL
            self._totals_at_review = self._totals(self._stepper)
        try:
            self.engine.write(blocks, erase)
        except OutOfRoom:
            if self._streamer:
                self._leave_streamer(self._streamer)
            elif self._leaper or not self._switch():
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


def _estimate_tiles(tree: Quadtree) -> int:
    """Return roughly how many tiles the cells of a quadtree would occupy."""
    box = tree.extent or Box(0, 0, 1, 1)
    return min(tree.population // _CELLS_PER_TILE + 1, box.in_units(LEVEL).area, ENDLESS)
