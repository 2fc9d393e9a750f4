"""The kernels that step one 32 x 32 tile of the unbounded plane.

A row is a 32-bit lane, its leftmost cell lowest. Each lane of a tile's vectors holds a run of
consecutive rows, so the row below is nearly always the same lane of the next vector.

Generations are staggered. From an even one a tile computes the square one cell right of and below its
own, and from an odd one it moves back. So it reads three neighbours and not eight: east, south and
south-east, then west, north and north-west.
"""

from functools import cache, lru_cache, reduce
from operator import or_

import numpy as np
from llvmlite import ir

from lifeloom.engines.codegen.outlining import Step, for_one_module, kernels_of
from lifeloom.jit.machine import HOST, LoadedKernels
from lifeloom.jit.vectors import INT32, KernelBuilder, Vector
from lifeloom.rules import Circuit
from lifeloom.rules.logic import Row, Square, add

SIDE = 32
PLANE_BYTES = SIDE * SIDE // 8


def row_places(vector_bits: int) -> list[int]:
    """Where each row of a tile stands in memory."""
    lanes = vector_bits // SIDE
    vectors = SIDE // lanes
    return [row % vectors * lanes + row // vectors for row in range(SIDE)]


ROW_PLACE = np.array(row_places(HOST.vector_bits), np.uint8)


@lru_cache(maxsize=64)
def tile_kernels(even: Circuit, odd: Circuit) -> LoadedKernels:
    """`step(target, tile, beside, over_or_under, diagonal)` from an even and an odd generation.

    Each returns the columns in which `target` changed: anywhere, in the low 32 bits, and in the two
    rows that border the vertical neighbour, in the high 32.
    """
    return kernels_of(tile_module, even, odd, vector_bits=HOST.vector_bits)


def tile_module(even: Circuit, odd: Circuit, vector_bits: int) -> ir.Module:
    """The kernels' code, for any machine with vectors of this width."""
    module, steps = ir.Module(), {circuit: for_one_module(circuit) for circuit in (even, odd)}
    for name, circuit, forward in (("from_even", even, True), ("from_odd", odd, False)):
        _write_step(KernelBuilder(module, name, SIDE, vector_bits), steps[circuit], forward)
    return module


def _write_step(kernel: KernelBuilder, circuit: Step, forward: bool) -> None:
    target, tile, beside, vertical, diagonal = map(kernel.pointer, kernel.arguments)
    count = PLANE_BYTES // kernel.vector_bytes
    lanes = SIDE // count

    def place(plane: int, index: int) -> int:
        return plane * PLANE_BYTES + index % count * kernel.vector_bytes

    @cache
    def rows(side: int, plane: int, index: int) -> Vector:
        """Vector `index` of the tile, or of that beside it, running on into the one over or under that."""
        own, next_to = (beside, diagonal) if side else (tile, vertical)
        inside = kernel.load(own, place(plane, index))
        if 0 <= index < count:
            return inside
        outside = kernel.load(next_to, place(plane, index))
        if forward:
            return inside.shuffled(range(1, lanes + 1), outside)
        return outside.shuffled(range(lanes - 1, 2 * lanes - 1), inside)

    def shifted(own: Vector, other: Vector, cells: int) -> Vector:
        """The left (0), centre (1) or right (2) cells of a row's neighbourhoods."""
        bits = cells if forward else 2 - cells
        if not bits:
            return own
        return own >> bits | other << SIDE - bits if forward else own << bits | other >> SIDE - bits

    def line(index: int) -> list[Row]:
        """Each thing that cells show, in the `index`th of the rows that the step reads."""
        sides = (
            circuit.shown([rows(side, plane, index + first) for plane in range(circuit.seen)])
            for side in (0, 1)
        )
        return [
            add(*(shifted(own, other, cells) for cells in range(3)))
            for own, other in zip(*sides, strict=True)
        ]

    first = 0 if forward else -2
    lines, changes = [line(0), line(1)], []
    for index in range(count):
        lines = [*lines[-2:], line(index + 2)]
        around = [Square(three) for three in zip(*lines, strict=True)]
        middle = index + first + 1
        own = [
            shifted(rows(0, plane, middle), rows(1, plane, middle), 1)
            for plane in range(circuit.planes)
        ]
        differences = []
        for plane, vector in enumerate(circuit.next(around, own)):
            differences.append(vector ^ kernel.load(target, place(plane, index)))
            kernel.store(vector, target, place(plane, index))
        changes.append(reduce(or_, differences))

    border, rest = (changes[-2:], changes[:-2]) if forward else (changes[:2], changes[2:])
    at_border = reduce(or_, border)
    anywhere = reduce(or_, rest, at_border)
    while lanes > 1:
        lanes //= 2
        anywhere = anywhere | anywhere.rotated(lanes)
    both = anywhere.shuffled([0, 2 * anywhere.lanes - 1 if forward else anywhere.lanes], at_border)
    kernel.builder.ret(kernel.builder.extract_element(both.as_lanes_of(64).value, INT32(0)))
