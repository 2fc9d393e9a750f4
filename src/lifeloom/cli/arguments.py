"""Every command's arguments. Nothing heavy is imported here, so that `--help` is instant."""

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
    "run": "step a pattern, and print or save the result",
    "convert": "save a pattern in another format",
    "identify": "say what patterns become: still life, oscillator, spaceship and so on",
    "find": "list where one pattern stands alone in another, in any phase and orientation",
    "render": "draw a PNG of one generation, or a GIF or MP4 of a run",
    "census": "count the objects that random soups leave",
    "patterns": "list the bundled patterns",
}
THEME_NAMES = ("dark", "light", "ember", "ocean", "phosphor", "paper")
UNBOUNDED: Final = "unbounded"
DEFAULT_MAX_AGE = 100

_SOURCE = "a file, X.zip#MEMBER, a bundled name, an apgcode, a soup's id, RLE text, or - for standard input"


def parse(arguments: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """The name of the module that runs a command line, and the fields of its `Arguments`."""
    arguments = [*arguments[1:], "--help"] if list(arguments[:1]) == ["help"] else arguments
    command, rest = (
        (arguments[0], arguments[1:])
        if arguments and arguments[0] in COMMANDS
        else ("play", arguments)
    )
    parser = ArgumentParser(
        prog=f"lifeloom {command}", description=COMMANDS.get(command), allow_abbrev=False
    )
    adders = {
        "play": _play,
        "run": _run,
        "convert": _convert,
        "identify": _identify,
        "find": _find,
        "render": _render,
        "census": _census,
        "patterns": _patterns,
    }
    adders[command](parser)
    options = parser.parse_intermixed_args(rest)
    if "sources" in options:
        options.sources = [name for source in options.sources for name in _expanded(source)]
    elif getattr(options, "source", None):
        options.source, *others = _expanded(options.source)
        if others:
            parser.error(f"SOURCE must be one file, but it matches {len(others) + 1}")
    return command, vars(options)


def _expanded(source: str) -> list[str]:
    """The files that a name such as `*.rle` stands for. Windows shells leave that to the program."""
    name = os.path.expanduser(source)  # noqa: PTH111
    matches = [] if os.path.lexists(name) else glob.glob(name)  # noqa: PTH207
    return sorted(matches) or [source]


def _play(parser: ArgumentParser) -> None:
    parser.prog, parser.formatter_class = "lifeloom", RawDescriptionHelpFormatter
    parser.usage = "lifeloom [SOURCE [aging]] [options]\n       lifeloom COMMAND ..."
    parser.description = "\n".join(
        [
            "Conway's Game of Life. With no command, open the window and play.\n",
            "commands (see lifeloom COMMAND --help):",
            *(f"  {name:10}{summary}" for name, summary in COMMANDS.items()),
        ]
    )
    _source(parser)
    parser.add_argument(
        "word", nargs="?", type=_aging_word, metavar="aging", help="the same as --aging"
    )
    parser.add_argument(
        "--renderer",
        choices=("auto", "opengl", "raster"),
        default="auto",
        help="how the window draws (default: OpenGL if there is hardware for it)",
    )
    parser.add_argument("--version", action="version", version=f"lifeloom {__version__}")


def _run(parser: ArgumentParser) -> None:
    _source(parser)
    _generations(
        parser, "how far to go from the loaded state (default 1; with --watch, until Ctrl-C)"
    )
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="save the result, in the format of the extension"
    )
    parser.add_argument(
        "--every",
        type=_positive,
        metavar="K",
        help="print the start, every Kth generation and the last; "
        "or save each, with -o 'gen-{generation}.xml'",
    )
    _saving(parser)
    layout = parser.add_mutually_exclusive_group()
    layout.add_argument("--json", action="store_true", help="print JSON")
    layout.add_argument(
        "--csv", action="store_true", help="print a row of figures for each generation, or each Kth"
    )
    parser.add_argument("--watch", action="store_true", help="play in the terminal")
    parser.add_argument(
        "--fps",
        type=_rate,
        default=15,
        metavar="N",
        help="generations a second to watch (default 15)",
    )
    parser.add_argument(
        "--until-settled",
        action="store_true",
        help="stop where the final behaviour starts; -g is then the budget (default 100,000)",
    )
    parser.add_argument("--plot", metavar="OUT.png", help="plot population against generation")


def _convert(parser: ArgumentParser) -> None:
    _source(parser)
    parser.add_argument("output", metavar="OUT", help="the file to write, or - for standard output")
    _saving(parser)


def _identify(parser: ArgumentParser) -> None:
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help=_SOURCE)
    _world(parser)
    _generations(parser, "the budget: how far to look (default 100,000)")
    parser.add_argument("--objects", action="store_true", help="count the objects that are left")
    parser.add_argument(
        "--stats", action="store_true", help="give heat, volatility, rules and so on"
    )
    _json(parser)


def _find(parser: ArgumentParser) -> None:
    parser.add_argument("needle", metavar="NEEDLE", help="what to find, given as any SOURCE is")
    _source(parser)
    _generations(parser, "step the SOURCE this far first")
    parser.add_argument(
        "--limit",
        type=_count,
        default=100_000,
        metavar="N",
        help="list at most N (default 100,000)",
    )
    _json(parser)


