"""Starting Qt."""

import signal

import platformdirs
from PySide6.QtWidgets import QApplication

from lifeloom.api.options import Options
from lifeloom.app.model.opening import Arrival
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views.window import Window
from lifeloom.model.pattern_data import PatternData

_PATIENCE = 0.2
"""The seconds in which a mistyped name is refused with no window shown."""


def open_window(options: Options, arrival: Arrival | None, opengl: bool) -> None:
    """Play what arrives, or else the garden, until the window is closed.

    Ctrl-C in the terminal asks it to close. An error in what was to arrive is raised here.
    """
    if arrival:
        arrival.check(_PATIENCE)
    application = QApplication(["lifeloom"])
    application.setOrganizationName("lifeloom")
    application.setStyle("Fusion")  # the one style that takes a palette on every system
    drafts = platformdirs.user_state_path("lifeloom", appauthor=False)
    window, interrupts = Window(Workspace(PatternData(), options=options), opengl, drafts), []

    def interrupt(*_: object) -> None:
        interrupts.append(window.close())

    signal.signal(signal.SIGINT, interrupt)
    window.show()
    if arrival:
        window.opening.receive(arrival)
    else:
        window.opening.garden()
    application.exec()
    if interrupts:
        raise KeyboardInterrupt
    if arrival:
        arrival.check()
