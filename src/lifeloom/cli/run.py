"""`lifeloom run`: step a pattern, and print or save the result."""

import heapq
import re
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import groupby

from lifeloom import limits
from lifeloom.analysis.outcome.identify import Kind
from lifeloom.api.world import World
from lifeloom.cli.convert import SavingArguments, chosen_format, save
from lifeloom.cli.feedback import progress_bar, summary
from lifeloom.cli.outputs import check_output, rescuing
from lifeloom.cli.series import Printer, csv_printer, grid_printer, print_json_line
from lifeloom.cli.sources import WorldArguments, open_world
from lifeloom.cli.streams import print_notice
from lifeloom.errors import CustomLifeException
from lifeloom.formats.writing import fitted_to_format
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import setting_of
from lifeloom.render.plots import PopulationPlot, label_of
from lifeloom.render.stops import stops_of, visit

_PLACEHOLDER = re.compile(r"\{generation(?::0?([0-9]{1,2})d?)?\}")

Observer = tuple[int, Callable[[World], object]]
"""A stride, and a function to call with the world at the start, after each stride, and at the end."""


@dataclass(frozen=True)
class RunArguments(WorldArguments, SavingArguments):
    """The arguments of `lifeloom run`: what to run, how far, and what to show or save on the way."""

    source: str | None
    generations: int | None
    until_settled: bool
    output: str | None
    every: int | None
    json: bool
    csv: bool
    watch: bool
    fps: float
    plot: str | None

    @property
    def saves_a_series(self) -> bool:
        """Whether a separate file is saved for every Kth generation."""
        return bool(self.every and _PLACEHOLDER.search(self.output or ""))

    @property
    def prints_a_series(self) -> bool:
        """Whether generations are printed during the run, and not only at its end."""
        return self.csv or bool(self.every and self.output is None)


def main(arguments: RunArguments) -> None:
    """Run a world, and print or save the generations that the arguments ask for."""
    output = arguments.output
    _check_usage(arguments)
    watching = arguments.watch and sys.stderr.isatty()
    if arguments.watch and not watching:
        print_notice("lifeloom: note: there is no terminal to watch in")
    if (
        watching
        and arguments.generations is None
        and not (output or arguments.plot or arguments.until_settled)
    ):
        arguments = replace(arguments, generations=limits.GENERATION // 2)

    world = open_world(arguments, arguments.source)
    _check_outputs(world, arguments)
    try:
        _run(world, _generations_to_run(world, arguments), arguments, watching)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"at generation {world.generation:,}") from None

    if output is not None and not (arguments.json or arguments.csv):
        print_notice(summary(world))
    elif not arguments.prints_a_series:
        _printer(arguments)(world)


def _check_usage(arguments: RunArguments) -> None:
    """Exit with a usage message if the options contradict each other."""
    output = arguments.output
    if arguments.every and not (output is None or arguments.csv or arguments.saves_a_series):
        arguments.usage_error("--every needs a name for each file, as in -o 'gen-{generation}.xml'")
    if output == "-" and (arguments.json or arguments.csv):
        option = "--json" if arguments.json else "--csv"
        arguments.usage_error(f"{option} and -o - cannot both write to standard output")
    if output is None and (arguments.format or arguments.cells_only):
        arguments.usage_error("--format and --cells-only need -o (use -o - for standard output)")
    if arguments.watch and arguments.prints_a_series and sys.stdout.isatty():
        arguments.usage_error(
            "--watch fills the terminal, so redirect the printed output to a file with >"
        )


def _printer(arguments: RunArguments) -> Printer:
    """Return the function that prints a generation as CSV, as JSON or as a grid."""
    if arguments.csv:
        return csv_printer()
    return print_json_line if arguments.json else grid_printer()


def _check_outputs(world: World, arguments: RunArguments) -> None:
    """Raise an error now, and not after a long run, if a result could not be written."""
    if arguments.output is not None:
        fitted_to_format(
            PatternData(setting=setting_of(world)),
            chosen_format(arguments.output, arguments),
            arguments.cells_only,
        )
        check_output(_numbered_path(arguments.output, world.generation))
    if arguments.json or arguments.csv or arguments.output is None:
        check_output()
    if arguments.plot:
        PopulationPlot([world], 0, arguments.plot)


def _generations_to_run(world: World, arguments: RunArguments) -> int:
    """Return how many generations to run. For `--until-settled`, this works out the world's outcome."""
    asked = arguments.generations
    if not arguments.until_settled:
        return 1 if asked is None else asked
    with progress_bar("Looking ahead") as progress:
        outcome = world.outcome(asked, progress)
    if outcome.settled_at is None or outcome.kind == Kind.GROWING:
        raise CustomLifeException(
            f"the pattern does not settle; it is {outcome}. "
            "Use -g without --until-settled to run it anyway"
        )
    print_notice(str(outcome))
    return outcome.settled_at - world.generation


def _run(world: World, generations: int, arguments: RunArguments, watching: bool) -> None:
    """Step the world, printing, plotting and saving on the way, and then save the result."""

    def output(later: int = 0) -> str:
        return _numbered_path(arguments.output or "", world.generation + later)

    observers: list[Observer] = []
    if arguments.output is not None:
        check_output(output(generations))
    every = arguments.every or 1
    if arguments.saves_a_series:
        observers.append((every, lambda world: save(world, output(), arguments)))
    if arguments.prints_a_series:
        observers.append((every, _printer(arguments)))
    # A progress bar would be garbled by rows in the same terminal, or by the summaries of grids.
    prints_to_terminal = arguments.prints_a_series and (
        sys.stdout.isatty() or not (arguments.csv or arguments.json)
    )
    plot = PopulationPlot([world], generations, arguments.plot) if arguments.plot else None
    if plot:
        observers.append((plot.stride, plot.curve(label_of(world))))
    with rescuing(world, output), ExitStack() as stack:
        progress = (
            None if watching or prints_to_terminal else stack.enter_context(progress_bar("Running"))
        )
        if watching:
            from lifeloom.cli.watch import terminal_player

            observers.append((1, stack.enter_context(terminal_player(arguments.fps))))
        start = world.generation
        offsets = heapq.merge(
            [generations], *(stops_of(generations, stride) for stride, _ in observers)
        )
        for _ in visit(world, (offset for offset, _ in groupby(offsets)), generations, progress):
            done = world.generation - start
            for stride, action in observers:
                if done % stride == 0 or done == generations:
                    action(world)
        stack.close()  # The display ends first, as the result may go to the same terminal.
        if arguments.output is not None and not arguments.saves_a_series:
            save(world, output(), arguments)
            sys.stdout.flush()  # Writing a small result to `-` fails only here, and needs a rescue too.
    if plot:
        plot.finish()


def _numbered_path(template: str, generation: int) -> str:
    """Return a file name with each `{generation}` placeholder replaced by the generation."""
    return _PLACEHOLDER.sub(lambda match: str(generation).zfill(int(match[1] or 0)), template)
