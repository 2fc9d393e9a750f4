"""Finds out whether a window can open, and whether OpenGL has graphics hardware behind it.

Qt ends the whole process when it cannot start, and so can a graphics driver. A child process
therefore tries first, by running this module as a program. It prints `name=value` lines.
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
"""The system packages that Qt needs on Debian and Ubuntu, leaving out their own dependencies."""

_SOFTWARE_RENDERERS = (
    "llvmpipe",
    "softpipe",
    "swrast",
    "swiftshader",
    "software",
    "gdi generic",
    "basic render",
)
"""Parts of the names of the OpenGL renderers that run on the CPU."""
_GL_RENDERER = 0x1F01
_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class Display:
    """What a `Probe` found out about the display."""

    problem: str = ""
    """The reason why no window can open, or an empty string if a window can open."""
    opengl: str = ""
    """The name of the OpenGL renderer, or an empty string if there is no OpenGL."""

    def uses_opengl(self, renderer: str) -> bool:
        """Return whether to draw with OpenGL, for a `renderer` option of `auto`, `opengl` or `raster`."""
        if renderer == "opengl" and not self.opengl:
            raise CustomLifeException(
                "this display has no OpenGL", for_programs="; use --renderer raster"
            )
        hardware = bool(self.opengl) and not any(
            name in self.opengl.lower() for name in _SOFTWARE_RENDERERS
        )
        return renderer == "opengl" or (renderer == "auto" and hardware)


class Probe:
    """A child process that tries to start Qt. Leaving the `with` block ends the process."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        has_display = any(
            os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
        )
        if has_display or sys.platform in ("win32", "darwin"):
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
        """The result of the probe. The first read waits for the child process to finish."""
        if self._process is None:
            return Display("there is no display")
        try:
            printed = self._process.communicate(timeout=_TIMEOUT_SECONDS)[0]
        except subprocess.TimeoutExpired:
            return Display("the display does not answer")
        answers = dict(line.partition("=")[::2] for line in printed.splitlines())
        return Display(answers.get("problem", "Qt could not start"), answers.get("opengl", ""))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            with self._process:
                self._process.kill()


def _exit_with_problem(problem: str) -> None:
    """Tell the parent process why no window can open, and exit at once."""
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
    """In the child process, start Qt and OpenGL, print the results, and exit."""
    try:
        from PySide6.QtCore import QLibraryInfo, QtMsgType, qInstallMessageHandler
        from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext
    except ModuleNotFoundError:
        return _exit_with_problem("Qt is not installed; run: pip install PySide6-Essentials")
    except ImportError as error:
        return _exit_with_problem(advice(error))

    def on_message(severity: QtMsgType, _: object, message: str) -> None:
        if severity != QtMsgType.QtFatalMsg:
            return
        # Qt's message always blames the same library. Loading the plugin names the missing library.
        plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
        for plugin in plugins.glob("platforms/libqxcb.so"):
            try:
                ctypes.CDLL(str(plugin))
            except OSError as error:
                _exit_with_problem(advice(error))
        _exit_with_problem("there is no display that Qt can open")

    qInstallMessageHandler(on_message)
    application = QGuiApplication([])
    print("problem=", flush=True)
    # These two platforms hand out OpenGL contexts that cannot really draw.
    if application.platformName() not in ("offscreen", "minimal"):
        context, offscreen = QOpenGLContext(), QOffscreenSurface()
        offscreen.create()
        if context.create() and context.makeCurrent(offscreen):
            print(f"opengl={context.functions().glGetString(_GL_RENDERER)}", flush=True)
    os._exit(0)


if __name__ == "__main__":
    _try_qt()
