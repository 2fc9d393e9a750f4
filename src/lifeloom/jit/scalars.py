"""Writing LLVM code on single integers, with branches and loops, as ordinary Python statements."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod
from typing import Any

from llvmlite import ir

from lifeloom.jit.machine import ArraySymbol
from lifeloom.jit.vectors import INT64, POINTER, Value


@dataclass(frozen=True)
class Scalar:
    """A 64-bit integer with no sign. Each operator adds an instruction to the function being written."""

    builder: Any
    value: Value

    def _apply(self, operation: Any, other: "Scalar | int") -> "Scalar":
        return Scalar(self.builder, operation(self.value, _value(other)))

    def __and__(self, other: "Scalar | int") -> "Scalar":
        return self._apply(self.builder.and_, other)

    def __or__(self, other: "Scalar | int") -> "Scalar":
        return self._apply(self.builder.or_, other)

    def __xor__(self, other: "Scalar | int") -> "Scalar":
        return self._apply(self.builder.xor, other)

    def __add__(self, other: "Scalar | int") -> "Scalar":
        return self._apply(self.builder.add, other)

    def __sub__(self, other: "Scalar | int") -> "Scalar":
        return self._apply(self.builder.sub, other)

    def __mul__(self, other: "Scalar | int") -> "Scalar":
        return self._apply(self.builder.mul, other)

    def __lshift__(self, other: "Scalar | int") -> "Scalar":
        return self._apply(self.builder.shl, other)

    def __rshift__(self, other: "Scalar | int") -> "Scalar":
        return self._apply(self.builder.lshr, other)

    def __invert__(self) -> "Scalar":
        return self ^ -1

    def compared(self, how: str, other: "Scalar | int") -> Value:
        """Return LLVM's truth value for a comparison, such as `"<"`, with another integer."""
        return self.builder.icmp_unsigned(how, self.value, _value(other))

    def where(self, condition: Value, otherwise: "Scalar | int") -> "Scalar":
        """Return this integer if a condition holds, and otherwise another one."""
        return Scalar(self.builder, self.builder.select(condition, self.value, _value(otherwise)))

    def minimum(self, other: "Scalar") -> "Scalar":
        """Return the lesser of this integer and another."""
        return self.where(self.compared("<", other), other)

    def lowest_bit(self) -> "Scalar":
        """Return the index of the lowest set bit, of which there must be one."""
        return Scalar(self.builder, self.builder.cttz(self.value, ir.IntType(1)(1)))


class Memory:
    """An array of integers with no sign, as the function being written reads and writes it."""

    def __init__(self, builder: Any, start: Value, bits: int, shape: tuple[int, ...] = ()) -> None:
        self._builder, self.start, self.shape = builder, start, shape
        self._kind = ir.IntType(bits)

    def part(self, *indices: Scalar | int) -> "Memory":
        """Return the smaller array that leading indices choose."""
        start = self.start
        for axis, index in enumerate(indices):
            offset = _value(index * prod(self.shape[axis + 1 :]))
            start = self._builder.gep(start, [offset], source_etype=self._kind)
        return Memory(self._builder, start, self._kind.width, self.shape[len(indices) :])

    def get(self, *indices: Scalar | int) -> Scalar:
        """Load one element."""
        element = self._builder.load(self.part(*indices).start, typ=self._kind)
        return Scalar(self._builder, self._builder.zext(element, INT64))

    def set(self, value: Scalar | int, *indices: Scalar | int) -> None:
        """Store as much of a value as fits in one element."""
        element = self._builder.trunc(_value(value), self._kind)
        self._builder.store(element, self.part(*indices).start)


class Function:
    """A function being written, which takes and returns 64-bit integers."""

    def __init__(
        self, module: ir.Module, name: str, arguments: int, exported: bool = False
    ) -> None:
        function_type = ir.FunctionType(INT64, [INT64] * arguments)
        self.function = ir.Function(module, function_type, module.get_unique_name(name))
        self.function.linkage = "" if exported else "internal"
        self.function.attributes.add("nounwind")
        self.builder = ir.IRBuilder(self.function.append_basic_block())
        self.arguments = [Scalar(self.builder, each) for each in self.function.args]

    def number(self, value: int) -> Scalar:
        """Return a constant."""
        return Scalar(self.builder, INT64(value))

    def array(self, data: ArraySymbol) -> Memory:
        """Return the module's array of constants, for this function to read."""
        return Memory(self.builder, data, 8 * data.array.itemsize, data.array.shape)

    def at(self, address: Scalar, bits: int, shape: tuple[int, ...] = ()) -> Memory:
        """Return the array that starts at an address."""
        return Memory(self.builder, self.builder.inttoptr(address.value, POINTER), bits, shape)

    def address_of(self, memory: Memory) -> Scalar:
        """Return the address of an array, to pass to another function."""
        return Scalar(self.builder, self.builder.ptrtoint(memory.start, INT64))

    def local(self, length: int = 1) -> Memory:
        """Return room on the stack for some 64-bit integers. Ask for it before any branch or loop."""
        start = self.builder.alloca(INT64, length)
        start.type = POINTER
        return Memory(self.builder, start, INT64.width)

    def call(self, other: "Function", *arguments: Scalar | int) -> Scalar:
        """Call a function of the same module, and return its result."""
        return Scalar(self.builder, self.builder.call(other.function, [*map(_value, arguments)]))

    def finish(self, result: Scalar | int) -> None:
        """Write a return statement."""
        self.builder.ret(_value(result))

    def finish_if(self, condition: Value, result: Scalar | int) -> None:
        """Write a return statement that applies only if a condition holds."""
        with self.builder.if_then(condition):
            self.finish(result)

    @contextmanager
    def counting(self, start: Scalar | int, stop: Scalar | int) -> Iterator[Scalar]:
        """Run the `with` block's code for each integer from `start` up to, but not including, `stop`."""
        with self._loop(start, "<", stop) as (index, following):
            yield index
            following.append(index + 1)

    @contextmanager
    def each_bit(self, mask: Scalar) -> Iterator[Scalar]:
        """Run the `with` block's code for the index of each set bit of a mask, lowest first."""
        with self._loop(mask, "!=", 0) as (left, following):
            yield left.lowest_bit()
            following.append(left & (left - 1))

    @contextmanager
    def _loop(
        self, first: Scalar | int, how: str, last: Scalar | int
    ) -> Iterator[tuple[Scalar, list[Scalar]]]:
        """Loop while a comparison of the variable holds. The body puts its next value in the list."""
        builder, before = self.builder, self.builder.block
        test, body, after = (builder.append_basic_block() for _ in range(3))
        builder.branch(test)
        builder.position_at_end(test)
        variable = Scalar(builder, builder.phi(INT64))
        builder.cbranch(variable.compared(how, last), body, after)
        builder.position_at_end(body)
        following: list[Scalar] = []
        yield variable, following
        variable.value.add_incoming(_value(first), before)
        variable.value.add_incoming(following[0].value, builder.block)
        builder.branch(test)
        builder.position_at_end(after)


def _value(number: Scalar | int) -> Value:
    return number.value if isinstance(number, Scalar) else INT64(number)
