"""The world that the window has open, with its file and its past. One thread uses it at a time.

Its *design* is the start of the run: the world as it was opened, or last edited. An edit in mid-run
makes a new design. The design that it follows is *kept*, as is one that the user goes back past. A kept
design that is not saved goes only when the user says so, or undoes the edit that made it.
"""

import itertools
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from lifeloom import engines
from lifeloom.api.options import Options
from lifeloom.api.queries import as_pattern_data
from lifeloom.api.world import World
from lifeloom.app.model import undo
from lifeloom.app.model.disk import FileChanged, FileVersion
from lifeloom.app.model.finding import Highlights
from lifeloom.app.model.selection import Piece, Selection
from lifeloom.app.model.tools import Drag
from lifeloom.app.model.undo import Design, KeptDesign, Timeline, UndoPoint, UndoStack
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.formats import writing
from lifeloom.formats.registry import Format
from lifeloom.model.pattern_data import PatternData
from lifeloom.runtime.lazy import lazy
from lifeloom.text import format_number

PLOTTED = 200
HASHLIFE_MEMORY = 2**30
"""HashLife would go on remembering until half the machine was full; a window plays for too long."""
_CHECKPOINT_SECONDS, _CHECKPOINT_SHARE = 1.0, 0.005


class TooManyDesigns(CustomLifeException):
    """An edit in mid-run was refused, because the unsaved designs already fill their budget."""

    def __init__(self, count: int) -> None:
        super().__init__(
            f"this edit was not made, because the tab already keeps {count:,} earlier designs "
            "that are not saved, and has no room for another"
        )


