"""Timing, and the table that results go in."""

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
    """A measurement beside its target, which is a floor unless `at_most`."""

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
        target += " (missed)" * self.missed
        return f"| {self.workload} | {value} {self.unit} | {target} | {self.detail} |"


def seconds(action: Callable[[], object]) -> float:
    """How long one call takes."""
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def best(action: Callable[[], object], repeats: int = REPEATS) -> float:
    """The least time of a few calls."""
    return min(seconds(action) for _ in range(repeats))


def beside(ours: float, theirs: float) -> str:
    """Two times, for the detail column."""
    return f"{ours:.3g} s against {theirs:.3g} s"


def python(code: str, env: dict[str, str] | None = None) -> str:
    """What a new interpreter prints."""
    command = [sys.executable, "-c", code]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=env).stdout


PEAK_MEMORY = """
def peak():
    return 1024 * int(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
def reset_peak():
    open("/proc/self/clear_refs", "w").write("5")
"""
"""Code for a new interpreter, to measure its own peak resident bytes on Linux."""
