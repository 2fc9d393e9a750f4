"""Kernels that read a two-state rule's table from memory, and so are compiled once for all such rules.

With seven cells of a neighbourhood fixed, the next state is one of the sixteen Boolean functions of the
other two. A kernel works out all sixteen for a vector of cells. The table picks one of them for each of
the 128 cases, and a tree of selectors on the seven cells then picks each cell's case.

The tables lie in the kernels' own data, so engines call these kernels just as they call a rule's own.
Each rule that is in use has its own copy of the kernels, which a later rule takes over.
"""

import ctypes
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from llvmlite import ir

from lifeloom.jit.machine import LoadedKernels
from lifeloom.jit.vectors import BYTE, INT64, Value, Vector
from lifeloom.rules import Circuit, LifeLike
from lifeloom.rules.bases import with_base
from lifeloom.rules.logic import Bits, Stencil, select
from lifeloom.rules.neighbourhoods import OFFSETS

_CASES, _FUNCTIONS = 128, 16
_MAX_TABLES = 2
"""A B0 rule has a table for each of its two phases."""
_TABLES, _LOOK_UP = "tables", "look_up_table"
"""The names, in a module, of the tables' memory and of the function that reads it."""

_unused_copies: dict[object, list[LoadedKernels]] = {}


class TableKernels:
    """The kernels of `write(*circuits, **options)`, which read the tables of the circuits' `bases`.

    The `addresses` are valid while this object lives.
    """

    def __init__(
        self,
        write: Callable[..., ir.Module],
        circuits: Sequence[Circuit],
        bases: Sequence[LifeLike],
        options: dict[str, object],
    ) -> None:
        tables = list(dict.fromkeys(base.table for base in bases))
        positions = [tables.index(base.table) for base in bases]
        # The rules that take turns in a module are of one family.
        family = with_base(circuits[0], LifeLike(0)).digest
        key = __name__, write.__name__, family, *positions, *options.items()

        def write_module() -> ir.Module:
            stand_ins = [
                with_base(circuit, _TableInMemory(0, position))
                for circuit, position in zip(circuits, positions, strict=True)
            ]
            return _with_table_finder(write(*stand_ins, **options))

        unused = _unused_copies.setdefault(key, [])
        try:
            copy = unused.pop()
        except IndexError:
            copy = LoadedKernels.kept(key, write_module)
        weakref.finalize(self, unused.append, copy)
        *self.addresses, find_tables = copy.addresses
        # Each hexadecimal digit of a table is the truth table of one case's function.
        entries = bytes(table >> 4 * case & 0xF for table in tables for case in range(_CASES))
        ctypes.memmove(ctypes.CFUNCTYPE(ctypes.c_void_p)(find_tables)(), entries, len(entries))


@dataclass(frozen=True, eq=False, repr=False)
class _TableInMemory(LifeLike):
    """A stand-in for a two-state rule, whose step reads the table at a `position` among a module's."""

    position: int

    @property
    def _identity(self) -> str:
        return f"table {self.position} in memory"

    def lives(self, square: Stencil) -> Bits:
        if not isinstance(square.centre, Vector):
            return super().lives(square)  # The gates are only being counted.
        builder, cells = square.centre.builder, [square.at(*place).value for place in OFFSETS]
        look_up = builder.module.globals.get(_LOOK_UP) or _write_look_up(
            builder.module, cells[0].type
        )
        return Vector(builder, builder.call(look_up, [INT64(self.position * _CASES), *cells]))


def _write_look_up(module: ir.Module, vector_type: Value) -> Value:
    """Write the function that takes a table's offset and nine vectors, and returns the next states."""
    signature = ir.FunctionType(vector_type, [INT64, *[vector_type] * len(OFFSETS)])
    function = ir.Function(module, signature, _LOOK_UP)
    function.linkage = "internal"
    function.attributes.add("nounwind")
    builder = ir.IRBuilder(function.append_basic_block())
    *fixed, high, low = (Vector(builder, each) for each in function.args[1:])
    tables = ir.GlobalVariable(module, ir.ArrayType(BYTE, _MAX_TABLES * _CASES), _TABLES)
    tables.linkage, tables.initializer = "internal", ir.Constant(tables.value_type, None)
    table = builder.gep(tables, [INT64(0), function.args[0]])

    functions = builder.alloca(vector_type, _FUNCTIONS)
    of_low = [low.filled(0), ~low, low, low.filled(-1)]
    for number in range(_FUNCTIONS):
        bits = select(high, of_low[number >> 2], of_low[number & 3])
        builder.store(bits.value, builder.gep(functions, [INT64(number)]))

    def next_states(case: int, depth: int) -> Bits:
        if depth < len(fixed):
            if_clear, if_set = (next_states(2 * case + bit, depth + 1) for bit in (0, 1))
            return select(fixed[depth], if_set, if_clear)
        number = builder.zext(builder.load(builder.gep(table, [INT64(case)])), INT64)
        return Vector(builder, builder.load(builder.gep(functions, [number])))

    builder.ret(next_states(0, 0).value)
    return function


def _with_table_finder(module: ir.Module) -> ir.Module:
    """Add a last function to a module, which returns the address of the module's tables."""
    function = ir.Function(module, ir.FunctionType(INT64, []), "find_tables")
    builder = ir.IRBuilder(function.append_basic_block())
    builder.ret(builder.ptrtoint(module.get_global(_TABLES), INT64))
    return module
