"""The kernel that steps one block of a batch, in which each 64-bit word is one cell of 64 worlds."""

from functools import lru_cache, partial

from llvmlite import ir

from lifeloom.jit.cache import code_digest
from lifeloom.jit.machine import HOST, LoadedKernels
from lifeloom.jit.vectors import INT64, KernelBuilder, Value, Vector
from lifeloom.rules import LifeLike
from lifeloom.rules.logic import Stencil, any_of, full_adder

WIDTH, HEIGHT = 8, 4
"""The cells along the sides of a block. The widest vectors hold one row."""
ANYWHERE, LEFT, RIGHT, TOP, BOTTOM = range(5)
"""The bits of the kernel's answer, which say whether the block has changed at all, and along each edge."""

_SOURCE_DIGEST = code_digest("search/catalysis")
"""The disk cache notices changes to rules and engines by itself, but not changes to this package."""


@lru_cache(maxsize=64)
def block_kernel(table: int) -> LoadedKernels:
    """Return the kernel `step(target, source, row_bytes, worlds, 0)` for the table of a `LifeLike` rule.

    `target` and `source` are the addresses of a block's top left cell in two grids. The kernel returns
    where they differ after the step, in any of the worlds that have a bit in `worlds`.
    """
    return LoadedKernels.kept((_SOURCE_DIGEST, table), partial(_block_module, LifeLike(table)))


def _block_module(rule: LifeLike) -> ir.Module:
    module = ir.Module()
    kernel = KernelBuilder(module, "step", 64, HOST.vector_bits)
    builder = kernel.builder
    target, source = map(kernel.pointer, kernel.arguments[:2])
    row_bytes, worlds = kernel.arguments[2:4]

    def row(grid: Value, y: int) -> Value:
        return kernel.offset(grid, builder.mul(row_bytes, INT64(y)))

    columns: list[list[Vector]] = []
    for x in range(0, 8 * WIDTH, kernel.vector_bytes):
        sums, changes = [], []
        for y in range(-1, HEIGHT + 1):
            sums.append(full_adder(*(kernel.load(row(source, y), x + dx) for dx in (-8, 0, 8))))
            if y > 0:
                square = Stencil(sums[-3:])
                cells = rule.lives(square)
                kernel.store(cells, row(target, y - 1), x)
                changes.append(cells ^ square.centre)
        columns.append(changes)

    every_lane = range(kernel.zeros().lanes)
    parts = {
        ANYWHERE: (any_of([any_of(column) for column in columns]), every_lane),
        LEFT: (any_of(columns[0]), every_lane[:1]),
        RIGHT: (any_of(columns[-1]), every_lane[-1:]),
        TOP: (any_of([column[0] for column in columns]), every_lane),
        BOTTOM: (any_of([column[-1] for column in columns]), every_lane),
    }
    answer = INT64(0)
    for bit, (changed, lanes) in parts.items():
        word = INT64(0)
        for lane in lanes:
            word = builder.or_(word, builder.extract_element(changed.value, INT64(lane)))
        has_changed = builder.icmp_unsigned("!=", builder.and_(word, worlds), INT64(0))
        answer = builder.or_(answer, builder.select(has_changed, INT64(1 << bit), INT64(0)))
    builder.ret(answer)
    return module
