"""What a press, a drag and a release of the left button do to a workspace."""

from dataclasses import replace

from lifeloom.api.pattern import Pattern
from lifeloom.app.model import edits
from lifeloom.app.model.selection import Place, Selection
from lifeloom.app.model.tools import Drag, Kit, Tool
from lifeloom.app.model.workspace import Workspace
from lifeloom.cells import Box
from lifeloom.model import folding
from lifeloom.model.setting import setting_of
from lifeloom.model.surface import Surface


def press(workspace: Workspace, kit: Kit, place: Place) -> None:
    """Put down what is in hand, or else begin to use the tool.

    The pencil empties cells if it starts on one that has its state.
    """
    world, selection = workspace.world, workspace.selection
    workspace.drag = None
    if workspace.hand:
        edits.put_down(workspace, place, kit.mode)
        return
    begun = Drag(kit, place, place, workspace.revision)
    if kit.tool == Tool.SELECT:
        layer = selection and holds(selection.box, world.surface, place) and edits.lifted(workspace)
        if layer:
            begun = replace(begun, carried=layer.piece)
        else:
            workspace.selection = None
    elif kit.tool == Tool.DRAW:
        if holds(begun.box, world.surface, place) and world.state(*place) == kit.state:
            begun = replace(begun, kit=replace(kit, state=0))
        _draw(workspace, begun)
    workspace.drag = begun


def drag(workspace: Workspace, place: Place, shift: bool = False) -> None:
    """Go on to another cell."""
    if not (before := workspace.drag):
        return
    now = workspace.drag = replace(before, end=place, shift=shift)
    if now.kit.tool == Tool.DRAW:
        _draw(workspace, replace(now, start=before.end))
    elif now.kit.tool == Tool.SELECT and not now.carried:
        box = workspace.world.surface.part_of(now.box)
        workspace.selection = Selection(box) if box.area else None


def release(workspace: Workspace) -> None:
    """Finish a line or a rectangle, or put the selection where it has been dragged."""
    ended, workspace.drag = workspace.drag, None
    if ended and ended.carried and any(ended.offset):
        edits.move(workspace, *ended.offset)
    elif ended and ended.kit.tool in (Tool.LINE, Tool.RECTANGLE):
        _draw(workspace, ended)


def holds(box: Box, surface: Surface, place: Place) -> bool:
    """Whether a cell of a world lies under a box."""
    return any(part.overlap(Box(*place, 1, 1)).area for part in folding.boxes(box, surface))


def _draw(workspace: Workspace, stroke: Drag) -> None:
    """All that one drag draws is one step of undo."""
    shape = stroke.shape(setting_of(workspace.world))
    if shape.content.extent:
        with workspace.editing(continued=workspace.revision != stroke.revision) as world:
            if not stroke.kit.state or setting_of(world).rule.has_marks:
                world.clear(Pattern(shape))
            if stroke.kit.state:
                world.paste(Pattern(shape))
