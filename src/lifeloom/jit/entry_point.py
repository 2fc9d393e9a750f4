"""Writing the built-in function through which Python calls a loop, in a fifth of a microsecond.

In C it would be `entry(PyObject *constants, PyObject *arguments)`, and both of those are tuples.
`constants` holds `NotImplemented`, `IndexError`, and then the `classes_of` the arguments that the
function takes. It returns `NotImplemented` for any other arguments.

It reads the fields of objects at the offsets that CPython's and NumPy's headers give them, as a compiled
extension module does. With an untested version of either, the `known_answers` check those offsets.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from lifeloom.jit.signatures import CONTIGUOUS, WRITEABLE, ArgumentType, ArrayType
from lifeloom.jit.vectors import BYTE, INT32, INT64, POINTER, Value

ENTRY_POINT = "lifeloom_entry"

_HEADER_BYTES, _WORD_BYTES = object.__basicsize__, 8
# These are the offsets of the fields of any object, of a tuple, and of a NumPy array.
_OBJECT_CLASS = _HEADER_BYTES - _WORD_BYTES
_TUPLE_LENGTH, _TUPLE_ITEMS = _HEADER_BYTES, tuple.__basicsize__
_DATA, _DIMENSIONS, _SHAPE, _STRIDES, _BASE, _DTYPE, _FLAGS = range(
    _HEADER_BYTES, _HEADER_BYTES + 7 * _WORD_BYTES, _WORD_BYTES
)
_PY_EQ = 2
_DOUBLE, _VOID = ir.DoubleType(), ir.VoidType()


class ArrayFields(NamedTuple):
    """The fields of a NumPy array that compiled code uses."""

    data: Value
    shape: list[Value]
    strides: list[Value]


class BuiltinWriter:
    """Writes one built-in function in LLVM IR. Each method emits code, and returns that code's values."""

    def __init__(self, module: ir.Module) -> None:
        function = ir.Function(module, ir.FunctionType(POINTER, [POINTER] * 2), ENTRY_POINT)
        function.attributes.add("nounwind")
        self._constants, self.arguments = function.args
        self._constant_indices = count()
        self.builder = ir.IRBuilder(function.append_basic_block())
        self._refuse_block = function.append_basic_block()
        self._error_block = function.append_basic_block()
        not_implemented, self._index_error = self._next_constant(), self._next_constant()
        with self.builder.goto_block(self._refuse_block):
            self._call_python("Py_IncRef", _VOID, not_implemented)
            self.builder.ret(not_implemented)
        with self.builder.goto_block(self._error_block):
            self.builder.ret(POINTER(None))

    def item(self, items: Value, index: int) -> Value:
        """Read an item of a tuple."""
        return self._field(items, _TUPLE_ITEMS + _WORD_BYTES * index)

    def check(self, value: Value, argument_type: ArgumentType) -> None:
        """Refuse the arguments unless an object is of this kind, with the next classes in `constants`."""
        self._require(self._field(value, _OBJECT_CLASS), self._next_constant())
        if isinstance(argument_type, list):
            self._require(self._field(value, _TUPLE_LENGTH, INT64), INT64(len(argument_type) - 1))
            for index, item_kind in enumerate(argument_type[1:]):
                self.check(self.item(value, index), item_kind)
        elif array := ArrayType.parse(argument_type):
            flags = self._field(value, _FLAGS, INT32)
            self._require(self._field(value, _DIMENSIONS, INT32), INT32(array.dimensions))
            self._require(
                self.builder.and_(flags, INT32(CONTIGUOUS | WRITEABLE)), INT32(array.flags)
            )
            dtypes = self._field(value, _DTYPE), self._next_constant()
            same = self._call_python("PyObject_RichCompareBool", INT32, *dtypes, INT32(_PY_EQ))
            self._require(same, INT32(1))

    def array(self, value: Value, dimensions: int) -> ArrayFields:
        """Read the data pointer, the shape and the strides of a NumPy array."""
        shape, strides = (
            [self._field(numbers, _WORD_BYTES * axis, INT64) for axis in range(dimensions)]
            for numbers in (self._field(value, _SHAPE), self._field(value, _STRIDES))
        )
        return ArrayFields(self._field(value, _DATA), shape, strides)

    def number(self, value: Value, dtype: str) -> Value:
        """Read a number as one bit, or as a 64-bit integer or float. One that is too large is an error."""
        reader, result_type = {
            "b": ("PyObject_IsTrue", INT32),
            "i": ("PyLong_AsLongLong", INT64),
            "u": ("PyLong_AsUnsignedLongLongMask", INT64),
            "f": ("PyFloat_AsDouble", _DOUBLE),
        }[np.dtype(dtype).kind]
        number = self._call_python(reader, result_type, value)
        error = self._call_python("PyErr_Occurred", POINTER)
        self._require(error, POINTER(None), self._error_block)
        return self.builder.trunc(number, ir.IntType(1)) if result_type is INT32 else number

    @contextmanager
    def without_the_gil(self) -> Iterator[None]:
        """Release the GIL around the code that the `with` block emits."""
        thread_state = self._call_python("PyEval_SaveThread", POINTER)
        yield
        self._call_python("PyEval_RestoreThread", _VOID, thread_state)

    def raise_index_error_if(self, condition: Value, message: str) -> None:
        """Raise an `IndexError` with this message if a condition holds."""
        with self.builder.if_then(condition, likely=False):
            self._call_python("PyErr_SetString", _VOID, self._index_error, self._c_string(message))
            self.builder.branch(self._error_block)

    def boolean(self, bit: Value) -> Value:
        """Convert a bit to a new reference to True or False."""
        # A C `long` has 32 or 64 bits, and either is passed in a 64-bit register.
        return self._call_python("PyBool_FromLong", POINTER, self.builder.zext(bit, INT64))

    def return_value(self, build_format: str, values: list[Value]) -> None:
        """End the function by returning what `Py_BuildValue` makes of a format and its values."""
        function_type = ir.FunctionType(POINTER, [POINTER], var_arg=True)
        build = ir.Function(self.builder.module, function_type, "Py_BuildValue")
        self.builder.ret(self.builder.call(build, [self._c_string(build_format), *values]))

    def _next_constant(self) -> Value:
        return self.item(self._constants, next(self._constant_indices))

    def _field(self, record: Value, offset: int, field_type: Any = POINTER) -> Value:
        address = self.builder.gep(record, [INT64(offset)], source_etype=BYTE)
        return self.builder.load(address, typ=field_type)

    def _require(self, value: Value, expected: Value, otherwise: Any = None) -> None:
        """Go on if two values are equal. If not, jump to `otherwise`, or else refuse the arguments."""
        following = self.builder.append_basic_block()
        same = self.builder.icmp_unsigned("==", value, expected)
        self.builder.cbranch(same, following, otherwise or self._refuse_block)
        self.builder.position_at_end(following)

    def _call_python(self, name: str, result_type: Any, *arguments: Value) -> Value:
        """Call a function of CPython's C API."""
        module = self.builder.module
        function_type = ir.FunctionType(result_type, [each.type for each in arguments])
        function = module.globals.get(name) or ir.Function(module, function_type, name)
        return self.builder.call(function, arguments)

    def _c_string(self, text: str) -> Value:
        module, data = self.builder.module, bytearray(f"{text}\0".encode())
        array_type = ir.ArrayType(BYTE, len(data))
        string = ir.GlobalVariable(module, array_type, module.get_unique_name("lifeloom_text"))
        string.initializer = array_type(data)
        string.global_constant, string.linkage, string.type = True, "private", POINTER
        return string
