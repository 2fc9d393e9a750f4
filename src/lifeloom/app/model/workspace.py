"""The state of one tab: its world, its file and its history. One thread uses it at a time.

The *design* is the world as it was opened or last edited: the start of the present run, and what
Save writes. A *revision* is a number that identifies a design. Running does not change it.

An edit in mid-run makes a new design, and the tab *keeps* the design that was running. The tab also
keeps a design when the user goes back to a generation before it. An unsaved kept design is
discarded only when the user says so, or undoes the edit that made it.

The window never says "design": it says "starting pattern", and for a kept design "version".
"""

import itertools
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from lifeloom.api.options import Options
from lifeloom.api.queries import as_pattern_data
from lifeloom.api.world import World
from lifeloom.app.model import undo
from lifeloom.app.model.disk import FileVersion
from lifeloom.app.model.highlights import Highlights
from lifeloom.app.model.running import jump_stage, next_snapshot_time, world_for
from lifeloom.app.model.saving import write_unless_changed
from lifeloom.app.model.selection import BoxedPattern, Selection
from lifeloom.app.model.tools import Drag
from lifeloom.app.model.undo import (
    Design,
    KeptDesign,
    Timeline,
    TooManyDesigns,
    UndoPoint,
    UndoStack,
)
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.formats.registry import Format
from lifeloom.model.pattern_data import PatternData
from lifeloom.runtime.lazy import lazy
from lifeloom.runtime.progress import do_nothing
from lifeloom.text import format_number

MAX_PLOTTED_POPULATIONS = 200
"""The number of recent populations that the plot shows."""


