"""Compiling a loop to machine code that runs without Numba. Only a worker process imports this module.

Numba translates the loop to LLVM IR. `machine_code` links that with the C function that Python calls
(see `entry_point`), and optimises the whole once. This uses internals of Numba, which any version may change.
If they raise an error or fail the `known_answers`, the worker's parent falls back on `plain_numba`.
"""

import json
import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types

from lifeloom.jit import dispatchers, versions
from lifeloom.jit.decorators import Inlined, Specialization
from lifeloom.jit.entry_point import ENTRY_POINT, BuiltinWriter
from lifeloom.jit.loading import describe_call, load_builtin
from lifeloom.jit.machine import HOST, MachineCode
from lifeloom.jit.protocol import CannotCompile
from lifeloom.jit.signatures import CONTIGUOUS, WRITEABLE, ArgumentType, ArrayType, import_by_name
from lifeloom.jit.vectors import INT64, Value

_WORKER_OPTIONS = {
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
}
"""These options leave out Numba's memory management, and its own wrappers for Python and C."""


def machine_code(call: str) -> MachineCode:
    """Compile a call, which is the JSON of a loop's name and its arguments' types."""
    if problem := versions.find_problem(_specialize):
        raise CannotCompile(problem)
    name, _ = json.loads(call)
    return _compile(import_by_name(name), call)


def _specialize(loop: Inlined, arguments: tuple[Any, ...]) -> Specialization:
    """Compile a loop and load it in the worker itself, where wrong code cannot crash the user's program."""
    return load_builtin(_compile(loop, describe_call(loop, arguments)), arguments)


def _compile(loop: Inlined, call: str) -> MachineCode:
    name, argument_type = json.loads(call)
    dispatcher, argument_types = dispatchers.dispatcher_of(loop), tuple(_numba_type(argument_type))
    dispatcher.compile(argument_types)
    overload, context = dispatcher.overloads[argument_types], dispatcher.targetctx
    module = context.create_module(name)
    writer = BuiltinWriter(module)
    writer.check(writer.arguments, argument_type)
    values = _unbox_items(context, writer, writer.arguments, argument_type)
    with writer.without_the_gil():
        status, result = context.call_internal_no_propagate(
            writer.builder, overload.fndesc, overload.signature, values
        )
    writer.raise_index_error_if(status.is_error, f"an index or a shape is out of bounds in {name}")
    writer.return_value(*_box(context, writer, result, overload.signature.return_type))

    python_functions = [each.name for each in module.functions if each.name.startswith("Py")]
    with llvm.parse_assembly(str(module)) as linked:
        linked.link_in(llvm.parse_assembly(dispatcher.inspect_llvm(argument_types)))
        unavailable = {each.name for each in _symbols(linked) if _needs_numba(each)}
        unavailable -= set(python_functions)
        _optimise(linked)
        if missing := unavailable & {each.name for each in _symbols(linked)}:
            raise CannotCompile(f"{name} needs {min(missing)}")
        return MachineCode(HOST.target().emit_object(linked), [ENTRY_POINT], {}, python_functions)


def _optimise(module: Any) -> None:
    """Optimise a module, and inline all its functions, since a call copies every field of every array."""
    target, options = HOST.target(), llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization, options.slp_vectorization = True, False
    for each in _symbols(module):
        if not each.is_declaration and each.name != ENTRY_POINT:
            if each.is_function:
                # Simplifying each function first adds an eighth to the time of compiling, but makes
                # some loops a third faster.
                passes = llvm.create_pass_builder(target, options)
                passes.getFunctionPassManager().run(each, passes)
                each.add_function_attribute("alwaysinline")
            each.linkage = "internal"
    passes = llvm.create_pass_builder(target, options)
    passes.getModulePassManager().run(module, passes)


def _symbols(module: Any) -> list[Any]:
    return [*module.functions, *module.global_variables]


def _needs_numba(symbol: Any) -> bool:
    """Return whether a process without Numba may lack a symbol. LLVM would abort such a process."""
    if symbol.is_declaration:
        # Every process has LLVM's intrinsics and the C library's mathematical functions.
        return not (symbol.name.startswith("llvm.") or symbol.name.rstrip("f") in vars(math))
    # A variable of this name holds an address that is valid only in the worker.
    return bool(symbol.name.startswith("numba.dynamic"))


