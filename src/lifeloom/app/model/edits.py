"""The editing commands. Each is built from operations on `Pattern`, and is one step of undo."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from functools import partial

from lifeloom.api.pattern import Pattern, simplified
from lifeloom.api.queries import as_pattern_data
from lifeloom.api.world import World
from lifeloom.app.model.selection import (
    BoxedPattern,
    PasteMode,
    Placement,
    Position,
    Selection,
    cells_under,
    part_that_fits,
    shrunk_to_fit,
    without_aging,
)
from lifeloom.app.model.wording import size_text, surface_text
from lifeloom.app.model.workspace import Workspace
from lifeloom.cells import Blocks, Box
from lifeloom.cells.geometry import Symmetry
from lifeloom.cells.tilings import Tiling
from lifeloom.errors import CustomLifeException
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting, setting_of
from lifeloom.model.surface import SPHERE, Surface
from lifeloom.rules import BaseRule, LifeLike
from lifeloom.rules.looks import tiling_of


class Remedy(Enum):
    """The user's choice of what to do when a pattern does not fit the world."""

    ENLARGE = auto()
    CROP = auto()


class DoesNotFit(CustomLifeException):
    """An edit was refused, because it would lose cells at the world's edges. See `retry`."""

    def __init__(
        self, extent: Box, surface: Surface, try_again: Callable[[Remedy], None], revision: int
    ) -> None:
        where = "at that position in" if shrunk_to_fit(extent, surface) == extent else "in"
        super().__init__(
            f"a pattern of {size_text(extent)} cells does not fit {where} the {surface_text(surface)}"
        )
        self._try_again, self._revision = try_again, revision

    def retry(self, workspace: Workspace, remedy: Remedy) -> None:
        """Make the refused edit with a remedy, unless the workspace has been edited since."""
        if workspace.revision == self._revision:
            self._try_again(remedy)


def tiling_in(workspace: Workspace) -> Tiling:
    """Return the shape of the cells in a workspace's world."""
    return tiling_of(setting_of(workspace.world).rule)


# The selection


def select_all(workspace: Workspace) -> None:
    """Select the whole of a finite world, or the bounding box of an unbounded world's cells."""
    box = workspace.world.extent
    workspace.selection = Selection(box) if box and box.area else None


def selected_placement(workspace: Workspace) -> Placement | None:
    """Return the selected cells as they lie in the world, or None if there is no selection."""
    selection = workspace.selection
    return selection.placement_in(as_pattern_data(workspace.world)) if selection else None


def copy(workspace: Workspace, cut: bool = False) -> str:
    """Return the selected cells as RLE, or as macrocell if they are a HashLife tree.

    With `cut`, the cells are also cleared. If there is no selection, the text is empty.
    """
    if not (placement := selected_placement(workspace)):
        return ""
    cells = simplified(placement.boxed.pattern)
    cells = replace(cells, generation=cells.generation % len(cells.setting.phases))
    format_name = "rle" if isinstance(cells.cells, Blocks) else "mc"
    workspace.copied = Pattern(cells).dumps(format_name, cells_only=True)
    if cut:
        clear(workspace)
    return workspace.copied


def clear(workspace: Workspace) -> None:
    """Remove the selected cells from the world, and keep their box selected."""
    if placement := selected_placement(workspace):
        with workspace.editing() as world:
            _replace_cells(world, placement.result, placement.beneath)
            workspace.selection = Selection(placement.boxed.box)


def clear_outside(workspace: Workspace) -> None:
    """Remove every cell that is outside the selection's box."""
    if workspace.selection:
        present = as_pattern_data(workspace.world)
        with workspace.editing():
            inside = Pattern(present) & Pattern(cells_under(present, workspace.selection.box))
            workspace.replace_world(replace(as_pattern_data(inside), about=present.about))


def shrink(workspace: Workspace) -> None:
    """Shrink the selection to the bounding box of the selected cells."""
    if placement := selected_placement(workspace):
        boxed = placement.boxed.shrunk()
        parts = (cells_under(each, boxed.box) for each in (placement.beneath, placement.result))
        workspace.selection = Selection(boxed.box, Placement(boxed, *parts))


