"""The code that steps a vector of cells by looking each one up in a rule's `stages`.

The bits of a stage's digits lie in up to sixteen vectors. Transposing those gives every cell its own
digit, for about one instruction. A plain loop then does the look-ups, which do not wait for each other,
and the codes that it finds are transposed back into planes.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from llvmlite import ir

from lifeloom.jit.machine import ArraySymbol
from lifeloom.jit.vectors import INT64, KernelBuilder, Value, Vector
from lifeloom.rules.diagram import Place
from lifeloom.rules.stages import DIGIT_BITS, Stage

_DIGIT = ir.IntType(DIGIT_BITS)
_UNROLL = 8
_DISTANCES = (1, 2, 4, 8)


def looked_up(
    stages: Sequence[Stage], states: Mapping[Place, Sequence[Vector]], planes: int
) -> list[Vector]:
    """The next planes, from the bits of the states at each place."""
    digits = [[bit for place in stage.places for bit in states[place]] for stage in stages]
    return cell_by_cell(digits, partial(_write_loop, stages), planes)


def cell_by_cell(
    digits: Sequence[Sequence[Vector]], write_loop: Callable[[ir.Module, int], Value], planes: int
) -> list[Vector]:
    """Return the planes of the codes that a loop over single cells makes of their digits.

    Each digit is given as its bits, lowest first. `write_loop(module, cells)` writes a function of the
    address of all the cells' first digits, which the later ones follow. It puts codes in place of the first.
    """
    like = digits[0][0]
    builder, lane_bits = like.builder, like.value.type.element.width
    room = builder.alloca(like.as_lanes_of(DIGIT_BITS).value.type, DIGIT_BITS * len(digits))
    slots = [builder.gep(room, [INT64(index)]) for index in range(DIGIT_BITS * len(digits))]
    vectors = []
    for bits in digits:
        vectors += _transposed([bit.as_lanes_of(DIGIT_BITS) for bit in bits], _DISTANCES)
    for vector, slot in zip(vectors, slots, strict=True):
        builder.store(vector.value, slot)
    loop = write_loop(builder.module, like.lanes * lane_bits)
    builder.call(loop, [builder.ptrtoint(room, INT64), *[INT64(ir.Undefined)] * 4])
    codes = [Vector(builder, builder.load(slot)) for slot in slots[:DIGIT_BITS]]
    return [each.as_lanes_of(lane_bits) for each in _transposed(codes, _DISTANCES[::-1])[:planes]]


def _write_loop(stages: Sequence[Stage], module: ir.Module, cells: int) -> Value:
    """Write the loop that looks up each cell's digits, one for each stage."""
    kernel = KernelBuilder(module, module.get_unique_name("look_up"), DIGIT_BITS, cells)
    builder, digits = kernel.builder, kernel.pointer(kernel.arguments[0])
    builder.function.linkage = "internal"
    tables = [ArraySymbol(module, stage.table) for stage in stages]

    def load(start: Value, index: Value, kind: Value) -> Value:
        entry = builder.load(builder.gep(start, [index], source_etype=kind), typ=kind)
        return builder.zext(entry, INT64)

    def look_up(offset: Value, _: list[Vector]) -> list[Vector]:
        first, entries = kernel.offset(digits, offset), [INT64(0)] * _UNROLL
        for number, table in enumerate(tables):
            kind = ir.IntType(8 * table.array.itemsize)
            for cell, entry in enumerate(entries):
                digit = load(first, INT64(number * cells + cell), _DIGIT)
                entries[cell] = load(table, builder.add(entry, digit), kind)
        for cell, entry in enumerate(entries):
            builder.store(builder.trunc(entry, _DIGIT), kernel.offset(first, cell * size))
        return []

    size = DIGIT_BITS // 8
    kernel.loop(INT64(0), INT64(cells * size), INT64(_UNROLL * size), [], look_up)
    builder.ret(INT64(0))
    return builder.function


def _transposed(given: Sequence[Vector], distances: Sequence[int]) -> list[Vector]:
    """Sixteen vectors in which bit `i` of a lane of the `j`th is bit `j` of that lane of the `i`th.

    Any order of the distances does that. The best puts off the rows that are zeros, or leaves out those
    that are not used, as soon as it can.
    """
    rows = [*given, *[given[0].filled(0)] * (DIGIT_BITS - len(given))]
    for distance in distances:
        mask = (2**DIGIT_BITS - 1) // (2**distance + 1)
        low, high = given[0].filled(mask), given[0].filled(~mask)
        for at in (at for at in range(DIGIT_BITS) if not at & distance):
            first, second = rows[at], rows[at + distance]
            rows[at] = (first & low) | (second << distance & high)
            rows[at + distance] = (first >> distance & low) | (second & high)
    return rows
