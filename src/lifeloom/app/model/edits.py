"""The editing commands. Each is a few operations of the pattern algebra, and one step of undo."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from functools import partial

from lifeloom.api.pattern import Pattern, simplified
from lifeloom.api.queries import as_pattern_data
from lifeloom.api.world import World
from lifeloom.app.model.selection import (
    Layer,
    Mode,
    Piece,
    Place,
    Selection,
    ageless,
    covered,
    middle_of,
    room_for,
)
from lifeloom.app.model.wording import size_of, title_of
from lifeloom.app.model.workspace import Workspace
from lifeloom.cells import Blocks, Box
from lifeloom.cells.geometry import Symmetry
from lifeloom.errors import CustomLifeException
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting, setting_of
from lifeloom.model.surface import SPHERE, Surface
from lifeloom.rules import LifeLike, Rule


class Remedy(Enum):
    """What to do about cells that do not fit."""

    ENLARGE = auto()
    CROP = auto()


class DoesNotFit(CustomLifeException):
    """An edit that would lose cells at the world's edges. It can be tried again with a remedy."""

    def __init__(
        self, extent: Box, surface: Surface, again: Callable[[Remedy], None], revision: int
    ) -> None:
        where = "there, in" if middle_of(extent, surface) == extent else "in"
        super().__init__(
            f"a pattern of {size_of(extent)} cells does not fit {where} the {title_of(surface)}"
        )
        self._again, self._revision = again, revision

    def retry(self, workspace: Workspace, remedy: Remedy) -> None:
        """Make the edit after all, unless another has come between."""
        if workspace.revision == self._revision:
            self._again(remedy)


# The selection


def select_all(workspace: Workspace) -> None:
    """Select a finite world, or all its cells."""
    box = workspace.world.extent
    workspace.selection = Selection(box) if box and box.area else None


def lifted(workspace: Workspace) -> Layer | None:
    """The selected cells, if there is a selection."""
    selection = workspace.selection
    return selection.lifted(as_pattern_data(workspace.world)) if selection else None


def copy(workspace: Workspace, cut: bool = False) -> str:
    """The selected cells as RLE; or as macrocell, if they are a tree. Empty if there is no selection."""
    if not (layer := lifted(workspace)):
        return ""
    cells = simplified(layer.piece.cells)
    cells = replace(cells, generation=cells.generation % len(cells.setting.phases))
    format_name = "rle" if isinstance(cells.content, Blocks) else "mc"
    workspace.copied = Pattern(cells).dumps(format_name, cells_only=True)
    if cut:
        clear(workspace)
    return workspace.copied


def clear(workspace: Workspace) -> None:
    """Empty the selection."""
    if layer := lifted(workspace):
        with workspace.editing() as world:
            rewrite(world, layer.result, layer.beneath)
            workspace.selection = Selection(layer.piece.box)


def clear_outside(workspace: Workspace) -> None:
    """Empty all but the selection's box."""
    if workspace.selection:
        present = as_pattern_data(workspace.world)
        with workspace.editing():
            inside = Pattern(present) & Pattern(covered(present, workspace.selection.box))
            workspace.restart(replace(as_pattern_data(inside), about=present.about))


def shrink(workspace: Workspace) -> None:
    """Select just the box around the selected cells."""
    if layer := lifted(workspace):
        piece = layer.piece.shrunk()
        parts = (covered(each, piece.box) for each in (layer.beneath, layer.result))
        workspace.selection = Selection(piece.box, Layer(piece, *parts))


def move(workspace: Workspace, dx: int, dy: int) -> None:
    """Move the selected cells."""
    _change(workspace, lambda piece: piece.moved(dx, dy))


def turn(workspace: Workspace, symmetry: Symmetry) -> None:
    """Rotate or flip what is in hand, or else the selected cells."""
    if workspace.hand:
        workspace.hand = workspace.hand.turned(symmetry)
    else:
        _change(workspace, lambda piece: piece.turned(symmetry))


def advance(workspace: Workspace, generations: int = 1) -> None:
    """Run what is in hand, or else the selected cells, while the rest of the world stands still."""
    if workspace.hand:
        workspace.hand = workspace.hand.advanced(generations, workspace.poll).shrunk()
    else:
        _change(workspace, lambda piece: piece.advanced(generations, workspace.poll))


def fillable(selected: Box | None, middle: Box, surface: Surface) -> Box:
    """What a random fill is for: the selection, or else a finite world, or else a box in mid-view."""
    return room_for(selected, surface) if selected else surface.frame(middle) or middle


