"""Drawing random isotropic rules, and giving those in which a pattern has a new speed or period."""

from dataclasses import replace
from itertools import compress, count
from typing import Unpack

import numpy as np

from lifeloom.api.grid import Grid
from lifeloom.api.pattern import Pattern
from lifeloom.api.queries import as_pattern_data
from lifeloom.api.world import World
from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.model.pattern_data import About
from lifeloom.rules import isotropic
from lifeloom.rules.neighbourhoods import as_flags
from lifeloom.rules.public import Rule, rule_range
from lifeloom.runtime.threads import useful_threads
from lifeloom.search.arguments import given_on_plane
from lifeloom.search.budget import Budget, Results, SearchOptions
from lifeloom.search.cell_lists import new_cell_list
from lifeloom.search.errors import verify
from lifeloom.search.periods import shorter_cycles
from lifeloom.search.rule_space.loops import STRIDE, Trial, try_rules

GROWTH = 20
"""A rule is dropped once the pattern's bounding box has grown by more than this, in width or in height."""
LONGEST_SIDE = 200
"""The most cells along a side of the pattern's bounding box. With `GROWTH` and a border, it fits `STRIDE`."""
MOST_GENERATIONS = 10_000
"""The longest period that can be searched for."""

_CELLS_PER_TASK = 50_000_000
"""One task has as many rules as would step this many cells, if the pattern filled its bounds throughout."""
_MOST_RULES_PER_TASK = 1_000
_TASKS_PER_THREAD = 4
_BYTES_PER_THREAD = 3 << 20


def rules(
    pattern: Pattern | World | Grid,
    between: tuple[str | Rule, str | Rule] | None = None,
    generations: int = 100,
    **options: Unpack[SearchOptions],
) -> Results:
    """Return an iterator of `pattern` under random isotropic rules that make it a spaceship or oscillator.

    The pattern itself comes back, within `generations` generations. Each combination of a period and a
    speed is given once, and the result's comment states it. Only the live cells of `pattern` are used.

    The rules are drawn as `Rule.random(between)` draws them. They are a sample, so the iterator never ends
    by itself: give a `timeout`, or stop asking. The same `seed` gives the same results in the same order.
    """
    pattern = given_on_plane(pattern, "the pattern")
    box = pattern.bounding_box
    assert box is not None
    whole_number(max(box.width, box.height), "the pattern's longest side", most=LONGEST_SIDE)
    generations = whole_number(generations, "the number of generations", 1, MOST_GENERATIONS)
    low, high, grid = rule_range(between)
    if low & isotropic.transitions(grid)[f"B0{grid}"]:
        raise CustomLifeException(
            "every rule in this range has B0, which fills all empty space; "
            "take B0 out of the first rule"
        )
    budget = Budget(options)
    budget.check_fits(_BYTES_PER_THREAD)
    return budget.timed(_search(pattern, (low, high, grid), generations, budget))


def _search(
    pattern: Pattern, between: tuple[int, int, str], generations: int, budget: Budget
) -> Results:
    low, high, grid = between
    transitions = isotropic.transitions(grid)
    required = np.array([bool(each & low) for each in transitions.values()], np.uint8)
    allowed = np.array([bool(each & high) for each in transitions.values()], np.uint8)
    allowed[list(transitions).index(f"B0{grid}")] = 0
    assert pattern.bounding_box is not None
    left, top, _, _ = pattern.bounding_box
    positions = pattern.shift(-left, -top).cells()
    trial = _trial(positions, list(transitions.values()), generations)
    most_cells = trial.widest * trial.tallest * generations
    per_task = min(max(_CELLS_PER_TASK // most_cells, 1), _MOST_RULES_PER_TASK)
    threads = useful_threads(budget.threads, budget.memory // _BYTES_PER_THREAD)
    area = len(trial.is_live)
    cell_lists = [new_cell_list(area, area + 1) for _ in range(threads)]

    def run(thread: int, rules: Array) -> Array:
        cycles = np.empty((len(rules), 3), np.int64)
        try_rules(trial, cell_lists[thread], np.empty(512, np.uint8), rules, cycles)
        return cycles

    def sample(thread: int, task: int) -> list[tuple[Array, list[int]]]:
        """Return each of a task's random rules in which the pattern comes back, with its cycle."""
        generator = np.random.default_rng([task, budget.seed < 0, abs(budget.seed)])
        coins = generator.integers(0, 256, (per_task, len(transitions)), np.uint8) & 1
        rules = required | allowed & coins
        cycles = run(thread, rules)
        # Most of the cycles are repeats, which are quicker to drop here than one at a time.
        _, firsts = np.unique(cycles, axis=0, return_index=True)
        return [(rules[each], cycles[each].tolist()) for each in sorted(firsts) if cycles[each, 0]]

    with budget.paused():  # This call compiles the loop.
        run(0, np.empty((0, len(transitions)), np.uint8))
    seen = {(1, (0, 0))}  # This period and speed are those of a still life, which is no result.
    per_round = threads * _TASKS_PER_THREAD
    for first_task in count(0, per_round):
        samples = budget.map(sample, range(first_task, first_task + per_round), threads)
        budget.message = f"{(first_task + per_round) * per_task:,} random rules drawn"
        for flags, (period, dx, dy) in (each for found in samples for each in found):
            speed = period, isotropic.speed_components(dx, dy, hexagonal=grid == "H")
            if speed not in seen:
                budget.poll()
                seen.add(speed)
                rule = Rule.from_transitions(compress(transitions, flags))
                result = Pattern.from_cells(positions, rule=rule).shift(left, top)
                yield _verified(result, period, dx, dy)


def _trial(positions: Array, transitions: list[int], generations: int) -> Trial:
    """Return what the compiled loop needs to know of `(x, y)` rows whose bounding box starts at (0, 0)."""
    widest, tallest = (positions.max(axis=0) + 1 + GROWTH).tolist()
    cells = (positions + 1) @ (1, STRIDE)
    is_live = np.zeros((tallest + 2) * STRIDE, np.uint8)
    is_live[cells] = 1
    noise = np.random.default_rng(0).integers(1, 2**46, len(is_live))
    indices = np.argmax([as_flags(each) for each in transitions], axis=0).astype(np.uint8)
    return Trial(cells, is_live, noise, indices, widest, tallest, generations)


def _verified(pattern: Pattern, period: int, dx: int, dy: int) -> Pattern:
    """Return a pattern with a comment that states its cycle, once an engine has stepped it through that."""
    verify(pattern.after(period) == pattern.shift(dx, dy))
    for shorter, x, y in shorter_cycles(period, dx, dy):
        verify(pattern.after(shorter) != pattern.shift(x, y))
    if dx or dy:
        comment = f"A spaceship of period {period} and displacement ({dx}, {dy})"
    else:
        comment = f"An oscillator of period {period}"
    return Pattern(replace(as_pattern_data(pattern), about=About(comments=(comment,))))
