"""The States panel, where the user chooses which of a rule's states to draw."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from lifeloom.app.views.icons import untinted
from lifeloom.app.views.preferences import GREY, Preferences
from lifeloom.app.views.widgets import Panel, plain_tip
from lifeloom.model.setting import Setting
from lifeloom.text import printable

_SWATCH = 32
_ICON = QSize(18, 18)


class _NarrowList(QListWidget):
    def sizeHint(self) -> QSize:
        return QSize(180, 160)


class StatePalette(Panel):
    """Lists each state's colour and name. The panel appears for a rule of over two states."""

    def __init__(self, preferences: Preferences) -> None:
        self.states = _NarrowList()
        super().__init__("States", self.states)
        self._preferences = preferences
        self._listed: object = None
        self.states.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.states.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.states.setIconSize(_ICON)
        self.states.setMinimumSize(100, 40)
        self.states.currentRowChanged.connect(
            lambda state: preferences.set_tool_options(state=max(state, 0))
        )
        self.hide()

    def move_by(self, steps: int) -> None:
        """Choose the state `steps` further down the list, wrapping round at the ends."""
        self.states.setCurrentRow((self.states.currentRow() + steps) % max(self.states.count(), 1))

    def list_states(self, setting: Setting) -> None:
        """List the states of a setting's rule, and keep the chosen state if the rule has it."""
        rule = setting.rule
        theme = self._preferences.theme
        chosen = self._preferences.kit.state
        listed = setting, rule.definition, theme
        if listed == self._listed:
            return
        self._listed = listed
        old_count = self.states.count()
        self.states.blockSignals(True)
        self.states.clear()
        for state, name in enumerate(rule.state_names):
            swatch = _swatch(QColor(*theme.colour_of(state, setting)))
            item = QListWidgetItem(swatch, printable(f"{state}  {name}".strip()), self.states)
            item.setToolTip(plain_tip(name))
        self.states.blockSignals(False)
        self.states.setCurrentRow(chosen if 0 < chosen < rule.states else 1)
        if (old_count > 2) != (rule.states > 2):
            self.setVisible(rule.states > 2)


def _swatch(colour: QColor) -> QIcon:
    pixmap = QPixmap(_SWATCH, _SWATCH)
    pixmap.fill(QColor(GREY))
    with QPainter(pixmap) as painter:
        painter.fillRect(pixmap.rect().adjusted(2, 2, -2, -2), colour)
    return untinted(pixmap)