def _render(parser: ArgumentParser) -> None:
    _source(parser)
    _generations(
        parser,
        "the generation to draw or run to, from the loaded state (default 1; 100 for an animation)",
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="OUT", help="a .png, .gif or .mp4 file"
    )
    parser.add_argument(
        "--stride",
        type=_positive,
        metavar="K",
        help="generations a frame (default: for at most 500 frames)",
    )
    parser.add_argument(
        "--fps", type=_rate, default=20, metavar="N", help="frames a second (default 20)"
    )
    parser.add_argument(
        "--pixels",
        type=_size,
        metavar="N|WxH",
        help="the picture's size (default: to suit the region)",
    )
    parser.add_argument(
        "--region",
        type=_region,
        metavar="X,Y,W,H",
        help="the cells to show (default: the whole run); write --region=-5,... if X is negative",
    )
    parser.add_argument("--theme", choices=THEME_NAMES, default="dark")
    parser.add_argument(
        "--grid", action=BooleanOptionalAction, help="grid lines (default: when cells are large)"
    )


def _census(parser: ArgumentParser) -> None:
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help="soups of your own")
    parser.add_argument(
        "--soups", type=_positive, metavar="N", help="how many of Catagolue's to run"
    )
    parser.add_argument("--symmetry", default="C1", help="such as D2_+1, C4_4 or D8_1 (default C1)")
    parser.set_defaults(usage_error=parser.error)
    parser.add_argument(
        "--seed", default="lifeloom_", metavar="S", help="any text (default lifeloom_)"
    )
    parser.add_argument("--rule", help="default: B3/S23, or that of your soups")
    _rule_folders(parser)
    parser.add_argument("--threads", type=_positive, metavar="N", help="default: all cores")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers"
    )
    parser.add_argument(
        "--checkpoint", metavar="FILE", help="keep progress here, and resume from it"
    )
    layout = parser.add_mutually_exclusive_group()
    layout.add_argument("--json", action="store_true", help="print JSON")
    layout.add_argument("--csv", action="store_true", help="print CSV")


def _source(parser: ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="SOURCE", help=_SOURCE)
    _world(parser)


def _world(parser: ArgumentParser) -> None:
    parser.set_defaults(usage_error=parser.error)
    soup = parser.add_argument_group("a random world, in place of SOURCE")
    soup.add_argument("--random", type=_size, metavar="N|WxH")
    soup.add_argument("--density", type=float, metavar="D", help="from 0 to 1 (default 0.5)")
    soup.add_argument("--count", type=_count, metavar="N", help="an exact number of live cells")
    soup.add_argument("--seed", type=int, metavar="S", help="the same seed gives the same world")
    world = parser.add_argument_group("the world (default: as SOURCE has it)")
    world.add_argument("--size", type=_size_or_plane, metavar=f"N|WxH|{UNBOUNDED}")
    world.add_argument(
        "--wrap", action=BooleanOptionalAction, help="join opposite edges into a torus"
    )
    world.add_argument(
        "--rule",
        help="such as B36/S23, 345/2/4, WireWorld, a .rule file or, with a surface, Life:K40*,20",
    )
    _rule_folders(world)
    world.add_argument("--aging", action=BooleanOptionalAction, help="cells grow old and die")
    world.add_argument(
        "--max-age", type=int, metavar="N", help=f"implies --aging (default {DEFAULT_MAX_AGE})"
    )
    world.add_argument("--engine", default="auto", help="auto, dense, tiles or hashlife")
    world.add_argument("--threads", type=_positive, metavar="N", help="default: all cores")
    world.add_argument(
        "--memory",
        type=_memory,
        metavar="SIZE",
        help="such as 500M or 4G (default: half the machine's)",
    )


def _rule_folders(options: _ActionsContainer) -> None:
    options.add_argument(
        "--rules", action="append", metavar="DIR", help="a folder in which to look for .rule files"
    )


def _generations(parser: ArgumentParser, meaning: str) -> None:
    parser.add_argument(
        "-g",
        "--generations",
        type=_count,
        metavar="N",
        help=f"{meaning}; such as 1000, 1e12 or 2**60",
    )


def _saving(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        metavar="NAME",
        help=f"one of {', '.join(each.name for each in WRITABLE)}, whatever the extension",
    )
    parser.add_argument(
        "--cells-only",
        action="store_true",
        help="export just the live cells, even if the rest of the world is lost",
    )


def _patterns(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="WORD", help="list only those that mention it")
    _json(parser)


def _json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _count(text: str) -> int:
    try:
        return typed_numbers.count(text)
    except CustomLifeException as error:
        raise ArgumentTypeError(str(error)) from None


def _positive(text: str) -> int:
    if number := _count(text):
        return number
    raise ArgumentTypeError("must be at least 1")


def _rate(text: str) -> float:
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text) and float(text) >= 0.01:
        return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number from 0.01 up")


def _size(text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"\s*([0-9]{1,30})\s*(?:[xX\u00d7]\s*([0-9]{1,30})\s*)?", text):
        return int(found[1]), int(found[2] or found[1])
    raise ArgumentTypeError(f"{text!r} is not a size; write it like 100 or 640x480")


def _size_or_plane(text: str) -> tuple[int, int] | str:
    return UNBOUNDED if text.lower() == UNBOUNDED else _size(text)


def _region(text: str) -> tuple[int, ...]:
    if re.fullmatch(r"(\s*-?[0-9]{1,1300}\s*,){3}\s*[0-9]{1,1300}\s*", text):
        return tuple(map(int, text.split(",")))
    raise ArgumentTypeError(f"{text!r} is not a region; write it like 0,0,80,60")


def _memory(text: str) -> int:
    if found := re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]+)?) ?(?:([KMGT])I?B?)?", text.upper()):
        return int(float(found[1]) * 1024 ** (1 + "KMGT".index(found[2] or "M")))
    raise ArgumentTypeError(f"{text!r} is not an amount of memory; write it like 500M or 4G")


def _aging_word(text: str) -> str:
    if text.lower() != "aging":
        raise ArgumentTypeError(
            f"only the word 'aging' may follow SOURCE, not {text!r}; the commands are {', '.join(COMMANDS)}"
        )
    return text
