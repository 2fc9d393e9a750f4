"""The command line: arguments in, results out.

Each command is a module with a dataclass of its `Arguments`, and a `main` that takes them.
"""

import gc
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from lifeloom.cli.arguments import parse
from lifeloom.cli.streams import finish, prepare, reader_has_gone, report, tell
from lifeloom.errors import CustomLifeException

SIGNALLED, PIPE_CLOSED = 128, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    prepare()
    signals: list[int] = []
    try:
        status = _command(arguments, signals)
        sys.stdout.flush()
        return status
    except CustomLifeException as error:
        return PIPE_CLOSED if reader_has_gone(error) else report(error)
    except MemoryError:
        return report("the machine ran out of memory; use a smaller world, or a lower --memory")
    except OSError as error:  # files are handled where they are used, so this is standard output
        return (
            PIPE_CLOSED if reader_has_gone(error) else report(f"cannot write the result: {error}")
        )
    except KeyboardInterrupt as interrupt:
        finish(sys.stdout)
        tell(f"lifeloom: interrupted {interrupt}".rstrip())
        return SIGNALLED + (signals[0] if signals else signal.SIGINT)
    finally:
        finish(sys.stdout)
        finish(sys.stderr)


def _command(arguments: Sequence[str] | None, signals: list[int]) -> int:
    name, values = parse(sys.argv[1:] if arguments is None else arguments)
    with _never_collected() if arguments is None else nullcontext():
        from lifeloom.cli.feedback import notices
        from lifeloom.runtime.threads import STOP_SIGNALS

        command = import_module(f"lifeloom.cli.{name}")
    # Qt's event loop would swallow the exception.
    with notices(), _as_ctrl_c(() if name == "play" else STOP_SIGNALS, signals):
        return command.main(command.Arguments(**values)) or 0


@contextmanager
def _never_collected() -> Iterator[None]:
    """Do not search what imports make for garbage. That would be a tenth of a small run's time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def _as_ctrl_c(numbers: Sequence[int], received: list[int]) -> Iterator[None]:
    """Let these signals interrupt a command, where they would kill it."""

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # they often come in pairs, and the second must not stop a rescue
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
