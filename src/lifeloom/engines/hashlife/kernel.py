"""The kernel at the bottom of HashLife: from four 16 x 16 leaves to the leaf at their centre.

A leaf is 16 rows of 16 bits in each plane. The 32 x 32 square stays in registers, laid out as a tile is,
for up to eight generations. What its edges get wrong spreads one cell a generation, and never reaches
the centre. In a fine tree (see `grains`) the square's side, and the generations, are a quarter of that.
"""

from collections.abc import Sequence
from functools import lru_cache, partial

from llvmlite import ir

from lifeloom.cells.nodes import PLANE_WORDS
from lifeloom.engines.codegen.outlining import Step, for_one_module, kernels_of
from lifeloom.engines.tiles.kernel import SIDE
from lifeloom.jit.machine import HOST, LoadedKernels
from lifeloom.jit.vectors import INT64, KernelBuilder, Value, Vector
from lifeloom.rules import Circuit
from lifeloom.rules.logic import Square, add

_LEAF_UNIT = 8 * PLANE_WORDS  # bytes


@lru_cache(maxsize=64)
def leaf_kernel(scale: int, *phases: Circuit) -> LoadedKernels:
    """`step(target, leaves, children, generations, 0)`, which applies the phases in turn.

    `children` is the address of four 32-bit numbers whose low 31 bits index `leaves`.
    """
    return kernels_of(leaf_module, *phases, vector_bits=HOST.vector_bits, scale=scale)


def leaf_module(*phases: Circuit, vector_bits: int, scale: int = 1) -> ir.Module:
    """The kernel's code, for any machine with vectors of this width."""
    module, steps = ir.Module(), [for_one_module(circuit) for circuit in phases]
    side = SIDE // scale
    half, quarter, vector_bits = side // 2, side // 4, min(vector_bits, side * side)
    leaf_rows = ir.VectorType(ir.IntType(max(half, 8)), half)
    plane_bytes = half * leaf_rows.element.width // 8
    leaf_bytes = -(-phases[0].planes * plane_bytes // _LEAF_UNIT) * _LEAF_UNIT
    kernel = KernelBuilder(module, "step", side, vector_bits)
    builder, depth, count = kernel.builder, phases[0].planes, side * side // vector_bits
    target, leaves, children = map(kernel.pointer, kernel.arguments[:3])

    def leaf(quadrant: int) -> Value:
        child = builder.load(kernel.offset(children, 4 * quadrant), typ=ir.IntType(32))
        index = builder.and_(builder.zext(child, INT64), INT64(2**31 - 1))
        return kernel.offset(leaves, builder.mul(index, INT64(leaf_bytes)))

    def side_by_side(pair: Sequence[Value], plane: int) -> Vector:
        west, east = (kernel.load(each, plane * plane_bytes, leaf_rows) for each in pair)
        if leaf_rows.element.width == side:
            return west | east << half
        halves = (row + start for row in range(half) for start in (0, half))
        return west.shuffled(halves, east).as_lanes_of(side)

    def generations(circuits: Sequence[Step], _: Value, state: list[Vector]) -> list[Vector]:
        for circuit in circuits:
            state = _generation(circuit, [state[index::count] for index in range(count)])
        return state

    four, state = [leaf(quadrant) for quadrant in range(4)], []
    for plane in range(depth):
        north, south = side_by_side(four[:2], plane), side_by_side(four[2:], plane)
        state += _deal(north.shuffled(range(side), south), count)
    done, total = INT64(0), builder.udiv(kernel.arguments[3], INT64(scale))
    for turns in range(len(phases), 0, -1):  # whole rounds of the phases, and then any that is left
        stop = builder.sub(total, INT64(turns - 1))
        done, state = kernel.loop(
            done, stop, INT64(turns), state, partial(generations, steps[:turns])
        )
    for plane in range(depth):
        rows = _gather(state[plane * count : (plane + 1) * count])
        middle = rows.shuffled(range(quarter, side - quarter)) >> quarter
        middle &= middle.filled(2**half - 1)
        kernel.store(
            Vector(builder, builder.trunc(middle.value, leaf_rows)), target, plane * plane_bytes
        )
    for spare in range(depth * plane_bytes, leaf_bytes, plane_bytes):
        kernel.store(Vector(builder, leaf_rows(None)), target, spare)
    builder.ret(INT64(0))
    return module


def _generation(circuit: Step, rows: list[list[Vector]]) -> list[Vector]:
    """From the planes of each vector of rows, to the next vectors of each plane."""
    shown = [circuit.shown(planes[: circuit.seen]) for planes in rows]
    around = [
        [each.rotated(-1) for each in shown[-1]],
        *shown,
        [each.rotated(1) for each in shown[0]],
    ]
    sums = [[add(row << 1, row, row >> 1) for row in things] for things in around]
    following = (
        circuit.next(
            [Square(three) for three in zip(*sums[index : index + 3], strict=True)], planes
        )
        for index, planes in enumerate(rows)
    )
    return [vector for plane in zip(*following, strict=True) for vector in plane]


def _deal(rows: Vector, count: int) -> list[Vector]:
    """Rows dealt in turn to `count` vectors, by the two-way splits that processors are good at."""
    if count == 1:
        return [rows]
    even, odd = (_deal(rows.shuffled(range(start, rows.lanes, 2)), count // 2) for start in (0, 1))
    return [vector for pair in zip(even, odd, strict=True) for vector in pair]


def _gather(vectors: list[Vector]) -> Vector:
    """The inverse of `_deal`."""
    if len(vectors) == 1:
        return vectors[0]
    even, odd = _gather(vectors[::2]), _gather(vectors[1::2])
    return even.shuffled(
        (lane + half for lane in range(even.lanes) for half in (0, even.lanes)), odd
    )
