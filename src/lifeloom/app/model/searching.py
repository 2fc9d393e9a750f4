"""The commands that search for cells: Step backwards and Stabilise selection.

Each command changes the world only if it finds a result, and then as one edit.
"""

from contextlib import closing
from dataclasses import dataclass
from functools import partial

from lifeloom import search
from lifeloom.api.pattern import Pattern
from lifeloom.api.queries import as_pattern_data
from lifeloom.app.model.search_target import SMALL_AREA, SearchTarget
from lifeloom.app.model.widening import Bounds, Failure, Results, WideningSearch
from lifeloom.app.model.workspace import Workspace
from lifeloom.text import counted

TIME_LIMIT = 30
"""The seconds after which a search gives up, unless the user asks for a longer search."""
_MAX_PERIOD = 120
"""The longest period for which a pattern is recognised as an oscillator or a spaceship."""
_SMALLEST_PREDECESSOR_SECONDS = 0.5
"""The time to spend on the smallest predecessor. It is short, as users step many times in a row."""
_SMALLEST_STILL_LIFE_SECONDS = 2.0
"""The time to spend on the smallest still life, for each margin that is tried."""


@dataclass(frozen=True)
class SearchReport:
    """The message that says how a search ended, and the reason if it has no result."""

    message: str
    failure: Failure | None = None


def step_backwards(workspace: Workspace, time_limit: float) -> SearchReport:
    """Replace the selected cells, or else the whole world, with a predecessor.

    The generation goes down by one if every live cell steps backwards, but never goes below 0.
    """
    widening = WideningSearch(workspace, time_limit)
    target = SearchTarget(workspace)
    subject = "the selection" if target.is_selection else "the world"
    if not target.cells.population:
        return SearchReport(f"There are no live cells in {subject} to step backwards.")

    found, bounds = _find_predecessor(widening, target)
    if found is Failure.ABSENT:
        if not target.is_whole_world:
            subject += ", taken alone,"
        return SearchReport(_no_predecessor_message(widening, bounds, subject), found)
    if isinstance(found, Failure):
        message = _inconclusive_message(found, "predecessor", time_limit)
        if workspace.world.generation > workspace.design_generation:
            message += " Run > Previous generation shows how this run got here."
        return SearchReport(message, found)

    generation = workspace.world.generation
    message = f"Found a predecessor of {subject}, with {counted(found.population, 'cell')}."
    if not target.is_whole_world:
        message += " The other cells and the generation are unchanged."
    elif generation == 0:
        message += " It is the new generation 0."
    else:
        generation -= 1
    target.replace_with(found, generation)
    return SearchReport(message)


def _find_predecessor(
    widening: WideningSearch, target: SearchTarget
) -> tuple[Pattern | Failure, Bounds]:
    """Return a predecessor, as tidy as time allows, or the reason for having none, with its bounds."""

    def find(bounds: Bounds, smallest: bool, options: search.SearchOptions) -> Results:
        results = search.predecessors(bounds.target, 1, bounds.margin, smallest=smallest, **options)
        with closing(results):
            # A still life is its own predecessor, but the user wants to see another.
            yield from (result for result in results if result != bounds.target)

    suits = partial(target.steps_undisturbed, expected=target.cells)
    all_bounds = target.all_bounds()
    narrowest = all_bounds[0]
    # This call starts no solver. It makes oscillators get the same refusals as other patterns.
    search.predecessors(narrowest.target).close()
    phase = _previous_phase(widening, narrowest.target)
    if phase and suits(phase):
        return phase, narrowest
    found, bounds = widening.first(find, all_bounds, suits)
    if isinstance(found, Pattern) and bounds.area <= SMALL_AREA:
        smallest = widening.attempt(
            find, bounds, suits, _SMALLEST_PREDECESSOR_SECONDS, smallest=True
        )
        if isinstance(smallest, Pattern) and smallest.population < found.population:
            found = smallest
    return found, bounds


def _previous_phase(widening: WideningSearch, pattern: Pattern) -> Pattern | None:
    """Return the phase before an oscillator's or spaceship's present phase, or None for other patterns.

    This is the best predecessor, because it can be stepped backwards for ever.
    """
    start, previous = as_pattern_data(pattern), pattern
    for _ in range(_MAX_PERIOD):
        widening.report_progress()
        later = previous.after(1)
        if later.population == pattern.population:
            box, later_box = pattern.bounding_box, later.bounding_box
            assert box and later_box
            dx, dy = box.x - later_box.x, box.y - later_box.y
            if as_pattern_data(later).moved(dx, dy) == start:
                phase = Pattern(as_pattern_data(previous).moved(dx, dy))
                return None if phase == pattern else phase
        previous = later
    return None


