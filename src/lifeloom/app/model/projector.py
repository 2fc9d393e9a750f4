"""Making scenes: aiming the camera, painting the world, and laying over it what is being edited."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar

from lifeloom.api.queries import as_pattern_data
from lifeloom.app.model import edits
from lifeloom.app.model.finding import KEPT_UP, Highlights
from lifeloom.app.model.scenes import Found, Framing, Scene, Selected, View
from lifeloom.app.model.selection import Piece, Place, room_for
from lifeloom.app.model.tools import LONGEST_SIDE, Tool
from lifeloom.app.model.workspace import Workspace
from lifeloom.cells import Box, Viewport
from lifeloom.jit import Array
from lifeloom.model import folding
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import setting_of
from lifeloom.model.surface import DEAD_EDGES
from lifeloom.render.camera import Camera
from lifeloom.render.palette import ACCENT, BACKGROUND
from lifeloom.render.pixels import enlarged, squares_of
from lifeloom.render.trails import Colouring, Trails

Value = TypeVar("Value")

_EMPTY_VIEW = Box(-32, -20, 64, 40)
_FITTED_MARGIN = 0.03
_FIGURE_SHARE = 0.03
"""The part of the time that a costly figure may take while generations pass."""
_CHEAP_SECONDS = 0.002


class _Occasional(Generic[Value]):
    """A figure that is worked out again when its subject changes; but, if it is costly, not too often."""

    def __init__(self, measure: Callable[[], Value]) -> None:
        self._measure, self._due = measure, 0.0
        self._known: tuple[object, int, Value] | None = None

    def get(self, subject: object, generation: int, moving: bool) -> Value:
        known, start = self._known, time.monotonic()
        fresh = known and (known[1] == generation or (moving and start < self._due))
        if not (known and fresh and known[0] == subject):
            known = self._known = subject, generation, self._measure()
            cost = time.monotonic() - start
            self._due = start + (cost / _FIGURE_SHARE if cost > _CHEAP_SECONDS else 0)
        return known[2]


class Projector:
    """Makes each scene of a workspace, from what it remembers of the one before."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._afterglow = Trails(Colouring.STATE, False, 0)
        self._glowing: object = None
        self._last: Scene | None = None
        self._live_box = _Occasional(lambda: workspace.world.bounding_box)
        self._selected = _Occasional(self._count_selected)

    def scene(self, view: View, after_job: int = 0, moving: bool = False) -> Scene:
        """The present generation. While it is `moving`, costly figures may be a little behind."""
        workspace, world = self._workspace, self._workspace.world
        population, generation = workspace.note_population(), world.generation
        camera, style = self._aimed(view.framing, moving), view.appearance
        viewport = camera.viewport
        squares = squares_of(world, viewport)
        is_blank = not (squares.any() or workspace.drag)
        if self._glowing != (glowing := (style.colouring, style.trails, workspace.opening)):
            self._afterglow = Trails(style.colouring, style.trails, workspace.first)
            self._glowing = glowing
        palette = self._afterglow.apply(squares, viewport, world)
        if finds := self._finds(population):
            _highlight(squares, viewport, finds.cells)
        outline = self._show_afloat(squares, viewport, view.pointer)
        hand = workspace.hand
        self._last = Scene(
            view=view,
            after_job=after_job,
            camera=camera,
            pixels=enlarged(squares, camera, world.surface, None if style.grid else False, True),
            palette=palette,
            outlines=tuple(folding.boxes(outline, world.surface)) if outline else (),
            is_blank=is_blank,
            setting=setting_of(world),
            about=world.about,
            revision=workspace.revision,
            opening=workspace.opening,
            generation=generation,
            start=workspace.start,
            first=workspace.first,
            population=population,
            populations=tuple(count for _, count in workspace.populations),
            selected=self._selected.get(
                (workspace.revision, workspace.selection), generation, moving
            ),
            held=hand.box if hand else None,
            found=Found(finds.name, finds.matches.total) if finds else None,
            path=workspace.path,
            modified=workspace.modified,
            can_undo=bool(workspace.undo_stack.past),
            can_redo=bool(workspace.undo_stack.future),
        )
        return self._last

    def _aimed(self, framing: Framing, moving: bool) -> Camera:
        """The camera follows as generations pass, but not edits: it keeps still under the pencil."""
        workspace, last, world = self._workspace, self._last, self._workspace.world
        is_reset = last and framing.follow and last.generation > world.generation == workspace.start
        goes_on = last and last.view.framing is framing and not is_reset
        camera = last.camera if last and goes_on else framing.camera
        if framing.fit and not goes_on:
            box = world.extent
            box = box if box and box.area else (box or _EMPTY_VIEW).union(Box(0, 0, 1, 1))
            return camera.fitted(box, _FITTED_MARGIN, framing.fit)
        is_still = last and (last.generation, last.camera) == (world.generation, camera)
        if not framing.follow or (is_still and last and last.view.framing.follow):
            return camera
        if (whole := world.surface.box) and camera.box.overlap(whole) == whole:
            return camera
        box = self._live_box.get(workspace.revision, world.generation, moving)
        return camera.following(box) if box else camera

    def _count_selected(self) -> Selected | None:
        layer = edits.lifted(self._workspace)
        return Selected(layer.piece.box, layer.piece.cells.content.population) if layer else None

    def _finds(self, population: int) -> Highlights | None:
        workspace, finds = self._workspace, self._workspace.finds
        if finds and finds.stamp != (workspace.revision, workspace.world.generation):
            workspace.finds, world = None, workspace.world
            if population <= KEPT_UP and setting_of(world) == finds.cells.setting:
                workspace.finds = Highlights.of(
                    finds.name, finds.needle, as_pattern_data(world), workspace.revision
                )
        return workspace.finds

    def _show_afloat(self, squares: Array, viewport: Viewport, pointer: Place) -> Box | None:
        """Paint the cells that are not yet in the world, and give the box that is to be outlined."""
        workspace, drag = self._workspace, self._workspace.drag
        if workspace.hand:
            return self._show_piece(squares, viewport, workspace.hand, pointer)
        if drag and drag.carried and any(drag.offset):
            return self._show_piece(squares, viewport, drag.carried, drag.offset)
        sketching = drag and drag.kit.tool in (Tool.LINE, Tool.RECTANGLE)
        if drag and sketching and max(drag.box.width, drag.box.height) <= LONGEST_SIDE:
            _highlight(squares, viewport, drag.shape(setting_of(workspace.world)))
        return workspace.selection.box if workspace.selection else None

    def _show_piece(self, squares: Array, viewport: Viewport, piece: Piece, offset: Place) -> Box:
        surface, box = self._workspace.world.surface, piece.box.moved(*offset)
        wraps = surface.kind != DEAD_EDGES and surface.part_of(box) != box
        if wraps and room_for(box, surface) == box:
            _highlight(squares, viewport, piece.moved(*offset).folded(surface))
        else:  # it is the viewport that is moved, as the cells may be a huge tree
            dx, dy = (each >> viewport.level << viewport.level for each in offset)
            _highlight(
                squares, replace(viewport, x=viewport.x - dx, y=viewport.y - dy), piece.cells
            )
        return room_for(box, surface)


def _highlight(squares: Array, viewport: Viewport, cells: PatternData) -> None:
    squares[squares_of(cells, viewport) != BACKGROUND] = ACCENT