def move(workspace: Workspace, dx: int, dy: int) -> None:
    """Move the selected cells by (dx, dy), or twice as far if that would turn triangles over."""
    if not tiling_in(workspace).keeps_shapes(dx, dy):
        dx, dy = 2 * dx, 2 * dy
    _change_selection(workspace, lambda boxed: boxed.moved(dx, dy))


def turn(workspace: Workspace, symmetry: Symmetry) -> None:
    """Rotate or flip the floating pattern, or the selected cells if no pattern is floating."""
    tiling = tiling_in(workspace)
    if workspace.floating:
        workspace.floating = workspace.floating.turned(symmetry, tiling)
    else:
        _change_selection(workspace, lambda boxed: boxed.turned(symmetry, tiling))


def advance(workspace: Workspace) -> None:
    """Run only the floating pattern, or else only the selected cells, for one generation."""
    if workspace.floating:
        workspace.floating = workspace.floating.advanced(workspace.poll).shrunk()
    else:
        _change_selection(workspace, lambda boxed: boxed.advanced(workspace.poll))


def box_to_fill(selected: Box | None, default: Box, surface: Surface) -> Box:
    """Return the box for a random fill: the selection, or else a finite world, or else `default`."""
    return part_that_fits(selected, surface) if selected else surface.frame(default) or default


def fill(
    workspace: Workspace, box: Box, density: float | None, count: int | None, seed: int | None
) -> None:
    """Replace the cells in a box with random cells, given a density or a count of live cells."""
    soup = World.random((box.width, box.height), density, count=count, seed=seed, size=None)
    cells = (
        as_pattern_data(soup)
        .moved(box.x, box.y)
        .in_setting(without_aging(setting_of(workspace.world)))
    )
    with workspace.editing() as world:
        old = cells_under(as_pattern_data(world), box)
        _replace_cells(world, old, BoxedPattern(box, cells).folded(world.surface))


def _change_selection(workspace: Workspace, change: Callable[[BoxedPattern], BoxedPattern]) -> None:
    """Replace the selected cells, if there are any, with what `change` makes of them."""
    if placement := selected_placement(workspace):
        _place(workspace, change(placement.boxed), placement)


# Pasting. A pasted pattern floats under the pointer until the user puts it in the world.


def start_paste(workspace: Workspace, pattern: PatternData) -> None:
    """Start a paste: make a pattern float under the pointer, outside the world."""
    workspace.floating = BoxedPattern.centred(pattern, tiling_in(workspace))


def finish_paste(workspace: Workspace, position: Position, mode: PasteMode) -> None:
    """Paste the floating pattern into the world with its centre at `position`, and select it."""
    if floating := workspace.floating:
        cells = floating.pattern.in_setting(without_aging(setting_of(workspace.world)))
        position = tiling_in(workspace).nearest_move(*position)
        _place(workspace, BoxedPattern(floating.box, cells, mode).moved(*position), None)


def cancel_paste(workspace: Workspace) -> None:
    """Discard the floating pattern without pasting it."""
    workspace.floating = None


def dismiss(workspace: Workspace) -> None:
    """Dismiss the floating pattern, or else the selection, or else the highlights, as Esc does."""
    if workspace.floating:
        cancel_paste(workspace)
    elif workspace.selection:
        workspace.selection = workspace.drag = None
    else:
        workspace.highlights = None


