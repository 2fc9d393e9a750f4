"""The compiled loops around a batch's kernels, and those that move cells between bytes and bits."""

import numpy as np

from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import call_kernel
from lifeloom.jit.machine import HOST
from lifeloom.stacks.kernel import MOST_COUNTED

WORLDS = HOST.vector_bits
"""The worlds in a full batch."""
BYTES = WORLDS // 8


def plain(array: Array) -> Array:
    """The same, contiguous and writeable. For any other kind Numba would compile a loop again."""
    flags = array.flags
    return array if flags.c_contiguous and flags.writeable else array.copy()


def as_bytes(states: Array) -> Array:
    """Such an array of uint8, which is a view if it can be."""
    return plain(states.view(np.uint8) if states.itemsize == 1 else states.astype(np.uint8))


@compiled
def pack(codes: Array, plane: int, vectors: Array, lines: Array) -> None:
    """Fill `vectors[cell, byte]` from one plane of `codes[world, cell]`, by way of `lines[byte, cell]`.

    So the worlds are read in their order in memory, which lets the processor fetch them ahead.
    """
    mask, none, area = codes.dtype.type(1 << plane), np.uint8(0), codes.shape[1]
    for world in range(len(codes)):
        cells, line, bit = codes[world], lines[world % BYTES], np.uint8(1 << world // BYTES)
        for cell in range(area):
            earlier = line[cell] if world >= BYTES else none
            line[cell] = earlier | (bit if codes.dtype.type(cells[cell] & mask) else none)
    for byte in range(min(BYTES, len(codes))):
        line = lines[byte]
        for cell in range(area):
            vectors[cell, byte] = line[cell]


@compiled
def unpack(vectors: Array, plane: int, codes: Array, lines: Array) -> None:
    """The inverse of `pack`. The planes go in order, as the first clears the others."""
    mask, none, area = codes.dtype.type(1 << plane), codes.dtype.type(0), codes.shape[1]
    for byte in range(min(BYTES, len(codes))):
        line = lines[byte]
        for cell in range(area):
            line[cell] = vectors[cell, byte]
    for world in range(len(codes)):
        cells, line, bit = codes[world], lines[world % BYTES], np.uint8(1 << world // BYTES)
        for cell in range(area):
            earlier = cells[cell] if plane else none
            cells[cell] = earlier | (mask if np.uint8(line[cell] & bit) else none)


@inlined
def _step(call: Array) -> None:
    """`call` is the kernel and its arguments. Its source and target change places."""
    call_kernel(call[0], call[1], call[2], call[3], call[4], call[5])
    call[1], call[2] = call[2], call[1]


@compiled
def run(call: Array, generations: int) -> None:
    """Step a batch."""
    for _ in range(generations):
        _step(call)


@compiled
def run_counted(
    call: Array, first: int, count: int, vectors: int, totals: Array, populations: Array
) -> None:
    """Fill `populations[generation, world]`, stepping before each from the `first` on."""
    for generation in range(len(populations)):
        if generation >= first:
            _step(call)
        row = populations[generation]
        row[:] = 0
        for start in range(0, vectors, MOST_COUNTED):
            size = BYTES * min(vectors - start, MOST_COUNTED)
            call_kernel(count, call[1] + BYTES * start, size, signed(totals.ctypes.data), 0, 0)
            for world in range(len(row)):
                row[world] += totals[world]


@compiled
def run_to_meet(
    call: Array,
    other: Array,
    both: bool,
    compare: int,
    size: int,
    start: int,
    stop: int,
    marks: Array,
    times: Array,
) -> bool:
    """Note in `times` when each world first equals the `other` batch's, which steps too if `both`.

    `marks` is two vectors: the worlds still awaited, and scratch. Gives whether any is still awaited.
    """
    awaited, differ = marks[0], marks[1]
    for time in range(start, stop):
        if time:
            _step(call)
            if both:
                _step(other)
        elif not both:
            continue
        call_kernel(compare, call[1], other[1], size, signed(differ.ctypes.data), 0)
        left = 0
        for byte in range(BYTES):
            met = awaited[byte] & ~differ[byte]
            if met:
                awaited[byte] ^= met
                for bit in range(8):
                    if (met >> bit) & 1:
                        times[bit * BYTES + byte] = time
            left |= awaited[byte]
        if not left:
            return False
    return True


@compiled
def step_bytes(cells: Array, rule: Array, wrap: bool, later: Array, sums: Array) -> None:
    """Step `cells[y, x]`, a byte each, under a B/S rule. `sums` is two bytes longer than a row.

    `rule` is its births and survivals, in two bytes each. Numba widens every result, so each is cast
    back: 16 cells then share an instruction, which is four times as fast.
    """
    height, width = cells.shape
    byte = np.uint8
    born, born_of_eight, stays, stays_with_eight = rule[0], rule[1], rule[2], rule[3]
    middle, right = sums[1:], sums[2:]
    for y in range(height):
        above, row, below = cells[(y or height) - 1], cells[y], cells[(y + 1) % height]
        up, down = byte(255 if wrap or y else 0), byte(255 if wrap or y + 1 < height else 0)
        for x in range(width):
            middle[x] = (above[x] & up) + row[x] + (below[x] & down)
        sums[0], sums[width + 1] = sums[width] * wrap, sums[1] * wrap
        result = later[y]
        for x in range(width):
            around = byte(sums[x] + middle[x] + right[x] - row[x])
            answer = byte((stays if row[x] else born) >> byte(around & 7))
            with_eight = stays_with_eight if row[x] else born_of_eight
            result[x] = (with_eight if byte(around & 8) else answer) & 1
