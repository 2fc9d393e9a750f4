"""Run the named groups of benchmarks, or all of them, and print a Markdown table for each."""

import argparse
import importlib
import platform
import shutil

from lifeloom.engines.codegen import rule_kernels

GROUPS = (
    "stepping",
    "new_rules",
    "sparse",
    "hashlife",
    "streams",
    "threads",
    "families",
    "tables",
    "ltl",
    "stacks",
    "files",
    "startup",
    "analysis",
    "patterns",
    "search",
    "row_search",
    "window",
    "interfaces",
    "sweep",
)
LONG_RUNS = ("stepping", "threads", "families", "tables")
"""These groups measure the speed of long runs, so each rule is compiled before it is timed."""


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    groups = parser.parse_args().groups or GROUPS
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(unknown)}")
    if not shutil.which("bgolly"):
        parser.error("the benchmarks run beside bgolly; on Debian: apt-get install golly")
    print(f"{platform.machine()}, Python {platform.python_version()}")
    steps_before_compiling = rule_kernels.STEPS_BEFORE_COMPILING
    for group in groups:
        rule_kernels.STEPS_BEFORE_COMPILING = 0 if group in LONG_RUNS else steps_before_compiling
        print(f"\n## {group}\n\n| Workload | Measured | Target | Detail |\n|---|---|---|---|")
        for result in importlib.import_module(f"benchmarks.{group}").results():
            print(result, flush=True)


if __name__ == "__main__":  # Dask's workers import this module
    main()