def _numba_type(argument_type: ArgumentType) -> Any:
    if isinstance(argument_type, list):
        return types.BaseTuple.from_types(
            [_numba_type(item) for item in argument_type[1:]], import_by_name(argument_type[0])
        )
    if array := ArrayType.parse(argument_type):
        layout = "C" if array.flags & CONTIGUOUS else "A"
        read_only = not array.flags & WRITEABLE
        return types.Array(_numba_type(array.dtype), array.dimensions, layout, read_only)
    return numba.from_dtype(np.dtype(argument_type))


def _unbox_items(
    context: Any, writer: BuiltinWriter, items: Value, argument_type: ArgumentType
) -> list[Value]:
    """Emit the code that converts each item of a Python tuple to Numba's form of it."""
    return [
        _unbox(context, writer, writer.item(items, index), item_kind)
        for index, item_kind in enumerate(argument_type[1:])
    ]


def _unbox(context: Any, writer: BuiltinWriter, value: Value, argument_type: ArgumentType) -> Value:
    """Emit the code that converts a Python object to the form in which Numba's code holds it."""
    builder, numba_type = writer.builder, _numba_type(argument_type)
    if isinstance(argument_type, list):
        return context.make_tuple(
            builder, numba_type, _unbox_items(context, writer, value, argument_type)
        )
    if not isinstance(numba_type, types.Array):
        return context.cast(
            builder, writer.number(value, argument_type), _widened(numba_type), numba_type
        )
    fields = writer.array(value, numba_type.ndim)
    array = context.make_array(numba_type)(context, builder)
    shape_type = types.UniTuple(types.int64, numba_type.ndim)
    array.data = builder.bitcast(fields.data, array.data.type)
    array.shape = context.make_tuple(builder, shape_type, fields.shape)
    array.strides = context.make_tuple(builder, shape_type, fields.strides)
    array.itemsize = INT64(np.dtype(argument_type.split()[0]).itemsize)
    array.nitems = reduce(builder.mul, fields.shape, INT64(1))
    return array._getvalue()


def _box(
    context: Any, writer: BuiltinWriter, value: Value, numba_type: Any
) -> tuple[str, list[Value]]:
    """Return the format and the values from which `Py_BuildValue` makes a loop's result."""
    builder = writer.builder
    if numba_type == types.none:
        return "", []
    if isinstance(numba_type, types.Boolean):
        return "N", [writer.boolean(value)]
    if isinstance(numba_type, types.Integer | types.Float):
        letter = {types.int64: "L", types.uint64: "K", types.float64: "d"}[_widened(numba_type)]
        return letter, [context.cast(builder, value, numba_type, _widened(numba_type))]
    if isinstance(numba_type, types.Tuple | types.UniTuple) and types.none not in numba_type:
        items = [
            _box(context, writer, builder.extract_value(value, index), item_type)
            for index, item_type in enumerate(numba_type)
        ]
        formats = "".join(item_format for item_format, _ in items)
        return f"({formats})", [each for _, values in items for each in values]
    raise CannotCompile(f"the loop returns a {numba_type}")


def _widened(numba_type: Any) -> Any:
    """Return the 64-bit type that holds an integer or float type. A boolean type stays as it is."""
    if isinstance(numba_type, types.Integer):
        return types.int64 if numba_type.signed else types.uint64
    return types.float64 if isinstance(numba_type, types.Float) else numba_type


def _make_dispatcher(function: Callable[..., Any]) -> Any:
    dispatcher = numba.njit(**dispatchers.NUMBA_OPTIONS, **_WORKER_OPTIONS)(function)
    original = dispatcher.get_call_template

    # Without this patch, Numba compiles a function again for each constant that it is called with.
    def get_call_template(argument_types: Any, keyword_types: Any) -> Any:
        return original([types.unliteral(each) for each in argument_types], keyword_types)

    dispatcher.get_call_template = get_call_template
    return dispatcher


dispatchers.make_dispatcher = _make_dispatcher
