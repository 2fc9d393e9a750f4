"""`lifeloom patterns`: list the bundled patterns."""

import json
from dataclasses import dataclass

from lifeloom.library import patterns

_JSON_FIELDS = ("name", "aliases", "title", "kind", "author", "description", "rule", "apgcode")


@dataclass(frozen=True)
class PatternsArguments:
    """The arguments of `lifeloom patterns`: the words to search for, and whether to print JSON."""

    words: list[str]
    json: bool


def main(arguments: PatternsArguments) -> None:
    """Print the bundled patterns that mention the words, or all of them if there are no words."""
    listing = patterns(" ".join(arguments.words))
    if arguments.json:
        rows = [{field: getattr(entry, field) for field in _JSON_FIELDS} for entry in listing]
        print(json.dumps(rows, indent=2))
    else:
        print(listing)
