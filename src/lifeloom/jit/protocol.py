"""The messages that pass between a worker process and its parent."""

from typing import NamedTuple

from lifeloom.jit.machine import MachineCode
from lifeloom.runtime.child_python import PackageFolders

READY = b"lifeloom is ready to compile\n"
"""A worker writes this line before any reply. Whatever Python printed while it started comes earlier."""


class CannotCompile(Exception):
    """A worker could not make the machine code for a call. Plain Numba may still be able to."""


class Request(NamedTuple):
    """A call to compile, and the folders from which the worker may import the package of its loop."""

    call: str
    package_folders: PackageFolders


class Reply(NamedTuple):
    """The machine code for a call and the name of its cache entry, or else the error that prevented it."""

    entry: str = ""
    code: MachineCode | None = None
    error: str = ""
