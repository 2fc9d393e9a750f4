"""Keeping the kernels of a large rule small.

A kernel repeats its step for each vector of a tile, up to sixteen times, and takes as many times longer
to compile. So a large circuit, or a look-up, is written once, as a function of the cells that it reads.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from llvmlite import ir

from lifeloom.engines.codegen.lookups import looked_up
from lifeloom.engines.codegen.matching import matched
from lifeloom.jit.machine import LoadedKernels
from lifeloom.jit.vectors import Value, Vector
from lifeloom.rules.circuit import Circuit, gates
from lifeloom.rules.logic import Bits, Square, add
from lifeloom.rules.neighbourhoods import PLACES
from lifeloom.rules.stages import state_bits

MOST_INLINED = 200
"""Gates."""


class Step(Protocol):
    """What a kernel asks of a `Circuit`."""

    @property
    def planes(self) -> int: ...
    @property
    def seen(self) -> int: ...
    def shown(self, planes: Sequence[Bits]) -> list[Bits]: ...
    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]: ...


def for_one_module(circuit: Circuit) -> Step:
    """A circuit as the kernels of one module are to use it."""
    if circuit.is_stepped_by_cell:
        return _LookedUp(circuit)
    small = circuit.planes == 1 or gates(circuit) <= MOST_INLINED
    return circuit if small else _Outlined(circuit)


def kernels_of(
    write: Callable[..., ir.Module], *circuits: Circuit, **options: object
) -> LoadedKernels:
    """Those in `write(*circuits, **options)`. They are kept on disk, if the circuits have digests."""
    digests, module = [each.digest for each in circuits], partial(write, *circuits, **options)
    key = write.__name__, digests, options
    return LoadedKernels.kept(key, module) if all(digests) else LoadedKernels(module())


class _Called(ABC):
    """A step whose `_body` becomes a function when it is first needed."""

    def __init__(self, circuit: Circuit) -> None:
        self._circuit, self.planes, self.seen = circuit, circuit.planes, circuit.seen
        self._function: Value = None

    @abstractmethod
    def _body(self, inputs: list[Vector]) -> list[Vector]: ...

    def _call(self, inputs: list[Vector]) -> list[Vector]:
        builder, values = inputs[0].builder, [each.value for each in inputs]
        self._function = self._function or self._write(builder.module, values)
        result = builder.call(self._function, values)
        return [
            Vector(builder, builder.extract_value(result, plane)) for plane in range(self.planes)
        ]

    def _write(self, module: ir.Module, inputs: list[Value]) -> Value:
        vector = inputs[0].type
        kind = ir.FunctionType(ir.LiteralStructType([vector] * self.planes), [vector] * len(inputs))
        function = ir.Function(module, kind, module.get_unique_name("circuit"))
        function.linkage = "internal"
        function.attributes.add("nounwind")
        builder = ir.IRBuilder(function.append_basic_block())
        result = kind.return_type(ir.Undefined)
        for plane, bits in enumerate(self._body([Vector(builder, each) for each in function.args])):
            result = builder.insert_value(result, bits.value, plane)
        builder.ret(result)
        return function


class _Outlined(_Called):
    def shown(self, planes: Sequence[Bits]) -> list[Bits]:
        return list(planes)

    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]:
        cells = [square.at(*place) for place in PLACES for square in around]
        return self._call([*cells, *planes[self.seen :]])

    def _body(self, inputs: list[Vector]) -> list[Vector]:
        cells = [inputs[start : start + self.seen] for start in range(0, 9 * self.seen, self.seen)]
        things = zip(*map(self._circuit.shown, cells), strict=True)
        around = [Square([add(*nine[start : start + 3]) for start in (0, 3, 6)]) for nine in things]
        return self._circuit.next(around, cells[4] + inputs[9 * self.seen :])


class _LookedUp(_Called):
    def __init__(self, circuit: Circuit) -> None:
        super().__init__(circuit)
        readers = [circuit.matcher] if circuit.matcher else circuit.stages
        self._places = sorted({place for reader in readers for place in reader.places})
        self._bits = state_bits(circuit.states)

    def shown(self, planes: Sequence[Bits]) -> list[Bits]:
        """The bits of a cell's state: the sum of its first plane, and the number in the others."""
        bits, carry = [], planes[0]
        for plane in planes[1:]:
            bits.append(plane ^ carry)
            carry = carry & plane
        return [*bits, carry][: self._bits]

    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]:
        return self._call([square.at(*place) for place in self._places for square in around])

    def _body(self, inputs: list[Vector]) -> list[Vector]:
        states = {
            place: inputs[index * self._bits : (index + 1) * self._bits]
            for index, place in enumerate(self._places)
        }
        if matcher := self._circuit.matcher:
            return matched(matcher, self._circuit.codes, states, self.planes)
        return looked_up(self._circuit.stages, states, self.planes)
