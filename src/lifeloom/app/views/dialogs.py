"""The dialogs. Each shows what is wrong with its fields in place, and stays open until it is right."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from lifeloom.app.model.selection import Place
from lifeloom.app.model.wording import explained
from lifeloom.app.views.widgets import plain_label
from lifeloom.cells import Box
from lifeloom.errors import CustomLifeException
from lifeloom.model.surface import Surface
from lifeloom.runtime import typed_numbers
from lifeloom.text import printable

Button = QMessageBox.StandardButton
DISCARD = "&Discard"

_PAGE = QSize(720, 480)


def message(
    parent: QWidget, text: str, icon: QMessageBox.Icon, buttons: Button = Button.Ok
) -> Button:
    """Show plain text, and give the button that was pressed."""
    return Button(_shown(QMessageBox(icon, "lifeloom", text, buttons, parent)))


def choice(
    parent: QWidget, text: str, *answers: str, escape: str = "Cancel", wary: bool = False
) -> str | None:
    """Ask a question in plain text, and give the answer, if any.

    Enter gives the first answer; or none, if the question is `wary`.
    """
    box = QMessageBox(QMessageBox.Icon.Question, "lifeloom", text, Button.NoButton, parent)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    way_out = box.addButton(escape, QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(way_out if wary else buttons[0])
    _shown(box)
    pressed = box.clickedButton()
    return answers[buttons.index(pressed)] if pressed in buttons else None


def page(parent: QWidget, title: str, text: QWidget) -> None:
    """Show something to read, with as much room as a page needs and the screen has."""
    dialog, buttons = QDialog(parent), QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    layout.addWidget(text)
    layout.addWidget(buttons)
    dialog.setWindowTitle(title)
    dialog.resize(_PAGE.boundedTo(parent.screen().availableSize() * 0.9))
    dialog.exec()
    dialog.deleteLater()


def _shown(box: QMessageBox) -> int:
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    result = box.exec()
    box.deleteLater()
    return result


def spinner(least: int, most: int, value: int, unit: str = "") -> QSpinBox:
    """A field for a whole number."""
    box = QSpinBox()
    box.setSuffix(unit)
    box.setRange(least, min(most, 2**31 - 1))
    box.setValue(min(value, box.maximum()))
    return box


class Form(QDialog):
    """Rows of fields, and a `check` that raises while they are wrong."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.rows, self.complaint = QFormLayout(self), plain_label()
        self.complaint.setWordWrap(True)
        self.setMinimumWidth(420)

    def ask(self) -> bool:
        """Show the dialog, and give whether it was accepted."""
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.rows.addRow(self.complaint)
        self.rows.addRow(buttons)
        self.complaint.hide()
        accepted = bool(self.exec())
        self.deleteLater()
        return accepted

    def check(self) -> None:
        """Raise if a field is wrong."""

    def accept(self) -> None:
        try:
            self.check()
        except CustomLifeException as error:
            self.complaint.setText(f"\u26a0 {explained(error)}")
            self.complaint.show()
            self.resize(self.size().expandedTo(self.sizeHint()))
        else:
            super().accept()


class MemberDialog(Form):
    """Asks which of a zip's patterns to open."""

    def __init__(self, parent: QWidget, title: str, members: list[str]) -> None:
        super().__init__(parent, printable(title))
        self.members = QListWidget()
        self.members.setAccessibleName("Patterns")
        self.members.addItems([printable(member) for member in members])
        self.members.setCurrentRow(0)
        self.members.itemDoubleClicked.connect(self.accept)
        self.rows.addRow(plain_label(f"This zip has {len(members):,} patterns. Choose one."))
        self.rows.addRow(self.members)


class CountDialog(Form):
    """Asks for a number of generations, which may be written as 1e12 or 2^100."""

    def __init__(self, parent: QWidget, title: str, label: str, value: int) -> None:
        super().__init__(parent, title)
        self.field, self.value = QLineEdit(str(value)), value
        self.field.selectAll()
        self.rows.addRow(label, self.field)
        self.rows.addRow("", plain_label("Such as 1000, 1e12 or 2^100"))

    def check(self) -> None:
        self.value = typed_numbers.count(self.field.text())


class PlaceDialog(Form):
    """Asks for a cell."""

    def __init__(self, parent: QWidget, place: Place, surface: Surface) -> None:
        super().__init__(parent, "Go to a cell")
        self.place, self._surface = place, surface
        self.fields = [QLineEdit(str(each)) for each in place]
        self.fields[0].selectAll()
        self.rows.addRow("&x, to the right", self.fields[0])
        self.rows.addRow("&y, downwards", self.fields[1])
        self.rows.addRow("", plain_label("Such as 120, -4e6 or 2^100"))

    def check(self) -> None:
        x, y = (_signed(field.text().strip()) for field in self.fields)
        self._surface.check_holds(Box(x, y, 1, 1))
        self.place = x, y


def _signed(text: str) -> int:
    """A minus negates a power, and not what is added to it."""
    if not text.startswith(("-", "\u2212")):
        return typed_numbers.count(text.removeprefix("+"))
    swapped = text[1:].translate(str.maketrans("+-", "-+")) if "e" not in text.lower() else text[1:]
    return -typed_numbers.count(swapped)
