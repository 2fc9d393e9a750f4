"""Benchmarks of whole processes from start to exit, and of the first use of a command or a rule."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks import golly
from benchmarks.measure import SCRATCH, Result, beside, best, seconds
from benchmarks.precompile import examples
from lifeloom import World

COMMAND = Path(sys.executable).with_name("lifeloom")
README_SEARCH = "search ship c/10 --width 10 --symmetry D2|"
NEW_RULES = ("B357/S1358", "B2ce3-ak4jw5y/S1e2-n3ry5ai", "B2/S135H")


def lifeloom(*arguments: object, **variables: str) -> None:
    """Run the installed `lifeloom` command, with some extra environment variables."""
    subprocess.run(
        [COMMAND, *map(str, arguments)], check=True, capture_output=True, env=os.environ | variables
    )


def readme() -> None:
    """Run the README's examples, but not its search, as processes that share a cache which starts empty."""
    variables = os.environ | {"LIFELOOM_CACHE": str(SCRATCH / "readme-cache")}
    for program in examples("README.md"):
        command = [sys.executable, "-c", program]
        subprocess.run(command, check=True, capture_output=True, cwd=SCRATCH, env=variables)


def results() -> Iterator[Result]:
    """Yield the time of each command, in seconds or relative to `python -c "import numba"`."""
    numba = best(partial(subprocess.run, [sys.executable, "-c", "import numba"], check=True), 5)
    for command, target in (
        ("--help", 1),
        ("run glider -g 100", 1),
        ("run --random 64 -g 100", 1),
        ("run gosper-glider-gun -g 1e12", 1),
    ):
        ours = best(partial(lifeloom, *command.split()), 5)
        yield Result(
            f"`lifeloom {command}`",
            ours / numba,
            "x `import numba`",
            target,
            True,
            beside(ours, numba),
        )
    first = seconds(
        partial(lifeloom, "run", "acorn", "-g", 100, LIFELOOM_CACHE=str(SCRATCH / "first-cache"))
    )
    yield Result("First run ever: `run acorn -g 100`", first, "s", 2.5, True)
    cold, warm = (seconds(readme) for _ in range(2))
    yield Result(
        "Compiling for the README's gun and Python example, on all cores",
        cold - warm,
        "s",
        6,
        True,
        f"{cold:.3g} s the first time, {warm:.3g} s the second",
    )

    search = partial(lifeloom, *README_SEARCH.split(), LIFELOOM_CACHE=str(SCRATCH / "search-cache"))
    cold, warm = (seconds(search) for _ in range(2))
    yield Result("The README's search, first time", cold, "s", detail=f"{warm:.3g} s the second")

    def use(rule: str) -> None:
        for options in ({}, {"size": None}, {"size": None, "engine": "hashlife"}):
            World.random(40, seed=1, rule=rule, **options).step(3)

    use("Life")
    with patch.dict(os.environ, LIFELOOM_CACHE=str(SCRATCH / "rules-cache")):
        slowest = max(seconds(partial(use, rule)) for rule in NEW_RULES)
    yield Result(
        "First use of a new rule on all three engines, worst of 3", slowest, "s", 0.5, True
    )

    soup = golly.soup(golly.REFERENCE_SIDE)
    ours = best(partial(lifeloom, "run", soup, "-g", golly.REFERENCE_GENERATIONS, "--json"))
    theirs = golly.reference().seconds + golly.loading_time(soup, "QuickLife")
    yield Result(
        "`lifeloom run` on the 4096² soup, start to finish",
        theirs / ours,
        "x bgolly's speed",
        detail=beside(ours, theirs),
    )
