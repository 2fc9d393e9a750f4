"""Timing calls, and printing the results as the rows of a table."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REPEATS = 3

_scratch = tempfile.TemporaryDirectory(prefix="lifeloom-bench-")
SCRATCH = Path(_scratch.name)


@dataclass(frozen=True)
class Result:
    """A measurement and its target. The target is a minimum, or a maximum if `at_most` is true."""

    workload: str
    value: float
    unit: str
    target: float | None = None
    at_most: bool = False
    detail: str = ""

    @property
    def missed(self) -> bool:
        """Whether there is a target that the value does not meet."""
        if self.target is None:
            return False
        return self.value > self.target if self.at_most else self.value < self.target

    def __str__(self) -> str:
        target = "" if self.target is None else f"{'≤' if self.at_most else '≥'} {self.target:g}"
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        if self.missed:
            target += " (missed)"
        return f"| {self.workload} | {value} {self.unit} | {target} | {self.detail} |"


def seconds(action: Callable[[], object]) -> float:
    """Return the seconds that one call of `action` takes."""
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def best(action: Callable[[], object], repeats: int = REPEATS) -> float:
    """Return the least time, in seconds, among `repeats` calls of `action`."""
    return min(seconds(action) for _ in range(repeats))


def beside(ours: float, theirs: float) -> str:
    """Format lifeloom's time and the time that it is compared with, for the table's detail column."""
    return f"{ours:.3g} s against {theirs:.3g} s"


def python(code: str, env: dict[str, str] | None = None) -> str:
    """Run code in a new Python process, and return what it prints."""
    command = [sys.executable, "-c", code]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=env).stdout


PEAK_MEMORY = """
def peak():
    return 1024 * int(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
def reset_peak():
    open("/proc/self/clear_refs", "w").write("5")
"""
"""Code with which a new Python process can measure its own peak resident bytes, on Linux."""
