"""A ranged rule as machine code that works along one row, in which a cell is a byte.

Lanes are as narrow as the rule allows, and all arithmetic wraps. Running totals overflow freely, as
only their differences are used. Each kernel takes addresses, and then a count of cells:

    tabulate(states, their place in a row's tables, the same in the row above, -, cells)
    add_up(row, -, -, -, cells)
    step(row, states, next states, columns, cells) -> whether any was changed

A `row` is an entry in a list that has, for each row read, the addresses of its tables and of its sums.
`step` adds up and then decides. Its `columns` are `WIDEST` bytes that are 1 inside the world, and as
many more in which it notes where it changes what it writes over; a faster kind of `step` does not look.
All kernels go on to the end of a vector.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise, product
from typing import Any

import numpy as np
from llvmlite import ir

from lifeloom.engines.ltl import decisions
from lifeloom.engines.ltl.taps import ACROSS, DOWN_LEFT, DOWN_RIGHT, Plan, plan
from lifeloom.jit import CACHE_LINE, Array
from lifeloom.jit.machine import HOST, LoadedKernels
from lifeloom.jit.vectors import INT32, INT64, KernelBuilder, Value, Vector
from lifeloom.rules import LargerThanLifeRule

WIDEST = 2048
"""The most cells that are stepped in one call."""

_TABLES, _SUMS = range(2)  # places in a row's entry
_MOST_UNROLLED = 64  # taps


class Program:
    """All that is worked out once for a rule."""

    def __init__(self, rule: LargerThanLifeRule) -> None:
        self.rule = rule
        self._plans = [plan(rule.weights[::way]) for way in (1, -1)[: 1 + rule.triangular]]
        self._tables = sorted(set().union(*(each.tables for each in self._plans)))
        least, most = rule.bounds(rule.weights)
        self._sum_bits = _bits_for(most - least)
        # Sums are kept less the lowest that matters, which saves subtracting that from each. A
        # recurrence passes the difference on from the first row, so B0's phases would not agree.
        carried = all(any(each.recurrence) for each in self._plans) and not rule.is_phase
        self._bias = decisions.lowest(rule) if carried else 0
        change = max(abs(bound) for each in self._plans for bound in rule.bounds(each.change))
        self._table_bits = min(_bits_for(2 * change + 1), self._sum_bits)
        self._unrolled = len(self._plans[0].taps) <= _MOST_UNROLLED
        self._beside = rule.weights.shape[1] // 2 + 1
        self._listed: list[Array] = []

        self.lanes = max(HOST.vector_bits // 8, 32) if self._unrolled else HOST.vector_bits // 2
        """The cells that are stepped at once. A loop over taps takes four vectors, to pay its way."""
        self.entry = self._table_bits // 8
        """The bytes of one entry in a table."""
        # A spare line is room for the end of a vector; and for diagonals, which read past the ends.
        self._pitch = ((WIDEST + 2 * self._beside) * self.entry // CACHE_LINE + 3) * CACHE_LINE
        self.table_bytes: int = self._pitch * len(self._tables) + CACHE_LINE
        sums = np.full(WIDEST * len(self._plans), -self._bias).astype(f"u{self._sum_bits // 8}")
        self.empty_sums = sums.view(np.uint8)
        """The bytes of the sums of a row that has nothing around it."""

        module = ir.Module()
        self._write_tabulate(KernelBuilder(module, "tabulate", self._table_bits, HOST.vector_bits))
        self._write_add_up(KernelBuilder(module, "add_up", 8, 8 * self.lanes))
        for parity, noting in product(range(len(self._plans)), (False, True)):
            kernel = KernelBuilder(module, f"step{parity}{noting:d}", 8, 8 * self.lanes)
            self._write_step(kernel, parity, noting)
        self._code = LoadedKernels(module)
        self.addresses = [*self._code.addresses[:4], *self._code.addresses[-2:]]
        """Those of `tabulate` and `add_up`; then of both kinds of `step`, for even rows and for odd."""

    @property
    def cost(self) -> int:
        """Roughly the time that a cell takes, where a tap of one byte takes 1."""
        spans = len(self.rule.birth.spans) + len(self.rule.survival.spans)
        taps = sum(each.cost for each in self._plans)
        return (taps * self._table_bits + 2 * min(spans, 400) * self._sum_bits) // 8 + 12

    def _write_tabulate(self, kernel: KernelBuilder) -> None:
        states, tables, above = map(kernel.pointer, kernel.arguments[:3])
        builder, nothing = kernel.builder, kernel.zeros()
        lanes = nothing.lanes
        starts = {table: self._start_of(place) for place, table in enumerate(self._tables)}

        def body(x: Value, carried: list[Vector]) -> list[Vector]:
            worth = self._worth(kernel.load(states, x, _lanes(lanes, 8))).resized(self._table_bits)
            at = builder.mul(x, INT64(self.entry))
            for table, start in starts.items():
                entry = worth
                if table == ACROSS:
                    carried = _running_totals(worth, carried)
                    entry = carried[-1]
                elif table in (DOWN_RIGHT, DOWN_LEFT):
                    step = -self.entry if table == DOWN_RIGHT else self.entry
                    entry += kernel.load(kernel.offset(above, start + step), at)
                kernel.store(entry, kernel.offset(tables, start), at)
            return carried

        def twice(x: Value, carried: list[Vector]) -> list[Vector]:
            """So that what is carried takes turns in two registers, and need not be copied."""
            return body(builder.add(x, INT64(lanes)), body(x, carried))

        last = starts.get(ACROSS, CACHE_LINE) - self.entry
        so_far = kernel.load(tables, last, _lanes(1, self._table_bits)).shuffled([0] * lanes)
        _along_row(kernel, 2 * lanes, twice, [*[nothing] * (lanes.bit_length() - 1), so_far])
        builder.ret(INT64(0))

    def _start_of(self, place: Any) -> Any:
        """Where a table starts among those of a row, given its place; or each in an array."""
        return CACHE_LINE + place * self._pitch

    def _worth(self, states: Vector) -> Vector:
        if self.rule.worth == (0, 1):
            return states
        worth = states.filled(0)
        for state, each in enumerate(self.rule.worth):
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

    def _write_step(self, kernel: KernelBuilder, parity: int, noting: bool) -> None:
        source, target, inside = map(kernel.pointer, kernel.arguments[1:4])
        adders, notes, lanes = self._adders(kernel), kernel.offset(inside, WIDEST), self.lanes

        def body(x: Value, changed: list[Vector]) -> list[Vector]:
            sums, *upside_down = (add_up(x) for add_up in adders)
            if upside_down:
                in_turn = (lane + (lane + parity) % 2 * lanes for lane in range(lanes))
                sums = sums.shuffled(in_turn, *upside_down)
            sums += sums.filled(self._bias)
            states, mask = kernel.load(source, x), kernel.load(inside, x)
            following = decisions.following(self.rule, states, sums, mask)
            difference = following ^ kernel.load(target, x)
            kernel.store(following, target, x)
            if not noting:
                return changed
            kernel.store(kernel.load(notes, x) | difference, notes, x)
            return [changed[0] | difference]

        (changed,) = _along_row(kernel, lanes, body, [kernel.zeros()])
        words = changed.as_lanes_of(64)
        for shift in range(words.lanes.bit_length() - 1):
            words |= words.rotated(1 << shift)
        kernel.builder.ret(kernel.builder.extract_element(words.value, INT32(0)))

    def _adders(self, kernel: KernelBuilder) -> list[Callable[[Value], Vector]]:
        """For each way up, a function that works out, stores and gives the sums from a column on."""
        sums = [_of_row(kernel, INT64(-up), _SUMS) for up in range(3)]
        kind, size = _lanes(self.lanes, self._sum_bits), self._sum_bits // 8

        def adder(way: int, plan: Plan) -> Callable[[Value], Vector]:
            tapped = (self._taps_in_line if self._unrolled else self._taps_in_loops)(kernel, plan)
            here, *above = (kernel.offset(row, way * WIDEST * size) for row in sums)

            def add_up(x: Value) -> Vector:
                total = tapped(kernel.builder.mul(x, INT64(self.entry))).resized(self._sum_bits)
                at = kernel.builder.mul(x, INT64(size))
                for row, times in zip(above, plan.recurrence, strict=True):
                    if times:
                        total += kernel.load(row, at, kind) * total.filled(times)
                kernel.store(total, here, at)
                return total

            return add_up

        return [adder(way, each) for way, each in enumerate(self._plans)]

    def _offsets(self, taps: Array) -> Array:
        """How far into the tables of its row each tap lies, for the first cell."""
        starts = self._start_of(np.searchsorted(self._tables, taps["table"]))
        return np.asarray(starts + (self._beside + taps["right"]) * self.entry)

    def _taps_in_line(self, kernel: KernelBuilder, plan: Plan) -> Callable[[Value], Vector]:
        kind, ups = _lanes(self.lanes, self._table_bits), plan.taps["up"].tolist()
        rows = {up: _of_row(kernel, INT64(-up), _TABLES) for up in set(ups)}
        taps = zip(
            ups, self._offsets(plan.taps).tolist(), plan.taps["weight"].tolist(), strict=True
        )

        def tapped(at: Value) -> Vector:
            total = kernel.zeros().resized(self._table_bits)
            for up, offset, weight in taps:
                entries = kernel.load(kernel.offset(rows[up], at), offset, kind)
                total += entries * entries.filled(weight)
            return total

        return tapped

    def _taps_in_loops(self, kernel: KernelBuilder, plan: Plan) -> Callable[[Value], Vector]:
        kind, weights = _lanes(self.lanes, self._table_bits), plan.taps["weight"]
        fields = np.stack([-plan.taps["up"], self._offsets(plan.taps), weights], axis=1)
        # A million taps are too many to write into the code.
        self._listed.append(fields.astype(np.int64))
        taps, builder = kernel.pointer(INT64(self._listed[-1].ctypes.data)), kernel.builder
        ends = np.cumsum([0, (weights == 1).sum(), (weights == -1).sum(), (abs(weights) > 1).sum()])

        def add(at: Value, sign: int, tap: Value, totals: list[Vector]) -> list[Vector]:
            fields = kernel.offset(taps, builder.mul(tap, INT64(24)))
            row, offset = (builder.load(kernel.offset(fields, n), typ=INT64) for n in (0, 8))
            entries = kernel.load(_of_row(kernel, row, _TABLES), builder.add(at, offset), kind)
            weight = kernel.load(fields, 16, _lanes(1, self._table_bits)).shuffled([0] * self.lanes)
            return [totals[0] + entries * (entries.filled(sign) if sign else weight)]

        def tapped(at: Value) -> Vector:
            totals = [kernel.zeros().resized(self._table_bits)]
            for sign, span in zip((1, -1, 0), pairwise(map(INT64, ends.tolist())), strict=True):
                _, totals = kernel.loop(*span, INT64(1), totals, partial(add, at, sign))
            return totals[0]

        return tapped


@lru_cache(maxsize=32)
def program(rule: LargerThanLifeRule) -> Program:
    """A rule's kernels and plans."""
    return Program(rule)