def _place(
    workspace: Workspace,
    boxed: BoxedPattern,
    replaced: Placement | None,
    remedy: Remedy | None = None,
) -> None:
    """Put a pattern in the world and select it, after taking out the placement `replaced`.

    If the pattern does not fit and no `remedy` is given, this raises `DoesNotFit`.
    """
    surface = workspace.world.surface
    extent = boxed.shrunk().box
    if not (remedy or boxed.fits(surface)):
        try_again = partial(_place, workspace, boxed, replaced)
        raise DoesNotFit(extent, surface, try_again, workspace.revision)
    with workspace.editing() as world:
        if replaced:
            _replace_cells(world, replaced.result, replaced.beneath)
        if remedy is Remedy.CROP:
            boxed = boxed.cropped(part_that_fits(extent, surface))
        elif remedy:
            needed = extent.union(surface.frame(extent) or extent)
            surface, shift = _enlarged(surface, needed, tiling_in(workspace))
            setting = replace(setting_of(world), surface=surface)
            workspace.replace_world(as_pattern_data(world).moved(*shift).in_setting(setting))
            boxed = replace(boxed, pattern=boxed.pattern.in_setting(without_aging(setting))).moved(
                *shift
            )
        boxed = boxed.wrapped_onto(surface)
        beneath = cells_under(as_pattern_data(workspace.world), boxed.box)
        result = boxed.mode.combined(beneath, boxed.folded(surface))
        _replace_cells(workspace.world, beneath, result)
        workspace.floating = None
        selection = Selection(boxed.box, Placement(boxed, beneath, result))
        workspace.selection = selection if part_that_fits(boxed.box, surface).area else None


def _replace_cells(world: World, old: PatternData, new: PatternData) -> None:
    """Remove the `old` cells from a world and add the `new` cells. A cell in both keeps its age."""
    world.clear(Pattern(old) - Pattern(new) if world.max_age else Pattern(old))
    world.paste(Pattern(new))


# The world's setting: its rule, surface and aging


def reconfigure(workspace: Workspace, setting: Setting, remedy: Remedy | None = None) -> None:
    """Change the world's edges, size, rule or aging. A pattern that new edges would cut is centred."""
    pattern, surface = as_pattern_data(workspace.world), setting.surface
    resized, tiling = surface.size != pattern.size, tiling_of(setting.rule)
    if (extent := pattern.cells.extent) and resized:
        if remedy is Remedy.CROP:
            extent = shrunk_to_fit(extent, surface)
            pattern = replace(as_pattern_data(Pattern(pattern).crop(extent)), about=pattern.about)
        elif remedy:
            surface, _ = _enlarged(surface, extent, tiling)
        elif shrunk_to_fit(extent, surface) != extent:
            try_again = partial(reconfigure, workspace, setting)
            raise DoesNotFit(extent, surface, try_again, workspace.revision)
        if surface.part_of(extent) != extent or not pattern.size:
            pattern = pattern.moved(*_centring(surface, extent, tiling))
    with workspace.editing():
        workspace.replace_world(pattern.in_setting(replace(setting, surface=surface)))
        if resized:
            workspace.selection = None


def use_rule(workspace: Workspace, rule: BaseRule) -> None:
    """Change the world's rule. Aging is turned off unless the new rule supports it."""
    world = workspace.world
    max_age = world.max_age if isinstance(rule, LifeLike) else None
    reconfigure(workspace, Setting(rule, world.surface, max_age))


def _centring(surface: Surface, box: Box, tiling: Tiling) -> Position:
    """Return the move that takes a box to the middle of a surface, and keeps triangles the same way up."""
    x, y = surface.centring(box)
    for dx, dy in ((x, y), (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
        if tiling.keeps_shapes(dx, dy) and surface.part_of(box.moved(dx, dy)) == box.moved(dx, dy):
            return dx, dy
    raise CustomLifeException(
        f"these triangles would fit the {surface_text(surface)} only upside down; make it one cell wider"
    )


def _enlarged(surface: Surface, box: Box, tiling: Tiling) -> tuple[Surface, Position]:
    """Return a surface enlarged to hold a box, and the offset that moves the box onto the surface."""
    if not tiling.keeps_shapes(box.x if surface.width else 0, box.y if surface.height else 0):
        box = box.union(box.moved(-1, 0) if surface.width else box.moved(0, -1))
    # An unbounded direction stays unbounded.
    width = max(surface.width, box.width) if surface.width else surface.width
    height = max(surface.height, box.height) if surface.height else surface.height
    size = max(width or 0, height or 0) if surface.kind == SPHERE else (width, height)
    return surface.resized(size), (-box.x if width else 0, -box.y if height else 0)
