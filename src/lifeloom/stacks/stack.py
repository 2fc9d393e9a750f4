"""A stack: the checked cells and options of many worlds, with the worlds sorted into groups by rule."""

import os
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple, TypedDict, cast

import numpy as np
from numpy.typing import ArrayLike

from lifeloom import engines, limits
from lifeloom.api.grid import unwrap_grid
from lifeloom.api.options import Options, setting_with
from lifeloom.api.pattern import Pattern
from lifeloom.api.queries import CellSource
from lifeloom.api.world import World
from lifeloom.checks import check_option_names, whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.model.arrays import as_array, check_states
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES, TORUS, Surface
from lifeloom.rules import LIFE, BaseRule, public
from lifeloom.runtime.files import PathLike
from lifeloom.runtime.threads import thread_count
from lifeloom.stacks.loops import BATCH_WORLDS
from lifeloom.stacks.rule_bits import LIFE_RULE_BITS, Encoded, Encoding, decoded, encoded

Source = ArrayLike | World | Pattern

_CELLS_AT_ONCE = 2**22  # States are checked this many cells at a time, to bound the memory used.
_LIFE = str(LIFE)


class StackOptions(TypedDict, total=False):
    """The options of every function of a stack.

    Given a `World`, an omitted option keeps the world's value.
    """

    rule: PathLike | public.Rule | Sequence[PathLike | public.Rule] | Array
    """One rule for all worlds (by default Life), or a rule for each, flat or in the stack's leading shape."""
    rules: PathLike | Sequence[PathLike] | None
    """A folder, or several, in which to look for `.rule` files."""
    wrap: bool
    """Join opposite edges into a torus. By default the cells beyond the edges are dead."""
    max_age: int | None
    """Turn aging on. Every live cell of an array starts at age 1."""
    threads: int | None
    """The most threads to use; None for all usable cores."""
    engine: str
    """`"auto"`, or the name of an engine with which to run the worlds one at a time."""


def single_world(source: Source, options: StackOptions) -> World | None:
    """Return a new world with these options if `source` is one world or pattern; None for an array."""
    single = unwrap_grid(source)
    if not isinstance(single, World | Pattern):
        return None
    check_option_names(options, StackOptions)
    given = cast(Options, options)
    return single.copy(**given) if isinstance(single, World) else World(single, **given)


def _has_worlds(cells: object) -> bool:
    """Return whether `cells` is or contains a world, whose rule and edges NumPy would silently drop."""
    if isinstance(cells, list | tuple):
        return bool(cells) and not isinstance(cells[0], Real) and any(map(_has_worlds, cells))
    return isinstance(cells, CellSource)


class Group(NamedTuple):
    """Worlds that one kernel can run: either those of one `setting`, or those of one `encoding` of rules."""

    worlds: range | Array
    setting: Setting | None
    encoding: Encoding = Encoding.BS
    rule_bits: int | Array = 0
    """The bits of one rule for all worlds, or an array with an entry for each world of the stack."""

    @classmethod
    def of_one_rule(cls, worlds: range | Array, rule: Setting | Encoded) -> "Group":
        """Return the group of some worlds that all have the same rule."""
        return cls(worlds, rule) if isinstance(rule, Setting) else cls(worlds, None, *rule)

    @property
    def states(self) -> int:
        """The number of states that a cell can have."""
        return self.setting.rule.states if self.setting else 2

    @property
    def is_life(self) -> bool:
        """Whether the one rule of all the worlds is Conway's Life."""
        has_one_rule = isinstance(self.rule_bits, int)
        return has_one_rule and (self.encoding, self.rule_bits) == (Encoding.BS, LIFE_RULE_BITS)

    def rule_bits_of(self, worlds: range | Array) -> list[int]:
        """Return the rule bits of the worlds with these indices in the stack."""
        if isinstance(self.rule_bits, int):
            return [self.rule_bits] * len(worlds)
        return cast(list[int], self.rule_bits[as_index(worlds)].tolist())

    def rule_bits_of_world(self, world: int) -> int:
        """Return the rule bits of the world with this index in the stack."""
        return self.rule_bits if isinstance(self.rule_bits, int) else int(self.rule_bits[world])


def is_one_rule(rule: object) -> bool:
    """Return whether the `rule` option is a single rule, and not a rule for each world."""
    return isinstance(rule, str | os.PathLike | public.Rule | BaseRule)


def rule_list(rules: object) -> Array:
    """Return a `rule` option that is not a single rule as an array of objects, in the shape it has."""
    if isinstance(rules, bytes) or not isinstance(rules, Iterable):
        raise CustomLifeException(
            f"rule must be text such as 'B3/S23', or a list with one for each world, not {rules!r:.60}"
        )
    return np.array(rules if isinstance(rules, np.ndarray) else list(rules), object)


def as_index(worlds: range | Array) -> slice | Array:
    """Return a NumPy index that selects these worlds. A range becomes a slice, which makes no copy."""
    return slice(worlds.start, worlds.stop) if isinstance(worlds, range) else worlds


