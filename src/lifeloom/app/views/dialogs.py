"""Message boxes, and the forms that show a mistake in place and stay open until it is corrected."""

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

_PAGE_SIZE = QSize(720, 480)


def show_message(
    parent: QWidget, text: str, icon: QMessageBox.Icon, buttons: Button = Button.Ok
) -> Button:
    """Show plain text in a message box, and return the button that the user pressed."""
    return Button(_run_message_box(QMessageBox(icon, "lifeloom", text, buttons, parent)))


def ask_question(
    parent: QWidget,
    text: str,
    *answers: str,
    escape: str = "Cancel",
    escape_by_default: bool = False,
) -> str | None:
    """Ask a question in plain text, and return the chosen answer, or None for the `escape` button.

    Enter chooses the first answer, or the `escape` button if `escape_by_default` is set.
    """
    box = QMessageBox(QMessageBox.Icon.Question, "lifeloom", text, Button.NoButton, parent)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    escape_button = box.addButton(escape, QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(escape_button if escape_by_default else buttons[0])
    _run_message_box(box)
    pressed = box.clickedButton()
    return answers[buttons.index(pressed)] if pressed in buttons else None


def show_page(parent: QWidget, title: str, text: QWidget) -> None:
    """Show a widget of text in a dialog the size of a page, or as large as the screen allows."""
    dialog, buttons = QDialog(parent), QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    layout.addWidget(text)
    layout.addWidget(buttons)
    dialog.setWindowTitle(title)
    dialog.resize(_PAGE_SIZE.boundedTo(parent.screen().availableSize() * 0.9))
    dialog.exec()
    dialog.deleteLater()


def _run_message_box(box: QMessageBox) -> int:
    """Show a message box as selectable plain text, and return its result once it is closed."""
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    result = box.exec()
    box.deleteLater()
    return result


def spin_box(minimum: int, maximum: int, value: int, unit: str = "") -> QSpinBox:
    """Return a spin box for a whole number. The maximum is capped at what Qt can hold."""
    box = QSpinBox()
    box.setSuffix(unit)
    box.setRange(minimum, min(maximum, 2**31 - 1))
    box.setValue(min(value, box.maximum()))
    return box


class Form(QDialog):
    """A dialog of labelled fields that OK closes only when `check` raises no error."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.rows = QFormLayout(self)
        self.error_label = plain_label(wrapped=True)
        self.setMinimumWidth(420)

    def ask(self) -> bool:
        """Show the dialog, and return whether the user accepted it."""
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.rows.addRow(self.error_label)
        self.rows.addRow(buttons)
        self.error_label.hide()
        accepted = bool(self.exec())
        self.deleteLater()
        return accepted

    def check(self) -> None:
        """Read the fields, and raise `CustomLifeException` if any is wrong.

        Subclasses override this.
        """

    def accept(self) -> None:
        try:
            self.check()
        except CustomLifeException as error:
            self.error_label.setText(f"\u26a0 {explained(error)}")
            self.error_label.show()
            self.resize(self.size().expandedTo(self.sizeHint()))
        else:
            super().accept()


class ZipMemberDialog(Form):
    """Asks which of a zip's patterns to open."""

    def __init__(self, parent: QWidget, title: str, members: list[str]) -> None:
        """List the names in `members`, under the zip file's name as the `title`."""
        super().__init__(parent, printable(title))
        self.members = QListWidget()
        self.members.setAccessibleName("Patterns")
        self.members.addItems([printable(member) for member in members])
        self.members.setCurrentRow(0)
        self.members.itemDoubleClicked.connect(self.accept)
        self.rows.addRow(plain_label(f"This zip file has {len(members):,} patterns. Choose one."))
        self.rows.addRow(self.members)


class CountDialog(Form):
    """Asks for a number of generations, which may be written as 1e12 or 2^100."""

    def __init__(self, parent: QWidget, title: str, label: str, value: int) -> None:
        super().__init__(parent, title)
        self.value = value
        self.field = QLineEdit(str(value))
        self.field.selectAll()
        self.rows.addRow(label, self.field)
        self.rows.addRow("", plain_label("Type a number such as 1000, 1e12 or 2^100."))

    def check(self) -> None:
        """Parse the field into `value`."""
        self.value = typed_numbers.count(self.field.text())


class CellDialog(Form):
    """Asks for the coordinates of a cell, which must lie in the world."""

    def __init__(self, parent: QWidget, cell: Place, surface: Surface) -> None:
        super().__init__(parent, "Go to a cell")
        self.cell, self._surface = cell, surface
        self.fields = [QLineEdit(str(each)) for each in cell]
        self.fields[0].selectAll()
        self.rows.addRow("&x, to the right", self.fields[0])
        self.rows.addRow("&y, downwards", self.fields[1])
        self.rows.addRow("", plain_label("Type numbers such as 120, -4e6 or 2^100."))

    def check(self) -> None:
        """Parse the fields into `cell`."""
        x, y = (_parse_coordinate(field.text().strip()) for field in self.fields)
        self._surface.check_holds(Box(x, y, 1, 1))
        self.cell = x, y


def _parse_coordinate(text: str) -> int:
    """Parse a coordinate. A leading minus applies to the first term only: -2^3+1 is -7."""
    if not text.startswith(("-", "\u2212")):
        return typed_numbers.count(text.removeprefix("+"))
    swapped = text[1:].translate(str.maketrans("+-", "-+")) if "e" not in text.lower() else text[1:]
    return -typed_numbers.count(swapped)
