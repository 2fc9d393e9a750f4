"""Machine instructions that Numba does not offer. Only compiled code can call them.

Each takes 64-bit integers and returns one. An address is passed as an integer too.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir

_I32, _I64 = ir.IntType(32), ir.IntType(64)


class Instruction:
    """A function of `arity` integers, whose LLVM IR is written by `emit(builder, *arguments)`."""

    def __init__(self, name: str, arity: int, emit: Callable[..., Any]) -> None:
        self.__name__, self.arity, self.emit = name, arity, emit

    def __call__(self, *arguments: Any) -> int:
        raise TypeError(f"only compiled code can call {self.__name__}")


def _call_kernel(builder: Any, address: Any, *arguments: Any) -> Any:
    kernel = ir.FunctionType(_I64, [_I64] * len(arguments))
    return builder.call(builder.inttoptr(address, kernel.as_pointer()), arguments)


def _prefetch(builder: Any, address: Any) -> Any:
    pointer = ir.IntType(8).as_pointer()
    function_type = ir.FunctionType(ir.VoidType(), [pointer, _I32, _I32, _I32])
    declared = builder.module.declare_intrinsic("llvm.prefetch", [pointer], function_type)
    for_reading, all_levels, data_cache = _I32(0), _I32(3), _I32(1)
    builder.call(
        declared, [builder.inttoptr(address, pointer), for_reading, all_levels, data_cache]
    )
    return address


def _atomic(number_type: ir.IntType, emit: Callable[..., Any]) -> Callable[..., Any]:
    """Adapt an atomic operation on a pointer, so that it takes an address and 64-bit integers."""

    def emit_for_address(builder: Any, address: Any, *numbers: Any) -> Any:
        narrow = (builder.trunc(number, number_type) for number in numbers)
        before = emit(builder, builder.inttoptr(address, number_type.as_pointer()), *narrow)
        return builder.sext(before, _I64)

    return emit_for_address


def _compare_and_swap(builder: Any, pointer: Any, expected: Any, new: Any) -> Any:
    return builder.extract_value(builder.cmpxchg(pointer, expected, new, "acq_rel", "acquire"), 0)


count_ones = Instruction("count_ones", 1, lambda builder, word: builder.ctpop(word))
"""`count_ones(word)` returns the number of bits that are set."""
lowest_bit = Instruction("lowest_bit", 1, lambda b, word: b.cttz(word, ir.IntType(1)(0)))
"""`lowest_bit(word)` returns the position of the lowest set bit, or 64 if the word is zero."""
highest_bit = Instruction(
    "highest_bit", 1, lambda b, word: b.sub(_I64(63), b.ctlz(word, ir.IntType(1)(0)))
)
"""`highest_bit(word)` returns the position of the highest set bit, or -1 if the word is zero."""
reversed_bits = Instruction("reversed_bits", 1, lambda builder, word: builder.bitreverse(word))
"""`reversed_bits(word)` returns the word's 64 bits in the opposite order."""
prefetch = Instruction("prefetch", 1, _prefetch)
"""`prefetch(address)` starts loading the cache line at an address, and does not wait for it."""

# The next four are atomic, with acquire and release ordering. A thread that reads a number through one
# of them also sees all that the thread which wrote that number had written before.
atomic_load = Instruction(
    "atomic_load", 1, _atomic(_I32, lambda b, pointer: b.load_atomic(pointer, "acquire", 4))
)
"""`atomic_load(address)` atomically reads a signed 32-bit number."""
atomic_exchange = Instruction(
    "atomic_exchange",
    2,
    _atomic(_I32, lambda b, *operands: b.atomic_rmw("xchg", *operands, "acq_rel")),
)
"""`atomic_exchange(address, new)` atomically replaces a signed 32-bit number, and returns the old one."""
compare_and_swap = Instruction("compare_and_swap", 3, _atomic(_I32, _compare_and_swap))
"""`compare_and_swap(address, expected, new)` is a compare-and-swap of a signed 32-bit number.

It stores `new` only if the old number equals `expected`, and returns the old number in either case.
"""
atomic_add = Instruction(
    "atomic_add", 2, _atomic(_I64, lambda b, *operands: b.atomic_rmw("add", *operands, "acq_rel"))
)
"""`atomic_add(address, amount)` atomically adds to a 64-bit number, and returns the old one."""

call_kernel = Instruction("call_kernel", 6, _call_kernel)
"""`call_kernel(address, a, b, c, d, e)` calls the kernel at an address, and returns its result."""