class Workspace:
    """A world, and what has been done to it. A command that fails changes nothing."""

    def __init__(
        self, pattern: PatternData, path: Path | None = None, options: Options | None = None
    ) -> None:
        """`options` are the `World.options` of all its worlds."""
        self.options = options or {}
        self.copied = ""
        """The text of the last copy."""
        self._revisions = itertools.count()
        self.poll: Progress = lambda _: None
        """Called during long work; it raises to cancel."""
        self._begin(pattern, FileVersion.of(path) if path else None)

    @lazy
    def world(self) -> World:
        """The first is made by the thread that uses it, so no window waits for the compiler."""
        return self._world_of(self.opened)

    def open(
        self, pattern: PatternData, file: FileVersion | None = None, unsaved: bool = False
    ) -> None:
        """Start afresh from a pattern. An `unsaved` one, such as a random world, is nowhere else."""
        world = self._world_of(pattern)
        self.poll(1)
        self.world = world
        self._begin(pattern, file, unsaved)

    def resume(self, designs: Sequence[KeptDesign]) -> None:
        """Keep the designs of a recovered tab. The last of them is the one that has been opened."""
        *others, present = designs
        self.revision, self._timeline = present.revision, Timeline((), present.earlier, (*others,))

    def new_revision(self) -> int:
        """Return a number for a new design, which is greater than those of all before it."""
        return next(self._revisions)

    def _begin(self, pattern: PatternData, file: FileVersion | None, unsaved: bool = False) -> None:
        self.opened = pattern
        self.file = file
        """The world's file, as it was when it was opened or last saved."""
        self.format: Format | None = None
        """That of the last save."""
        self.revision = self.new_revision()
        """Names the design. Running does not change it."""
        self.opening = self.revision
        """The revision that was opened."""
        self.original: Design | None = None if unsaved else Design(pattern, self.revision)
        """The design that was opened or last saved."""
        self._released: set[int] = set()
        """The revisions that need no keeping: they were saved before, or have been given up."""
        self.undo_stack, self._timeline = UndoStack(), Timeline()
        self._running, self._next_checkpoint = False, 0.0
        self.populations: deque[tuple[int, int]] = deque(maxlen=PLOTTED)
        """The generation and population of the latest scenes."""
        self.selection: Selection | None = None
        self.hand: Piece | None = None
        """Cells that go with the pointer until they are put down, centred on (0, 0)."""
        self.drag: Drag | None = None
        self.finds: Highlights | None = None

    def design(self) -> PatternData:
        """The start of the run."""
        return (
            self._timeline.snapshots[0] if self._timeline.snapshots else as_pattern_data(self.world)
        )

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
        """Compare the file's bytes too, as a change can leave its time and size as they were."""
        if self.file:
            self.file = self.file.rechecked()

    @property
    def modified(self) -> bool:
        """Whether the design differs from the disk: it was edited, or its file has changed."""
        return self.revision != self._saved_revision()

    def other_unsaved(self) -> list[KeptDesign]:
        """Return the unsaved designs besides the present one, oldest first."""
        safe = {self.revision, self._saved_revision(), *self._released}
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
        """Whether the present design is another than the saved one, and not just that one edited."""
        original = self.original
        if not original or original.revision == self.revision:
            return False
        is_kept = any(design.revision == original.revision for design in self._timeline.kept)
        return is_kept or original.pattern.generation != self.start

    @property
    def is_precious(self) -> bool:
        """Whether it is the user's own work, which opening another pattern must not replace."""
        revisions = {point.revision for point in self.undo_stack.past + self.undo_stack.future}
        edited = revisions - {self.opening} or self._timeline.kept
        return self.modified or self.format is not None or bool(edited)

    def present_design(self) -> KeptDesign:
        """Return the present design, with its revision and its way back."""
        return KeptDesign(self.design(), self.revision, self._timeline.earlier)

    def give_up_all_but_first(self) -> None:
        """Stop keeping the other unsaved designs, except for the oldest."""
        self._released |= {design.revision for design in self.other_unsaved()[1:]}
        self._timeline = self._timeline.without(self._released)

    def save(self, path: Path, chosen: Format, agreed: FileVersion | None = None) -> None:
        """Save the design, in what becomes the world's file.

        If the world's file has changed on disk, this raises `FileChanged` in place of writing over
        it, unless the user has `agreed` to replace that very version.
        """
        design, saved_before = self.design(), self._saved_revision()
        self._write(design, path, chosen, False, agreed)
        if saved_before is not None:
            self._released.add(saved_before)
        self._released.discard(self.revision)
        self.file, self.format = FileVersion.of(path), chosen
        self.original = Design(design, self.revision)

    def export(
        self,
        path: Path,
        chosen: Format,
        cells_only: bool = False,
        agreed: FileVersion | None = None,
    ) -> None:
        """Save a copy of the present generation. A changed file is refused, as by `save`."""
        self._write(as_pattern_data(self.world), path, chosen, cells_only, agreed)

    def _write(
        self,
        pattern: PatternData,
        path: Path,
        chosen: Format,
        cells_only: bool,
        agreed: FileVersion | None,
    ) -> None:
        def poll() -> None:
            self.poll(0)
            if not found.seems_current():  # a large file takes seconds to write
                raise FileChanged(FileVersion.of(path))

        found, known = FileVersion.of(path), agreed or self.file
        if known and known.is_of(path) and found.status and found.digest != known.digest:
            raise FileChanged(found, certain=known.digest is not None)
        writing.write(pattern, path, chosen, cells_only, poll)

    # Editing and running

    @contextmanager
    def editing(self, continued: bool = False) -> Iterator[World]:
        """The world, to be changed as one step of undo; or as part of the last, if `continued`.

        It becomes the design, unless nothing was changed.
        """
        if self.world.generation > self.start:
            self._check_room_to_keep()
            timeline = self._timeline.edited_in_mid_run(self._leave_design())
        else:
            timeline = self._timeline.edited_in_place(self.revision)
        before = None if continued else self._point()
        try:
            yield self.world
        except BaseException:
            if before:
                self._restore(before)
            raise
        if before:
            if self._shows(before.pattern):
                return
            self.undo_stack.record(before)
        self._timeline = timeline.without(self._released)
        self.revision, self._running = self.new_revision(), False
        if self.original and self._shows(self.original.pattern):
            self.revision = self.original.revision

    def _check_room_to_keep(self) -> None:
        others = self.other_unsaved()
        if len(others) > 1 and undo.size_of(each.pattern for each in others) > undo.KEPT_BUDGET:
            raise TooManyDesigns(len(others))

    def _leave_design(self) -> KeptDesign:
        """Return the present design, as it is to be kept when another takes its place."""
        self._released.discard(self.revision)
        design = self.present_design()
        return replace(design, pattern=undo.detached(design.pattern)) if self.modified else design

    def restart(self, pattern: PatternData) -> None:
        """Within an edit: go on with the same generation in another setting."""
        self.world = self._world_of(pattern)

    def begin_run(self) -> None:
        """Make the generations that follow one new step of undo."""
        self._running = False

    def advance(self, generations: int) -> None:
        """Step forward. If it is cancelled, the world stays at whatever generation it had reached."""
        if not self._running:
            self._checkpoint()
            self.undo_stack.record(self._point(self._timeline.snapshots[-1]))
            self._running = True
        self._tick(0)
        self.world.step(generations, self._tick)

    def go_to(self, generation: int) -> None:
        """Go to any generation from the first. Edits to later ones are left behind, for undo."""
        self.begin_run()
        if generation < self.first:
            raise CustomLifeException(
                f"this world was opened at generation {format_number(self.first)}, and has none before that"
            )
        if generation > self.world.generation:
            self.advance(generation - self.world.generation)
        elif generation < self.world.generation:
            if generation < self.start:
                timeline, revision = self._timeline.keeping(self._leave_design()).rewound(
                    generation
                )
            else:
                timeline, revision = self._timeline.until(generation), self.revision
            world = self._world_of(timeline.snapshots[-1])
            world.step(generation - world.generation, self.poll)
            self.undo_stack.record(self._point())
            self.world, self._timeline, self.revision = world, timeline, revision

    def reset(self) -> None:
        """Go back to the design; or, from there, to the first generation."""
        self.go_to(self.start if self.world.generation > self.start else self.first)

    def bring_back(self, revision: int) -> None:
        """Return to a kept design, as a step of undo. The present design is kept in its turn."""
        for design in self._timeline.kept:
            if design.revision == revision != self.revision:
                present, kept = self._point(), self._timeline.keeping(self._leave_design()).kept
                timeline = Timeline((), design.earlier, kept)
                self._restore(UndoPoint(design.pattern, revision, timeline, None))
                self.undo_stack.record(present)

    @property
    def first(self) -> int:
        """The generation that the world was opened at."""
        earlier = self._timeline.earlier
        return earlier[0].pattern.generation if earlier else self.start

    @property
    def start(self) -> int:
        """The design's generation."""
        return (self._timeline.snapshots[0] if self._timeline.snapshots else self.world).generation

    def undo(self, redo: bool = False) -> None:
        """Take back the last edit or run; or, if `redo`, do it again."""
        points = self.undo_stack.future if redo else self.undo_stack.past
        if points:
            present = self._point()
            self._restore(points[-1])
            self.undo_stack.move(present, forward=redo)

    def note_population(self) -> int:
        """The population, which is also added to the plot."""
        generation, population = self.world.generation, self.world.population
        while self.populations and self.populations[-1][0] >= generation:
            self.populations.pop()
        self.populations.append((generation, population))
        return population

    def _shows(self, pattern: PatternData) -> bool:
        """Whether the world is exactly this pattern."""
        world = self.world
        alike = (world.generation, world.population) == (
            pattern.generation,
            pattern.content.population,
        )
        return alike and as_pattern_data(world) == pattern

    def _tick(self, done: float) -> None:
        due = time.monotonic() > self._next_checkpoint
        if due and self.world.generation > self._timeline.snapshots[-1].generation:
            self._checkpoint()
        self.poll(done)

    def _checkpoint(self) -> None:
        start = time.monotonic()
        self._timeline = self._timeline.extended(as_pattern_data(self.world))
        pause = (time.monotonic() - start) / _CHECKPOINT_SHARE
        self._next_checkpoint = start + max(_CHECKPOINT_SECONDS, pause)

    def _point(self, present: PatternData | None = None) -> UndoPoint:
        pattern = as_pattern_data(self.world) if present is None else present
        return UndoPoint(pattern, self.revision, self._timeline, self.selection)

    def _restore(self, point: UndoPoint) -> None:
        self.world, self.selection = self._world_of(point.pattern), point.selection
        self.revision, self._timeline, self._running = point.revision, point.timeline, False

    def _world_of(self, pattern: PatternData) -> World:
        able, options = engines.able(pattern.setting), self.options.copy()
        if options.get("engine") not in able:
            options["engine"] = "auto"
        if "hashlife" in able:
            options["memory"] = options.get("memory") or HASHLIFE_MEMORY
        return World(pattern, **options)
