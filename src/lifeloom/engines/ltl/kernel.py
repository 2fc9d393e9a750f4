"""Generating the kernels of a Larger than Life rule, which work along one row with a byte for each cell.

Lanes are as narrow as the rule allows, and all arithmetic wraps. Running totals may overflow, because
only their differences are used. Each kernel takes four addresses, and then a count of cells:

    tabulate(states, their position in a row's tables, that position in the row above, unused, cells)
    add_up(row, unused, unused, unused, cells)
    step(row, states, next states, columns, cells) -> whether any cell was changed

`row` points into `ThreadBuffers.rows`, which has the addresses of the tables and the sums of each row read.
`tabulate` fills a row's tables, `add_up` computes its sums, and `step` computes both sums and next states.
`columns` points to `MAX_WIDTH` bytes that are 1 inside the world, followed by `MAX_WIDTH` bytes in which
`step` marks the columns where it overwrites a different state. A faster variant of `step` tracks no
changes. All kernels go on to the end of a vector.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise, product
from typing import Any

import numpy as np
from llvmlite import ir

from lifeloom.engines.ltl.lookups import ACROSS, DOWN_LEFT, DOWN_RIGHT, SumPlan, plan_sums
from lifeloom.engines.ltl.next_states import emit_next_states, lowest_sum
from lifeloom.jit import CACHE_LINE, Array
from lifeloom.jit.machine import HOST, LoadedKernels
from lifeloom.jit.vectors import INT32, INT64, KernelBuilder, Value, Vector
from lifeloom.rules import LargerThanLifeRule

MAX_WIDTH = 2048
"""A kernel steps at most this many cells in one call."""

_TABLES, _SUMS = range(2)  # These index the two addresses in a row of `ThreadBuffers.rows`.
_MAX_UNROLLED = 64
"""Up to this many look-ups are written out in the code. More are read from a list in a loop."""


class LtlKernels:
    """The compiled kernels of one rule, and the layout of the tables that they use."""

    def __init__(self, rule: LargerThanLifeRule) -> None:
        self.rule = rule
        self._plans = [plan_sums(rule.weights)]
        if rule.triangular:
            # Every second triangle is upside down, and so is its neighbourhood.
            self._plans.append(plan_sums(rule.weights[::-1]))
        self._tables = sorted(set().union(*(each.tables for each in self._plans)))
        least, most = rule.sum_bounds(rule.weights)
        self._sum_bits = _bits_for(most - least)
        # Sums are stored minus the lowest sum that matters, which saves a subtraction for each cell. A
        # recurrence carries this bias down from the first row, so the two phases of a B0 rule cannot use it.
        carried = all(any(each.recurrence) for each in self._plans) and not rule.is_phase
        self._bias = lowest_sum(rule) if carried else 0
        change = max(abs(bound) for each in self._plans for bound in rule.sum_bounds(each.change))
        self._table_bits = min(_bits_for(2 * change + 1), self._sum_bits)
        self._unrolled = len(self._plans[0].lookups) <= _MAX_UNROLLED
        self._margin = rule.weights.shape[1] // 2 + 1
        self._lookup_lists: list[Array] = []

        self.lanes = max(HOST.vector_bits // 8, 32) if self._unrolled else HOST.vector_bits // 2
        """The cells stepped at once. A loop over look-ups takes four vectors, to repay its overhead."""
        self.entry_bytes = self._table_bits // 8
        """The size in bytes of one entry in a table."""
        # Spare cache lines leave room for the end of a vector, and for diagonals, which read past the ends.
        row_bytes = (MAX_WIDTH + 2 * self._margin) * self.entry_bytes
        self._pitch = (row_bytes // CACHE_LINE + 3) * CACHE_LINE
        self.table_bytes: int = self._pitch * len(self._tables) + CACHE_LINE
        sums = np.full(MAX_WIDTH * len(self._plans), -self._bias).astype(f"u{self._sum_bits // 8}")
        self.empty_sums = sums.view(np.uint8)
        """The bytes of the sums of a row that has nothing around it."""

        module = ir.Module()
        self._write_tabulate(KernelBuilder(module, "tabulate", self._table_bits, HOST.vector_bits))
        self._write_add_up(KernelBuilder(module, "add_up", 8, 8 * self.lanes))
        for parity, tracking in product(range(len(self._plans)), (False, True)):
            kernel = KernelBuilder(module, f"step{parity}{tracking:d}", 8, 8 * self.lanes)
            self._write_step(kernel, parity, tracking)
        self._code = LoadedKernels(module)
        self.tabulate_address, self.add_up_address, *steps = self._code.addresses
        self.step_addresses = steps[:2], steps[-2:]
        """The addresses of `step` as `[row's parity][tracks changes]`. Only triangles differ by row."""

    @property
    def cost(self) -> int:
        """A rough estimate of the time for one cell, in look-ups of one byte."""
        spans = len(self.rule.birth.spans) + len(self.rule.survival.spans)
        lookups = sum(each.cost for each in self._plans)
        return (lookups * self._table_bits + 2 * min(spans, 400) * self._sum_bits) // 8 + 12

    def _write_tabulate(self, kernel: KernelBuilder) -> None:
        states, tables, above = map(kernel.pointer, kernel.arguments[:3])
        builder, nothing = kernel.builder, kernel.zeros()
        lanes = nothing.lanes
        starts = {table: self._table_offset(index) for index, table in enumerate(self._tables)}

        def body(x: Value, carried: list[Vector]) -> list[Vector]:
            cells = kernel.load(states, x, _vector_type(lanes, 8))
            worth = self._cell_values(cells).resized(self._table_bits)
            at = builder.mul(x, INT64(self.entry_bytes))
            for table, start in starts.items():
                value = worth
                if table == ACROSS:
                    carried = _running_totals(worth, carried)
                    value = carried[-1]
                elif table in (DOWN_RIGHT, DOWN_LEFT):
                    step = -self.entry_bytes if table == DOWN_RIGHT else self.entry_bytes
                    value += kernel.load(kernel.offset(above, start + step), at)
                kernel.store(value, kernel.offset(tables, start), at)
            return carried

        def twice(x: Value, carried: list[Vector]) -> list[Vector]:
            """Emit the body twice, so that carried values alternate between registers without copies."""
            return body(builder.add(x, INT64(lanes)), body(x, carried))

        last = starts.get(ACROSS, CACHE_LINE) - self.entry_bytes
        so_far = kernel.load(tables, last, _vector_type(1, self._table_bits)).shuffled([0] * lanes)
        _along_row(kernel, 2 * lanes, twice, [*[nothing] * (lanes.bit_length() - 1), so_far])
        builder.ret(INT64(0))

    def _table_offset(self, index: Any) -> Any:
        """Return the byte offset, among a row's tables, of the table at an index or an array of indices."""
        return CACHE_LINE + index * self._pitch

    def _cell_values(self, states: Vector) -> Vector:
        """Return the value that each cell adds to a sum, given the cells' states."""
        if self.rule.state_values == (0, 1):
            return states
        worth = states.filled(0)
        for state, each in enumerate(self.rule.state_values):
            if each:
                worth |= states.equals(states.filled(state)) & states.filled(each)
        return worth

    def _write_add_up(self, kernel: KernelBuilder) -> None:
        adders = self._adders(kernel)

        def body(x: Value, _: list[Vector]) -> list[Vector]:
            for add_up in adders:
                add_up(x)
            return []

        _along_row(kernel, self.lanes, body, [])
        kernel.builder.ret(INT64(0))

    def _write_step(self, kernel: KernelBuilder, parity: int, tracking: bool) -> None:
        source, target, inside = map(kernel.pointer, kernel.arguments[1:4])
        adders, changes, lanes = self._adders(kernel), kernel.offset(inside, MAX_WIDTH), self.lanes

        def body(x: Value, changed: list[Vector]) -> list[Vector]:
            sums, *upside_down = (add_up(x) for add_up in adders)
            if upside_down:
                in_turn = (lane + (lane + parity) % 2 * lanes for lane in range(lanes))
                sums = sums.shuffled(in_turn, *upside_down)
            sums += sums.filled(self._bias)
            states, mask = kernel.load(source, x), kernel.load(inside, x)
            next_states = emit_next_states(self.rule, states, sums, mask)
            difference = next_states ^ kernel.load(target, x)
            kernel.store(next_states, target, x)
            if not tracking:
                return changed
            kernel.store(kernel.load(changes, x) | difference, changes, x)
            return [changed[0] | difference]

        (changed,) = _along_row(kernel, lanes, body, [kernel.zeros()])
        words = changed.as_lanes_of(64)
        for shift in range(words.lanes.bit_length() - 1):
            words |= words.rotated(1 << shift)
        kernel.builder.ret(kernel.builder.extract_element(words.value, INT32(0)))

    def _adders(self, kernel: KernelBuilder) -> list[Callable[[Value], Vector]]:
        """Return, for each plan, a function that emits the code to compute and store a vector of sums."""
        sums = [_row_pointer(kernel, INT64(-up), _SUMS) for up in range(3)]
        vector_type, size = _vector_type(self.lanes, self._sum_bits), self._sum_bits // 8

        def adder(orientation: int, plan: SumPlan) -> Callable[[Value], Vector]:
            total_of_lookups = (self._unrolled_lookups if self._unrolled else self._looped_lookups)(
                kernel, plan
            )
            here, *above = (kernel.offset(row, orientation * MAX_WIDTH * size) for row in sums)

            def add_up(x: Value) -> Vector:
                total = total_of_lookups(kernel.builder.mul(x, INT64(self.entry_bytes))).resized(
                    self._sum_bits
                )
                at = kernel.builder.mul(x, INT64(size))
                for row, times in zip(above, plan.recurrence, strict=True):
                    if times:
                        total += kernel.load(row, at, vector_type) * total.filled(times)
                kernel.store(total, here, at)
                return total

            return add_up

        return [adder(orientation, each) for orientation, each in enumerate(self._plans)]

    def _offsets(self, lookups: Array) -> Array:
        """Return the byte offset of each look-up in the tables of its row, for the first cell."""
        starts = self._table_offset(np.searchsorted(self._tables, lookups["table"]))
        return np.asarray(starts + (self._margin + lookups["right"]) * self.entry_bytes)

    def _unrolled_lookups(self, kernel: KernelBuilder, plan: SumPlan) -> Callable[[Value], Vector]:
        """Return a function that emits loop-free code to sum a cell's neighbourhood from running totals."""
        vector_type, ups = _vector_type(self.lanes, self._table_bits), plan.lookups["up"].tolist()
        rows = {up: _row_pointer(kernel, INT64(-up), _TABLES) for up in set(ups)}
        lookups = zip(
            ups, self._offsets(plan.lookups).tolist(), plan.lookups["weight"].tolist(), strict=True
        )

        def total_of_lookups(at: Value) -> Vector:
            total = kernel.zeros().resized(self._table_bits)
            for up, offset, weight in lookups:
                entries = kernel.load(kernel.offset(rows[up], at), offset, vector_type)
                total += entries * entries.filled(weight)
            return total

        return total_of_lookups

    def _looped_lookups(self, kernel: KernelBuilder, plan: SumPlan) -> Callable[[Value], Vector]:
        """Return a function that emits the weighted total of the look-ups as loops over a list."""
        vector_type, weights = _vector_type(self.lanes, self._table_bits), plan.lookups["weight"]
        fields = np.stack([-plan.lookups["up"], self._offsets(plan.lookups), weights], axis=1)
        # A million look-ups are too many to write into the code.
        self._lookup_lists.append(fields.astype(np.int64))
        lookups, builder = kernel.pointer(INT64(self._lookup_lists[-1].ctypes.data)), kernel.builder
        ends = np.cumsum([0, (weights == 1).sum(), (weights == -1).sum(), (abs(weights) > 1).sum()])

        def add(at: Value, sign: int, lookup: Value, totals: list[Vector]) -> list[Vector]:
            fields = kernel.offset(lookups, builder.mul(lookup, INT64(24)))
            row, offset = (builder.load(kernel.offset(fields, n), typ=INT64) for n in (0, 8))
            entries = kernel.load(
                _row_pointer(kernel, row, _TABLES), builder.add(at, offset), vector_type
            )
            weight = kernel.load(fields, 16, _vector_type(1, self._table_bits)).shuffled(
                [0] * self.lanes
            )
            return [totals[0] + entries * (entries.filled(sign) if sign else weight)]

        def total_of_lookups(at: Value) -> Vector:
            totals = [kernel.zeros().resized(self._table_bits)]
            for sign, span in zip((1, -1, 0), pairwise(map(INT64, ends.tolist())), strict=True):
                _, totals = kernel.loop(*span, INT64(1), totals, partial(add, at, sign))
            return totals[0]

        return total_of_lookups


