"""A census's progress on disk: the tally of its first soups, with none missing."""

import json
from collections import Counter

from lifeloom.checks import whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.formats.soups import ASYMMETRIC
from lifeloom.rules.public import Rule
from lifeloom.runtime.files import PathLike, as_path, is_stream, replacing
from lifeloom.soups.batches import count_slowly
from lifeloom.soups.soup_sources import SoupSource
from lifeloom.soups.tally import Tally

_KIND, _VERSION = "lifeloom census checkpoint", 2


def _identity(supply: SoupSource) -> dict[str, str]:
    return {"seed": supply.seed, "rule": str(supply.rule), "symmetry": supply.symmetry}


def save(path: PathLike, tally: Tally, supply: SoupSource) -> None:
    """Write a checkpoint, atomically."""
    content = {"format": _KIND, "version": _VERSION, **_identity(supply), **vars(tally)}
    with replacing(path) as file:
        file.write(json.dumps(content).encode())


def restore(path: PathLike, supply: SoupSource) -> Tally:
    """The tally in a checkpoint of these soups; an empty one if there is no file."""
    try:
        if is_stream(path):
            raise ValueError("not a file")
        content = json.loads(as_path(path).read_bytes())
        if content["format"] != _KIND or content["version"] not in (1, _VERSION):
            raise ValueError("another format")
        tally = Tally(
            whole_number(content["soups"], "soups", 0),
            Counter({code: int(count) for code, count in content["counts"].items()}),
            {code: int(content["samples"][code]) for code in content["counts"]},
            [(int(time), int(number)) for time, number in content["slowest"]],
            [int(number) for number in content["unresolved"]],
        )
        symmetry = content["symmetry"] if content["version"] > 1 else ASYMMETRIC
        made_with = {"seed": content["seed"], "rule": content["rule"], "symmetry": symmetry}
    except FileNotFoundError:
        return Tally()
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
        CustomLifeException,
    ):
        raise CustomLifeException(
            f"{path} cannot be read as a census checkpoint; choose another file"
        ) from None
    if made_with["seed"] != supply.seed and "" in (symmetry, supply.symmetry):  # a user's own
        raise CustomLifeException(
            f"the checkpoint {path} is of other soups; give those, in the same order, or another file"
        )
    for key, wanted in _identity(supply).items():
        if made_with[key] != (Rule(supply.rule) if key == "rule" else wanted):
            raise CustomLifeException(
                f"the checkpoint {path} is of {key} {made_with[key]!r:.60}, not {wanted!r:.60}; "
                "use that, or another file"
            )
    if content["version"] == 1:  # which left every growing soup unresolved
        again, tally.unresolved = tally.unresolved, []
        for number in again:
            count_slowly(tally, supply, number, tuple)
    return tally
