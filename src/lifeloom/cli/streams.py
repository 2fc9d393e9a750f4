"""Standard output and standard error, which may be closed, full, or unable to encode a character."""

import codecs
import io
import os
import stat
import sys
from typing import TextIO

from lifeloom.errors import SeveralPatterns
from lifeloom.runtime.files import is_broken_pipe
from lifeloom.text import printable

FAILURE_STATUS = 1
_ASCII_BLOCKS = str.maketrans("█▀▄■", '#"o#')


def prepare_streams() -> None:
    """Make standard output and standard error safe to print to.

    A closed standard output then raises OSError when written to, and a closed standard error discards
    its text.
    """
    codecs.register_error("lifeloom", _replace_with_ascii)
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="lifeloom")


def _replace_with_ascii(error: UnicodeError) -> tuple[str, int]:
    """Replace characters that an encoding lacks: block characters by ASCII ones, the rest by escapes."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_ASCII_BLOCKS)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def print_notice(message: str) -> None:
    """Print a line to standard error. If that fails, the line is dropped and the command continues."""
    try:
        print(printable(message), file=sys.stderr, flush=True)
    except OSError:
        flush_or_discard(sys.stderr)


def report_error(error: object) -> int:
    """Print an error to standard error, and return the exit status of a failure.

    An error takes one line, unless it lists the patterns that the user can choose from.
    """
    text = f"lifeloom: error: {error}"
    for line in text.split("\n") if isinstance(error, SeveralPatterns) else [text]:
        print_notice(line)
    return FAILURE_STATUS


def is_closed_pipe(error: BaseException) -> bool:
    """Return whether an error came from writing the result to a pipe whose reader has closed it."""
    if isinstance(error.__cause__ or error, BrokenPipeError):
        return True
    # Windows gives the same error for some failures of a disk, and those must be reported.
    return is_broken_pipe(error) and stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)


def flush_or_discard(stream: TextIO) -> None:
    """Flush a stream. If that fails, discard its text, so that Python does not try again at exit."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
