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
from lifeloom.cli.series import Printer, csv_rows, grids, json_line
from lifeloom.cli.sources import WorldArguments, open_world
from lifeloom.cli.streams import tell
from lifeloom.errors import CustomLifeException
from lifeloom.formats.writing import fitted_to_format
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import setting_of
from lifeloom.render.plots import PopulationPlot, label_of
from lifeloom.render.stops import stops_of, visit

_PLACEHOLDER = re.compile(r"\{generation(?::0?([0-9]{1,2})d?)?\}")

Watcher = tuple[int, Callable[[World], object]]
"""Something to do at the start, after every so many generations, and at the end."""


@dataclass(frozen=True)
class Arguments(WorldArguments, SavingArguments):
    """What to run, how far, and what to show or save on the way."""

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
        """Whether there is a file for every so many generations."""
        return bool(self.every and _PLACEHOLDER.search(self.output or ""))

    @property
    def prints_a_series(self) -> bool:
        """Whether standard output gets more than the last generation."""
        return self.csv or bool(self.every and self.output is None)


def main(arguments: Arguments) -> None:
    """Run."""
    output = arguments.output
    _check_usage(arguments)
    watching = arguments.watch and sys.stderr.isatty()
    if arguments.watch and not watching:
        tell("lifeloom: note: there is no terminal to watch in")
    if (
        watching
        and arguments.generations is None
        and not (output or arguments.plot or arguments.until_settled)
    ):
        arguments = replace(arguments, generations=limits.GENERATION // 2)

    world = open_world(arguments, arguments.source)
    _check(world, arguments)
    try:
        _run(world, _generations(world, arguments), arguments, watching)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"at generation {world.generation:,}") from None

    if output is not None and not (arguments.json or arguments.csv):
        tell(summary(world))
    elif not arguments.prints_a_series:
        _printer(arguments)(world)


def _check_usage(arguments: Arguments) -> None:
    output = arguments.output
    if arguments.every and not (output is None or arguments.csv or arguments.saves_a_series):
        arguments.usage_error("--every needs a name for each file, as in -o 'gen-{generation}.xml'")
    if output == "-" and (arguments.json or arguments.csv):
        option = "--json" if arguments.json else "--csv"
        arguments.usage_error(f"{option} and -o - cannot both have standard output")
    if output is None and (arguments.format or arguments.cells_only):
        arguments.usage_error("--format and --cells-only go with -o (use -o - for standard output)")
    if arguments.watch and arguments.prints_a_series and sys.stdout.isatty():
        arguments.usage_error("--watch takes the terminal; send the series to a file with >")


def _printer(arguments: Arguments) -> Printer:
    return csv_rows() if arguments.csv else json_line if arguments.json else grids()


def _check(world: World, arguments: Arguments) -> None:
    """Find out now, and not after a long run, that a result has nowhere to go."""
    if arguments.output is not None:
        fitted_to_format(
            PatternData(setting=setting_of(world)),
            chosen_format(arguments.output, arguments),
            arguments.cells_only,
        )
        check_output(_numbered(arguments.output, world.generation))
    if arguments.json or arguments.csv or arguments.output is None:
        check_output()
    if arguments.plot:
        PopulationPlot([world], 0, arguments.plot)


def _generations(world: World, arguments: Arguments) -> int:
    asked = arguments.generations
    if not arguments.until_settled:
        return 1 if asked is None else asked
    with progress_bar("Looking ahead") as progress:
        outcome = world.outcome(asked, progress)
    if outcome.settled_at is None or outcome.kind == Kind.GROWING:
        raise CustomLifeException(
            f"it does not settle; it is {outcome}. Use -g without --until-settled to run it anyway"
        )
    tell(str(outcome))
    return outcome.settled_at - world.generation


def _run(world: World, generations: int, arguments: Arguments, watching: bool) -> None:
    def output(later: int = 0) -> str:
        return _numbered(arguments.output or "", world.generation + later)

    watchers: list[Watcher] = []
    if arguments.output is not None:
        check_output(output(generations))
    every = arguments.every or 1
    if arguments.saves_a_series:
        watchers.append((every, lambda world: save(world, output(), arguments)))
    if arguments.prints_a_series:
        watchers.append((every, _printer(arguments)))
    # A bar would be torn by rows in the same terminal, or by the summaries of grids.
    busy = arguments.prints_a_series and (
        sys.stdout.isatty() or not (arguments.csv or arguments.json)
    )
    plot = PopulationPlot([world], generations, arguments.plot) if arguments.plot else None
    if plot:
        watchers.append((plot.stride, plot.curve(label_of(world))))
    with rescuing(world, output), ExitStack() as stack:
        progress = None if watching or busy else stack.enter_context(progress_bar("Running"))
        if watching:
            from lifeloom.cli.watch import screen

            watchers.append((1, stack.enter_context(screen(arguments.fps))))
        start = world.generation
        stops = heapq.merge(
            [generations], *(stops_of(generations, stride) for stride, _ in watchers)
        )
        for _ in visit(world, (stop for stop, _ in groupby(stops)), generations, progress):
            done = world.generation - start
            for stride, action in watchers:
                if done % stride == 0 or done == generations:
                    action(world)
        stack.close()  # the result may go to the same terminal
        if arguments.output is not None and not arguments.saves_a_series:
            save(world, output(), arguments)
            sys.stdout.flush()  # a small result for `-` fails only now, and must be rescued too
    if plot:
        plot.finish()


def _numbered(template: str, generation: int) -> str:
    return _PLACEHOLDER.sub(lambda found: str(generation).zfill(int(found[1] or 0)), template)
