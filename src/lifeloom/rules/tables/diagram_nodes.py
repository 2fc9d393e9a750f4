"""The compiled operations that build the nodes of a decision diagram while a table is expanded.

A node is a row of 32-bit entries, with one for each class of states at its level. The node's number is
the index at which its row starts. An entry is `NO_MATCH`, a result, or a node. Nodes are interned, so
equal nodes are stored only once.

The operations count their work, and past a limit they return only `NO_MATCH`. They are compiled so
that a table which is too large reaches the limit in a fraction of a second.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from llvmlite import ir

from lifeloom.jit import Array
from lifeloom.jit.hashing import GOLDEN_RATIO
from lifeloom.jit.machine import LoadedKernels
from lifeloom.jit.scalars import Function, Memory, Scalar
from lifeloom.rules.rule import MOST_STATES
from lifeloom.rules.tables.cases import UNCHANGED

NO_MATCH = 0
"""The entry that stands where no case matches."""
FIRST_RESULT = 1
"""The entry for result 0. The entry for any result is that result plus this number."""
_FIRST_NODE = FIRST_RESULT + UNCHANGED + 1
_NODE_STEPS = 32
"""The steps of work that a node costs besides its entries, which cost one step each."""
_SLOTS_PER_MEMO = 8
_MEMO_WORDS = 3
"""A memo has two words that name an operation, and then the node that it gave."""
_LEVEL_BITS = 4
"""The number of bits that a level takes in a memo's second word."""
_MULTIPLIER = int(GOLDEN_RATIO)


class TooMuchWork(Exception):
    """Expanding a table has passed the limit of work."""


class _Context(NamedTuple):
    """The 64-bit words that the operations share. Every operation takes their address."""

    steps: int
    max_steps: int
    next_node: int
    serial: int
    """A number that differs for each batch or permuted case, to keep their memos apart."""
    depth: int
    centre_classes: int
    neighbour_classes: int
    columns: int
    """The length of a row of `members`, and of a batch's masks."""
    members: int
    entries: int
    slots: int
    """The address of a hash table of the nodes."""
    slot_mask: int
    memos: int
    """The address of a cache of the operations' results, in which a new one replaces any that collides."""
    memo_mask: int


_STEPS, _SERIAL = map(_Context._fields.index, ("steps", "serial"))


