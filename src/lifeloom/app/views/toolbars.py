"""The three toolbars: the main bar at the top, the tools at the side, and the selection's bar."""

from typing import cast

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import QSlider, QToolBar, QToolButton

from lifeloom.app.model.pacing import SPEEDS
from lifeloom.app.model.wording import size_text
from lifeloom.app.views import running
from lifeloom.app.views.commands import Commands
from lifeloom.app.views.icons import icon, set_themed_icon
from lifeloom.app.views.preferences import BLUE, GREY
from lifeloom.app.views.tabs import Tabs
from lifeloom.app.views.widgets import plain_label
from lifeloom.text import counted

# The Fusion style's own checked buttons and slider barely show in a dark theme.
_STYLE = f"""
QToolButton:checked {{ background: rgba(47, 127, 193, 110); border: 1px solid {BLUE}; border-radius: 3px }}
QToolButton#play {{ background: #1d8a55; color: white; font-weight: bold; border: 0; border-radius: 5px;
                    padding: 3px 8px; margin: 0 3px }}
QToolButton#play:hover {{ background: #22a164 }}
QToolButton::menu-indicator {{ image: none }}
QSlider::groove {{ height: 4px; background: {GREY}; border-radius: 2px }}
QSlider::handle {{ width: 12px; margin: -6px 0; background: {BLUE}; border-radius: 3px }}
"""
_TRANSFORM_COMMANDS = "anticlockwise, clockwise, flip across, flip down, advance"
_MARGIN = 10


class Bar(QToolBar):
    """A toolbar of named commands. Buttons that do not fit are reached through an arrow."""

    def __init__(self, title: str, commands: Commands, arrow_icon: str = "more") -> None:
        super().__init__(title)
        self._commands = commands
        self.setMovable(False)
        self.toggleViewAction().setVisible(False)
        self.arrow = cast(QToolButton, self.findChild(QToolButton, "qt_toolbar_ext_button"))
        self._arrow_icon = arrow_icon

    def add(self, names: str) -> None:
        """Add commands from their comma-separated names, where `|` stands for a separator."""
        for name in names.split(", "):
            if name == "|":
                self.addSeparator()
            else:
                self.addAction(self._commands[name])

    def button(self, name: str) -> QToolButton:
        """Return the button of the named command."""
        return cast(QToolButton, self.widgetForAction(self._commands[name]))

    def restyle(self) -> None:
        """Apply the current theme, which a widget with a style sheet takes only when restyled."""
        self.setStyleSheet("")
        self.setStyleSheet(_STYLE)
        set_themed_icon(self.arrow, self._arrow_icon)  # Qt's own arrow is black in every theme.


class MainBar(Bar):
    """The bar at the top. The play buttons come first, so a narrow window hides them last."""

    def __init__(self, commands: Commands, tabs: Tabs) -> None:
        super().__init__("Toolbar", commands)
        self._tabs = tabs
        self._playing = False
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed_label = plain_label()
        self.speed.setRange(0, len(SPEEDS) - 1)
        self.speed.setPageStep(1)
        self.speed.setFixedWidth(110)
        self.speed.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.speed.setToolTip("Speed ([ and ])")
        self.speed.valueChanged.connect(lambda index: running.set_speed(tabs.current, index))
        self.speed_label.setContentsMargins(6, 0, 0, 0)
        widths = (self.fontMetrics().horizontalAdvance(str(speed)) for speed in SPEEDS)
        self.speed_label.setMinimumWidth(max(widths) + 10)
        self.add("reset, back, play, next")
        self.addWidget(self.speed)
        self.addWidget(self.speed_label)
        self.add("|, zoom out, zoom in, fit, follow, |, undo, redo, |, new, open, save, |")
        self.add("identify, rule")
        colours = commands.colours.menuAction()
        set_themed_icon(colours, "colours")
        self.addAction(colours)
        self.add("help")
        cast(QToolButton, self.widgetForAction(colours)).setPopupMode(
            QToolButton.ToolButtonPopupMode.InstantPopup
        )
        for action in (commands["play"], commands["identify"], commands["rule"], colours):
            cast(QToolButton, self.widgetForAction(action)).setToolButtonStyle(
                Qt.ToolButtonStyle.ToolButtonTextBesideIcon
            )
        play = self.button("play")
        play.setObjectName("play")
        play.setMinimumWidth(self.fontMetrics().horizontalAdvance("Pause") + 72)
        commands["play"].setIconVisibleInMenu(False)
        commands["play"].setIcon(icon("play", "white"))

    def refresh(self) -> None:
        """Show the current tab's speed, and whether it is playing."""
        pace = self._tabs.current.client.pace
        self.speed.setValue(SPEEDS.index(pace.speed))
        self.speed_label.setText(str(pace.speed))
        if pace.playing != self._playing:
            self._playing = pace.playing
            self._commands["play"].setIcon(icon("pause" if pace.playing else "play", "white"))


class ToolStrip(Bar):
    """The bar of drawing and selecting tools, beside the world."""

    def __init__(self, commands: Commands) -> None:
        super().__init__("Tools", commands, "more below")
        self.setOrientation(Qt.Orientation.Vertical)
        self.add("draw, line, rectangle, select, move, |, random, clear world, world")


class SelectionBar(Bar):
    """The bar at the foot of the world, with the size and commands of the selection or paste."""

    def __init__(self, commands: Commands, tabs: Tabs) -> None:
        super().__init__("Selection", commands)
        self._tabs = tabs
        self.label = plain_label()
        self._is_pasting: bool | None = None
        self.label.setContentsMargins(6, 0, 6, 0)
        self.addWidget(self.label)
        self.setParent(tabs)
        self.setIconSize(QSize(20, 20))
        self.setAutoFillBackground(True)
        self.hide()
        tabs.installEventFilter(self)

    def refresh(self) -> None:
        """Describe the current tab's paste or selection, or hide the bar if it has neither."""
        scene = self._tabs.current.scene
        if scene and scene.floating_box:
            self._show(
                f"Click or press Enter to place the {size_text(scene.floating_box)} pattern.",
                is_pasting=True,
            )
        elif scene and (selected := scene.selected):
            population = counted(selected.population, "live cell")
            self._show(f"{size_text(selected.box)} selection, {population}", is_pasting=False)
        else:
            self.hide()

    def _show(self, text: str, is_pasting: bool) -> None:
        if text == self.label.text() and is_pasting == self._is_pasting and not self.isHidden():
            return
        self.label.setText(text)
        if is_pasting != self._is_pasting:
            self._is_pasting = is_pasting
            for action in self.actions()[1:]:
                self.removeAction(action)
            rest = (
                "mode or, mode xor, mode copy"
                if is_pasting
                else "shrink, clear, |, predecessor, stabilise, identify"
            )
            self.add(f"{_TRANSFORM_COMMANDS}, |, {rest}, |, escape")
        self._reposition()
        self.show()
        self.raise_()

    def _reposition(self) -> None:
        available, preferred = self._tabs.rect(), self.sizeHint()
        width = min(preferred.width(), available.width() - 2 * _MARGIN)
        self.setGeometry(
            available.right() - _MARGIN - width,
            available.bottom() - _MARGIN - preferred.height(),
            width,
            preferred.height(),
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._reposition()
        return False
