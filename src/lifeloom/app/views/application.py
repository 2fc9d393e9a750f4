"""Starting Qt and running the window until it is closed."""

import signal

import platformdirs
from PySide6.QtWidgets import QApplication

from lifeloom.api.options import Options
from lifeloom.app.model.opening import StartupLoader
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views.window import Window
from lifeloom.model.pattern_data import PatternData

_EARLY_ERROR_SECONDS = 0.2
"""How long to wait before showing the window, so that a mistyped name is refused without one."""


def open_window(options: Options, loader: StartupLoader | None, opengl: bool) -> None:
    """Open the window, play the pattern that `loader` reads, and return when the window is closed.

    With no `loader`, the window plays the welcome pattern. Ctrl-C in the terminal asks the window
    to close. If the pattern cannot be read, the error is raised here.
    """
    if loader:
        loader.check(_EARLY_ERROR_SECONDS)
    application = QApplication(["lifeloom"])
    application.setOrganizationName("lifeloom")
    application.setStyle("Fusion")  # Only this style follows our palette on every system.
    drafts = platformdirs.user_state_path("lifeloom", appauthor=False)
    window = Window(Workspace(PatternData(), options=options), opengl, drafts)
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        window.close()

    signal.signal(signal.SIGINT, interrupt)
    window.show()
    if loader:
        window.opener.receive(loader)
    else:
        window.opener.open_welcome()
    application.exec()
    if interrupted:
        raise KeyboardInterrupt
    if loader:
        loader.check()
