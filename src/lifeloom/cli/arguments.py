"""The parser of each command's arguments. Nothing heavy is imported here, so `--help` is instant."""

import glob
import os
import re
from argparse import (
    ArgumentParser,
    ArgumentTypeError,
    BooleanOptionalAction,
    RawDescriptionHelpFormatter,
    _ActionsContainer,
)
from collections.abc import Sequence
from typing import Any, Final

from lifeloom import __version__
from lifeloom.errors import CustomLifeException
from lifeloom.formats.registry import WRITABLE
from lifeloom.runtime import typed_numbers

COMMANDS = {
    "run": "run a pattern for some generations, and print or save the result",
    "convert": "save a pattern in another format",
    "identify": "report what each pattern becomes: a still life, oscillator, spaceship and so on",
    "find": "list the isolated copies of one pattern in another, in any phase and orientation",
    "render": "draw a PNG of one generation, or a GIF or MP4 of a run",
    "census": "count the objects that random soups leave",
    "patterns": "list the bundled patterns",
}
THEME_NAMES = ("dark", "light", "ember", "ocean", "phosphor", "paper")
UNBOUNDED: Final = "unbounded"
DEFAULT_MAX_AGE = 100

_SOURCE_HELP = (
    "the pattern: a file, a file in a zip (X.zip#MEMBER), the name of a bundled pattern, "
    "an apgcode, a soup's id, RLE text, or - for standard input"
)
_THREADS_HELP = "the most threads to use (default: one for each core)"


def parse(arguments: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """Return the name of the command's module, and the values for its dataclass of arguments."""
    if arguments and arguments[0] == "help":
        arguments = [*arguments[1:], "--help"]
    if arguments and arguments[0] in COMMANDS:
        command, rest = arguments[0], arguments[1:]
    else:
        command, rest = "play", arguments
    parser = ArgumentParser(
        prog=f"lifeloom {command}", description=COMMANDS.get(command), allow_abbrev=False
    )
    add_arguments = {
        "play": _add_play_arguments,
        "run": _add_run_arguments,
        "convert": _add_convert_arguments,
        "identify": _add_identify_arguments,
        "find": _add_find_arguments,
        "render": _add_render_arguments,
        "census": _add_census_arguments,
        "patterns": _add_patterns_arguments,
    }
    add_arguments[command](parser)
    options = parser.parse_intermixed_args(rest)
    if "sources" in options:
        options.sources = [name for source in options.sources for name in _expand_wildcards(source)]
    elif "source" in options and options.source:
        options.source, *others = _expand_wildcards(options.source)
        if others:
            parser.error(f"SOURCE must be one file, but it matches {len(others) + 1}")
    return command, vars(options)


def _expand_wildcards(source: str) -> list[str]:
    """Return the files that a name such as `*.rle` matches, or else the name itself.

    Windows shells leave wildcards to the program.
    """
    name = os.path.expanduser(source)  # noqa: PTH111
    matches = [] if os.path.lexists(name) else glob.glob(name)  # noqa: PTH207
    return sorted(matches) or [source]


def _add_play_arguments(parser: ArgumentParser) -> None:
    parser.prog, parser.formatter_class = "lifeloom", RawDescriptionHelpFormatter
    parser.usage = "lifeloom [SOURCE [aging]] [options]\n       lifeloom COMMAND ..."
    parser.description = "\n".join(
        [
            "Conway's Game of Life. With no command, open the window and play.\n",
            "commands (see lifeloom COMMAND --help):",
            *(f"  {name:10}{summary}" for name, summary in COMMANDS.items()),
        ]
    )
    _add_source(parser)
    parser.add_argument(
        "word", nargs="?", type=_parse_aging_word, metavar="aging", help="the same as --aging"
    )
    parser.add_argument(
        "--renderer",
        choices=("auto", "opengl", "raster"),
        default="auto",
        help="how the window draws (default: with OpenGL if there is graphics hardware)",
    )
    parser.add_argument("--version", action="version", version=f"lifeloom {__version__}")


def _add_run_arguments(parser: ArgumentParser) -> None:
    _add_source(parser)
    _add_generations(
        parser, "the number of generations to run (default 1; with --watch, run until Ctrl-C)"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help="save the result to OUT, whose extension sets the format",
    )
    parser.add_argument(
        "--every",
        type=_parse_positive,
        metavar="K",
        help="print the first generation, every Kth after it, and the last; "
        "with -o 'gen-{generation}.xml', save them instead",
    )
    _add_saving_options(parser)
    output_format = parser.add_mutually_exclusive_group()
    output_format.add_argument("--json", action="store_true", help="print JSON")
    output_format.add_argument(
        "--csv",
        action="store_true",
        help="print the population and bounding box of each generation (or every Kth) as CSV",
    )
    parser.add_argument("--watch", action="store_true", help="show the run in the terminal")
    parser.add_argument(
        "--fps",
        type=_parse_rate,
        default=15,
        metavar="N",
        help="the generations per second that --watch shows (default 15)",
    )
    parser.add_argument(
        "--until-settled",
        action="store_true",
        help="stop at the generation at which the pattern settles; "
        "-g then limits how many generations are examined (default 100,000)",
    )
    parser.add_argument("--plot", metavar="OUT.png", help="plot population against generation")


def _add_convert_arguments(parser: ArgumentParser) -> None:
    _add_source(parser)
    parser.add_argument("output", metavar="OUT", help="the file to write, or - for standard output")
    _add_saving_options(parser)


def _add_identify_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help=_SOURCE_HELP)
    _add_world_options(parser)
    _add_generations(parser, "the most generations to examine (default 100,000)")
    parser.add_argument(
        "--objects", action="store_true", help="count the objects that each pattern leaves"
    )
    parser.add_argument(
        "--stats",
        action="store_true",
        help="print statistics, such as heat, volatility and the range of rules",
    )
    _add_json(parser)