def fill(
    workspace: Workspace, box: Box, density: float | None, count: int | None, seed: int | None
) -> None:
    """Replace a region with random cells."""
    soup = World.random((box.width, box.height), density, count=count, seed=seed, size=None)
    cells = as_pattern_data(soup).moved(box.x, box.y).under(ageless(setting_of(workspace.world)))
    with workspace.editing() as world:
        rewrite(
            world, covered(as_pattern_data(world), box), Piece(box, cells).folded(world.surface)
        )


def _change(workspace: Workspace, change: Callable[[Piece], Piece]) -> None:
    if layer := lifted(workspace):
        _lay(workspace, change(layer.piece), layer)


# The hand


def pick_up(workspace: Workspace, pattern: PatternData) -> None:
    """Take a pattern in hand."""
    workspace.hand = Piece.centred(pattern)


def put_down(workspace: Workspace, place: Place, mode: Mode) -> None:
    """Paste what is in hand, with its centre at a place. It becomes the selection."""
    if hand := workspace.hand:
        cells = hand.cells.under(ageless(setting_of(workspace.world)))
        _lay(workspace, Piece(hand.box, cells, mode).moved(*place), None)


def empty_hand(workspace: Workspace) -> None:
    """Drop what is in hand."""
    workspace.hand = None


def let_go(workspace: Workspace) -> None:
    """Drop what is in hand; or else the selection; or else what was found."""
    if workspace.hand:
        empty_hand(workspace)
    elif workspace.selection:
        workspace.selection = workspace.drag = None
    else:
        workspace.finds = None


def _lay(
    workspace: Workspace, piece: Piece, replaced: Layer | None, remedy: Remedy | None = None
) -> None:
    """Put a piece in the world and select it, in place of a layer that is taken up."""
    surface, extent = workspace.world.surface, piece.shrunk().box
    if not (remedy or piece.fits(surface)):
        again = partial(_lay, workspace, piece, replaced)
        raise DoesNotFit(extent, surface, again, workspace.revision)
    with workspace.editing() as world:
        if replaced:
            rewrite(world, replaced.result, replaced.beneath)
        if remedy is Remedy.CROP:
            piece = piece.cropped(room_for(extent, surface))
        elif remedy:
            surface, shift = _enlarged(surface, extent.union(surface.frame(extent) or extent))
            setting = replace(setting_of(world), surface=surface)
            workspace.restart(as_pattern_data(world).moved(*shift).under(setting))
            piece = replace(piece, cells=piece.cells.under(ageless(setting))).moved(*shift)
        piece = piece.onto(surface)
        beneath = covered(as_pattern_data(workspace.world), piece.box)
        result = piece.mode.combined(beneath, piece.folded(surface))
        rewrite(workspace.world, beneath, result)
        workspace.hand = None
        selection = Selection(piece.box, Layer(piece, beneath, result))
        workspace.selection = selection if room_for(piece.box, surface).area else None


def rewrite(world: World, old: PatternData, new: PatternData) -> None:
    """Put some cells in place of others. One that stays alive keeps its age."""
    world.clear(Pattern(old) - Pattern(new) if world.max_age else Pattern(old))
    world.paste(Pattern(new))


# The setting


def reconfigure(workspace: Workspace, setting: Setting, remedy: Remedy | None = None) -> None:
    """Change the world's edges, size, rule or aging. Cells that new edges would cut are centred."""
    pattern, surface = as_pattern_data(workspace.world), setting.surface
    resized = surface.size != pattern.size
    if (extent := pattern.content.extent) and resized:
        if remedy is Remedy.CROP:
            extent = middle_of(extent, surface)
            pattern = replace(as_pattern_data(Pattern(pattern).crop(extent)), about=pattern.about)
        elif remedy:
            surface, _ = _enlarged(surface, extent)
        elif middle_of(extent, surface) != extent:
            again = partial(reconfigure, workspace, setting)
            raise DoesNotFit(extent, surface, again, workspace.revision)
        if surface.part_of(extent) != extent or not pattern.size:
            pattern = pattern.moved(*surface.centring(extent))
    with workspace.editing():
        workspace.restart(pattern.under(replace(setting, surface=surface)))
        workspace.selection = None if resized else workspace.selection


def use_rule(workspace: Workspace, rule: Rule) -> None:
    """Change just the rule. Aging goes, unless the rule can have it."""
    world = workspace.world
    max_age = world.max_age if isinstance(rule, LifeLike) else None
    reconfigure(workspace, Setting(rule, world.surface, max_age))


def _enlarged(surface: Surface, box: Box) -> tuple[Surface, Place]:
    """A surface of the same kind with room for a box, and the shift that takes the box onto it."""
    width = surface.width and max(surface.width, box.width)
    height = surface.height and max(surface.height, box.height)
    size = max(width or 0, height or 0) if surface.kind == SPHERE else (width, height)
    return surface.resized(size), (-box.x if width else 0, -box.y if height else 0)
