"""A simulated user, through whom tests drive a window with real clicks and keys."""

import queue
import shutil
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QMessageBox, QPushButton

from lifeloom.api.queries import as_pattern_data
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views.recovery_dialog import RecoveryDialog
from lifeloom.app.views.window import Window

LEFT, RIGHT, NO_BUTTON = (
    Qt.MouseButton.LeftButton,
    Qt.MouseButton.RightButton,
    Qt.MouseButton.NoButton,
)
NO_KEYS, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
Button = QMessageBox.StandardButton
DRAFTS = Path("drafts")
TIMEOUT_SECONDS = 120
"""The seconds after which any wait fails. They allow for a first compile on a busy machine."""


def until(condition):
    """Handle Qt's events until `condition()` is true, and return its value."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    ticker = QTimer(interval=2)  # Some changes, such as a written file, send no event.
    ticker.start()
    try:
        QApplication.processEvents()
        while not (found := condition()):
            assert time.monotonic() < deadline
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        return found
    finally:
        ticker.stop()


def run_until_cancelled(workspace):
    """Run as a job that is long on any computer. A single large step could skip to its end."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        workspace.advance(1)


def drafts():
    """Return the files of all the drafts."""
    return list(DRAFTS.glob("*/*.npz"))


def mouse(widget, kind, position, button=LEFT, keys=NO_KEYS):
    """Send a "press", "move" or "release" event to a widget. The position may lie outside it."""
    types = {
        "press": QEvent.Type.MouseButtonPress,
        "move": QEvent.Type.MouseMove,
        "release": QEvent.Type.MouseButtonRelease,
    }
    changed = NO_BUTTON if kind == "move" else button
    held = NO_BUTTON if kind == "release" else button
    positions = QPointF(position), QPointF(widget.mapToGlobal(position))
    QApplication.sendEvent(widget, QMouseEvent(types[kind], *positions, changed, held, keys))


