"""Starting another Python process that cannot import the user's files by accident.

A script's folder comes first on `sys.path`. A child with the same path would import the user's
`timeit.py` in place of the standard library's, and so run the script again. So a child starts with only
Python's own folders. From its parent's other folders it may import only the packages that the parent
names, and those that an installer has recorded there.

The child runs this file as its program, so this file imports nothing of lifeloom's.
"""

import importlib.util
import json
import os
import re
import runpy
import sys
from collections import defaultdict
from collections.abc import Iterable
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

PackageFolders = dict[str, list[str]]
"""The folders to search for each top-level package, by name. A package with none cannot be imported."""


def command(module: str, *packages: str) -> list[str]:
    """Return the command that runs a module of lifeloom as a program. Start it with `environment()`.

    The child imports lifeloom and the `packages` from the same folders as this process does.
    """
    parent_path = [str(Path(folder).absolute()) for folder in sys.path]
    settings = json.dumps([module, parent_path, folders_of(["lifeloom", *packages])])
    optimize_flags = ["-O" for _ in range(sys.flags.optimize)]
    return [sys.executable, "-P", *optimize_flags, __file__, settings]


def environment() -> dict[str, str]:
    """Return this process's variables without `PYTHONPATH`, which often names the current folder."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def folders_of(packages: Iterable[str]) -> PackageFolders:
    """Return the folders that this process has imported some top-level packages from, or would."""
    return {
        name: [str(Path(path).absolute().parent) for path in _paths_of(name)] for name in packages
    }


def _paths_of(name: str) -> list[str]:
    """Return a package's own folders, or an imported module's file. The list is empty if there is neither."""
    if module := sys.modules.get(name):
        file = getattr(module, "__file__", None)
        return list(getattr(module, "__path__", [file] if file else []))
    # A single file that has not been imported is left out, as it may be a script that took the name.
    spec = importlib.util.find_spec(name)
    return list(spec.submodule_search_locations or []) if spec else []


def allow_imports(folders: PackageFolders) -> None:
    """Let this process import some packages from their folders, and nothing else from those folders."""
    sys.meta_path.insert(0, _PackageFinder(folders))


class _PackageFinder:
    """An import hook that looks for each of some top-level packages in that package's own folders."""

    def __init__(self, folders: PackageFolders) -> None:
        self._folders = folders

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name in self._folders:
            if not self._folders[name]:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            return PathFinder.find_spec(name, self._folders[name])
        return None


def _installed_elsewhere(parent_path: list[str]) -> PackageFolders:
    """Return the packages that are installed outside Python's own folders, as by `pip install --target`."""
    installed_in = defaultdict(set)
    for folder in set(parent_path) - set(sys.path):
        for record in Path(folder).glob("*.dist-info/RECORD"):
            for name in re.findall(r"^\w+", record.read_text("utf-8", "replace"), re.MULTILINE):
                installed_in[name].add(folder)
    # The parent's order decides between two installed versions of a package.
    return {
        name: [folder for folder in parent_path if folder in folders or folder in sys.path]
        for name, folders in installed_in.items()
    }


def _run_child() -> None:
    """Limit this process's imports as `command` describes, and then run the module that it names."""
    module, parent_path, named_packages = json.loads(sys.argv.pop())
    allow_imports(_installed_elsewhere(parent_path) | named_packages)
    runpy.run_module(module, run_name="__main__")


if __name__ == "__main__":
    _run_child()
