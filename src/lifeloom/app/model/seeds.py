"""The seeds of random cells, and the words that tell the user how to make those cells again."""

import secrets

from lifeloom.model.pattern_data import About
from lifeloom.text import counted

_SEEDS = 10**9
"""The number of different seeds. Nine digits are easy to copy, and fit in the title of a tab."""


def new_seed() -> int:
    """Return a seed for a user who has given none."""
    return secrets.randbelow(_SEEDS)


def about_random_world(
    area: tuple[int, int], density: float | None, count: int | None, seed: int
) -> About:
    """Return the name and notes of a world that `World.random` made from these arguments."""
    if count is None:
        amount = f"a density of {50 if density is None else 100 * density:.10g}%"
    else:
        amount = counted(count, "live cell")
    return About(
        f"Random world, seed {seed}",
        comments=(
            f"It began as {area[0]} x {area[1]} random cells, with {amount} and the seed {seed}.",
            "To make it again, enter the same size, random cells and seed in File > New world.",
        ),
    )