def _add_find_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "needle", metavar="NEEDLE", help="the pattern to look for, in any form that SOURCE may take"
    )
    _add_source(parser)
    _add_generations(parser, "run SOURCE for this many generations before searching it")
    parser.add_argument(
        "--limit",
        type=_parse_count,
        default=100_000,
        metavar="N",
        help="list at most N matches (default 100,000)",
    )
    _add_json(parser)


def _add_render_arguments(parser: ArgumentParser) -> None:
    _add_source(parser)
    _add_generations(
        parser,
        "the number of generations to run (default 1 for a PNG, and 100 for an animation)",
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="OUT", help="the .png, .gif or .mp4 file to write"
    )
    parser.add_argument(
        "--stride",
        type=_parse_positive,
        metavar="K",
        help="generations per frame (default: the fewest that take at most 500 steps)",
    )
    parser.add_argument(
        "--fps", type=_parse_rate, default=20, metavar="N", help="frames per second (default 20)"
    )
    parser.add_argument(
        "--pixels",
        type=_parse_size,
        metavar="N|WxH",
        help="the picture's size in pixels (default: chosen to fit the region)",
    )
    parser.add_argument(
        "--region",
        type=_parse_region,
        metavar="X,Y,W,H",
        help="the cells to show (default: all that the run reaches); "
        "write --region=-5,... if X is negative",
    )
    parser.add_argument(
        "--theme", choices=THEME_NAMES, default="dark", help="the colours (default dark)"
    )
    parser.add_argument(
        "--grid",
        action=BooleanOptionalAction,
        help="draw grid lines (default: only when cells are large)",
    )


def _add_census_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="*", metavar="SOURCE", help="your own soups, in place of --soups"
    )
    parser.add_argument(
        "--soups",
        type=_parse_positive,
        metavar="N",
        help="run N random soups, made as Catagolue makes them",
    )
    parser.add_argument(
        "--symmetry",
        default="C1",
        help="the soups' symmetry, such as D2_+1, C4_4 or D8_1 (default C1)",
    )
    parser.set_defaults(usage_error=parser.error)
    parser.add_argument(
        "--seed",
        default="lifeloom_",
        metavar="S",
        help="any text; the same seed gives the same soups (default lifeloom_)",
    )
    parser.add_argument("--rule", help="the rule (default: B3/S23, or the rule of your own soups)")
    _add_rule_folders(parser)
    parser.add_argument("--threads", type=_parse_positive, metavar="N", help=_THREADS_HELP)
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on the workers of the Dask scheduler at ADDRESS"
    )
    parser.add_argument(
        "--checkpoint",
        metavar="FILE",
        help="save progress to FILE, and resume from FILE if it exists",
    )
    output_format = parser.add_mutually_exclusive_group()
    output_format.add_argument("--json", action="store_true", help="print JSON")
    output_format.add_argument("--csv", action="store_true", help="print CSV")


def _add_source(parser: ArgumentParser) -> None:
    """Add the SOURCE argument, and the options that describe its world."""
    parser.add_argument("source", nargs="?", metavar="SOURCE", help=_SOURCE_HELP)
    _add_world_options(parser)


