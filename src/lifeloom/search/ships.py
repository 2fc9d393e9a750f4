"""The search for spaceships: by a SAT solver in a box, or row by row when there is no height."""

from typing import Unpack

from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.rules.public import Rule
from lifeloom.runtime.files import PathLike
from lifeloom.search.arguments import given_pair
from lifeloom.search.budget import Budget, Results, SearchOptions
from lifeloom.search.sat.periodic import search_in_box
from lifeloom.search.space import Space
from lifeloom.search.symmetry import group_named, keeps_vector


def spaceships(
    period: int,
    displacement: tuple[int, int],
    width: int,
    height: int | None = None,
    symmetry: str = "C1",
    *,
    rule: str | Rule = "B3/S23",
    checkpoint: PathLike | None = None,
    **options: Unpack[SearchOptions],
) -> Results:
    """Return an iterator of the spaceships that move by `displacement` in `period` generations.

    They have no shorter period. Generations 0 to `period - 1` all fit one box of `width` x `height`, whose
    top left cell is (0, 0), and have the `symmetry` about its centre.

    Without a `height`, the ships move along y and may have any length. Many ships can be made longer
    without end, so that iterator may never end once it has given a ship.
    Such a search is saved in the file `checkpoint`, and resumes from that file if it exists.
    """
    dx, dy = given_pair(displacement, "the displacement", "a pair (dx, dy)")
    dx, dy = whole_number(dx, "dx"), whole_number(dy, "dy")
    if dx == dy == 0:
        raise CustomLifeException("a spaceship has to move; for (0, 0), search for oscillators")
    if not all(keeps_vector(each, dx, dy) for each in group_named(symmetry)):
        raise CustomLifeException(
            f"the symmetry {symmetry} does not keep the direction ({dx}, {dy}); "
            "the only symmetry that this search can give a spaceship is a mirror along its path"
        )
    budget = Budget(options)
    space = Space.plane(rule)
    if height is None:
        # Only this search needs the compiled loops that are imported here.
        from lifeloom.search.rows.running import search_by_rows

        return search_by_rows(period, (dx, dy), width, symmetry, space, budget, checkpoint)
    if checkpoint is not None:
        raise CustomLifeException(
            "only a search without a height can be saved in a checkpoint; "
            "leave out the height or the checkpoint"
        )
    return search_in_box(period, (dx, dy), width, height, symmetry, space, budget)
