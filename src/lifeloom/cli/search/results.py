"""Writing each result of a search as soon as it is found: to standard output, a pipe or a file."""

import gzip
import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from lifeloom.api.pattern import Pattern
from lifeloom.api.queries import as_pattern_data
from lifeloom.cli.convert import chosen_format
from lifeloom.cli.outputs import check_output
from lifeloom.cli.search.options import SearchArguments
from lifeloom.cli.streams import is_closed_pipe, print_notice
from lifeloom.errors import CustomLifeException
from lifeloom.formats import writing
from lifeloom.formats.registry import output_format
from lifeloom.runtime.files import as_path, atomic_write, is_stream
from lifeloom.runtime.threads import signals_deferred

_LONGEST_RESULT = 1 << 20
"""No more bytes than this are read from a file that may hold an earlier result."""


class ResultWriter:
    """Writes and counts the results of one search. Making a writer checks that its output will work."""

    def __init__(
        self,
        arguments: SearchArguments,
        setting: Pattern,
        before_printing: Callable[[], None],
        cleanup: ExitStack,
    ) -> None:
        """Prepare for results with the rule and surface of `setting`. `cleanup` closes any pipe."""
        self.count = 0
        self.files: list[Path] = []
        self._arguments = arguments
        self._before_printing = before_printing
        self._format = chosen_format(arguments.output, arguments)
        self._stream: BinaryIO | None = None
        self._paths: Iterator[Path] | None = None
        self._earlier_files: dict[bytes, Path] = {}
        writing.fitted_to_format(as_pattern_data(setting), self._format, arguments.cells_only)
        output, several = arguments.output, arguments.results != 1
        if output == "-" or arguments.json:
            check_output()
        if output != "-":
            check_output(output)

        if output == "-" or is_stream(output):
            if several and self._format != output_format("", "rle"):
                arguments.usage_error("only RLE can hold several results in one stream")
            if output != "-":
                self._stream = cleanup.enter_context(atomic_write(output))
            elif not arguments.json:
                self._stream = sys.stdout.buffer
        elif several:
            check_output(str(next(_numbered_paths(as_path(output), arguments.checkpoint))))
            self._paths = _numbered_paths(as_path(output), arguments.checkpoint)
            if arguments.checkpoint is not None:
                self._earlier_files = _earlier_files(as_path(output))
        else:
            _check_not_an_input(as_path(output), arguments)
            self._paths = iter([as_path(output)])

    def write(self, result: Pattern) -> None:
        """Write one result, and flush it. If that fails, print it, as it may have taken hours to find."""
        if self._stream is not None or self._arguments.json:
            self._before_printing()
        path = None
        try:
            # Ctrl-C waits until the result is in a file or a buffer, so that the result is not lost.
            # The flush can be interrupted, because a full pipe may never be read.
            with signals_deferred():
                if self._paths is not None:
                    path = self._saved(result, self._paths)
                if self._stream is not None:
                    self._stream.write(self._encoded(result))
                self.count += 1
                if self._arguments.json:
                    print(json.dumps(_json_fields(self.count, result, path)))
            if self._stream is not None:
                self._stream.flush()
            sys.stdout.flush()
        except (CustomLifeException, OSError) as error:
            if path is None and not is_closed_pipe(error):
                self._before_printing()
                print_pattern("This result could not be saved:", result)
            raise

    def _encoded(self, result: Pattern) -> bytes:
        """Return the content of a result's file, before any compression."""
        pattern, cells_only = as_pattern_data(result), self._arguments.cells_only
        return b"".join(writing.encode(pattern, self._format, cells_only))

    def _saved(self, result: Pattern, free_paths: Iterator[Path]) -> Path:
        """Save a result, unless an earlier run of the same checkpoint has, and return its file."""
        path = self._earlier_files.get(self._encoded(result)) if self._earlier_files else None
        if path is None:
            path = next(free_paths)
            writing.write(as_pattern_data(result), path, self._format, self._arguments.cells_only)
        self.files.append(path)
        return path


def print_pattern(heading: str, pattern: Pattern) -> None:
    """Print a heading and a pattern's RLE to standard error."""
    for line in [heading, *pattern.dumps().splitlines()]:
        print_notice(line)


def _json_fields(number: int, result: Pattern, path: Path | None) -> dict[str, object]:
    return {
        "result": number,
        "population": result.population,
        "bounding_box": result.bounding_box,
        "rule": str(result.rule),
        "comment": " ".join(result.about.comments) or None,
        "rle": result.dumps(),
        "file": None if path is None else str(path),
    }


def _name_parts(output: Path) -> tuple[str, str]:
    """Return the parts of an output's name before and after a number, such as `out-` and `.rle.gz`."""
    extension = "".join(output.suffixes[-2:]) if _is_gzipped(output) else output.suffix
    return f"{output.name.removesuffix(extension)}-", extension


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _numbered_paths(output: Path, checkpoint: str | None) -> Iterator[Path]:
    """Yield `out-1.rle`, `out-2.rle` and so on for `out.rle`, skipping the names that are in use."""
    stem, extension = _name_parts(output)
    for number in count(1):
        path = output.with_name(f"{stem}{number}{extension}")
        if not os.path.lexists(path) and not _is_same_file(path, checkpoint):
            yield path


def _earlier_files(output: Path) -> dict[bytes, Path]:
    """Return the files such as `out-1.rle` that exist for `out.rle`, by the start of their content."""
    numbered = re.compile("[0-9]+".join(map(re.escape, _name_parts(output))))
    files: dict[bytes, Path] = {}
    for path in sorted(output.parent.glob("*-*")):
        if numbered.fullmatch(path.name) and path.is_file():
            # A file that cannot be read holds no result, and keeps its name as any other file does.
            with (
                suppress(OSError, EOFError, zlib.error),
                gzip.open(path) if _is_gzipped(path) else path.open("rb") as file,
            ):
                files.setdefault(file.read(_LONGEST_RESULT), path)
    return files


def _check_not_an_input(output: Path, arguments: SearchArguments) -> None:
    """Refuse an output that would replace the search's SOURCE, a catalyst's file or the checkpoint."""
    if arguments.source == "-":
        is_source = _is_standard_input(output)
    else:
        is_source = _is_same_file(output, arguments.source)
    if any(_is_same_file(output, name) for name in arguments.catalysts):
        raise CustomLifeException(
            f"the result would replace the catalyst {arguments.output}; give -o another name"
        )
    if is_source or _is_same_file(output, arguments.checkpoint):
        raise CustomLifeException(
            f"the result would replace {'SOURCE' if is_source else 'the checkpoint'}, "
            f"{arguments.output}; give -o another name"
        )


def _is_same_file(path: Path, other: str | None) -> bool:
    """Return whether two names lead to one file, which need not exist yet."""
    if other is None:
        return False
    with suppress(OSError):
        return path.samefile(as_path(other))
    return os.path.realpath(path) == os.path.realpath(as_path(other))


def _is_standard_input(path: Path) -> bool:
    """Return whether standard input has been redirected from a file."""
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
    return False