@lru_cache(maxsize=32)
def ltl_kernels(rule: LargerThanLifeRule) -> LtlKernels:
    """Return the kernels of a rule, which are compiled on first use."""
    return LtlKernels(rule)


def _bits_for(number: int) -> int:
    """Return the narrowest lane width, of 8, 16 or 32 bits, that holds a number."""
    return next((bits for bits in (8, 16) if number < 1 << bits), 32)


def _vector_type(count: int, bits: int) -> Value:
    return ir.VectorType(ir.IntType(bits), count)


def _along_row(
    kernel: KernelBuilder,
    lanes: int,
    body: Callable[[Value, list[Vector]], list[Vector]],
    carried: list[Vector],
) -> list[Vector]:
    """Emit a loop over the kernel's cells, `lanes` at a time, and return the final carried values."""
    return kernel.loop(INT64(0), kernel.arguments[4], INT64(lanes), carried, body)[1]


def _running_totals(numbers: Vector, before: list[Vector]) -> list[Vector]:
    """Return the sums of the last 1, 2, 4... numbers up to each lane, and finally the running totals.

    `before` is what this function returned for the previous vector.
    """
    sums, lanes = [numbers], numbers.lanes
    for power, earlier in enumerate(before):
        back = range(lanes - (1 << power), 2 * lanes - (1 << power))
        sums.append(sums[-1] + earlier.shuffled(back, sums[-1]))
    return [*sums[:-2], sums[-1]]


def _row_pointer(kernel: KernelBuilder, later: Value, field: int) -> Value:
    """Return a pointer to the tables or the sums of the row that is `later` rows after the present row."""
    builder, row_type = kernel.builder, ir.ArrayType(INT64, 2)
    row = kernel.pointer(kernel.arguments[0])
    address = builder.gep(row, [later, INT32(field)], source_etype=row_type)
    return kernel.pointer(builder.load(address, typ=INT64))
