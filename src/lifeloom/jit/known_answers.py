"""Small loops and a kernel whose results are known, to check an untested version of the compilers.

Together they use all that lifeloom assumes of Python, NumPy, Numba and llvmlite: the layout of objects,
the passing of arguments and results, calls between compiled functions, the `instructions`, and the
loading of kernels. They are small because a user waits while they compile.
"""

from typing import NamedTuple

import numpy as np
from llvmlite import ir

from lifeloom.jit import Array, inlined, instructions, signed
from lifeloom.jit.decorators import Specializer
from lifeloom.jit.loop import Loop
from lifeloom.jit.machine import HOST, ArraySymbol, LoadedKernels
from lifeloom.jit.vectors import INT64, KernelBuilder


class WrongAnswer(Exception):
    """Compiled code did not give the result that is known to be right."""


def check(specialize: Specializer) -> None:
    """Compile and run the loops of this module, and raise `WrongAnswer` if any result is wrong."""
    _check_numbers(specialize)
    _check_arrays(specialize)
    _check_life(specialize)
    _check_instructions(specialize)
    _check_kernel(specialize)


def _expect(subject: str, result: object, expected: object) -> None:
    # Comparing the text also tells True from 1, and 1 from 1.0.
    if repr(result) != repr(expected):
        raise WrongAnswer(f"a wrong answer for {subject}")


def _arithmetic(number: int, divisor: int, others: tuple[object, ...]) -> tuple[object, ...]:
    return number // divisor, number % divisor, number >> 3, number < divisor, others


def _check_numbers(specialize: Specializer) -> None:
    loop = Loop(_arithmetic, specialize)
    others = False, np.uint64(2**64 - 1), np.int8(-5), np.float32(0.5), 0.1
    for number in (-(2**63), -9, 2**63 - 1):
        expected = _arithmetic(number, 7, (False, 2**64 - 1, -5, 0.5, 0.1))
        _expect("numbers", loop(number, 7, others), expected)


def _weighted_sum(numbers: Array) -> tuple[int, int]:
    total = 0
    for row in range(numbers.shape[0]):
        for column in range(numbers.shape[1]):
            total += signed(numbers[row, column]) * (100 * row + column)
    return total, numbers.size


def _check_arrays(specialize: Specializer) -> None:
    """One loop gets arrays of several layouts and types, so its code for one must refuse the others."""
    loop = Loop(_weighted_sum, specialize)
    whole = np.arange(-100, 268, dtype=np.int32).reshape(4, 92)
    for numbers in (whole, whole[::-1, 1::2], whole.T, whole.view(np.uint32)):
        rows, columns = np.indices(numbers.shape, np.int64)
        expected = int((numbers * (100 * rows + columns)).sum()), numbers.size
        _expect("arrays", loop(numbers), expected)


class _Torus(NamedTuple):
    cells: Array
    following: Array
    size: tuple[int, int]


@inlined
def _three_cells(torus: _Torus, y: int, x: int, dy: int) -> int:
    height, width = torus.size
    row = torus.cells[(y + dy) % height]
    return signed(row[x - 1]) + signed(row[x]) + signed(row[(x + 1) % width])


def _step_life(torus: _Torus) -> None:
    for y in range(torus.size[0]):
        for x in range(torus.size[1]):
            count = _three_cells(torus, y, x, -1) + _three_cells(torus, y, x, 0)
            count += _three_cells(torus, y, x, 1)
            torus.following[y, x] = count == 3 or (count == 4 and torus.cells[y, x] == 1)


def _check_life(specialize: Specializer) -> None:
    """A glider must cross a torus. The loop calls one function with several constants."""
    loop = Loop(_step_life, specialize)
    start = np.zeros((6, 7), np.uint8)
    start[:3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    cells, following = start.copy(), start.copy()
    for _ in range(20):
        _expect("a loop with no result", loop(_Torus(cells, following, (6, 7))), None)
        cells, following = following, cells
    _expect("a glider", cells.tolist(), np.roll(start, (5, 5), (0, 1)).tolist())


def _use_instructions(word: int, small: Array, large: Array) -> tuple[int, ...]:
    address = signed(small.ctypes.data)
    instructions.prefetch(address)
    return (
        instructions.count_ones(word),
        instructions.lowest_bit(word),
        instructions.highest_bit(word),
        instructions.reversed_bits(word),
        instructions.atomic_exchange(address, -2),
        instructions.compare_and_swap(address, 0, -3),
        instructions.compare_and_swap(address, -2, -4),
        instructions.atomic_load(address),
        instructions.atomic_add(signed(large.ctypes.data), word),
    )


def _check_instructions(specialize: Specializer) -> None:
    word, small, large = 2**40 + 2**6 + 2**5, np.array([-1, 9], np.int32), np.array([1], np.int64)
    results = Loop(_use_instructions, specialize)(word, small, large)
    _expect("bit instructions", results[:4], (3, 5, 40, 2**23 + 2**57 + 2**58))
    _expect("atomic instructions", results[4:], (-1, -2, -2, -4, 1))
    _expect("atomic instructions", [*small.tolist(), *large.tolist()], [-4, 9, word + 1])


def _run_kernel(address: int, source: Array, target: Array) -> int:
    arrays = signed(source.ctypes.data), signed(target.ctypes.data)
    return instructions.call_kernel(address, arrays[0], arrays[1], 1, 20, 300)


def _check_kernel(specialize: Specializer) -> None:
    """A kernel must compute with vectors what NumPy computes, and get all five of its arguments."""
    words = np.arange(1, HOST.vector_bits // 32 + 1, dtype=np.uint32) * np.uint32(0x9E3779B9)
    table, result = words[::-1] >> 1, np.zeros_like(words)
    module = ir.Module()
    kernel = KernelBuilder(module, "known_answer", 32, HOST.vector_bits)
    source, target, *numbers = kernel.arguments
    first, second = kernel.load(kernel.pointer(source)), kernel.load(ArraySymbol(module, table))
    rotated, shifted = second.rotated(1), first << 3
    if first.has_every_gate:
        mixed = first.gate(lambda a, b, c: a & ~b ^ c, rotated, shifted)
    else:
        mixed = first & ~rotated ^ shifted
    kernel.store((mixed + (second >> 5)) | first.at_most(second), kernel.pointer(target))
    total = INT64(0)
    for number in numbers:
        total = kernel.builder.sub(number, total)
    kernel.builder.ret(total)

    loaded = LoadedKernels(module)
    returned = Loop(_run_kernel, specialize)(loaded.addresses[0], words, result)
    expected = (words & ~np.roll(table, -1) ^ words << 3) + (table >> 5)
    expected[words <= table] = 2**32 - 1
    _expect("a kernel", (returned, result.tolist()), (300 - (20 - 1), expected.tolist()))