class Stack:
    """Many worlds of one size. `cells[world, y, x]` are their states, and `shape` is the user's array's."""

    def __init__(self, cells: Source, options: StackOptions) -> None:
        check_option_names(options, StackOptions)
        if _has_worlds(cells):
            raise CustomLifeException(
                "cells must be an array, which has no rule or edges of its own; "
                "run each world with its step or after method, or give np.asarray(world)"
            )
        given = as_array(cells, "cells", stacked=True)
        rule, wrap = options.get("rule", _LIFE), options.get("wrap", False)
        max_age, engine = options.get("max_age"), options.get("engine", "auto")
        self.shape: tuple[int, ...] = given.shape
        self.height, self.width = self.shape[-2:]
        self.area = self.height * self.width
        if not self.area:
            raise CustomLifeException(f"cells has shape {given.shape}, but a side is at least 1")
        if not isinstance(wrap, int | np.bool_) or wrap not in (True, False):
            raise CustomLifeException(f"wrap must be True or False, not {wrap!r:.60}")
        if engine not in engines.NAMES:
            raise CustomLifeException(
                f"unknown engine {engine!r:.60}; choose from {', '.join(engines.NAMES)}"
            )
        if max_age is not None:
            max_age = whole_number(max_age, "max_age", 1, limits.MAX_AGE)
        self.cells = given.reshape(-1, self.height, self.width)
        self.wrap, self.max_age, self.engine = bool(wrap), max_age, engine
        self.threads = thread_count(options.get("threads"))
        self._folders = options.get("rules")
        if is_one_rule(rule):
            one_rule = encoded(rule) or self._look_up(rule)
            self.groups = [Group.of_one_rule(range(len(self.cells)), one_rule)]
            check_states(given, self.groups[0].states, "cells")
        else:
            self.groups = self._group_by_rule(self._flat_rules(rule))
            at_once = _CELLS_AT_ONCE // self.area or 1
            for group in self.groups:
                for start in range(0, len(group.worlds), at_once):
                    part = self.cells[as_index(group.worlds[start : start + at_once])]
                    check_states(part, group.states, "cells")

    @property
    def surface(self) -> Surface:
        """The surface of every world whose rule does not name a surface itself."""
        return Surface(TORUS if self.wrap else DEAD_EDGES, self.width, self.height)

    def rule(self, group: Group, world: int) -> BaseRule:
        """Return the rule of the world with this index in the stack."""
        if group.setting:
            return group.setting.rule
        return decoded(group.encoding, group.rule_bits_of_world(world))

    def setting(self, group: Group, world: int) -> Setting:
        """Return the setting of the world with this index in the stack."""
        return group.setting or Setting(self.rule(group, world), self.surface, self.max_age)

    def world(self, group: Group, world: int, threads: int = 1) -> World:
        """Return the world with this index in the stack, as a new `World`."""
        setting = self.setting(group, world)
        return World.from_array(
            self.cells[world],
            rule=setting.rule,
            surface=setting.surface,
            max_age=self.max_age,
            threads=threads,
            engine=self.engine,
        )

    def _look_up(self, rule: Any) -> Setting | Encoded:
        """Return a rule in an encoding, if it has one and is for the stack's surface, or else its setting."""
        options: Options = {"rule": rule, "rules": self._folders, "max_age": self.max_age}
        setting = setting_with(Setting(surface=self.surface), options)
        if setting.surface.size != (self.width, self.height):
            raise CustomLifeException(
                f"rule {rule!r:.100} is for a {setting.surface.title}, "
                f"but the worlds in cells are {self.width} x {self.height}"
            )
        return (setting.surface == self.surface and encoded(setting.rule)) or setting

    def _flat_rules(self, rules: object) -> list[str | BaseRule]:
        """Return the rules as a flat list, after checking that there is one for each world."""
        array = rule_list(rules)
        if array.shape not in (self.shape[:-2], (len(self.cells),)):
            raise CustomLifeException(
                f"rule has {' x '.join(map(str, array.shape)) or 1} rules, but cells has "
                f"{' x '.join(map(str, self.shape[:-2])) or 1} worlds; give one rule, or one for each "
                "(np.broadcast_to repeats a world)"
            )
        return list(array.flat)

    def _group_by_rule(self, rules: list[str | BaseRule]) -> list[Group]:
        """Return one group for each encoding, and one for each setting that has none.

        A rule in a slower encoding than B/S gets a group too if it fills a batch, so that it can be compiled.
        """
        found = list(map(encoded, rules))
        rule_bits = np.array([each[1] if each else 0 for each in found], object)
        is_bs = np.array([each is not None and each[0] is Encoding.BS for each in found], bool)
        by_encoding = {Encoding.BS: np.flatnonzero(is_bs).tolist()}
        by_rule: dict[Setting | Encoded, list[int]] = {}
        for world in np.flatnonzero(~is_bs).tolist():
            try:
                by_rule.setdefault(found[world] or self._look_up(rules[world]), []).append(world)
            except CustomLifeException as error:
                raise error.with_prefix(f"rule[{world}]: ") from None
        groups = []
        for rule, worlds in by_rule.items():
            if isinstance(rule, Setting) or len(worlds) >= BATCH_WORLDS:
                groups.append(Group.of_one_rule(np.array(worlds), rule))
                continue
            encoding, bits = rule
            by_encoding.setdefault(encoding, []).extend(worlds)
            for world in worlds:
                rule_bits[world] = bits
        for encoding, worlds in by_encoding.items():
            if worlds:
                indices = range(len(rules)) if len(worlds) == len(rules) else np.sort(worlds)
                groups.append(Group(indices, None, encoding, rule_bits))
        return groups
