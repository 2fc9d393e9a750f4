"""`lifeloom search`: run a search, write its results as they come, and say how it ended."""

import signal
import threading
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager

from lifeloom.api.pattern import Pattern
from lifeloom.cli.search.options import SearchArguments
from lifeloom.cli.search.problems import Problem, problem_of
from lifeloom.cli.search.progress import SearchProgress
from lifeloom.cli.search.report import Report
from lifeloom.cli.search.results import ResultWriter
from lifeloom.errors import OutOfRoom
from lifeloom.search import GaveUp

__all__ = ["SearchArguments", "main"]


def main(arguments: SearchArguments) -> int:
    """Run the search, and return the exit status for found, proved absent or gave up."""
    problem, progress = problem_of(arguments), SearchProgress()
    with ExitStack() as cleanup:
        writer = ResultWriter(arguments, problem.setting, progress.erase, cleanup)
        report = Report(arguments, problem, writer, progress)
        try:
            exhausted = _write_results(arguments, problem, writer, progress)
        except (GaveUp, OutOfRoom) as reason:
            return report.gave_up(str(reason))
        except MemoryError:
            return report.gave_up("the machine ran out of memory; make any bounds smaller")
        except KeyboardInterrupt:
            raise KeyboardInterrupt(report.interrupted()) from None
        return report.found(exhausted) if writer.count else report.absent()


def _write_results(
    arguments: SearchArguments, problem: Problem, writer: ResultWriter, progress: SearchProgress
) -> bool:
    """Write as many results as were asked for, and return whether the search ran out of results first."""

    def results() -> Generator[Pattern, None, None]:
        yield from problem.start(
            timeout=arguments.timeout,
            memory=arguments.memory,
            threads=arguments.threads,
            seed=arguments.seed,
            progress=progress.update,
        )

    with _ignoring_second_ctrl_c():
        try:
            with closing(results()) as search:
                for result in search:
                    writer.write(result)
                    if writer.count == arguments.results:
                        return False
        finally:
            progress.erase()
    return True


@contextmanager
def _ignoring_second_ctrl_c() -> Iterator[None]:
    """Let only the first Ctrl-C interrupt the block, which can then stop its solvers and save its state."""

    def interrupt(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
