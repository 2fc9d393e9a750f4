"""`lifeloom census`: count the objects that random soups leave."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

from lifeloom.api.options import Options
from lifeloom.api.pattern import Pattern, simplified
from lifeloom.cli.feedback import progress_bar
from lifeloom.cli.outputs import check_output
from lifeloom.cli.sources import read_source
from lifeloom.runtime.files import check_writable
from lifeloom.soups.census import census


@dataclass(frozen=True)
class CensusArguments:
    """The arguments of `lifeloom census`: which soups to run, where, and how to print the counts."""

    sources: list[str]
    soups: int | None
    symmetry: str
    seed: str
    rule: str | None
    rules: list[str] | None
    threads: int | None
    scheduler: str | None
    checkpoint: str | None
    json: bool
    csv: bool
    usage_error: Callable[[str], NoReturn]


def main(arguments: CensusArguments) -> None:
    """Run the soups, and print the counts of the objects that they leave."""
    check_output()
    if bool(arguments.sources) == bool(arguments.soups):
        arguments.usage_error("give either --soups N or your own soups as SOURCEs")
    if arguments.checkpoint is not None:
        check_writable(arguments.checkpoint)
    hints: Options = {"rules": arguments.rules}
    if arguments.rule is not None:
        hints["rule"] = arguments.rule
    own_soups = {
        source: Pattern(simplified(read_source(source, hints))) for source in arguments.sources
    }
    try:
        with progress_bar("Soups", arguments.soups or len(own_soups), "soups") as progress:
            result = census(
                arguments.soups or own_soups,
                arguments.seed,
                arguments.threads,
                rule=arguments.rule,
                rules=arguments.rules,
                symmetry=arguments.symmetry,
                scheduler=arguments.scheduler,
                checkpoint=arguments.checkpoint,
                progress=progress,
            )
    except KeyboardInterrupt:
        advice = "(run the same command again to resume)" if arguments.checkpoint else ""
        raise KeyboardInterrupt(advice) from None
    if arguments.json:
        print(result.to_json())
    elif arguments.csv:
        print(result.to_csv().rstrip())
    else:
        print(result)
