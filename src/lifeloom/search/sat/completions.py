"""The search for still lifes that hold some given cells."""

from typing import Unpack

import numpy as np

from lifeloom.api.grid import Grid
from lifeloom.api.pattern import Pattern
from lifeloom.api.world import World
from lifeloom.cells import Box
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.search.arguments import given_pattern
from lifeloom.search.budget import Budget, Results, SearchOptions
from lifeloom.search.errors import verify
from lifeloom.search.sat.encoding import Encoder, formula_bytes
from lifeloom.search.sat.formula import Formula
from lifeloom.search.sat.process import check_installed
from lifeloom.search.sat.region import Region, least_image
from lifeloom.search.sat.solutions import solutions
from lifeloom.search.space import Space


def completions(
    alive: Pattern | World | Grid,
    dead: Pattern | World | Grid | None = None,
    margin: int = 4,
    smallest: bool = False,
    **options: Unpack[SearchOptions],
) -> Results:
    """Return an iterator of the still lifes that hold all the cells of `alive`, and none of `dead`.

    They lie within `margin` cells of the bounding box of `alive`, or anywhere along a bounded side of its
    surface. With `smallest`, they come in order of population.
    """
    alive = given_pattern(alive, "alive")
    dead = None if dead is None else given_pattern(dead, "dead")
    margin = whole_number(margin, "the margin", 0)
    budget = Budget(options)
    space = Space.of(alive)
    if alive.bounding_box is None:
        raise CustomLifeException("there is nothing to complete, as the pattern has no live cells")
    box = space.grown(alive.bounding_box, margin)
    budget.check_fits(formula_bytes(space, space.grown(box, 1).area))
    check_installed()
    return budget.timed(_search(alive, dead, space, box, smallest, budget))


def _search(
    alive: Pattern, dead: Pattern | None, space: Space, box: Box, smallest: bool, budget: Budget
) -> Results:
    region = Region(space, box)
    required = region.cells_of(alive)
    allowed = region.inside if dead is None else region.inside & ~region.cells_of(dead)
    formula = Formula()
    encoder = Encoder(formula, region, budget)
    literals = encoder.cell_variables(allowed)
    formula.add_each(literals[required])
    encoder.require_step(literals, literals)
    symmetries = region.symmetries(required, allowed)

    def verified_key(cells: Array) -> bytes:
        verify(np.array_equal(region.step(cells), cells))
        verify(not (required & ~cells).any() and not (cells & ~allowed).any())
        return least_image(cells, symmetries)

    yield from solutions(formula, region, literals, budget, verified_key, smallest)
