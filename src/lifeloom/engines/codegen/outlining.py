"""Keeping the kernels of a large rule small, by moving the rule's step into a function of its own.

A kernel repeats its step for each vector of a tile, up to sixteen times, and takes that many times longer
to compile. So a large circuit, or a look-up, is written once, as a function of the cells that it reads.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from llvmlite import ir

from lifeloom.engines.codegen.lookups import emit_lookups
from lifeloom.engines.codegen.table_matcher import emit_matching
from lifeloom.jit.machine import LoadedKernels
from lifeloom.jit.vectors import Value, Vector
from lifeloom.rules.circuit import Circuit, count_gates
from lifeloom.rules.logic import Bits, Stencil, full_adder
from lifeloom.rules.neighbourhoods import OFFSETS
from lifeloom.rules.stages import state_bits

MAX_INLINED_GATES = 200
"""A circuit of several planes is inlined only if it has at most this many gates."""


class RuleStep(Protocol):
    """The part of a `Circuit` that a kernel uses to emit one step."""

    @property
    def planes(self) -> int:
        """The number of bit planes that hold a cell."""

    @property
    def visible_planes(self) -> int:
        """The number of planes, counted from the first, that a cell's neighbours can see."""

    def visible_bits(self, planes: Sequence[Bits]) -> list[Bits]:
        """Return the signals that a cell shows to its neighbours, given its visible planes."""

    def next(self, around: Sequence[Stencil], planes: Sequence[Bits]) -> list[Bits]:
        """Return a cell's next planes, given a 3 x 3 square of each signal and the cell's planes."""


def step_for_module(circuit: Circuit) -> RuleStep:
    """Return the step that the kernels of one LLVM module are to use for a circuit, inlined or called."""
    if circuit.is_stepped_by_cell:
        return _TableStep(circuit)
    small = circuit.planes == 1 or count_gates(circuit) <= MAX_INLINED_GATES
    return circuit if small else _OutlinedCircuit(circuit)


def load_kernels(
    write: Callable[..., ir.Module], *circuits: Circuit, **options: object
) -> LoadedKernels:
    """Load the kernels of `write(*circuits, **options)`, through the disk cache if they have a key."""
    module = partial(write, *circuits, **options)
    key = kernel_key(write, circuits, options)
    return LoadedKernels.kept(key, module) if key else LoadedKernels(module())


def kernel_key(
    write: Callable[..., ir.Module], circuits: Sequence[Circuit], options: dict[str, object]
) -> tuple[object, ...] | None:
    """Return the key of some kernels in the disk cache, or None if they cannot be cached."""
    digests = [each.digest for each in circuits]
    return (write.__name__, digests, options) if all(digests) else None


class _CalledStep(ABC):
    """A step that calls a function, which is written from `_body` when it is first needed."""

    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self.planes, self.visible_planes = circuit.planes, circuit.visible_planes
        self._function: Value = None

    @abstractmethod
    def _body(self, inputs: list[Vector]) -> list[Vector]:
        """Emit the body of the function, and return the next planes."""

    def _call(self, inputs: list[Vector]) -> list[Vector]:
        builder, values = inputs[0].builder, [each.value for each in inputs]
        if self._function is None:
            self._function = self._write(builder.module, values)
        result = builder.call(self._function, values)
        return [
            Vector(builder, builder.extract_value(result, plane)) for plane in range(self.planes)
        ]

    def _write(self, module: ir.Module, inputs: list[Value]) -> Value:
        vector = inputs[0].type
        function_type = ir.FunctionType(
            ir.LiteralStructType([vector] * self.planes), [vector] * len(inputs)
        )
        function = ir.Function(module, function_type, module.get_unique_name("circuit"))
        function.linkage = "internal"
        function.attributes.add("nounwind")
        builder = ir.IRBuilder(function.append_basic_block())
        result = function_type.return_type(ir.Undefined)
        for plane, bits in enumerate(self._body([Vector(builder, each) for each in function.args])):
            result = builder.insert_value(result, bits.value, plane)
        builder.ret(result)
        return function


class _OutlinedCircuit(_CalledStep):
    """A rule's many logic gates, compiled once as a function that kernels call, so that they stay small."""

    def visible_bits(self, planes: Sequence[Bits]) -> list[Bits]:
        return list(planes)

    def next(self, around: Sequence[Stencil], planes: Sequence[Bits]) -> list[Bits]:
        cells = [square.at(*place) for place in OFFSETS for square in around]
        return self._call([*cells, *planes[self.visible_planes :]])

    def _body(self, inputs: list[Vector]) -> list[Vector]:
        cells = [
            inputs[start : start + self.visible_planes]
            for start in range(0, 9 * self.visible_planes, self.visible_planes)
        ]
        signals = zip(*map(self._circuit.visible_bits, cells), strict=True)
        around = [
            Stencil([full_adder(*nine[start : start + 3]) for start in (0, 3, 6)])
            for nine in signals
        ]
        return self._circuit.next(around, cells[4] + inputs[9 * self.visible_planes :])


class _TableStep(_CalledStep):
    """A rule table, as a function that looks up or matches one cell at a time."""

    def __init__(self, circuit: Circuit) -> None:
        super().__init__(circuit)
        readers = [circuit.matcher] if circuit.matcher else circuit.stages
        self._places = sorted({place for reader in readers for place in reader.offsets})
        self._bits = state_bits(circuit.states)

    def visible_bits(self, planes: Sequence[Bits]) -> list[Bits]:
        """Return the bits of a cell's state, which is the first plane plus the number in the other planes."""
        bits, carry = [], planes[0]
        for plane in planes[1:]:
            bits.append(plane ^ carry)
            carry = carry & plane
        return [*bits, carry][: self._bits]

    def next(self, around: Sequence[Stencil], planes: Sequence[Bits]) -> list[Bits]:
        return self._call([square.at(*place) for place in self._places for square in around])

    def _body(self, inputs: list[Vector]) -> list[Vector]:
        states = {
            place: inputs[index * self._bits : (index + 1) * self._bits]
            for index, place in enumerate(self._places)
        }
        if matcher := self._circuit.matcher:
            return emit_matching(matcher, self._circuit.codes, states, self.planes)
        return emit_lookups(self._circuit.stages, states, self.planes)
