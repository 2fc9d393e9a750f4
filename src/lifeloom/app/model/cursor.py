"""What the keyboard cursor does to a workspace, in terms of the mouse's gestures.

Enter stands for the mouse button. With the pencil it is a whole click. With the other tools, one
Enter presses the button and the next releases it, so that no key has to be held down.
"""

from lifeloom.app.model import edits, gestures
from lifeloom.app.model.selection import Position
from lifeloom.app.model.tools import Tool, ToolOptions
from lifeloom.app.model.workspace import Workspace


def enter(workspace: Workspace, options: ToolOptions, cell: Position, shift: bool) -> None:
    """Click a cell, or start or end a drag there. `shift` says whether the Shift key is held."""
    _drop_outdated_drag(workspace, options)
    if workspace.drag:
        gestures.drag(workspace, cell, shift)
        gestures.release(workspace)
    else:
        gestures.press(workspace, options, cell)
        if options.tool in (Tool.DRAW, Tool.MOVE):
            gestures.release(workspace)


def move(workspace: Workspace, options: ToolOptions, cell: Position) -> None:
    """Continue any drag to a cell."""
    _drop_outdated_drag(workspace, options)
    gestures.drag(workspace, cell)


def cancel(workspace: Workspace) -> None:
    """Give up any drag, without drawing or moving anything."""
    workspace.drag = None


def escape(workspace: Workspace) -> bool:
    """End the drag, or else the paste, selection or highlights. Return whether there was none."""
    if workspace.drag:
        cancel(workspace)
    elif workspace.floating or workspace.selection or workspace.highlights:
        edits.dismiss(workspace)
    else:
        return True
    return False


def _drop_outdated_drag(workspace: Workspace, options: ToolOptions) -> None:
    """Give up a drag if the user has edited, changed the tool or begun a paste since it began."""
    drag = workspace.drag
    if drag and (
        drag.revision != workspace.revision or drag.options != options or workspace.floating
    ):
        cancel(workspace)
