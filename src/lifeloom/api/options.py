"""The keyword options of a world, and what they do to the pattern that it starts from."""

import os
import re
from collections.abc import Sequence
from typing import Any, TypedDict

from lifeloom import limits
from lifeloom.checks import check_option_names, whole_number
from lifeloom.engines import Resources
from lifeloom.errors import CustomLifeException
from lifeloom.formats.source_text import Hints
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES, TORUS, Size, Surface
from lifeloom.rules import BaseRule, Lookup, public
from lifeloom.rules.lookup import rule_at
from lifeloom.rules.public import unwrap_rule
from lifeloom.rules.rule_paths import Folder
from lifeloom.runtime.files import PathLike, as_path
from lifeloom.runtime.threads import thread_count
from lifeloom.text import printable

_RULE_PATH = re.compile(r"(?is)(.*\.(?:rule|table|tree))\s*(?::([^/\\]*))?")


class Options(TypedDict, total=False):
    """The options of every way to make a `World`. An option that is left out stays as the source has it."""

    size: Size | int | None
    """`(width, height)` of a finite world, or None for the unbounded plane. One side may be None."""
    wrap: bool
    """Join opposite edges into a torus; or, if False, make them dead."""
    surface: str | Surface
    """Any of Golly's surfaces, such as `"K30*,20"`. The rule may also end in one."""
    rule: PathLike | public.Rule | BaseRule
    """A rule such as `"B36/S23"`, `"345/2/4"` or `"WireWorld"`; or the path of a `.rule` file."""
    rules: PathLike | Sequence[PathLike] | None
    """A folder, or several, in which to look for `.rule` files."""
    max_age: int | None
    """Turn aging on: a cell dies rather than grow older than this."""
    engine: str
    """`"auto"`, `"dense"`, `"tiles"`, `"hashlife"` or `"streamlife"`. Results never depend on it."""
    threads: int | None
    """The most threads to step with; None for all usable cores."""
    memory: int | None
    """The most bytes for the engine to use; None for half of the machine's."""


def setting_with(setting: Setting, options: Options) -> Setting:
    """Return a setting with its rule, surface and aging changed as the options say."""
    check_option_names(options, Options)
    rule, suffix = split_rule(options.get("rule", setting.rule))
    if isinstance(rule, str):
        # A pattern's own rule file may be in no folder, so its name must not be looked up.
        is_own = setting.rule.definition and rule == setting.rule.spelling
        rule = setting.rule if is_own else Lookup(folders_of(options)).find(rule)
    surface = Surface.parse(options.get("surface", Surface.parse(suffix or setting.surface)))
    if "wrap" in options:
        if options["wrap"] not in (True, False):
            raise CustomLifeException(f"wrap must be True or False, not {options['wrap']!r:.60}")
        surface = Surface(TORUS if options["wrap"] else DEAD_EDGES, surface.width, surface.height)
    surface = surface.resized(options.get("size", surface.size))
    if options.get("wrap") and not surface.size:
        raise CustomLifeException("only a finite world can wrap; give it a size")
    max_age = options.get("max_age", setting.max_age)
    if max_age is not None:
        max_age = whole_number(max_age, "max_age", 1, limits.MAX_AGE)
    return Setting(rule, surface, max_age)


def split_rule(rule: PathLike | public.Rule | BaseRule) -> tuple[str | BaseRule, str]:
    """Split the `rule` option into a rule or its text, and any surface's suffix.

    This is the only function that follows a path to a rule file, so a pattern file cannot name one.
    """
    if isinstance(rule, os.PathLike):
        return rule_at(as_path(rule)), ""
    if not isinstance(rule, str):
        return unwrap_rule(rule), ""
    if found := _RULE_PATH.fullmatch(rule):
        path = as_path(found[1])
        if path.name != found[1] or os.path.lexists(path):
            return rule_at(path), found[2] or ""
    text, _, suffix = rule.partition(":")
    return text.strip(), suffix


def folders_of(options: Options) -> tuple[Folder, ...]:
    """Return the folders that the `rules` option names. A missing folder is refused."""
    given: Any = options.get("rules") or ()
    paths = [as_path(each) for each in (given if isinstance(given, list | tuple) else [given])]
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 (Path's version raises on a long name)
            raise CustomLifeException(
                f"there is no folder {printable(str(path)):.300} in which to look for rules"
            )
    return tuple(map(Folder, paths))


def with_options(pattern: PatternData, options: Options, centre: bool) -> PatternData:
    """Return a pattern with the options applied. If `centre`, it is centred along each newly bounded side."""
    setting, old = setting_with(pattern.setting, options), pattern.surface
    new = setting.surface
    pattern = pattern.in_setting(setting)
    if new.size and (box := pattern.cells.extent):
        bounded = Surface(
            DEAD_EDGES, None if old.width else new.width, None if old.height else new.height
        )
        dx, dy = bounded.centring(box) if centre else (0, 0)
        if not setting.rule.is_invariant_under_shift(dx, dy):
            # On triangles, one cell off centre is better than upside down.
            beside = [(dx - 1, dy), (dx + 1, dy), (dx, dy - 1), (dx, dy + 1)]
            fitting = (
                shift for shift in beside if new.part_of(box.moved(*shift)) == box.moved(*shift)
            )
            dx, dy = next(fitting, (dx, dy))
        new.check_holds(box.moved(dx, dy))
        pattern = pattern.moved(dx, dy)
    return pattern


def resources(options: Options) -> Resources:
    """Return the threads and memory that the options allow."""
    threads, memory = options.get("threads"), options.get("memory")
    return Resources(
        thread_count(threads),
        None if memory is None else whole_number(memory, "memory", 1),
    )


def hints_of(options: Options) -> Hints:
    """Return what a file's reader needs to know of the options."""
    rule = options.get("rule")
    hinted = None if rule is None else split_rule(rule)[0]
    return Hints(resources(options).memory, hinted, folders_of(options))
