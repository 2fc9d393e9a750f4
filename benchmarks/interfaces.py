"""The searches, the census and the analysis of circuits, through each interface at three sizes."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from benchmarks.measure import SCRATCH, Result, seconds
from benchmarks.startup import lifeloom
from lifeloom import Pattern, World, animate, census, picture, search
from lifeloom.api.queries import as_pattern_data
from lifeloom.app.model import edits, identifying, searching
from lifeloom.app.model.workspace import Workspace

SHORT_SECONDS = 5
"""A job that is quicker than this is timed twice."""

Call = Callable[[], object]
_file_numbers = count()


class Job(NamedTuple):
    """One piece of work: a call of the library, a command, and the window's call if it has one."""

    title: str
    library: Call
    command: str
    window: Call | None = None


def results() -> Iterator[Result]:
    """Yield each job's time through the library, with its other times as the detail."""
    searches = _predecessors, _still_lifes, _movers, _catalysts, _rules
    for jobs in (*searches, _censuses, _identifying, _pictures):
        for job in jobs():
            library = _seconds(job.library)
            detail = f"command {_seconds(partial(lifeloom, *job.command.split())):.3g} s"
            if job.window:
                detail += f", window {_seconds(job.window):.3g} s"
            yield Result(job.title, library, "s", detail=detail)


def _seconds(call: Call) -> float:
    """Return the time of a call. A quick one is repeated, as it may first have had to compile."""
    first = seconds(call)
    return min(first, seconds(call)) if first < SHORT_SECONDS else first


def _saved(pattern: Pattern) -> str:
    """Save a pattern under a new name, and return its path."""
    path = SCRATCH / f"interfaces-{next(_file_numbers)}.rle"
    pattern.save(path)
    return str(path)


def _soup(side: int, generations: int, rule: str = "Life") -> Pattern:
    return World.random(side, 0.4, seed=side, rule=rule, size=None).pattern().after(generations)


def _first(
    results: int | None, start: Callable[..., Iterator[Pattern]], *arguments, **options
) -> Call:
    """Return a call that starts a search, and takes that many results, or all of them for None."""
    return lambda: list(islice(start(*arguments, **options), results))


def _in_window(pattern: Pattern, command: Callable[[Workspace], object]) -> Call:
    """Return a call that opens a pattern in a workspace, selects it all, and runs a command."""

    def run() -> None:
        workspace = Workspace(as_pattern_data(pattern))
        edits.select_all(workspace)
        assert getattr(command(workspace), "failure", None) is None

    return run


def _predecessors() -> Iterator[Job]:
    step_backwards = partial(searching.step_backwards, time_limit=searching.TIME_LIMIT)
    targets = {f"a {side}² soup": _soup(side, 7) for side in (8, 40, 130)}
    targets |= {f"the ash of a {side}² soup": _soup(side, 60) for side in (60,)}
    targets |= {f"the text {text}": Pattern.from_text(text) for text in ("Al", "Conway")}
    for title, target in targets.items():
        yield Job(
            f"A parent of {title}",
            _first(1, search.predecessors, target),
            f"search parent {_saved(target)}",
            _in_window(target, step_backwards),
        )


def _still_lifes() -> Iterator[Job]:
    for cells in (7, 12, 15):
        yield Job(
            f"The still lifes of {cells} cells",
            _first(None, search.still_lifes, cells),
            f"search still-life --cells {cells}",
        )
    stabilise = partial(searching.stabilise_selection, time_limit=searching.TIME_LIMIT)
    for side in (6, 24, 96):
        dots = Pattern.from_cells(np.mgrid[:side:5, :side:4].reshape(2, -1).T)
        yield Job(
            f"A still life through {dots.population} cells",
            _first(1, search.completions, dots),
            f"search complete {_saved(dots)}",
            _in_window(dots, stabilise),
        )


def _movers() -> Iterator[Job]:
    for results in (1, 30, 1000):
        yield Job(
            f"{results:,} oscillators of period 2 in 9 x 9",
            _first(results, search.oscillators, 2, (9, 9)),
            f"search oscillator 2 --size 9x9 -n {results}",
        )
    for period, distance, width in ((3, 1, 16), (4, 1, 17), (5, 2, 17)):
        yield Job(
            f"A mirrored {distance}c/{period} ship of width {width}",
            _first(1, search.spaceships, period, (0, -distance), width, symmetry="D2|"),
            f"search ship {distance}c/{period} --width {width} --symmetry D2|",
        )


def _catalysts() -> Iterator[Job]:
    active = Pattern.load("b-heptomino")
    for catalysts, names in ((1, "block,boat,eater"), (2, "block,boat,eater"), (3, "block")):
        yield Job(
            f"Every set of {catalysts} of {names} around a B-heptomino",
            _first(None, search.catalysts, active, names.split(","), catalysts, 70),
            f"search catalyst b-heptomino --with {names} --all --count {catalysts} -g 70",
        )


def _rules() -> Iterator[Job]:
    seed = Pattern.loads("obo$3o$bo!")
    for results in (1, 10, 40):
        yield Job(
            f"{results} rules in which six cells repeat",
            _first(results, search.rules, seed),
            f"search rule {_saved(seed)} -n {results}",
        )


def _censuses() -> Iterator[Job]:
    for rule, symmetry in (("B38/S23", "C1"), ("B3/S2-i34q", "C1"), ("B3/S23", "4x64")):
        for soups in (10, 1000, 20_000):
            yield Job(
                f"A census of {soups:,} {symmetry} soups under {rule}",
                partial(census, soups, seed="sizes", rule=rule, symmetry=symmetry),
                f"census --soups {soups} --seed sizes --rule {rule} --symmetry {symmetry}",
            )


def _identifying() -> Iterator[Job]:
    snark = Pattern.load("snark")
    signal, block = snark.gliders()[0].pattern, Pattern.load("block").cells()
    for side in (20, 400, 1500):
        corners = np.mgrid[:side:10, :side:10].reshape(2, -1).T[:, None]
        blocks = Pattern.from_cells((corners + block).reshape(-1, 2))
        circuit = (snark - signal) | blocks.shift(-side - 50, -side - 50)
        yield Job(
            f"The response of a circuit of {circuit.population:,} cells",
            partial(circuit.response, signal),
            f"identify {_saved(circuit | signal)}",
            _in_window(circuit | signal, identifying.identify),
        )
    for side in (8, 30, 100):
        soup = _soup(side, 0, "B34t/S23-a5i")
        yield Job(
            f"The outcome of a {side}² soup under an isotropic rule",
            soup.outcome,
            f"identify {_saved(soup)}",
            _in_window(soup, identifying.identify),
        )


def _pictures() -> Iterator[Job]:
    for side in (16, 128, 1024):
        soup, path = _soup(side, 3, "B2o/S2m34H"), SCRATCH / "interfaces.svg"
        yield Job(
            f"An SVG of {side}² hexagons",
            partial(picture, soup, path),
            f"render {_saved(soup)} -o {path}",
        )
    for name in ("blinker", "pentadecathlon", "gosper-glider-gun"):
        pattern, path = Pattern.load(name), SCRATCH / "interfaces.gif"
        yield Job(
            f"A looping GIF of the {name}",
            lambda pattern=pattern, path=path: animate(pattern, loop=True).save(path),
            f"render {name} --loop -o {path}",
        )
