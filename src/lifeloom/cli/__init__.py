"""The command line: arguments in, results out. Each command is a module with a `main`."""

import os
import sys
import threading
from collections.abc import Sequence
from importlib import import_module

from lifeloom.cli.arguments import parse
from lifeloom.errors import CustomLifeException, printable

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    options = parse(sys.argv[1:] if arguments is None else arguments)
    try:
        from lifeloom.cli.feedback import notices

        with notices():
            status: int | None = import_module(f"lifeloom.cli.{options.command}").main(options)
        sys.stdout.flush()
        return status or 0
    except CustomLifeException as error:
        return report(error)
    except MemoryError:
        return report("the machine ran out of memory; use a smaller world, or a lower --memory")
    except OSError as error:  # files are handled where they are used, so this is standard output
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exiting would try again
        return (
            PIPE_CLOSED
            if isinstance(error, BrokenPipeError)
            else report(f"cannot write the result: {error}")
        )
    except KeyboardInterrupt as interrupt:
        print(f"lifeloom: interrupted {interrupt}".rstrip(), file=sys.stderr, flush=True)
        if any(thread.name == "lifeloom-compiler" for thread in threading.enumerate()):
            os._exit(INTERRUPTED)  # there is nothing to finish, and the compiler cannot be stopped
        return INTERRUPTED


def report(error: object) -> int:
    """Print an error, as one line."""
    print(f"lifeloom: error: {printable(str(error))}", file=sys.stderr)
    return FAILED
