"""What a call is given, checked: the cells of many worlds, and their rules sorted into groups."""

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
from lifeloom.stacks.counting import NOT_COUNTING, counts_of, rule_of

Source = ArrayLike | World | Pattern

_CELLS_AT_ONCE = 2**22
_LIFE = str(LIFE)


class StackOptions(TypedDict, total=False):
    """What every call on a stack takes. For a world, one that is left out stays as the world has it."""

    rule: PathLike | public.Rule | Sequence[PathLike | public.Rule] | Array
    """One for all worlds, by default Life; or one for each, in order or in the stack's leading shape."""
    rules: PathLike | Sequence[PathLike] | None
    """A folder, or several, in which to look for `.rule` files."""
    wrap: bool
    """Join opposite edges into a torus. By default they are dead."""
    max_age: int | None
    """Turn aging on. Every live cell of an array starts at age 1."""
    threads: int | None
    """The most threads to use; None for all usable cores."""
    engine: str
    """`"auto"`, or the name of a world's engine, to run the worlds one by one."""


def world_of(source: Source, options: StackOptions) -> World | None:
    """A copy, with these options, of a source that is one world or pattern; None for an array."""
    single = unwrap_grid(source)
    if not isinstance(single, World | Pattern):
        return None
    check_names(options, StackOptions)
    given = cast(Options, options)
    return single.copy(**given) if isinstance(single, World) else World(single, **given)


def _has_worlds(cells: object) -> bool:
    """Whether it is a world or a list with one, whose rule and edges NumPy would quietly drop."""
    if isinstance(cells, list | tuple):
        return bool(cells) and not isinstance(cells[0], Real) and any(map(_has_worlds, cells))
    return isinstance(cells, CellSource)


class Group(NamedTuple):
    """Worlds that one kernel can run: those of one `setting`, or else B/S worlds with `counts`."""

    worlds: range | Array
    setting: Setting | None
    counts: int | Array = NOT_COUNTING
    """For all of the stack's worlds, or for each."""

    @property
    def states(self) -> int:
        """How many a cell can have."""
        return self.setting.rule.states if self.setting else 2

    def counts_at(self, world: int) -> int:
        """Those of one world's rule."""
        return self.counts if isinstance(self.counts, int) else int(self.counts[world])


def index(worlds: range | Array) -> slice | Array:
    """What picks some worlds from an array; a range does so without a copy."""
    return slice(worlds.start, worlds.stop) if isinstance(worlds, range) else worlds


class Stack:
    """Worlds of one size. `cells[world, y, x]` are their states, and `shape` is as the user has it."""

    def __init__(self, cells: Source, options: StackOptions) -> None:
        check_names(options, StackOptions)
        if _has_worlds(cells):
            raise CustomLifeException(
                "cells must be an array, which has no rule or edges of its own; "
                "take worlds one at a time, as by step or after, or give np.asarray(world)"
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
            counts, setting = self._sort(rule)
            self.groups = [Group(range(len(self.cells)), setting, counts)]
            check_states(given, self.groups[0].states, "cells")
        else:
            self.groups = self._groups(self._listed(rule))
            at_once = _CELLS_AT_ONCE // self.area or 1
            for group in self.groups:
                for start in range(0, len(group.worlds), at_once):
                    part = self.cells[index(group.worlds[start : start + at_once])]
                    check_states(part, group.states, "cells")

    @property
    def surface(self) -> Surface:
        """That of each world whose rule does not end in one."""
        return Surface(TORUS if self.wrap else DEAD_EDGES, self.width, self.height)

    def rule(self, group: Group, world: int) -> Rule:
        """That of one world."""
        return group.setting.rule if group.setting else rule_of(group.counts_at(world))

    def setting(self, group: Group, world: int) -> Setting:
        """That of one world."""
        return group.setting or Setting(self.rule(group, world), self.surface, self.max_age)

    def world(self, group: Group, world: int, threads: int = 1) -> World:
        """One of the worlds, on its own."""
        setting = self.setting(group, world)
        return World.from_array(
            self.cells[world],
            rule=setting.rule,
            surface=setting.surface,
            max_age=self.max_age,
            threads=threads,
            engine=self.engine,
        )

    def _sort(self, rule: PathLike | public.Rule | Rule) -> tuple[int, Setting | None]:
        """A rule's counts, if those say all; or else its setting."""
        if (counts := counts_of(rule)) != NOT_COUNTING:
            return counts, None
        options: Options = {"rule": rule, "rules": self._folders, "max_age": self.max_age}
        setting = setting_with(Setting(surface=self.surface), options)
        if setting.surface.size != (self.width, self.height):
            raise CustomLifeException(
                f"rule {rule!r:.100} is for a {setting.surface.title}, "
                f"but the worlds in cells are {self.width} x {self.height}"
            )
        counts = counts_of(setting.rule) if setting.surface == self.surface else NOT_COUNTING
        return counts, setting if counts == NOT_COUNTING else None

    def _listed(self, rules: object) -> list[str | Rule]:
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

    def _groups(self, rules: list[str | Rule]) -> list[Group]:
        counts = np.fromiter(map(counts_of, rules), np.int64, len(rules))
        others: dict[Setting, list[int]] = {}
        for world in (counts == NOT_COUNTING).nonzero()[0].tolist():
            try:
                counts[world], setting = self._sort(rules[world])
            except CustomLifeException as error:
                raise error.with_prefix(f"rule[{world}]: ") from None
            if setting:
                others.setdefault(setting, []).append(world)
        counting = (counts != NOT_COUNTING).nonzero()[0] if others else range(len(rules))
        groups = [Group(np.array(worlds), setting) for setting, worlds in others.items()]
        return [Group(counting, None, counts), *groups] if len(counting) else groups