def _add_world_options(parser: ArgumentParser) -> None:
    """Add the options that make a random world, and the options that override a source's world."""
    parser.set_defaults(usage_error=parser.error)
    soup = parser.add_argument_group("a random world, in place of SOURCE")
    soup.add_argument(
        "--random", type=_parse_size, metavar="N|WxH", help="fill a world of this size at random"
    )
    soup.add_argument(
        "--density",
        type=float,
        metavar="D",
        help="the share of live cells, from 0 to 1 (default 0.5)",
    )
    soup.add_argument(
        "--count",
        type=_parse_count,
        metavar="N",
        help="the exact number of live cells, in place of --density",
    )
    soup.add_argument("--seed", type=int, metavar="S", help="the same seed gives the same world")
    world = parser.add_argument_group("the world (these options override what SOURCE says)")
    world.add_argument(
        "--size",
        type=_parse_world_size,
        metavar=f"N|WxH|{UNBOUNDED}",
        help="the world's size in cells",
    )
    world.add_argument(
        "--wrap", action=BooleanOptionalAction, help="join opposite edges into a torus"
    )
    world.add_argument(
        "--rule",
        help="the rule, such as B36/S23, 345/2/4, WireWorld or a .rule file; "
        "it may end in a surface, as in Life:K40*,20",
    )
    _add_rule_folders(world)
    world.add_argument("--aging", action=BooleanOptionalAction, help="make cells die of old age")
    world.add_argument(
        "--max-age",
        type=int,
        metavar="N",
        help=f"the oldest a cell can be; turns on --aging (default {DEFAULT_MAX_AGE})",
    )
    world.add_argument(
        "--engine",
        default="auto",
        help="the algorithm: auto (the default), dense, tiles or hashlife",
    )
    world.add_argument("--threads", type=_parse_positive, metavar="N", help=_THREADS_HELP)
    world.add_argument(
        "--memory",
        type=_parse_memory,
        metavar="SIZE",
        help="the memory limit, such as 500M or 4G (default: half of the machine's memory)",
    )


def _add_rule_folders(options: _ActionsContainer) -> None:
    options.add_argument(
        "--rules", action="append", metavar="DIR", help="a folder in which to look for .rule files"
    )


def _add_generations(parser: ArgumentParser, meaning: str) -> None:
    parser.add_argument(
        "-g",
        "--generations",
        type=_parse_count,
        metavar="N",
        help=f"{meaning}; N may be written like 1000, 1e12 or 2**60",
    )


def _add_saving_options(parser: ArgumentParser) -> None:
    """Add the options that say how a world is saved."""
    parser.add_argument(
        "--format",
        metavar="NAME",
        help=f"save in this format, whatever the extension: {', '.join(each.name for each in WRITABLE)}",
    )
    parser.add_argument(
        "--cells-only",
        action="store_true",
        help="save the live cells even if the format cannot hold the rest, such as the rule or ages",
    )


def _add_patterns_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs="*", metavar="WORD", help="list only the patterns that mention WORD"
    )
    _add_json(parser)


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _parse_count(text: str) -> int:
    try:
        return typed_numbers.count(text)
    except CustomLifeException as error:
        raise ArgumentTypeError(str(error)) from None


def _parse_positive(text: str) -> int:
    if number := _parse_count(text):
        return number
    raise ArgumentTypeError("must be at least 1")


def _parse_rate(text: str) -> float:
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text) and float(text) >= 0.01:
        return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number from 0.01 up")


def _parse_size(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"\s*([0-9]{1,30})\s*(?:[xX\u00d7]\s*([0-9]{1,30})\s*)?", text):
        return int(match[1]), int(match[2] or match[1])
    raise ArgumentTypeError(f"{text!r} is not a size; write it like 100 or 640x480")


def _parse_world_size(text: str) -> tuple[int, int] | str:
    return UNBOUNDED if text.lower() == UNBOUNDED else _parse_size(text)


def _parse_region(text: str) -> tuple[int, ...]:
    if re.fullmatch(r"(\s*-?[0-9]{1,1300}\s*,){3}\s*[0-9]{1,1300}\s*", text):
        return tuple(map(int, text.split(",")))
    raise ArgumentTypeError(f"{text!r} is not a region; write it like 0,0,80,60")


def _parse_memory(text: str) -> int:
    """Return the bytes in an amount such as `4G`. A number with no unit is in megabytes."""
    if match := re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]+)?) ?(?:([KMGT])I?B?)?", text.upper()):
        return int(float(match[1]) * 1024 ** (1 + "KMGT".index(match[2] or "M")))
    raise ArgumentTypeError(f"{text!r} is not an amount of memory; write it like 500M or 4G")


def _parse_aging_word(text: str) -> str:
    if text.lower() != "aging":
        raise ArgumentTypeError(
            f"only the word 'aging' may follow SOURCE, not {text!r}; the commands are {', '.join(COMMANDS)}"
        )
    return text
