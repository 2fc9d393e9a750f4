"""The command line: parse the arguments, run a command, and turn any failure into an exit status.

Each command is a module with a `main` function and a dataclass of its arguments, which is named after
the command: `lifeloom run` calls `run.main` with a `RunArguments`.
"""

import gc
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from lifeloom.cli.arguments import parse
from lifeloom.cli.streams import (
    flush_or_discard,
    is_closed_pipe,
    prepare_streams,
    print_notice,
    report_error,
)
from lifeloom.errors import CustomLifeException

SIGNAL_STATUS_BASE = 128
"""As in a shell, a command that a signal stops exits with this status plus the signal's number."""
PIPE_CLOSED_STATUS = 141
"""The status that a shell gives to a command that SIGPIPE kills."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line `arguments` (by default `sys.argv`), and return the exit status."""
    prepare_streams()
    signals: list[int] = []
    try:
        status = _run_command(arguments, signals)
        sys.stdout.flush()
        return status
    except CustomLifeException as error:
        return PIPE_CLOSED_STATUS if is_closed_pipe(error) else report_error(error)
    except MemoryError:
        return report_error(
            "the machine ran out of memory; use a smaller world, or a lower --memory"
        )
    except OSError as error:  # Errors of files are handled elsewhere, so standard output failed.
        if is_closed_pipe(error):
            return PIPE_CLOSED_STATUS
        return report_error(f"cannot write the result: {error}")
    except KeyboardInterrupt as interrupt:
        if arguments is None:
            # The process is about to exit, so a further Ctrl-C may end it without a traceback.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
        flush_or_discard(sys.stdout)
        print_notice(f"lifeloom: interrupted {interrupt}".rstrip())
        return SIGNAL_STATUS_BASE + (signals[0] if signals else signal.SIGINT)
    finally:
        flush_or_discard(sys.stdout)
        flush_or_discard(sys.stderr)


def _run_command(arguments: Sequence[str] | None, signals: list[int]) -> int:
    """Parse a command line, run its command and return the status. Stop signals are added to `signals`."""
    name, values = parse(sys.argv[1:] if arguments is None else arguments)
    with _without_garbage_collection() if arguments is None else nullcontext():
        try:
            from lifeloom.cli.feedback import showing_notices
            from lifeloom.runtime.threads import STOP_SIGNALS

            command = import_module(f"lifeloom.cli.{name}")
        except OSError as error:
            raise CustomLifeException(
                f"cannot load a library, perhaps for lack of memory: {error}"
            ) from None
    arguments_class = getattr(command, f"{name.capitalize()}Arguments")
    # The window is left out, because Qt's event loop would swallow the KeyboardInterrupt.
    with showing_notices(), _signals_as_ctrl_c(() if name == "play" else STOP_SIGNALS, signals):
        return command.main(arguments_class(**values)) or 0


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Exempt all objects made in the block from garbage collection.

    Searching the objects that imports make would take a tenth of a small run's time.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def _signals_as_ctrl_c(numbers: Sequence[int], received: list[int]) -> Iterator[None]:
    """Make signals raise KeyboardInterrupt if they would kill the process, and list them in `received`."""

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # Signals often come in pairs, and the second must not stop a save.
            raise KeyboardInterrupt

    in_main_thread = threading.current_thread() is threading.main_thread()
    fatal = [n for n in numbers if in_main_thread and signal.getsignal(n) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
