"""The cells that a search in the window works on, and how a result takes their place in the world."""

from dataclasses import replace
from itertools import product

from lifeloom.api.pattern import Pattern
from lifeloom.api.queries import as_pattern_data
from lifeloom.app.model import edits
from lifeloom.app.model.selection import (
    BoxedPattern,
    Placement,
    Selection,
    cells_under,
    part_that_fits,
)
from lifeloom.app.model.widening import Bounds
from lifeloom.app.model.wording import size_text
from lifeloom.app.model.workspace import Workspace
from lifeloom.cells import Blocks, Box
from lifeloom.errors import CustomLifeException
from lifeloom.model import folding
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting

_MARGINS = [2, 4, 8]
"""The margins around the bounding box that every search tries, in cells."""
_NARROW_MARGINS = [0, 1]
"""The margins that a small target tries first. For a large target they only use up the time."""
SMALL_AREA = 40 * 40
"""The most cells in a box for which it is worth searching for a compact or a smallest result."""
MAX_AREA = 500 * 500
"""The most cells in the bounding box of a target, and in a finite world that is searched whole."""
_INTERACTION_DISTANCE = 2
"""The greatest distance between two cells that are in the neighbourhood of the same cell."""


class SearchTarget:
    """The selected live cells or, if nothing is selected, all the live cells of a world.

    A *result* is a pattern that a search found for the target. A result that was found on the plane
    may reach past the world's edges.
    """

    def __init__(self, workspace: Workspace) -> None:
        """Take the target from a workspace, or refuse a target that cannot be searched."""
        self._workspace = workspace
        self._world = world = as_pattern_data(workspace.world)
        if world.max_age:
            raise CustomLifeException(
                "a search cannot use aging; turn aging off in Edit > World settings"
            )
        self.is_selection = workspace.selection is not None
        self.cells = Pattern(world)
        """The target's cells, as they lie on the world's surface."""
        self._own_cells = self.cells
        """The target's cells, without any that the selection was moved onto."""
        self._unfolded: Pattern
        """The target's cells in one piece, even where they cross joined edges."""
        if placement := edits.selected_placement(workspace):
            result = Pattern(placement.result)
            self.cells = Pattern(placement.boxed.folded(world.surface)) & result
            self._own_cells = self.cells - Pattern(placement.beneath)
            seen = folding.seen_in(
                as_pattern_data(self.cells).cells, world.surface, placement.boxed.box
            )
            self._unfolded = Pattern(replace(world, cells=seen))
        else:
            self._unfolded = Pattern(_in_one_piece(world))
        self.is_whole_world = self._own_cells.population == world.cells.population
        """Whether the world has no live cells besides the target's."""
        if world.rule.fills_empty_space and not self.is_whole_world:
            raise CustomLifeException(
                f"the rule {world.rule} fills all empty space, so part of a world cannot be "
                "searched by itself"
            )

    def all_bounds(self) -> list[Bounds]:
        """Return the bounds to try, narrowest first, or refuse a target that is too large.

        The library searches the whole of a bounded side. So a target in a finite world is first
        tried alone on the plane, which is quicker and keeps the result near the target.
        """
        surface, rule = self._world.surface, self._world.rule
        box = self._unfolded.bounding_box
        assert box is not None
        frame = surface.frame(box) or box
        needed = frame if rule.fills_empty_space else box
        if needed.area > MAX_AREA:
            raise CustomLifeException(
                f"an area of {size_text(needed)} cells is too large to search, as the limit is "
                f"{MAX_AREA:,} cells; select a smaller part of the world"
            )
        margins = _NARROW_MARGINS + _MARGINS if box.area <= SMALL_AREA else _MARGINS
        bounds = []
        if not (surface.size and rule.fills_empty_space):
            alone = Pattern(replace(as_pattern_data(self._unfolded), setting=Setting(rule)))
            for margin in margins:
                affected = box.grown(margin + 1)
                is_clear_of_edges = surface.part_of(affected) == affected
                if is_clear_of_edges or affected.area < frame.area:
                    bounds.append(Bounds(alone, margin, affected.area, is_clear_of_edges))
        if surface.size and (frame.area <= MAX_AREA or not bounds):
            if surface.box:  # The margin makes no difference in a finite world.
                margins = [0]
            bounds += [Bounds(self.cells, margin, frame.area, True) for margin in margins]
        return bounds

    def cells_to_keep_dead(self, bounds: Bounds) -> Pattern:
        """Return the cells in some bounds where a new live cell could interact with other cells."""
        searched = as_pattern_data(bounds.target)
        box = searched.surface.part_of(searched.frame.grown(bounds.margin))
        others = as_pattern_data(self._neighbours(box)).cells
        others = folding.seen_in(others, self._world.surface, box.grown(_INTERACTION_DISTANCE))
        near = Pattern(replace(searched, cells=Blocks.empty()))
        offsets = range(-_INTERACTION_DISTANCE, _INTERACTION_DISTANCE + 1)
        for dx, dy in product(offsets, offsets):
            near |= Pattern(replace(searched, cells=others).moved(dx, dy)).crop(box)
        return near - bounds.target

    def steps_undisturbed(self, result: Pattern, expected: Pattern | None = None) -> bool:
        """Return whether a result, put in the target's place, becomes `expected` in one generation.

        By default the result must stay as it is. The other cells must step as they would alone.
        """
        boxed, surface = self._boxed(result), self._world.surface
        if not boxed.fits(surface):
            return False
        placed = Pattern(boxed.folded(surface))
        if expected is None:
            expected = placed
        if placed.after(1) != expected:
            return False
        others = self._neighbours(boxed.box)
        if not others:
            return True
        return not placed & others and (placed | others).after(1) == expected | others.after(1)

    def replace_with(self, result: Pattern, generation: int) -> None:
        """Put a result in the target's place and set the world's generation, as one step of undo.

        A selection grows to hold the result, and takes in none of the other cells in its new box.
        """
        workspace, surface = self._workspace, self._world.surface
        boxed = self._boxed(result)
        others = Pattern(self._world) - self._own_cells
        cells = as_pattern_data(others | Pattern(boxed.folded(surface))).cells
        edited = replace(self._world, cells=cells, generation=generation)
        with workspace.editing():
            workspace.replace_world(edited)
            if workspace.selection:
                box = workspace.selection.box.union(boxed.box)
                if part_that_fits(box, surface) != box:
                    box = boxed.box
                beneath = cells_under(as_pattern_data(others), box)
                placement = Placement(replace(boxed, box=box), beneath, cells_under(edited, box))
                workspace.selection = Selection(box, placement)

    def _neighbours(self, box: Box) -> Pattern:
        """Return the world's other live cells that could interact with cells in a box."""
        return Pattern(cells_under(self._world, box.grown(_INTERACTION_DISTANCE))) - self._own_cells

    def _boxed(self, result: Pattern) -> BoxedPattern:
        """Return a result in its bounding box, with the world's setting."""
        pattern = replace(as_pattern_data(result), setting=self._world.setting)
        return BoxedPattern(pattern.cells.extent or Box(0, 0, 0, 0), pattern)


def _in_one_piece(world: PatternData) -> PatternData:
    """Return a world's cells, seen across joined edges if that gives a smaller bounding box."""
    box, surface = world.cells.extent, world.surface
    if not (box and surface.size):
        return world
    best, least_area = world.cells, box.area
    for dx, dy in product({0, (surface.width or 0) // 2}, {0, (surface.height or 0) // 2}):
        seen = folding.seen_in(world.cells, surface, world.frame.moved(dx, dy))
        if seen.population == best.population and seen.extent and seen.extent.area < least_area:
            best, least_area = seen, seen.extent.area
    return replace(world, cells=best)
