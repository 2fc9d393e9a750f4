"""Someone at a window, for the tests that use it with real clicks and keys."""

import queue
import shutil
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QMessageBox

from lifeloom.api.queries import as_pattern_data
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views.window import Window

LEFT, RIGHT, NO_BUTTON = (
    Qt.MouseButton.LeftButton,
    Qt.MouseButton.RightButton,
    Qt.MouseButton.NoButton,
)
NO_KEYS, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
Button = QMessageBox.StandardButton
DRAFTS = Path("drafts")
PATIENCE = 120
"""The seconds after which any wait fails. They allow for a first compile on a busy machine."""


def until(condition):
    """Handle events until something is so, and give it."""
    deadline = time.monotonic() + PATIENCE
    ticker = QTimer(interval=2)  # what is awaited may send no event, as when a file is written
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
    """A job that is long on any machine. One long step is not: it may skip to its end."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        workspace.advance(1)


def drafts():
    """The files of all the drafts."""
    return list(DRAFTS.glob("*/*.npz"))


def mouse(widget, kind, position, button=LEFT, keys=NO_KEYS):
    """One event, to the widget that has the mouse. It may lie outside that."""
    types = {
        "press": QEvent.Type.MouseButtonPress,
        "move": QEvent.Type.MouseMove,
        "release": QEvent.Type.MouseButtonRelease,
    }
    changed, held = (
        NO_BUTTON if kind == "move" else button,
        NO_BUTTON if kind == "release" else button,
    )
    places = QPointF(position), QPointF(widget.mapToGlobal(position))
    QApplication.sendEvent(widget, QMouseEvent(types[kind], *places, changed, held, keys))


class User:
    """Dialogs are answered by the functions in `answers`, in turn."""

    def __init__(self, world, answers):
        self.answers, self.read, self._answering = list(answers), [], False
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
        return self.window.document.canvas

    @property
    def remote(self):
        return self.window.document.remote

    @property
    def banner(self):
        return self.window.document.banner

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
                self.read.append(dialog.text())
            (self.answers.pop(0) if self.answers else lambda box: box.reject())(dialog)

    def _is_idle(self):
        scene = self.scene
        shown = scene and scene.view is self.canvas.view and scene.after_job == self.remote.last_job
        return shown and not any(
            each.remote.backlog().titles for each in self.window.tabs.documents
        )

    def wait(self):
        """Until all that was asked for is done and drawn. Gives a copy of the world."""
        worlds = []
        until(self._is_idle)
        self.remote.do("Looking", lambda workspace: workspace.world.copy(), worlds.append)
        until(self._is_idle)
        return worlds[0]

    def ask(self, question, document=None):
        """What a function says of a tab's workspace, with no events handled meanwhile."""
        answers = queue.SimpleQueue()
        remote = (document or self.window.document).remote
        remote.do("Looking", lambda workspace: answers.put(question(workspace)))
        return answers.get(timeout=PATIENCE)

    def generation(self, document=None):
        return self.ask(lambda workspace: workspace.world.generation, document)

    def wait_for_drafts(self):
        """Until the drafts of the tab in front are up to date."""
        keeper, unsaved = self.window.document.keeper, self.ask(Workspace.unsaved_revisions)
        until(lambda: keeper.written == unsaved)

    def crash(self):
        """Leave the drafts of the tab in front as a crash would, once they have been written."""
        self.wait_for_drafts()
        shutil.copytree(DRAFTS, "left", ignore=shutil.ignore_patterns("*.lock"))
        self.window.shut()
        for folder in Path("left").iterdir():
            folder.rename(DRAFTS / folder.name)
        Path("left").rmdir()

    @contextmanager
    def in_a_hurry(self):
        """The player gets to nothing until all of this has been done."""
        gate = threading.Event()
        self.remote.do("Pondering", lambda _: gate.wait(PATIENCE))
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
        for key in keys:
            self.type(key)
            world = self.wait()
        return world

    def choose(self, command):
        """As from a menu."""
        self.window.commands[command].trigger()
        return self.wait()

    # The mouse

    def at(self, x, y):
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
        """Click a button, which must be there to be seen."""
        assert button.isVisible() and button.isEnabled()
        QTest.mouseClick(button, LEFT)
        return self.wait()

    def take_offer(self, text):
        return self.push(
            until(lambda: next((b for b in self.banner.offers if text in b.text()), None))
        )

    def row(self, title):
        """Where a row of the library is, once it is listed and scrolled to."""
        tree = self.window.library.tree
        branch = until(
            lambda: next((b for b in tree.branches() if b.item.title.split(" (")[0] == title), None)
        )
        tree.scrollToItem(branch)
        return tree.viewport(), tree.visualItemRect(branch).center()

    def browse(self, *titles):
        """Click rows of the library."""
        for title in titles:
            viewport, place = self.row(title)
            mouse(viewport, "press", place)
            mouse(viewport, "release", place)
        return self.wait()

    def stamp(self, title, x, y):
        """Drag a row of the library to a cell."""
        viewport, place = self.row(title)
        target = viewport.mapFromGlobal(self.canvas.mapToGlobal(self.at(x, y)))
        for kind, position in [("press", place), ("move", target), ("release", target)]:
            mouse(viewport, kind, position)
        return self.wait()

    # Looking

    def colour(self, x, y):
        return self.canvas.grab().toImage().pixelColor(self.at(x, y)).getRgb()[:3]

    def reads(self, name):
        return self.window.readouts.labels[name].text()

    def findings(self):
        """The Identify panel's rows."""
        table = self.window.findings.table
        items = table.findItems("", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive)
        return [(item.text(0), item.text(1)) for item in items]


def pressing(button):
    return lambda box: QTest.mouseClick(box.button(button), LEFT)


def answering(text):
    """Presses the button with this text."""
    return lambda box: next(
        button for button in box.buttons() if button.text().replace("&", "").startswith(text)
    ).click()


def fill_in(form, **fields):
    """`a__b` names the field `b` of a form's part `a`."""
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
    """Answers a form."""

    def answer(form):
        fill_in(form, **fields)
        form.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok).click()

    return answer


def choosing_design(row):
    """Answers the list of unsaved designs."""

    def answer(dialog):
        dialog.designs.setCurrentRow(row)
        filling_in()(dialog)

    return answer
