"""The processor and the settings that code is compiled for, and the loading of machine code."""

import ctypes
import os
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir

from lifeloom.jit.cache import cached_on_disk


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "") not in ("", "0")


BOUNDS_CHECKED = _is_set("NUMBA_BOUNDSCHECK")
"""If this is true, loops check every array index."""
PLAIN_NUMBA = _is_set("LIFELOOM_PLAIN_NUMBA")
"""If this is true, the module `plain_numba` compiles every loop."""

LLVM_LOCK = threading.RLock()
"""Hold this while calling LLVM. A fork waits for it, so that no child inherits half-done work."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=LLVM_LOCK.acquire,
        after_in_parent=LLVM_LOCK.release,
        after_in_child=LLVM_LOCK.release,
    )


class Machine(NamedTuple):
    """A processor as LLVM names it, and the width in bits of the vectors that kernels use on it."""

    triple: str
    processor: str
    features: str
    vector_bits: int

    def target(self) -> Any:
        """Return LLVM's code generator for this machine."""
        target = llvm.Target.from_triple(self.triple)
        return target.create_target_machine(self.processor, self.features, opt=3, jit=True)


def _host() -> Machine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = llvm.get_host_cpu_features()
    widest = 512 if features.get("avx512f") else 256 if features.get("avx2") else 128
    # Any width runs on any machine, so tests choose one to check the layouts of other machines.
    bits = int(os.environ.get("LIFELOOM_VECTOR_BITS", widest))
    return Machine(llvm.get_process_triple(), llvm.get_host_cpu_name(), features.flatten(), bits)


HOST = _host()
"""This is the machine that the process is running on."""


class ArraySymbol(ir.GlobalVariable):  # type: ignore[misc]
    """A NumPy array that a kernel reads. Its address is filled in when the kernel is loaded."""

    def __init__(self, module: ir.Module, array: np.ndarray[Any, Any]) -> None:
        super().__init__(module, ir.IntType(8), module.get_unique_name("lifeloom_data"))
        self.array, self.type = array, ir.PointerType()


class MachineCode(NamedTuple):
    """An object file that any process can load, since it holds no addresses.

    It defines the `functions`. Loading it fills in the addresses of the `arrays`, and those of the
    `python_functions`, which belong to CPython's C API.
    """

    object_file: bytes
    functions: list[str]
    arrays: dict[str, np.ndarray[Any, Any]]
    python_functions: Sequence[str] = ()


class LoadedKernels:
    """The functions of an LLVM module, compiled and loaded into this process.

    `addresses` has the address of each public function, in order. They are valid while this object lives.
    """

    def __init__(self, code: ir.Module | MachineCode) -> None:
        self._code = code = code if isinstance(code, MachineCode) else _compile(code)
        with LLVM_LOCK:
            for name, array in code.arrays.items():
                llvm.add_symbol(name, array.ctypes.data)
            for name in code.python_functions:
                llvm.add_symbol(name, ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value)
            empty = llvm.parse_assembly(f'target triple = "{HOST.triple}"')
            self._loaded = llvm.create_mcjit_compiler(empty, HOST.target())
            self._loaded.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
            # Asking for an address links the object. `finalize_object` would compile `empty` too.
            self.addresses: list[int] = list(map(self._loaded.get_function_address, code.functions))

    @classmethod
    def kept(cls, key: object, write: Callable[[], ir.Module]) -> Self:
        """Load the kernels that the disk cache has for a key, or else compile and store `write()`."""
        return cls(cached_on_disk((key, HOST), lambda: _compile(write()), always_store=True))


def _compile(module: ir.Module) -> MachineCode:
    module.triple = HOST.triple
    with LLVM_LOCK, llvm.parse_assembly(str(module)) as parsed:
        target = HOST.target()
        parsed.data_layout = str(target.target_data)
        return MachineCode(
            target.emit_object(parsed),
            [each.name for each in module.functions if not (each.is_declaration or each.linkage)],
            {
                each.name: each.array
                for each in module.global_values
                if isinstance(each, ArraySymbol)
            },
        )
