"""Writing kernels, which are functions of vector instructions, as ordinary Python expressions.

Nothing here computes with cells. An expression such as `a & ~b` on two `Vector` objects appends
instructions to a `KernelBuilder`, in LLVM IR. `machine.LoadedKernels` then compiles and loads the result.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from llvmlite import ir
from numpy.typing import NDArray

from lifeloom.jit.machine import HOST

Value = Any
"""This stands for a value in LLVM IR, since llvmlite has no type annotations."""

BYTE, INT32, INT64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
POINTER = ir.PointerType()


@dataclass(frozen=True)
class Vector:
    """A vector of integer lanes. Each operator adds an instruction to the kernel being written."""

    builder: Any
    value: Value

    @property
    def lanes(self) -> int:
        """The number of integers that the vector holds."""
        return int(self.value.type.count)

    def _with(self, value: Value) -> Self:
        return type(self)(self.builder, value)

    def _splat(self, number: int) -> Value:
        return ir.Constant(self.value.type, [number] * self.lanes)

    def __and__(self, other: Self) -> Self:
        return self._with(self.builder.and_(self.value, other.value))

    def __or__(self, other: Self) -> Self:
        return self._with(self.builder.or_(self.value, other.value))

    def __xor__(self, other: Self) -> Self:
        return self._with(self.builder.xor(self.value, other.value))

    def __invert__(self) -> Self:
        return self._with(self.builder.xor(self.value, self._splat(-1)))

    def __add__(self, other: Self) -> Self:
        return self._with(self.builder.add(self.value, other.value))

    def __sub__(self, other: Self) -> Self:
        return self._with(self.builder.sub(self.value, other.value))

    def __mul__(self, other: Self) -> Self:
        return self._with(self.builder.mul(self.value, other.value))

    @property
    def has_every_gate(self) -> bool:
        """Whether the vector has 512 bits, as in AVX-512, where any `gate` is one instruction."""
        return bool(self.lanes * self.value.type.element.width == 512)

    def gate(self, function: Callable[[Any, Any, Any], Any], second: Self, third: Self) -> Any:
        """Return `function(self, second, third)`, for a function that uses only `& | ^ ~`.

        Call this only on a vector that `has_every_gate`.
        """
        if "+avx512f" not in HOST.features:
            return function(self, second, third)
        # AVX-512 has an instruction for any truth table, but LLVM finds only its simplest uses.
        inputs = [each.as_lanes_of(64).value for each in (self, second, third)]
        function_type = ir.FunctionType(inputs[0].type, [inputs[0].type] * 3 + [INT32])
        instruction = self.builder.module.declare_intrinsic(
            "llvm.x86.avx512.pternlog.q.512", (), function_type
        )
        table = function(0b11110000, 0b11001100, 0b10101010) & 0xFF
        result = self.builder.call(instruction, [*inputs, INT32(table)])
        return self._with(self.builder.bitcast(result, self.value.type))

    def __lshift__(self, bits: int) -> Self:
        return self._with(self.builder.shl(self.value, self._splat(bits)))

    def __rshift__(self, bits: int) -> Self:
        return self._with(self.builder.lshr(self.value, self._splat(bits)))

    def filled(self, number: int) -> Self:
        """Return a vector of the same type that has a number's low bits in every lane."""
        return self._with(self._splat(number % (1 << self.value.type.element.width)))

    def equals(self, other: Self) -> Self:
        """Return a mask with all ones in each lane where the two vectors are equal, and zeros elsewhere."""
        return self._compared("==", other)

    def at_most(self, other: Self) -> Self:
        """Return a mask with all ones in each lane where `self <= other`, as unsigned numbers."""
        return self._compared("<=", other)

    def capped(self, most: int) -> Self:
        """Return the smaller of each lane and `most`, as unsigned numbers."""
        lower = self.builder.icmp_unsigned("<", self.value, self._splat(most))
        return self._with(self.builder.select(lower, self.value, self._splat(most)))

    def _compared(self, operator: str, other: Self) -> Self:
        holds = self.builder.icmp_unsigned(operator, self.value, other.value)
        return self._with(self.builder.sext(holds, self.value.type))

    def resized(self, bits: int, signed: bool = True) -> Self:
        """Return the vector with each lane extended or truncated to a width of `bits`."""
        widen = self.builder.sext if signed else self.builder.zext
        convert = widen if bits > self.value.type.element.width else self.builder.trunc
        return self._with(convert(self.value, ir.VectorType(ir.IntType(bits), self.lanes)))

    def shuffled(self, lanes: Iterable[int], following: Self | None = None) -> Self:
        """Return a vector of the chosen lanes. The lanes of `following` are numbered after this vector's."""
        chosen = list(lanes)
        mask = ir.Constant(ir.VectorType(INT32, len(chosen)), chosen)
        return self._with(self.builder.shuffle_vector(self.value, (following or self).value, mask))

    def rotated(self, lanes: int) -> Self:
        """Return the vector in which lane `i` holds what lane `i + lanes` did, wrapping around."""
        return self.shuffled((lane + lanes) % self.lanes for lane in range(self.lanes))

    def as_lanes_of(self, bits: int) -> Self:
        """Return the same bytes, read as lanes that are `bits` wide."""
        lanes = self.lanes * self.value.type.element.width // bits
        return self._with(self.builder.bitcast(self.value, ir.VectorType(ir.IntType(bits), lanes)))


