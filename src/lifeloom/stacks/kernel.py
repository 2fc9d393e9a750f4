"""The kernels that step, count and compare a batch, whose every vector is one cell of many worlds.

A plane is its rows of vectors, with empty ones before and after. World `i` is bit `i // n` of byte
`i % n`, in a vector of `n` bytes.
"""

from functools import cache, lru_cache

from llvmlite import ir

from lifeloom.engines.codegen.outlining import Step, for_one_module
from lifeloom.engines.dense.kernel import step_row
from lifeloom.jit.machine import HOST, LoadedKernels
from lifeloom.jit.vectors import INT64, KernelBuilder, Value, Vector
from lifeloom.rules import Aging, Circuit
from lifeloom.rules.logic import add, either
from lifeloom.stacks.counting import COUNT_BITS, EachItsOwn

_DIGITS = 4
GROUP = 2**_DIGITS
"""The vectors that are counted or compared at a time."""
MOST_COUNTED = 255 * GROUP
"""The vectors that one call can count, as it counts groups in bytes."""


@lru_cache(maxsize=64)
def step_kernel(circuit: Circuit | None, max_age: int | None = None) -> LoadedKernels:
    """`step(source, target, shape, counts, wrap)`, from the first cell of one buffer to another's.

    `shape` is the address of the bytes in a row, in all rows, and from plane to plane. `wrap` is -1 for
    a torus, or else 0. With no circuit, `counts` is the address of the 18 vectors of B/S rules.
    """
    return LoadedKernels(step_module(circuit, max_age, HOST.vector_bits))


def step_module(circuit: Circuit | None, max_age: int | None, vector_bits: int) -> ir.Module:
    """The kernel's code, for any machine with vectors of this width."""
    module = ir.Module()
    kernel = KernelBuilder(module, "step", 64, vector_bits)
    builder = kernel.builder
    source, target, shape, counts = map(kernel.pointer, kernel.arguments[:4])
    row_bytes, rows_bytes, plane_bytes = (
        builder.load(kernel.offset(shape, 8 * field), typ=INT64) for field in range(3)
    )
    step = for_one_module(circuit) if circuit else _each_its_own(kernel, counts, max_age)
    planes = [builder.mul(plane_bytes, INT64(plane)) for plane in range(step.planes)]
    wrap, lanes = kernel.arguments[4], vector_bits // 64
    alone = builder.insert_element(ir.VectorType(INT64, lanes)(ir.Undefined), wrap, INT64(0))
    joined = Vector(builder, alone).shuffled([0] * lanes)
    last_row, round_trip = builder.sub(rows_bytes, row_bytes), builder.and_(rows_bytes, wrap)

    def across_the_edge(cells: Vector) -> Vector:
        return cells & joined

    def each_row(offset: Value, _: list[Vector]) -> list[Vector]:
        down, up = (
            builder.select(builder.icmp_signed("==", offset, edge), round_trip, INT64(0))
            for edge in (INT64(0), last_row)
        )
        above = builder.add(builder.sub(offset, row_bytes), down)
        below = builder.sub(builder.add(offset, row_bytes), up)
        *lines, outputs = (
            [kernel.offset(kernel.offset(buffer, row), plane) for plane in planes]
            for buffer, row in (
                (source, above),
                (source, offset),
                (source, below),
                (target, offset),
            )
        )
        step_row(kernel, step, True, lines, outputs, row_bytes, across_the_edge, across_the_edge)
        return []

    kernel.loop(INT64(0), rows_bytes, row_bytes, [], each_row)
    builder.ret(wrap)
    return module


def _each_its_own(kernel: KernelBuilder, counts: Value, max_age: int | None) -> Step:
    wires = [kernel.load(counts, bit * kernel.vector_bytes) for bit in range(COUNT_BITS)]
    rule = EachItsOwn(0, wires)
    return Aging(rule, max_age) if max_age else rule


@cache
def count_kernel() -> LoadedKernels:
    """`count(source, bytes, totals)`: each world's ones in some groups of vectors, as 16-bit integers.

    Full adders sum a group digit by digit, so only its carry has to be spread out world by world.
    """
    module = ir.Module()
    kernel = KernelBuilder(module, "count", 8, HOST.vector_bits)
    builder, size = kernel.builder, kernel.vector_bytes
    source, totals = kernel.pointer(kernel.arguments[0]), kernel.pointer(kernel.arguments[2])
    zero, one = (Vector(builder, ir.VectorType(ir.IntType(8), size)([n] * size)) for n in (0, 1))

    def each_group(offset: Value, state: list[Vector]) -> list[Vector]:
        carries = [kernel.load(kernel.offset(source, offset), at * size) for at in range(GROUP)]
        for digit in range(_DIGITS):
            pairs, carries = zip(carries[::2], carries[1::2], strict=True), []
            for first, second in pairs:
                total = add(first, state[digit], second)
                state[digit] = total.ones
                carries.append(total.twos)
        return state[:_DIGITS] + [
            Vector(builder, builder.add(groups.value, ((carries[0] >> bit) & one).value))
            for bit, groups in enumerate(state[_DIGITS:])
        ]

    start = [zero] * (_DIGITS + 8)
    _, state = kernel.loop(INT64(0), kernel.arguments[1], INT64(GROUP * size), start, each_group)
    for bit, groups in enumerate(state[_DIGITS:]):
        rest = zero
        for digit in range(_DIGITS):
            rest |= ((state[digit] >> bit) & one) << digit
        high, low = (
            Vector(builder, builder.zext(part.value, ir.VectorType(ir.IntType(16), size)))
            for part in (groups, rest)
        )
        kernel.store((high << _DIGITS) | low, totals, 2 * size * bit)
    builder.ret(INT64(0))
    return LoadedKernels(module)


@cache
def compare_kernel() -> LoadedKernels:
    """`compare(first, second, bytes, differ)`: the vector of the worlds in which some groups differ."""
    module = ir.Module()
    kernel = KernelBuilder(module, "compare", 64, HOST.vector_bits)
    first, second, _, differ, _ = map(kernel.pointer, kernel.arguments)
    size, side_by_side = kernel.vector_bytes, 4

    def each_few(offset: Value, state: list[Vector]) -> list[Vector]:
        ours, theirs = (kernel.offset(buffer, offset) for buffer in (first, second))
        return [
            seen | (kernel.load(ours, at * size) ^ kernel.load(theirs, at * size))
            for at, seen in enumerate(state)
        ]

    start = [kernel.load(first) ^ kernel.load(second)] * side_by_side
    _, state = kernel.loop(
        INT64(0), kernel.arguments[2], INT64(side_by_side * size), start, each_few
    )
    kernel.store(either(state), differ)
    kernel.builder.ret(INT64(0))
    return LoadedKernels(module)