def _no_predecessor_message(widening: WideningSearch, bounds: Bounds, subject: str) -> str:
    """Return the message for a target with no predecessor in `bounds`, after testing for a Garden of Eden."""

    def find_with_any_surroundings(
        bounds: Bounds, smallest: bool, options: search.SearchOptions
    ) -> Results:
        return search.predecessors(bounds.target, outside="any", **options)

    if bounds.target.after(1) == bounds.target:
        return f"Proved: {subject} is a still life, and has no other predecessor {bounds}."
    if bounds.target.surface.box:
        return f"Proved: {subject} has no predecessor {bounds}, so here it is a Garden of Eden."
    parent = widening.attempt(
        find_with_any_surroundings, bounds, lambda _: True, widening.seconds_left
    )
    if parent is Failure.ABSENT:
        return f"Proved: {subject} is a Garden of Eden. It has no predecessor of any size."
    return f"Proved: {subject} has no predecessor {bounds}. A larger predecessor may exist."


def stabilise_selection(workspace: Workspace, time_limit: float) -> SearchReport:
    """Add cells in and around the selection, so that its live cells are part of a still life."""
    widening = WideningSearch(workspace, time_limit)
    target = SearchTarget(workspace)
    if not (target.is_selection and target.cells.population):
        return SearchReport("Select some live cells to stabilise.")

    def find(bounds: Bounds, smallest: bool, options: search.SearchOptions) -> Results:
        dead = target.cells_to_keep_dead(bounds)
        return search.completions(bounds.target, dead, bounds.margin, smallest, **options)

    all_bounds = target.all_bounds()
    if target.steps_undisturbed(target.cells):
        return SearchReport("The selected cells are already a still life.")
    found, bounds = widening.first(find, all_bounds, target.steps_undisturbed)
    if found is Failure.ABSENT:
        if not target.cells_to_keep_dead(bounds) or _has_no_completion_alone(widening, bounds):
            return SearchReport(
                f"Proved: no still life {bounds} holds all the selected cells. "
                "Stabilising only adds cells, so try erasing a few.",
                found,
            )
        found = Failure.OBSTRUCTED
    if isinstance(found, Failure):
        return SearchReport(_inconclusive_message(found, "still life", time_limit), found)

    # The next wider margin often allows a still life of fewer cells.
    for wider in all_bounds[all_bounds.index(bounds) :][:2]:
        if wider.area > SMALL_AREA:
            break
        smallest = widening.attempt(
            find, wider, target.steps_undisturbed, _SMALLEST_STILL_LIFE_SECONDS, smallest=True
        )
        if not isinstance(smallest, Pattern):
            break
        if smallest.population < found.population:
            found = smallest
    added = counted(found.population - target.cells.population, "cell")
    target.replace_with(found, workspace.world.generation)
    return SearchReport(
        f"Added {added} to make a still life of {counted(found.population, 'cell')}."
    )


def _has_no_completion_alone(widening: WideningSearch, bounds: Bounds) -> bool:
    """Return whether it is proved that a target has no still life in `bounds`, even with no neighbours."""

    def find(bounds: Bounds, smallest: bool, options: search.SearchOptions) -> Results:
        return search.completions(bounds.target, margin=bounds.margin, **options)

    return widening.attempt(find, bounds, lambda _: True, widening.seconds_left) is Failure.ABSENT


def _inconclusive_message(failure: Failure, sought: str, time_limit: float) -> str:
    """Return the message for a search that has neither found a result nor proved that there is none."""
    if failure is Failure.OBSTRUCTED:
        return (
            f"Found no {sought} that keeps clear of the other cells and the world's edges. "
            "Select the nearby cells too, or make more room."
        )
    if failure is Failure.OUT_OF_TIME:
        return f"Gave up after {time_limit:g} seconds. A {sought} may still exist."
    return (
        "Gave up because memory ran out or the solver's process ended. "
        f"A {sought} may still exist. Try a smaller selection."
    )