class User:
    """Opens a window on a world and operates it.

    Each dialog is passed to the next function in `answers`, or rejected if none is left. The text
    of each message box, and of the list of drafts, is appended to `messages`.
    """

    def __init__(self, world, answers):
        self.answers = list(answers)
        self.messages = []
        self.window = Window(
            Workspace(as_pattern_data(world), options=world.options), drafts=DRAFTS.absolute()
        )
        self.timer = QTimer(interval=2)
        self.timer.timeout.connect(self._answer)
        self.timer.start()
        self.window.resize(1280, 700)
        self.window.show()
        self.wait()

    @property
    def canvas(self):
        return self.window.current_tab.canvas

    @property
    def client(self):
        return self.window.current_tab.client

    @property
    def banner(self):
        return self.window.current_tab.banner

    @property
    def scene(self):
        return self.canvas.scene

    @property
    def theme(self):
        return self.window.preferences.theme

    def _answer(self):
        if (dialog := QApplication.activeModalWidget()) and dialog.parent() is self.window:
            if isinstance(dialog, QMessageBox):
                assert dialog.textFormat() == Qt.TextFormat.PlainText
                self.messages.append(dialog.text())
            elif isinstance(dialog, RecoveryDialog):
                self.messages.append("\n".join(row.text() for row in dialog.rows))
            if self.answers:
                self.answers.pop(0)(dialog)
            else:
                dialog.reject()

    def _is_idle(self):
        scene = self.scene
        shown = scene and scene.view is self.canvas.view and scene.after_job == self.client.last_job
        has_jobs = any(each.client.backlog().titles for each in self.window.tabs.all_tabs)
        # On a busy machine any job may show the strip, whose Cancel button can take the focus.
        return shown and not has_jobs and self.banner.busy.isHidden()

    def wait(self):
        """Wait until every job is done and drawn, and return a copy of the current tab's world."""
        worlds = []
        until(self._is_idle)
        self.client.do("Looking", lambda workspace: workspace.world.copy(), worlds.append)
        until(self._is_idle)
        return worlds[0]

    def ask(self, question, tab=None):
        """Return `question(workspace)` for a tab, computed on its player's thread with no events handled."""
        answers = queue.SimpleQueue()
        client = (tab or self.window.current_tab).client
        client.do("Looking", lambda workspace: answers.put(question(workspace)))
        return answers.get(timeout=TIMEOUT_SECONDS)

    def generation(self, tab=None):
        """Return the generation of a tab's world, by default that of the current tab."""
        return self.ask(lambda workspace: workspace.world.generation, tab)

    def wait_for_drafts(self):
        """Wait until the current tab's drafts are up to date."""
        draft_keeper, unsaved = (
            self.window.current_tab.draft_keeper,
            self.ask(Workspace.unsaved_revisions),
        )
        until(lambda: draft_keeper.written == unsaved and not draft_keeper._recovered_from)

    def crash(self):
        """Leave the drafts of the tab in front as a crash would, once they have been written."""
        self.wait_for_drafts()
        shutil.copytree(DRAFTS, "left", ignore=shutil.ignore_patterns("*.lock"))
        self.window.shut_down()
        for folder in Path("left").iterdir():
            folder.rename(DRAFTS / folder.name)
        Path("left").rmdir()

    @contextmanager
    def player_blocked(self):
        """Block the player inside the `with` block, so that the commands given there queue up."""
        gate = threading.Event()
        self.client.do("Waiting", lambda _: gate.wait(TIMEOUT_SECONDS))
        try:
            yield
        finally:
            gate.set()

    # Keys

    def type(self, *keys):
        """Press keys without waiting for what they do."""
        for key in keys:
            self.window.activateWindow()
            until(self.window.isActiveWindow)
            QTest.keySequence(self.canvas, QKeySequence(key))

    def press(self, *keys):
        """Press keys, waiting for the effect of each, and return a copy of the world."""
        for key in keys:
            self.type(key)
            world = self.wait()
        return world

    def press_at_focus(self, *keys):
        """Press keys in whichever widget has the keyboard focus, and return a copy of the world."""
        for key in keys:
            self.window.activateWindow()
            until(self.window.isActiveWindow)
            QTest.keySequence(self.window.focusWidget(), QKeySequence(key))
            world = self.wait()
        return world

    def choose(self, command):
        """Trigger a named command, as its menu item would, and return a copy of the world."""
        self.window.commands[command].trigger()
        return self.wait()

    # The mouse

    def at(self, x, y):
        """Return the position on the canvas of the middle of a cell."""
        across, down = self.canvas.camera.pixel_of(x, y)
        half = self.canvas.camera.scale / 2
        return QPoint(int(across + half), int(down + half))

    def hover(self, x, y):
        mouse(self.canvas, "move", self.at(x, y), NO_BUTTON)
        return self.wait()

    def drag(self, start, end, button=LEFT, keys=NO_KEYS):
        start, end = self.at(*start), self.at(*end)
        mouse(self.canvas, "press", start, button, keys)
        if end != start:
            mouse(self.canvas, "move", end, button, keys)
        mouse(self.canvas, "release", end, button, keys)
        return self.wait()

    def click(self, x, y):
        return self.drag((x, y), (x, y))

    def select(self, start, end):
        self.press("S")
        return self.drag(start, end)

    def push(self, button):
        """Click a button, which must be visible and enabled."""
        assert button.isVisible() and button.isEnabled()
        QTest.mouseClick(button, LEFT)
        return self.wait()

    def click_notice_button(self, text):
        """Click the notice's button whose label contains `text`."""
        return self.push(
            until(lambda: next((b for b in self.banner.buttons if text in b.text()), None))
        )

    def row(self, title):
        """Scroll to a row of the library, and return the tree's viewport and the row's position."""
        tree = self.window.library.tree
        tree_row = until(
            lambda: next(
                (b for b in tree.pattern_rows() if b.item.title.split(" (")[0] == title), None
            )
        )
        tree.scrollToItem(tree_row)
        return tree.viewport(), tree.visualItemRect(tree_row).center()

    def browse(self, *titles):
        """Click rows of the library."""
        for title in titles:
            viewport, position = self.row(title)
            mouse(viewport, "press", position)
            mouse(viewport, "release", position)
        return self.wait()

    def stamp(self, title, x, y):
        """Drag a row of the library to a cell."""
        viewport, start = self.row(title)
        target = viewport.mapFromGlobal(self.canvas.mapToGlobal(self.at(x, y)))
        for kind, position in [("press", start), ("move", target), ("release", target)]:
            mouse(viewport, kind, position)
        return self.wait()

    # Looking

    def colour(self, x, y):
        """Return the (red, green, blue) colour that the canvas shows for a cell."""
        return self.canvas.grab().toImage().pixelColor(self.at(x, y)).getRgb()[:3]

    def status_text(self, name):
        """Return the text of a named label in the status bar."""
        return self.window.status_bar.labels[name].text()

    def findings(self):
        """Return the (label, value) of each row in the Identify panel."""
        table = self.window.findings.table
        items = table.findItems("", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive)
        return [(item.text(0), item.text(1)) for item in items]


def pressing(button):
    """Return an answer that presses a standard button of a message box."""
    return lambda box: QTest.mouseClick(box.button(button), LEFT)


def answering(text):
    """Return an answer that presses the button whose label starts with `text`."""
    return lambda box: next(
        button
        for button in box.findChildren(QPushButton)
        if button.text().replace("&", "").startswith(text)
    ).click()


def fill_in(form, **fields):
    """Set a form's fields by name. The name `a__b` means `form.a.b`, and `a__0` means `form.a[0]`."""
    for name, value in fields.items():
        widget = form
        for part in name.split("__"):
            widget = widget[int(part)] if part.isdigit() else getattr(widget, part)
        setter = next(
            name
            for name in ("setChecked", "setCurrentText", "setValue", "setText")
            if hasattr(widget, name)
        )
        getattr(widget, setter)(value)


def filling_in(**fields):
    """Return an answer that fills in a form and presses OK."""

    def answer(form):
        fill_in(form, **fields)
        form.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok).click()

    return answer


def choosing_design(row):
    """Return an answer that chooses a row in the list of unsaved designs."""

    def answer(dialog):
        dialog.designs.setCurrentRow(row)
        filling_in()(dialog)

    return answer
