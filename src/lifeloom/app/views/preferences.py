"""The choices that hold for every tab: the tools, and the looks, which are remembered."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from lifeloom.app.model.scenes import Appearance
from lifeloom.app.model.tools import Kit
from lifeloom.render.palette import THEMES, Theme
from lifeloom.render.trails import Colouring

BLUE, GREY = "#2f7fc1", "#8a909c"
MATCHING = "matching"
CHOICES = {
    "theme": ("system", "light", "dark"),
    "colours": (MATCHING, *THEMES),
    "colouring": (Colouring.AGE, Colouring.ACTIVITY, Colouring.STATE),
    "trails": ("on", "off"),
    "grid": ("on", "off"),
}
"""The values of each remembered choice, of which the first is the usual one."""
_CHROME = {"light": ("#eff0f2", "#ffffff"), "dark": ("#383d48", "#1f232b")}


class Preferences(QObject):
    """The kit, and the `CHOICES`."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.kit = Kit()
        saved = {name: str(QSettings().value(name, "")) for name in CHOICES}
        self._chosen = {
            name: saved[name] if saved[name] in values else values[0]
            for name, values in CHOICES.items()
        }
        self._set_palette()

    def __getitem__(self, name: str) -> str:
        return self._chosen[name]

    def choose(self, name: str, value: str) -> None:
        """Make a choice, and remember it."""
        self._chosen[name] = value
        QSettings().setValue(name, str(value))
        if name == "theme":
            self._set_palette()
        self.changed.emit()

    def use(self, **changes: Any) -> None:
        """Change fields of the kit."""
        if (kit := replace(self.kit, **changes)) != self.kit:
            self.kit = kit
            self.changed.emit()

    @property
    def appearance(self) -> Appearance:
        """How cells are drawn."""
        return Appearance(
            Colouring(self["colouring"]), self["trails"] == "on", self["grid"] == "on"
        )

    @property
    def theme_name(self) -> str:
        """That of the world's colours."""
        if self["colours"] != MATCHING:
            return self["colours"]
        return "dark" if QApplication.palette().window().color().lightness() < 128 else "light"

    @property
    def theme(self) -> Theme:
        """The world's colours."""
        return THEMES[self.theme_name]

    def _set_palette(self) -> None:
        palette = QPalette()
        if chrome := _CHROME.get(self["theme"]):
            window, base = map(QColor, chrome)
            palette = QPalette(window, window)
            palette.setColor(QPalette.ColorRole.Base, base)
            palette.setColor(QPalette.ColorRole.PlaceholderText, QColor(GREY))
            palette.setColor(QPalette.ColorRole.Highlight, QColor(BLUE))
            palette.setColor(QPalette.ColorRole.HighlightedText, QColor("white"))
        QApplication.setPalette(palette)


def remembered_paths(key: str) -> list[Path]:
    """A list of files or folders."""
    return [Path(name) for name in str(QSettings().value(key, "")).split("\0") if name]


def remember_paths(key: str, paths: list[Path]) -> None:
    """Keep a list of files or folders, each once."""
    QSettings().setValue(key, "\0".join(dict.fromkeys(str(path.absolute()) for path in paths)))