def _bits_for(number: int) -> int:
    return next((bits for bits in (8, 16) if number < 1 << bits), 32)


def _lanes(count: int, bits: int) -> Value:
    return ir.VectorType(ir.IntType(bits), count)


def _along_row(
    kernel: KernelBuilder,
    lanes: int,
    body: Callable[[Value, list[Vector]], list[Vector]],
    carried: list[Vector],
) -> list[Vector]:
    return kernel.loop(INT64(0), kernel.arguments[4], INT64(lanes), carried, body)[1]


def _running_totals(numbers: Vector, before: list[Vector]) -> list[Vector]:
    """The sums of the 1, 2, 4... numbers up to each lane, and last of all; given the vector's before."""
    sums, lanes = [numbers], numbers.lanes
    for power, earlier in enumerate(before):
        back = range(lanes - (1 << power), 2 * lanes - (1 << power))
        sums.append(sums[-1] + earlier.shuffled(back, sums[-1]))
    return [*sums[:-2], sums[-1]]


def _of_row(kernel: KernelBuilder, later: Value, place: int) -> Value:
    """A pointer to the tables or the sums of the row that is so much later than the present one."""
    builder, entry = kernel.builder, ir.ArrayType(INT64, 2)
    row = kernel.pointer(kernel.arguments[0])
    address = builder.gep(row, [later, INT32(place)], source_etype=entry)
    return kernel.pointer(builder.load(address, typ=INT64))
