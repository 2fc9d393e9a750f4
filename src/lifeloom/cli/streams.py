"""Standard output and error, which may be closed, full, or unable to spell a character."""

import codecs
import io
import os
import stat
import sys
from typing import TextIO

from lifeloom.errors import SeveralPatterns
from lifeloom.runtime.files import is_broken_pipe
from lifeloom.text import printable

FAILED = 1
_ASCII_BLOCKS = str.maketrans("█▀▄■", '#"o#')


def prepare() -> None:
    """Make both safe to print to. If closed, standard output fails and standard error is silent."""
    codecs.register_error("lifeloom", _in_ascii)
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="lifeloom")


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_ASCII_BLOCKS)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def tell(message: str) -> None:
    """Print a notice or a summary. The work goes on even if nobody can be told."""
    try:
        print(printable(message), file=sys.stderr, flush=True)
    except OSError:
        finish(sys.stderr)


def report(error: object) -> int:
    """Print an error, as one line and any choices, and give the exit status of a failure."""
    text = f"lifeloom: error: {error}"
    for line in text.split("\n") if isinstance(error, SeveralPatterns) else [text]:
        tell(line)
    return FAILED


def reader_has_gone(error: BaseException) -> bool:
    """Whether a command failed because it wrote its result to a pipe that nobody reads any more."""
    if isinstance(error.__cause__ or error, BrokenPipeError):
        return True
    # Windows gives the same error for some failures of a disk, and those must be reported.
    return is_broken_pipe(error) and stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)


def finish(stream: TextIO) -> None:
    """Flush a stream; or, if it has failed, discard its text so that exiting does not try again."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
