"""The kernels that step, count and compare a batch, in which each vector is one cell of many worlds.

A bit plane is stored as rows of vectors, with empty vectors before and after it. In a vector of `n`
bytes, world `i` is bit `i // n` of byte `i % n`.
"""

from functools import cache, lru_cache

from llvmlite import ir

from lifeloom.engines.codegen.outlining import Step, for_one_module
from lifeloom.engines.dense.kernel import step_row
from lifeloom.jit.machine import HOST, LoadedKernels
from lifeloom.jit.vectors import INT64, KernelBuilder, Value, Vector
from lifeloom.rules import Aging, Circuit
from lifeloom.rules.logic import add, either
from lifeloom.stacks.rule_bits import RULE_BIT_COUNT, RuleFromWires

_CHUNK_DIGITS = 4
CHUNK = 2**_CHUNK_DIGITS
"""Vectors are counted and compared in chunks of this many."""
MAX_COUNTED = 255 * CHUNK
"""The most vectors that one call can count, because the kernel counts whole chunks in bytes."""


@lru_cache(maxsize=64)
def step_kernel(circuit: Circuit | None, max_age: int | None = None) -> LoadedKernels:
    """Return the kernel `step(source, target, shape, rule_bits, wrap)`, which steps a batch once.

    `source` and `target` are the addresses of the first cell of two buffers. `shape` is the address of
    three sizes in bytes: of a row, of all rows, and from one plane to the next. `wrap` is -1 for a
    torus, and otherwise 0. If `circuit` is None, `rule_bits` is the address of 18 vectors that hold
    each world's B/S rule.
    """
    return LoadedKernels(step_module(circuit, max_age, HOST.vector_bits))


def step_module(circuit: Circuit | None, max_age: int | None, vector_bits: int) -> ir.Module:
    """Return the LLVM code of the step kernel, for any machine with vectors of `vector_bits` bits."""
    module = ir.Module()
    kernel = KernelBuilder(module, "step", 64, vector_bits)
    builder = kernel.builder
    source, target, shape, rule_bits = map(kernel.pointer, kernel.arguments[:4])
    row_bytes, rows_bytes, plane_bytes = (
        builder.load(kernel.offset(shape, 8 * field), typ=INT64) for field in range(3)
    )
    step = for_one_module(circuit) if circuit else _rule_from_vectors(kernel, rule_bits, max_age)
    planes = [builder.mul(plane_bytes, INT64(plane)) for plane in range(step.planes)]
    wrap, lanes = kernel.arguments[4], vector_bits // 64
    wrap_in_one_lane = builder.insert_element(
        ir.VectorType(INT64, lanes)(ir.Undefined), wrap, INT64(0)
    )
    wrap_mask = Vector(builder, wrap_in_one_lane).shuffled([0] * lanes)
    last_row, wrap_distance = builder.sub(rows_bytes, row_bytes), builder.and_(rows_bytes, wrap)

    def mask_unless_wrapped(cells: Vector) -> Vector:
        return cells & wrap_mask

    def each_row(offset: Value, _: list[Vector]) -> list[Vector]:
        down, up = (
            builder.select(builder.icmp_signed("==", offset, edge), wrap_distance, INT64(0))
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
        step_row(
            kernel, step, True, lines, outputs, row_bytes, mask_unless_wrapped, mask_unless_wrapped
        )
        return []

    kernel.loop(INT64(0), rows_bytes, row_bytes, [], each_row)
    builder.ret(wrap)
    return module


def _rule_from_vectors(kernel: KernelBuilder, rule_bits: Value, max_age: int | None) -> Step:
    """Emit the loads of the 18 vectors of rule bits, and return the rule that reads them."""
    wires = [kernel.load(rule_bits, bit * kernel.vector_bytes) for bit in range(RULE_BIT_COUNT)]
    rule = RuleFromWires(0, wires)
    return Aging(rule, max_age) if max_age else rule


@cache
def count_kernel() -> LoadedKernels:
    """Return the kernel `count(source, bytes, totals)`, which counts each world's live cells.

    It reads whole chunks of vectors, and writes a 16-bit total for each world. Full adders sum a chunk
    digit by digit, so only the carry out of a chunk has to be spread out world by world.
    """
    module = ir.Module()
    kernel = KernelBuilder(module, "count", 8, HOST.vector_bits)
    builder, size = kernel.builder, kernel.vector_bytes
    source, totals = kernel.pointer(kernel.arguments[0]), kernel.pointer(kernel.arguments[2])
    zero, one = (Vector(builder, ir.VectorType(ir.IntType(8), size)([n] * size)) for n in (0, 1))

    def each_chunk(offset: Value, state: list[Vector]) -> list[Vector]:
        carries = [kernel.load(kernel.offset(source, offset), at * size) for at in range(CHUNK)]
        for digit in range(_CHUNK_DIGITS):
            pairs, carries = zip(carries[::2], carries[1::2], strict=True), []
            for first, second in pairs:
                total = add(first, state[digit], second)
                state[digit] = total.ones
                carries.append(total.twos)
        return state[:_CHUNK_DIGITS] + [
            Vector(builder, builder.add(chunks.value, ((carries[0] >> bit) & one).value))
            for bit, chunks in enumerate(state[_CHUNK_DIGITS:])
        ]

    start = [zero] * (_CHUNK_DIGITS + 8)
    _, state = kernel.loop(INT64(0), kernel.arguments[1], INT64(CHUNK * size), start, each_chunk)
    for bit, chunks in enumerate(state[_CHUNK_DIGITS:]):
        rest = zero
        for digit in range(_CHUNK_DIGITS):
            rest |= ((state[digit] >> bit) & one) << digit
        high, low = (
            Vector(builder, builder.zext(part.value, ir.VectorType(ir.IntType(16), size)))
            for part in (chunks, rest)
        )
        kernel.store((high << _CHUNK_DIGITS) | low, totals, 2 * size * bit)
    builder.ret(INT64(0))
    return LoadedKernels(module)


@cache
def compare_kernel() -> LoadedKernels:
    """Return the kernel `compare(first, second, bytes, differ)`, which compares two buffers.

    It writes one vector to `differ`, with a bit set for each world whose cells differ.
    """
    module = ir.Module()
    kernel = KernelBuilder(module, "compare", 64, HOST.vector_bits)
    first, second, _, differ, _ = map(kernel.pointer, kernel.arguments)
    size, unroll = kernel.vector_bytes, 4

    def each_unrolled(offset: Value, state: list[Vector]) -> list[Vector]:
        ours, theirs = (kernel.offset(buffer, offset) for buffer in (first, second))
        return [
            seen | (kernel.load(ours, at * size) ^ kernel.load(theirs, at * size))
            for at, seen in enumerate(state)
        ]

    start = [kernel.load(first) ^ kernel.load(second)] * unroll
    _, state = kernel.loop(
        INT64(0), kernel.arguments[2], INT64(unroll * size), start, each_unrolled
    )
    kernel.store(either(state), differ)
    kernel.builder.ret(INT64(0))
    return LoadedKernels(module)