def constant(builder: Any, array: NDArray[Any]) -> Value:
    """Copy an array into the module that is being written, and return a pointer to the copy."""
    array_type, module = ir.ArrayType(BYTE, array.nbytes), builder.module
    data = ir.GlobalVariable(module, array_type, module.get_unique_name("constant"))
    data.initializer, data.align = ir.Constant(array_type, bytearray(array.tobytes())), 8
    data.global_constant, data.linkage = True, "private"
    return builder.bitcast(data, POINTER)


class KernelBuilder:
    """A kernel that is being written. Every kernel takes five 64-bit `arguments`, and returns one."""

    def __init__(self, module: ir.Module, name: str, lane_bits: int, vector_bits: int) -> None:
        function = ir.Function(module, ir.FunctionType(INT64, [INT64] * 5), name)
        function.attributes.add("nounwind")
        self.arguments: Sequence[Value] = function.args
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.vector_bytes = vector_bits // 8
        self._vector_type = ir.VectorType(ir.IntType(lane_bits), vector_bits // lane_bits)

    def zeros(self) -> Vector:
        """Return a vector of zeros."""
        return Vector(self.builder, ir.Constant(self._vector_type, None))

    def pointer(self, address: Value) -> Value:
        """Convert an integer, such as one of the kernel's arguments, to a pointer."""
        return self.builder.inttoptr(address, POINTER)

    def offset(self, pointer: Value, distance: Value | int) -> Value:
        """Return the pointer that lies `distance` bytes after another."""
        distance = INT64(distance) if isinstance(distance, int) else distance
        return self.builder.gep(pointer, [distance], source_etype=BYTE)

    def load(self, pointer: Value, distance: Value | int = 0, vector_type: Any = None) -> Vector:
        """Read the vector `distance` bytes after a pointer. `vector_type` overrides the kernel's type."""
        value = self.builder.load(
            self.offset(pointer, distance), align=2, typ=vector_type or self._vector_type
        )
        return Vector(self.builder, value)

    def store(self, vector: Vector, pointer: Value, distance: Value | int = 0) -> None:
        """Write a vector `distance` bytes after a pointer."""
        self.builder.store(vector.value, self.offset(pointer, distance), align=2)

    def loop(
        self,
        start: Value,
        stop: Value,
        stride: Value,
        state: list[Vector],
        body: Callable[[Value, list[Vector]], list[Vector]],
    ) -> tuple[Value, list[Vector]]:
        """Emit a loop that runs `state = body(index, state)` for each index in `range(start, stop, stride)`.

        Return the first index that is not below `stop`, and the final state.
        """
        builder = self.builder
        before = builder.block
        inside, after = builder.append_basic_block(), builder.append_basic_block()
        first = [start, *(vector.value for vector in state)]
        builder.cbranch(builder.icmp_signed("<", start, stop), inside, after)

        builder.position_at_end(inside)
        index, *carried = entering = [builder.phi(value.type) for value in first]
        updated = body(index, [Vector(builder, value) for value in carried])
        following = [builder.add(index, stride), *(vector.value for vector in updated)]
        end = builder.block
        builder.cbranch(builder.icmp_signed("<", following[0], stop), inside, after)

        builder.position_at_end(after)
        index, *carried = leaving = [builder.phi(value.type) for value in first]
        for phis in (entering, leaving):
            for phi, initial, later in zip(phis, first, following, strict=True):
                phi.add_incoming(initial, before)
                phi.add_incoming(later, end)
        return index, [Vector(builder, value) for value in carried]
