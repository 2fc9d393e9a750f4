"""The search for patterns that become a given pattern."""

from typing import Literal, Unpack

import numpy as np

from lifeloom.api.grid import Grid
from lifeloom.api.pattern import Pattern
from lifeloom.api.world import World
from lifeloom.cells import Box
from lifeloom.checks import generation_count, whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.search.arguments import given_pattern
from lifeloom.search.budget import Budget, Results, SearchOptions
from lifeloom.search.errors import verify
from lifeloom.search.sat.encoding import Encoder, formula_bytes
from lifeloom.search.sat.formula import FALSE, TRUE, Formula
from lifeloom.search.sat.process import check_installed
from lifeloom.search.sat.region import Region, coordinates, least_image
from lifeloom.search.sat.solutions import solutions
from lifeloom.search.space import Space
from lifeloom.search.symmetry import shape_key

_GUESS_FROM_POPULATION = 500
"""The search for a parent of this many cells starts from the guess that nothing has changed.

That takes about half the conflicts on a large soup. A small target starts from dead cells, as its parent
is then less like itself.
"""


def predecessors(
    target: Pattern | World | Grid,
    generations: int = 1,
    margin: int = 2,
    *,
    outside: Literal["dead", "any"] = "dead",
    smallest: bool = False,
    **options: Unpack[SearchOptions],
) -> Results:
    """Return an iterator of the patterns that become `target`, in place, after some generations.

    Every earlier generation lies within `margin` cells of the target's bounding box, or anywhere along a
    bounded side of its surface. With `smallest`, the patterns come in order of population.

    With `outside="any"`, only the cells in the target's bounding box have to match, and the margin is as
    large as can matter. If a search of one generation then finds nothing, the target is a Garden of Eden.
    """
    target = given_pattern(target, "the target")
    generations = generation_count(generations, "the number of generations", 1)
    margin = whole_number(margin, "the margin", 0)
    if outside not in ("dead", "any"):
        raise CustomLifeException(f'outside must be "dead" or "any", not {outside!r:.60}')
    budget = Budget(options)
    space = Space.of(target)
    target_box = target.bounding_box or target.surface.box
    if target_box is None:
        raise CustomLifeException(
            "the target is empty, so it has no box to search around",
            for_programs="; give it a size",
        )
    box = space.grown(target_box, generations if outside == "any" else margin)
    budget.check_fits(formula_bytes(space, space.grown(box, 1).area * generations))
    check_installed()
    matched_box = target_box if outside == "any" else None
    return budget.timed(_search(target, generations, space, box, matched_box, smallest, budget))


def _search(
    target: Pattern,
    generations: int,
    space: Space,
    box: Box,
    matched_box: Box | None,
    smallest: bool,
    budget: Budget,
) -> Results:
    """Yield the predecessors in `box` that match the target in `matched_box`, or else everywhere."""
    region = Region(space, box)
    goal = region.cells_of(target)
    matched = region.mask(matched_box or region.frame)
    formula = Formula()
    encoder = Encoder(formula, region, budget)

    # Going back from the target, only cells that can affect a matched cell need a variable.
    literals, relevant = np.where(goal, TRUE, FALSE), matched
    for _ in range(generations):
        earlier_relevant = region.influencing(relevant)
        earlier = encoder.cell_variables(earlier_relevant & region.inside)
        encoder.require_step(earlier, literals, relevant)
        literals, relevant = earlier, earlier_relevant
    if generations == 1 and not smallest and target.population >= _GUESS_FROM_POPULATION:
        encoder.guess_alive(literals[goal])

    symmetries = region.symmetries(goal, matched)

    def verified_key(cells: Array) -> bytes:
        later = cells
        for _ in range(generations):
            budget.poll()
            verify(matched_box is not None or not later[~region.inside].any())
            later = region.step(later)
        verify(np.array_equal(later[matched], goal[matched]))
        if matched_box or space.surface.size:
            return least_image(cells, symmetries)
        # On the plane, a hexagonal rule also has symmetries that are not those of the frame.
        return shape_key(coordinates(cells), space.symmetries)

    yield from solutions(formula, region, literals, budget, verified_key, smallest)