class DiagramNodes:
    """The store of one table's nodes, which refuses to do more than `max_steps` of work.

    `class_counts` has the number of state classes at each level. `members[set, state_class]` says
    whether a set of states contains a class.
    """

    def __init__(self, class_counts: list[int], members: Array, max_steps: int) -> None:
        self._class_counts, self._members, self._max_steps = class_counts, members, max_steps
        # Each node takes a step for each entry, and those under way at the limit are still finished.
        self._entries = np.empty(
            _FIRST_NODE + max_steps + 2 * len(class_counts) * MOST_STATES, np.int32
        )
        slots = 1 << (max_steps // _NODE_STEPS + 4 * len(class_counts)).bit_length()
        self._slots = np.zeros(slots, np.int32)
        self._memos = np.zeros((slots // _SLOTS_PER_MEMO, _MEMO_WORDS), np.int64)
        context = _Context(
            steps=0,
            max_steps=max_steps,
            next_node=_FIRST_NODE,
            serial=0,
            depth=len(class_counts),
            centre_classes=class_counts[0],
            neighbour_classes=class_counts[1],
            columns=members.shape[1],
            members=members.ctypes.data,
            entries=self._entries.ctypes.data,
            slots=self._slots.ctypes.data,
            slot_mask=slots - 1,
            memos=self._memos.ctypes.data,
            memo_mask=len(self._memos) - 1,
        )
        self._context = np.array(context, np.int64)
        self._address, self._kernels = self._context.ctypes.data, _kernels()
        signature = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 6)
        self._overlay, self._batch, self._permuted = map(signature, self._kernels.addresses)

    def spend(self, steps: int) -> None:
        """Count some work, and raise `TooMuchWork` if it is now past the limit."""
        self._context[_STEPS] += steps
        if self._context[_STEPS] > self._max_steps:
            raise TooMuchWork

    def overlay(self, upper: int, lower: int) -> int:
        """Return the root of the diagram that follows `upper` where that matches, and `lower`
        elsewhere.
        """
        return self._run(self._overlay, upper, lower, self._class_counts[0], 0)

    def batch(self, masks: Array, results: Array) -> int:
        """Return the root for up to 64 cases.

        `masks[level, state_class]` has the cases that allow a class.
        """
        allowing_all = np.bitwise_and.reduce(masks, axis=1)
        certain = np.bitwise_and.accumulate(allowing_all[::-1])[::-1]
        later = np.append(certain[1:], ~np.uint64(0))
        words = np.concatenate([later, masks.ravel(), (results + FIRST_RESULT).astype(np.uint64)])
        self._context[_SERIAL] += 1
        return self._run(self._batch, 0, -1, words.ctypes.data, 0)

    def permuted(self, sets: list[int], result: int) -> int:
        """Return the root for one case whose neighbours may come in any order.

        Their sets must be sorted.
        """
        words = (ctypes.c_int64 * len(sets))(*sets)
        self._context[_SERIAL] += 1
        positions = 2 ** len(sets) - 1
        return self._run(
            self._permuted, positions, ctypes.addressof(words), result + FIRST_RESULT, 0
        )

    def rows(self, nodes: Array, level: int) -> Array:
        """Return the entries of some nodes of one level, as a `[node, state_class]` array."""
        return self._entries[nodes[:, None] + np.arange(self._class_counts[level], dtype=np.int32)]

    def _run(self, operation: Callable[..., int], *arguments: int) -> int:
        root = operation(self._address, *arguments)
        self.spend(0)
        return root


class _Operation(Function):
    """A function being written that takes a `_Context` and four integers, and returns an entry."""

    def __init__(self, module: ir.Module, name: str, intern: Function | None = None) -> None:
        super().__init__(module, name, 5, exported=intern is not None)
        self._intern, self.context = intern, self.arguments[0]
        self.row = self.at(self.address_of(self.local(MOST_STATES // 2)), 32)
        self.variables = self.local(2)

    def field(self, name: str) -> Memory:
        return self.at(self.context, 64).part(_Context._fields.index(name))

    def get(self, name: str) -> Scalar:
        return self.field(name).get()

    def return_if_memoised(self, first: Scalar, second: Scalar | int) -> Callable[[Scalar], None]:
        """Write code that returns the memoised result for the key `(first, second)`, if there is one.

        Return a callback that writes the end of the function. It takes the width of the `row` that has
        been filled by then, interns that row, and memoises the node.
        """
        index = _mixed(first * _MULTIPLIER + second) & self.get("memo_mask")
        memo = self.at(self.get("memos"), 64).part(index * _MEMO_WORDS)
        differences = memo.get(0) ^ first | memo.get(1) ^ second
        self.finish_if(differences.compared("==", 0), memo.get(2))
        self.finish_if(self.get("steps").compared(">", self.get("max_steps")), NO_MATCH)

        def finish(width: Scalar) -> None:
            assert self._intern
            node = self.call(self._intern, self.context, self.address_of(self.row), width, 0, 0)
            for word, value in enumerate((first, second, node)):
                memo.set(value, word)
            self.finish(node)

        return finish

    def set_entry(self, state_class: Scalar, key: Scalar, entry: Callable[[], Scalar]) -> None:
        """Write code that sets one entry of the `row`.

        Most entries equal the entry before, so `entry` is computed only when `key` changes.
        """
        last_key, last_entry = self.variables.part(0), self.variables.part(1)
        is_new = self.builder.or_(state_class.compared("==", 0), key.compared("!=", last_key.get()))
        with self.builder.if_then(is_new):
            last_key.set(key)
            last_entry.set(entry())
        self.row.set(last_entry.get(), state_class)


@cache
def _kernels() -> LoadedKernels:
    def write() -> ir.Module:
        module = ir.Module()
        intern = _write_intern(module)
        overlay = _write_overlay(module, intern)
        _write_batch(module, intern)
        _write_permuted(module, intern, overlay)
        return module

    return LoadedKernels.kept(__name__, write)


def _mixed(number: Scalar) -> Scalar:
    return (number ^ number >> 32) * _MULTIPLIER >> 32


def _write_intern(module: ir.Module) -> Function:
    """Write the function that returns the unique node with a row's entries.

    No row is all `NO_MATCH`.
    """
    code = _Operation(module, "intern")
    _, address, width, _, _ = code.arguments
    row, entries = code.at(address, 32), code.at(code.get("entries"), 32)
    slots, total = code.at(code.get("slots"), 32), code.variables
    code.field("steps").set(code.get("steps") + width + _NODE_STEPS)
    total.set(0)
    with code.counting(0, width) as state_class:
        total.set(total.get() * _MULTIPLIER + row.get(state_class))
    first_slot = _mixed(total.get())
    with code.counting(first_slot, first_slot + code.get("slot_mask") + 1) as probe:
        slot = slots.part(probe & code.get("slot_mask"))
        node = slot.get()
        with code.builder.if_then(node.compared("==", 0)):
            new = code.get("next_node")
            with code.counting(0, width) as state_class:
                entries.set(row.get(state_class), new + state_class)
            code.field("next_node").set(new + width)
            slot.set(new)
            code.finish(new)
        total.set(0)
        with code.counting(0, width) as state_class:
            total.set(total.get() | row.get(state_class) ^ entries.get(node + state_class))
        code.finish_if(total.get().compared("==", 0), node)
    code.finish(NO_MATCH)
    return code


def _write_overlay(module: ir.Module, intern: Function) -> Function:
    """Write the function that fills one node's `NO_MATCH` entries from another node of the same width."""
    code = _Operation(module, "overlay", intern)
    context, upper, lower, width, _ = code.arguments
    code.finish_if(upper.compared("==", NO_MATCH), lower)
    code.finish_if(upper.compared("<", _FIRST_NODE), upper)
    code.finish_if(lower.compared("==", NO_MATCH), upper)
    code.finish_if(lower.compared("==", upper), upper)
    finish = code.return_if_memoised(upper << 32 | lower, 0)
    entries, below = code.at(code.get("entries"), 32), code.get("neighbour_classes")
    with code.counting(0, width) as state_class:
        first, second = entries.get(upper + state_class), entries.get(lower + state_class)
        code.set_entry(
            state_class,
            first << 32 | second,
            lambda: code.call(code, context, first, second, below, 0),
        )
    finish(width)
    return code


def _write_batch(module: ir.Module, intern: Function) -> None:
    """Write the function that returns the node at some level for a mask of the cases that still match.

    A batch's words start with a mask for each level, of the cases that allow anything at all later
    levels. Then come the masks by level and state class, and then the results.
    """
    code = _Operation(module, "batch", intern)
    context, level, cases, address, _ = code.arguments
    words, depth, columns = code.at(address, 64), code.get("depth"), code.get("columns")
    code.finish_if(cases.compared("==", 0), NO_MATCH)
    with code.builder.if_then(level.compared("==", depth)):
        code.finish(words.get(depth + depth * columns + cases.lowest_bit()))
    finish = code.return_if_memoised(cases, code.get("serial") << _LEVEL_BITS | level)
    width = code.get("centre_classes").where(level.compared("==", 0), code.get("neighbour_classes"))
    masks = words.part(depth + level * columns)
    with code.counting(0, width) as state_class:
        allowed = cases & masks.get(state_class)
        certain = allowed & words.get(level)
        # No case can win that comes after a case which is certain to match.
        remaining = allowed & (certain ^ (certain - 1))
        code.set_entry(
            state_class,
            remaining,
            lambda: code.call(code, context, level + 1, remaining, address, 0),
        )
    finish(width)


def _write_permuted(module: ir.Module, intern: Function, overlay: Function) -> None:
    """Write the function that returns the node for a mask of the positions that no cell has matched
    yet.
    """
    code = _Operation(module, "permuted", intern)
    context, positions, address, result, _ = code.arguments
    sets, below = code.at(address, 64), code.get("neighbour_classes")
    code.finish_if(positions.compared("==", 0), result)
    finish = code.return_if_memoised(positions, code.get("serial") << _LEVEL_BITS)
    at_centre = (positions & 1).compared("!=", 0)
    width = code.get("centre_classes").where(at_centre, below)
    with code.counting(0, width) as state_class:
        code.row.set(NO_MATCH, state_class)
    with code.each_bit((positions & 1).where(at_centre, positions)) as position:
        # Of positions with the same set, only the first that is left is taken.
        before = (position - 1).where(position.compared(">", 0), 0)
        same_as_before = sets.get(before).compared("==", sets.get(position))
        is_later = (positions << 1 >> position & 1).where(same_as_before, 0)
        with code.builder.if_then(is_later.compared("==", 0)):
            others = positions ^ code.number(1) << position
            child = code.call(code, context, others, address, result, 0)
            members = code.at(code.get("members"), 8).part(sets.get(position) * code.get("columns"))
            with code.counting(0, width) as state_class:
                so_far, added = code.row.get(state_class), child * members.get(state_class)
                code.set_entry(
                    state_class,
                    so_far << 32 | added,
                    lambda: code.call(overlay, context, so_far, added, below, 0),
                )
    finish(width)
