"""Generating the code that steps a vector of cells by looking each cell up in a rule's `stages`.

A *digit* is the part of a cell's neighbourhood that one stage reads, as a 16-bit number. The bits of a
digit lie in up to sixteen vectors. Transposing those vectors gives every cell its own digit, for about one
instruction a cell. A plain loop then does the look-ups, which do not wait for each other, and the codes
that it finds are transposed back into planes.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from llvmlite import ir

from lifeloom.jit.machine import ArraySymbol
from lifeloom.jit.vectors import INT64, KernelBuilder, Value, Vector
from lifeloom.rules.diagram import Offset
from lifeloom.rules.stages import DIGIT_BITS, Stage

_DIGIT = ir.IntType(DIGIT_BITS)
_UNROLL = 8
"""The loop looks up this many cells in each iteration."""
_DISTANCES = (1, 2, 4, 8)
"""These are the distances between the rows that the four passes of a 16 x 16 transposition exchange."""


def emit_lookups(
    stages: Sequence[Stage], states: Mapping[Offset, Sequence[Vector]], planes: int
) -> list[Vector]:
    """Emit the look-ups, and return the next planes. `states` has the bits of each neighbour's state."""
    digits = [[bit for place in stage.offsets for bit in states[place]] for stage in stages]
    return emit_cell_loop(digits, partial(_write_loop, stages), planes)


def emit_cell_loop(
    digits: Sequence[Sequence[Vector]], write_loop: Callable[[ir.Module, int], Value], planes: int
) -> list[Vector]:
    """Emit a call to a loop that turns each cell's digits into a code, and return the planes of the codes.

    Each digit is given as its bits, lowest first. `write_loop(module, cells)` must write a function whose
    argument is the address of a `[digit, cell]` array, and which overwrites each first digit with a code.
    """
    prototype = digits[0][0]
    builder, lane_bits = prototype.builder, prototype.value.type.element.width
    buffer = builder.alloca(prototype.as_lanes_of(DIGIT_BITS).value.type, DIGIT_BITS * len(digits))
    slots = [builder.gep(buffer, [INT64(index)]) for index in range(DIGIT_BITS * len(digits))]
    vectors = []
    for bits in digits:
        vectors += _transposed([bit.as_lanes_of(DIGIT_BITS) for bit in bits], _DISTANCES)
    for vector, slot in zip(vectors, slots, strict=True):
        builder.store(vector.value, slot)
    loop = write_loop(builder.module, prototype.lanes * lane_bits)
    builder.call(loop, [builder.ptrtoint(buffer, INT64), *[INT64(ir.Undefined)] * 4])
    codes = [Vector(builder, builder.load(slot)) for slot in slots[:DIGIT_BITS]]
    return [each.as_lanes_of(lane_bits) for each in _transposed(codes, _DISTANCES[::-1])[:planes]]


def _write_loop(stages: Sequence[Stage], module: ir.Module, cells: int) -> Value:
    """Write the function that looks up each cell's digits, one digit for each stage."""
    kernel = KernelBuilder(module, module.get_unique_name("look_up"), DIGIT_BITS, cells)
    builder, digits = kernel.builder, kernel.pointer(kernel.arguments[0])
    builder.function.linkage = "internal"
    tables = [ArraySymbol(module, stage.table) for stage in stages]

    def load(start: Value, index: Value, entry_type: Value) -> Value:
        entry = builder.load(builder.gep(start, [index], source_etype=entry_type), typ=entry_type)
        return builder.zext(entry, INT64)

    def look_up(offset: Value, _: list[Vector]) -> list[Vector]:
        first, entries = kernel.offset(digits, offset), [INT64(0)] * _UNROLL
        for number, table in enumerate(tables):
            entry_type = ir.IntType(8 * table.array.itemsize)
            for cell, entry in enumerate(entries):
                digit = load(first, INT64(number * cells + cell), _DIGIT)
                entries[cell] = load(table, builder.add(entry, digit), entry_type)
        for cell, entry in enumerate(entries):
            builder.store(builder.trunc(entry, _DIGIT), kernel.offset(first, cell * digit_bytes))
        return []

    digit_bytes = DIGIT_BITS // 8
    kernel.loop(INT64(0), INT64(cells * digit_bytes), INT64(_UNROLL * digit_bytes), [], look_up)
    builder.ret(INT64(0))
    return builder.function


def _transposed(given: Sequence[Vector], distances: Sequence[int]) -> list[Vector]:
    """Return sixteen vectors in which, in each lane, bit `i` of vector `j` is bit `j` of `given[i]`.

    Any order of the distances gives that result. The fastest order touches input rows that are zeros as
    late as possible, or drops output rows that are unused as early as possible.
    """
    rows = [*given, *[given[0].filled(0)] * (DIGIT_BITS - len(given))]
    for distance in distances:
        mask = (2**DIGIT_BITS - 1) // (2**distance + 1)
        low, high = given[0].filled(mask), given[0].filled(~mask)
        for row in (row for row in range(DIGIT_BITS) if not row & distance):
            first, second = rows[row], rows[row + distance]
            rows[row] = (first & low) | (second << distance & high)
            rows[row + distance] = (first >> distance & low) | (second & high)
    return rows
