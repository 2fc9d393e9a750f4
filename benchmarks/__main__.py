"""Run the named groups of benchmarks, or all of them, and print a Markdown table for each."""

import argparse
import importlib
import platform
import shutil

GROUPS = (
    "stepping",
    "sparse",
    "hashlife",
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
    "sweep",
)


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
    for group in groups:
        print(f"\n## {group}\n\n| Workload | Measured | Target | Detail |\n|---|---|---|---|")
        for result in importlib.import_module(f"benchmarks.{group}").results():
            print(result, flush=True)


if __name__ == "__main__":  # Dask's workers import this module
    main()
