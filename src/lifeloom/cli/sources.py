"""Opening the world that a command's SOURCE and options describe."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NoReturn

from lifeloom.api.options import Options, hints_of
from lifeloom.api.world import World
from lifeloom.cli.arguments.shared import DEFAULT_MAX_AGE
from lifeloom.cli.arguments.values import UNBOUNDED
from lifeloom.errors import CustomLifeException
from lifeloom.formats import reading
from lifeloom.formats.reading import read_stream
from lifeloom.model.pattern_data import PatternData


@dataclass(frozen=True)
class WorldArguments:
    """The arguments of every command that opens a world.

    An option that is None keeps the source's value.
    """

    random: tuple[int, int] | None
    density: float | None
    count: int | None
    seed: int | None
    size: tuple[int, int] | Literal["unbounded"] | None
    wrap: bool | None
    rule: str | None
    rules: list[str] | None
    aging: bool | None
    max_age: int | None
    engine: str
    threads: int | None
    memory: int | None
    usage_error: Callable[[str], NoReturn]
    """A function that prints the usage and a message, and exits with status 2."""


def open_world(arguments: WorldArguments, source: str | None) -> World:
    """Return the world that `source` holds, or the random world that `--random` asks for."""
    if source is None and arguments.random is None:
        arguments.usage_error("give a SOURCE (try 'lifeloom patterns'), or --random")
    if source is not None and arguments.random is not None:
        arguments.usage_error("give a SOURCE or --random, not both")
    if source is None:
        return World.random(
            arguments.random,
            arguments.density,
            count=arguments.count,
            seed=arguments.seed,
            **world_options(arguments, None),
        )
    if (arguments.density, arguments.count, arguments.seed) != (None, None, None):
        arguments.usage_error("--density, --count and --seed can only be used with --random")
    pattern = read_source(source, world_options(arguments, None))
    return World(pattern, **world_options(arguments, pattern.max_age))


def read_source(source: str, options: Options) -> PatternData:
    """Return the pattern that a SOURCE holds. The options help to read it, but are not applied to it."""
    if source != "-":
        return reading.read(source, hints_of(options))
    if sys.stdin is None:
        raise CustomLifeException("standard input is closed")
    return read_stream(sys.stdin.buffer, "standard input", hints_of(options))


def resource_options(arguments: WorldArguments) -> Options:
    """Return the options that suit any world: the engine, threads, memory limit and rule folders."""
    return {
        "engine": arguments.engine,
        "threads": arguments.threads,
        "memory": arguments.memory,
        "rules": arguments.rules,
    }


def world_options(arguments: WorldArguments, source_max_age: int | None) -> Options:
    """Return the arguments as the options of a `World`.

    `source_max_age` is the maximum age that the source gives, if any, which a plain `--aging` keeps.
    """
    options = resource_options(arguments)
    options |= surface_and_rule_options(arguments.size, arguments.wrap, arguments.rule)
    if arguments.max_age is not None:
        if arguments.aging is False:
            arguments.usage_error("--max-age turns aging on, so it cannot be used with --no-aging")
        options["max_age"] = arguments.max_age
    elif arguments.aging is not None:
        options["max_age"] = (source_max_age or DEFAULT_MAX_AGE) if arguments.aging else None
    return options


def surface_and_rule_options(
    size: tuple[int, int] | Literal["unbounded"] | None, wrap: bool | None, rule: str | None
) -> Options:
    """Return `--size`, `--wrap` and `--rule` as the options of a `World`, without those that are None."""
    options: Options = {}
    if size is not None:
        options["size"] = None if size == UNBOUNDED else size
    if wrap is not None:
        options["wrap"] = wrap
    if rule is not None:
        options["rule"] = rule
    return options