class Workspace:
    """A world with its file, selection and undo history. A command that fails changes nothing."""

    def __init__(self, pattern: PatternData, options: Options | None = None) -> None:
        """Start from a pattern that has no file. Each `World` is made with `options`."""
        self.options = options or {}
        self.copied = ""
        """The text that the last Copy or Cut command produced."""
        self._revisions = itertools.count()
        self.poll: Progress = do_nothing
        """The callback that long work calls with the fraction done. It raises to cancel the work."""
        self.stage = ""
        """A phrase on what the running job is doing now, which is shown after the job's title."""
        self._begin(pattern, None)

    @lazy
    def world(self) -> World:
        """The world at the generation that is shown.

        The first world is made on first use, by the player, so the window never waits for the
        compiler.
        """
        return world_for(self.opened_pattern, self.options)

    def open(
        self, pattern: PatternData, file: FileVersion | None = None, unsaved: bool = False
    ) -> None:
        """Replace the world with a pattern, and clear the history.

        `unsaved` marks a pattern that has no other copy, such as a random world.
        """
        world = world_for(pattern, self.options)
        self.poll(1)
        self.world = world
        self._begin(pattern, file, unsaved)

    def resume(self, designs: Sequence[KeptDesign]) -> None:
        """Restore the designs of a recovered tab. The last design must be the one that is open."""
        *others, present = designs
        self.revision = present.revision
        self._timeline = Timeline((), present.earlier, tuple(others))

    def new_revision(self) -> int:
        """Return a revision for a new design, which is greater than every earlier revision."""
        return next(self._revisions)

    def _begin(self, pattern: PatternData, file: FileVersion | None, unsaved: bool = False) -> None:
        """Reset everything but the world itself, for a pattern that has just been opened."""
        self.opened_pattern = pattern
        """The pattern as it was opened."""
        self.file = file
        """The world's file, as it was when it was opened or last saved."""
        self.format: Format | None = None
        """The file format of the last save, or None if the world has not been saved."""
        self.revision = self.new_revision()
        """The number that identifies the present design. Running does not change it."""
        self.opened_revision = self.revision
        """The revision that was opened."""
        self.original: Design | None = None if unsaved else Design(pattern, self.revision)
        """The design that was opened or last saved."""
        self._disposable: set[int] = set()
        """The revisions that need not be kept, because they were once saved or the user discarded them."""
        self.undo_stack = UndoStack()
        self._timeline = Timeline()
        self._run_has_undo_point = False
        self._next_snapshot = 0.0
        self.populations: deque[tuple[int, int]] = deque(maxlen=MAX_PLOTTED_POPULATIONS)
        """The generation and population of the latest scenes."""
        self.selection: Selection | None = None
        self.floating: BoxedPattern | None = None
        """The pattern being pasted, centred on (0, 0). It follows the pointer until the user clicks."""
        self.drag: Drag | None = None
        self.highlights: Highlights | None = None

    def design(self) -> PatternData:
        """Return the pattern from which the present run started."""
        snapshots = self._timeline.snapshots
        return snapshots[0] if snapshots else as_pattern_data(self.world)

    # What is saved, and what is not

    @property
    def path(self) -> Path | None:
        """The path of the world's file."""
        return self.file.path if self.file else None

    def _saved_revision(self) -> int | None:
        """Return the revision that was opened or last saved, unless its file has changed since."""
        if self.original and (self.file is None or self.file.seems_current()):
            return self.original.revision
        return None

    def check_file(self) -> None:
        """Compare the file's bytes with those last seen, as a change can keep its time and size."""
        if self.file:
            self.file = self.file.rechecked()

    @property
    def modified(self) -> bool:
        """Whether the design differs from the disk: it was edited, or its file has changed."""
        return self.revision != self._saved_revision()

    def other_unsaved(self) -> list[KeptDesign]:
        """Return the unsaved designs besides the present one, oldest first."""
        safe = {self.revision, self._saved_revision(), *self._disposable}
        unsaved = (design for design in self._timeline.kept if design.revision not in safe)
        return sorted(unsaved, key=lambda design: design.revision)

    def unsaved_revisions(self) -> set[int]:
        """Return the revisions of all the designs that closing would lose."""
        revisions = {design.revision for design in self.other_unsaved()}
        return revisions | {self.revision} if self.modified else revisions

    def unsaved_origin(self) -> KeptDesign | None:
        """Return the first design since the last save that ran on into the present one, if any."""
        last_saved = self.original.revision if self.original else -1
        origins = {each.revision for each in self._timeline.earlier if each.revision > last_saved}
        return next((each for each in self.other_unsaved() if each.revision in origins), None)

    @property
    def has_left_saved_design(self) -> bool:
        """Whether the present design is separate from the saved design, and not just an edit of it."""
        original = self.original
        if not original or original.revision == self.revision:
            return False
        is_kept = any(design.revision == original.revision for design in self._timeline.kept)
        return is_kept or original.pattern.generation != self.design_generation

    @property
    def holds_users_work(self) -> bool:
        """Whether the user has edited or saved here, so that another pattern must open in a new tab."""
        revisions = {point.revision for point in self.undo_stack.past + self.undo_stack.future}
        edited = revisions - {self.opened_revision} or self._timeline.kept
        return self.modified or self.format is not None or bool(edited)

    def present_design(self) -> KeptDesign:
        """Return the present design, with its revision and the earlier designs that led to it."""
        return KeptDesign(self.design(), self.revision, self._timeline.earlier)

    def discard_all_but_first(self) -> None:
        """Discard the other unsaved designs, except for the oldest."""
        self._disposable |= {design.revision for design in self.other_unsaved()[1:]}
        self._timeline = self._timeline.without(self._disposable)

    def save(self, path: Path, file_format: Format, agreed: FileVersion | None = None) -> None:
        """Save the design to `path`, which becomes the world's file.

        If the world's file has changed on disk, this raises `FileChanged` and writes nothing,
        unless the user has `agreed` to replace that very version.
        """
        design, saved_before = self.design(), self._saved_revision()
        self._write(design, path, file_format, False, agreed)
        if saved_before is not None:
            self._disposable.add(saved_before)
        self._disposable.discard(self.revision)
        self.file, self.format = FileVersion.of(path), file_format
        self.original = Design(design, self.revision)

    def export(
        self,
        path: Path,
        file_format: Format,
        cells_only: bool = False,
        agreed: FileVersion | None = None,
    ) -> None:
        """Save a copy of the present generation. A changed file is refused, as by `save`."""
        self._write(as_pattern_data(self.world), path, file_format, cells_only, agreed)

    def _write(
        self,
        pattern: PatternData,
        path: Path,
        file_format: Format,
        cells_only: bool,
        agreed: FileVersion | None,
    ) -> None:
        known, poll = agreed or self.file, partial(self.poll, 0)
        write_unless_changed(pattern, path, file_format, cells_only, known, poll)

    # Editing and running

    @contextmanager
    def editing(self, continued: bool = False, restarts: bool = False) -> Iterator[World]:
        """Yield the world for an edit that is one step of undo, or part of the last if `continued`.

        If the world has changed, it becomes the new design. If the edit raises, a step that is not
        `continued` is rolled back. An edit that `restarts` the world leaves no earlier generations.
        """
        if self.world.generation > self.design_generation:
            self._check_room_to_keep()
            timeline = self._timeline.edited_in_mid_run(self._leave_design())
        else:
            timeline = self._timeline.edited_in_place(self.revision)
        before = None if continued else self._undo_point()
        try:
            yield self.world
        except BaseException:
            if before:
                self._restore(before)
            raise
        if before:
            if self._world_equals(before.pattern):
                return
            self.undo_stack.record(before)
        if restarts:
            timeline = timeline.restarted(self.original if self.file else None)
        # Step backwards lowers the generation, perhaps to before the designs that led here.
        self._timeline = timeline.leading_to(self.world.generation).without(self._disposable)
        self.revision = self.new_revision()
        self._run_has_undo_point = False
        if self.original and self._world_equals(self.original.pattern):
            self.revision = self.original.revision

    def _check_room_to_keep(self) -> None:
        others = self.other_unsaved()
        if len(others) > 1 and undo.memory_of(each.pattern for each in others) > undo.KEPT_BUDGET:
            raise TooManyDesigns(len(others))

    def _leave_design(self) -> KeptDesign:
        """Return the present design, as it is to be kept when another takes its place."""
        self._disposable.discard(self.revision)
        design = self.present_design()
        return replace(design, pattern=undo.detached(design.pattern)) if self.modified else design

    def replace_world(self, pattern: PatternData) -> None:
        """Within `editing`, replace the world with a pattern, which may have another setting."""
        self.world = world_for(pattern, self.options)

    def begin_run(self) -> None:
        """Make the generations that follow one new step of undo."""
        self._run_has_undo_point = False

    def advance(self, generations: int, progress: Progress | None = None) -> None:
        """Step the world forward. If this is cancelled, the world stays at the generation reached."""
        if not self._run_has_undo_point:
            self._take_snapshot()
            self.undo_stack.record(self._undo_point(self._timeline.snapshots[-1]))
            self._run_has_undo_point = True
        self._on_step_progress(0)
        self.world.step(generations, progress or self._on_step_progress)

    def go_to(self, generation: int) -> None:
        """Go forward or back to a generation. Going back past an edit keeps the edited design."""

        def report(progress: Progress, done: float) -> None:
            self.stage = jump_stage(world.generation, generation)
            progress(done)

        self.begin_run()
        world = self.world
        if generation < self.first_generation:
            raise CustomLifeException(
                f"this world starts at generation {format_number(self.first_generation)}, "
                "so it cannot go back to an earlier generation"
            )
        if generation > world.generation:
            self.advance(generation - world.generation, partial(report, self._on_step_progress))
        elif generation < world.generation:
            if generation < self.design_generation:
                timeline = self._timeline.keeping(self._leave_design())
                timeline, revision = timeline.rewound(generation)
            else:
                timeline, revision = self._timeline.until(generation), self.revision
            world = world_for(timeline.snapshots[-1], self.options)
            world.step(generation - world.generation, partial(report, self.poll))
            self.undo_stack.record(self._undo_point())
            self.world, self._timeline, self.revision = world, timeline, revision

    def reset(self) -> None:
        """Go back to the design's generation or, if the world is already there, to the first."""
        self.go_to(
            self.design_generation
            if self.world.generation > self.design_generation
            else self.first_generation
        )

    def bring_back(self, revision: int) -> None:
        """Return to a kept design, as one step of undo. The present design is kept in its turn."""
        for design in self._timeline.kept:
            if design.revision == revision != self.revision:
                present = self._undo_point()
                kept = self._timeline.keeping(self._leave_design()).kept
                timeline = Timeline((), design.earlier, kept)
                self._restore(UndoPoint(design.pattern, revision, timeline, None))
                self.undo_stack.record(present)

    @property
    def first_generation(self) -> int:
        """The earliest generation that the world can go back to."""
        earlier = self._timeline.earlier
        return earlier[0].pattern.generation if earlier else self.design_generation

    @property
    def design_generation(self) -> int:
        """The generation of the design, from which the present run started."""
        return (self._timeline.snapshots[0] if self._timeline.snapshots else self.world).generation

    def undo(self, redo: bool = False) -> None:
        """Undo the last edit or run or, if `redo` is true, redo the last that was undone."""
        points = self.undo_stack.future if redo else self.undo_stack.past
        if points:
            present = self._undo_point()
            self._restore(points[-1])
            self.undo_stack.move(present, forward=redo)

    def record_population(self) -> int:
        """Add the present population to the plot, and return it."""
        generation, population = self.world.generation, self.world.population
        while self.populations and self.populations[-1][0] >= generation:
            self.populations.pop()
        self.populations.append((generation, population))
        return population

    def _world_equals(self, pattern: PatternData) -> bool:
        """Return whether the world is exactly a pattern, notes included. The cheap comparisons come first."""
        world = self.world
        return (
            world.generation == pattern.generation
            and world.about == pattern.about
            and world.population == pattern.cells.population
            and as_pattern_data(world) == pattern
        )

    def _on_step_progress(self, done: float) -> None:
        """Take a snapshot if one is due, and pass on the progress of a step."""
        due = time.monotonic() > self._next_snapshot
        if due and self.world.generation > self._timeline.snapshots[-1].generation:
            self._take_snapshot()
        self.poll(done)

    def _take_snapshot(self) -> None:
        """Add a snapshot of the world to the timeline, and set the time of the next snapshot."""
        start = time.monotonic()
        self._timeline = self._timeline.extended(as_pattern_data(self.world))
        self._next_snapshot = next_snapshot_time(start)

    def _undo_point(self, present: PatternData | None = None) -> UndoPoint:
        """Return the state for undo to restore. `present` saves taking a new snapshot of the world."""
        pattern = as_pattern_data(self.world) if present is None else present
        return UndoPoint(pattern, self.revision, self._timeline, self.selection)

    def _restore(self, point: UndoPoint) -> None:
        self.world = world_for(point.pattern, self.options)
        self.selection = point.selection
        self.revision = point.revision
        self._timeline = point.timeline
        self._run_has_undo_point = False
