"""Finding out whether a window can open, and whether there is hardware for OpenGL.

Qt ends the whole process when it cannot start, and so can a graphics driver. So a second process
tries first: this module, run as a program.
"""

import ctypes
import os
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from lifeloom.errors import CustomLifeException
from lifeloom.runtime import child_python

PACKAGES = (
    "libegl1 libgl1 libfontconfig1 libdbus-1-3 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libsm6 libice6"
)
"""What Qt needs on Debian and Ubuntu, beside what those bring."""

_SOFTWARE = (
    "llvmpipe",
    "softpipe",
    "swrast",
    "swiftshader",
    "software",
    "gdi generic",
    "basic render",
)
_GL_RENDERER = 0x1F01
_PATIENCE = 20


@dataclass(frozen=True)
class Display:
    """What the probe found."""

    problem: str = ""
    """Why there can be no window; empty if there can."""
    opengl: str = ""
    """The name of the OpenGL renderer, if there is one."""

    def uses_opengl(self, renderer: str) -> bool:
        """Whether to draw through OpenGL, given `auto`, `opengl` or `raster`."""
        if renderer == "opengl" and not self.opengl:
            raise CustomLifeException(
                "this display has no OpenGL", for_programs="; use --renderer raster"
            )
        hardware = bool(self.opengl) and not any(name in self.opengl.lower() for name in _SOFTWARE)
        return renderer == "opengl" or (renderer == "auto" and hardware)


class Probe:
    """The second process, which works while this one loads the world."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        named = any(
            os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
        )
        if named or sys.platform in ("win32", "darwin"):
            self._process = subprocess.Popen(
                child_python.command(__name__, "PySide6"),
                env=child_python.environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
            )

    @cached_property
    def display(self) -> Display:
        """What it found, once it has."""
        if self._process is None:
            return Display("there is no display")
        try:
            printed = self._process.communicate(timeout=_PATIENCE)[0]
        except subprocess.TimeoutExpired:
            return Display("the display does not answer")
        found = dict(line.partition("=")[::2] for line in printed.splitlines())
        return Display(found.get("problem", "Qt could not start"), found.get("opengl", ""))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            with self._process:
                self._process.kill()


def _give_up(problem: str) -> None:
    print(f"problem={problem}", flush=True)
    os._exit(0)


def advice(error: Exception, platform: str = sys.platform) -> str:
    """Return one line that says why Qt did not load, and what to do about it on a platform."""
    reason = str(error).strip().partition("\n")[0].rstrip(". ")
    if platform == "linux" and "cannot open shared object file" in reason:
        library = reason.partition(":")[0]
        return (
            f"Qt lacks the system library {library}; "
            f"on Debian or Ubuntu, run: sudo apt-get install {PACKAGES}"
        )
    # On Windows and macOS, Qt's package brings every library that the system does not have.
    return (
        f"Qt could not be loaded ({reason}); "
        "to install it again, run: pip install --force-reinstall PySide6-Essentials"
    )


def _try_qt() -> None:
    try:
        from PySide6.QtCore import QLibraryInfo, QtMsgType, qInstallMessageHandler
        from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext
    except ModuleNotFoundError:
        return _give_up("Qt is not installed; run: pip install PySide6-Essentials")
    except ImportError as error:
        return _give_up(advice(error))

    def on_message(kind: QtMsgType, _: object, message: str) -> None:
        if kind != QtMsgType.QtFatalMsg:
            return
        # Qt's own message blames one library whichever is missing; the loader knows better.
        plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
        for plugin in plugins.glob("platforms/libqxcb.so"):
            try:
                ctypes.CDLL(str(plugin))
            except OSError as error:
                _give_up(advice(error))
        _give_up("there is no display that Qt can open")

    qInstallMessageHandler(on_message)
    application = QGuiApplication([])
    print("problem=", flush=True)
    if application.platformName() not in ("offscreen", "minimal"):  # their contexts only pretend
        context, offscreen = QOpenGLContext(), QOffscreenSurface()
        offscreen.create()
        if context.create() and context.makeCurrent(offscreen):
            print(f"opengl={context.functions().glGetString(_GL_RENDERER)}", flush=True)
    os._exit(0)


if __name__ == "__main__":
    _try_qt()
