"""A stack: the checked cells and options of many worlds, with the worlds sorted into groups by rule."""

import os
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import NamedTuple, TypedDict, cast

import numpy as np
from numpy.typing import ArrayLike

from lifeloom import engines, limits
from lifeloom.api.grid import unwrap_grid
from lifeloom.api.options import Options, setting_with
from lifeloom.api.pattern import Pattern
from lifeloom.api.queries import CellSource
from lifeloom.api.world import World
from lifeloom.checks import check_names, whole_number
from lifeloom.errors import CustomLifeException
from lifeloom.jit import Array
from lifeloom.model.arrays import as_array, check_states
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES, TORUS, Surface
from lifeloom.rules import LIFE, Rule, public
from lifeloom.runtime.files import PathLike
from lifeloom.runtime.threads import thread_count
from lifeloom.stacks.rule_bits import NO_RULE_BITS, rule_bits_of, rule_from_bits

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
    check_names(options, StackOptions)
    given = cast(Options, options)
    return single.copy(**given) if isinstance(single, World) else World(single, **given)


def _has_worlds(cells: object) -> bool:
    """Return whether `cells` is or contains a world, whose rule and edges NumPy would silently drop."""
    if isinstance(cells, list | tuple):
        return bool(cells) and not isinstance(cells[0], Real) and any(map(_has_worlds, cells))
    return isinstance(cells, CellSource)


class Group(NamedTuple):
    """Worlds that one kernel can run: either those of one `setting`, or B/S worlds with `rule_bits`."""

    worlds: range | Array
    setting: Setting | None
    rule_bits: int | Array = NO_RULE_BITS
    """The bits of one B/S rule for all worlds, or an array with an entry for each world of the stack."""

    @property
    def states(self) -> int:
        """The number of states that a cell can have."""
        return self.setting.rule.states if self.setting else 2

    def rule_bits_of_world(self, world: int) -> int:
        """Return the rule bits of the world with this index in the stack."""
        return self.rule_bits if isinstance(self.rule_bits, int) else int(self.rule_bits[world])


def as_index(worlds: range | Array) -> slice | Array:
    """Return a NumPy index that selects these worlds. A range becomes a slice, which makes no copy."""
    return slice(worlds.start, worlds.stop) if isinstance(worlds, range) else worlds


class Stack:
    """Many worlds of one size. `cells[world, y, x]` are their states, and `shape` is the user's array's."""

    def __init__(self, cells: Source, options: StackOptions) -> None:
        check_names(options, StackOptions)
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
        if isinstance(rule, str | os.PathLike | public.Rule | Rule):
            rule_bits, setting = self._classify(rule)
            self.groups = [Group(range(len(self.cells)), setting, rule_bits)]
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

    def rule(self, group: Group, world: int) -> Rule:
        """Return the rule of the world with this index in the stack."""
        return (
            group.setting.rule if group.setting else rule_from_bits(group.rule_bits_of_world(world))
        )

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

    def _classify(self, rule: PathLike | public.Rule | Rule) -> tuple[int, Setting | None]:
        """Return `(rule bits, None)` for a B/S rule on the stack's surface, or `(NO_RULE_BITS, setting)`."""
        if (rule_bits := rule_bits_of(rule)) != NO_RULE_BITS:
            return rule_bits, None
        options: Options = {"rule": rule, "rules": self._folders, "max_age": self.max_age}
        setting = setting_with(Setting(surface=self.surface), options)
        if setting.surface.size != (self.width, self.height):
            raise CustomLifeException(
                f"rule {rule!r:.100} is for a {setting.surface.title}, "
                f"but the worlds in cells are {self.width} x {self.height}"
            )
        rule_bits = rule_bits_of(setting.rule) if setting.surface == self.surface else NO_RULE_BITS
        return rule_bits, setting if rule_bits == NO_RULE_BITS else None

    def _flat_rules(self, rules: object) -> list[str | Rule]:
        """Return the rules as a flat list, after checking that there is one for each world."""
        if isinstance(rules, bytes) or not isinstance(rules, Iterable):
            raise CustomLifeException(
                f"rule must be text such as 'B3/S23', or a list with one for each world, not {rules!r:.60}"
            )
        array = np.array(rules if isinstance(rules, np.ndarray) else list(rules), object)
        if array.shape not in (self.shape[:-2], (len(self.cells),)):
            raise CustomLifeException(
                f"rule has {' x '.join(map(str, array.shape)) or 1} rules, but cells has "
                f"{' x '.join(map(str, self.shape[:-2])) or 1} worlds; give one rule, or one for each "
                "(np.broadcast_to repeats a world)"
            )
        return list(array.flat)

    def _group_by_rule(self, rules: list[str | Rule]) -> list[Group]:
        """Return one group for all the B/S worlds, and one group for each other setting."""
        rule_bits = np.fromiter(map(rule_bits_of, rules), np.int64, len(rules))
        others: dict[Setting, list[int]] = {}
        for world in (rule_bits == NO_RULE_BITS).nonzero()[0].tolist():
            try:
                rule_bits[world], setting = self._classify(rules[world])
            except CustomLifeException as error:
                raise error.with_prefix(f"rule[{world}]: ") from None
            if setting:
                others.setdefault(setting, []).append(world)
        bs_worlds = (rule_bits != NO_RULE_BITS).nonzero()[0] if others else range(len(rules))
        groups = [Group(np.array(worlds), setting) for setting, worlds in others.items()]
        return [Group(bs_worlds, None, rule_bits), *groups] if len(bs_worlds) else groups
