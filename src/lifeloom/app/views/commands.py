"""Every command of the window, with its menu, keys and icon."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu

from lifeloom.app.model import edits
from lifeloom.app.model.selection import Mode
from lifeloom.app.model.tools import Tool
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import designs, editing, exporting, running, saving
from lifeloom.app.views.findings import FindingsPanel
from lifeloom.app.views.help import show_help
from lifeloom.app.views.icons import STROKES, adorn
from lifeloom.app.views.library import Library
from lifeloom.app.views.opening import Opening
from lifeloom.app.views.preferences import CHOICES, MATCHING, Preferences
from lifeloom.app.views.states import StatePalette
from lifeloom.app.views.tabs import Tabs
from lifeloom.cells.geometry import FLIP_X, FLIP_Y, QUARTER_TURNS
from lifeloom.render.trails import Colouring

_TOOLS = {
    Tool.DRAW: ("&Draw", "D"),
    Tool.LINE: ("&Line", "L"),
    Tool.RECTANGLE: ("&Rectangle", "Shift+L"),
    Tool.SELECT: ("&Select", "S"),
    Tool.MOVE: ("&Move the view", "M"),
}
_TURNS = {
    "clockwise": ("&Rotate clockwise", "R", QUARTER_TURNS[1]),
    "anticlockwise": ("Rotate a&nticlockwise", "Shift+R", QUARTER_TURNS[3]),
    "flip across": ("&Flip left to right", "X", FLIP_X),
    "flip down": ("Flip top to &bottom", "Y", FLIP_Y),
}
_CHOICE_TEXTS = {
    MATCHING: "Match the window",
    Colouring.AGE: "By age",
    Colouring.ACTIVITY: "By recent activity",
    Colouring.STATE: "Plain",
}
_NEED_A_SELECTION = ("cut", "copy", "clear", "clear outside", "shrink")
_ON_THE_TOOLBAR = ("undo", "redo", "back", "reset")
"""These would flicker if they were offered whenever a job is on its way."""


@dataclass(frozen=True)
class Targets:
    """What commands act on."""

    window: QMainWindow
    tabs: Tabs
    preferences: Preferences
    opening: Opening
    library: Library
    findings: FindingsPanel
    palette: StatePalette


class Commands:
    """The actions, by name. One that has an icon has its name."""

    def __init__(self, parts: Targets) -> None:
        self.actions: dict[str, QAction] = {}
        self._parts, self._tabs, self._preferences = parts, parts.tabs, parts.preferences
        self._offered: object = None
        for title, fill in (
            ("&File", self._file),
            ("&Edit", self._edit),
            ("&Selection", self._selection),
            ("&View", self._view),
            ("&Run", self._run),
            ("&Help", self._help),
        ):
            self._menu = parts.window.menuBar().addMenu(title)
            fill()
        for name in _ON_THE_TOOLBAR:
            self[name].setEnabled(False)

    def __getitem__(self, name: str) -> QAction:
        return self.actions[name]

    def keep_up(self) -> None:
        """Show the state of the tab in front, and offer only what can be done in it."""
        document, kit = self._tabs.current, self._preferences.kit
        scene, pace = document.scene, document.remote.pace
        # While jobs are on their way, a key may be meant for what they will have done.
        unsure = scene is None or scene.after_job < document.remote.last_job
        selected, held = bool(scene and scene.selected), bool(scene and scene.held)
        enabled = {
            "undo": bool(scene and scene.can_undo),
            "redo": bool(scene and scene.can_redo),
            **dict.fromkeys(("back", "reset"), bool(scene and scene.generation > scene.first)),
            **dict.fromkeys(_NEED_A_SELECTION, selected),
            **dict.fromkeys((*_TURNS, "advance"), selected or held),
        }
        checked = {
            "follow": document.canvas.view.framing.follow,
            "stop": pace.stop_when_settled,
            kit.tool.name.lower(): True,
        }
        if self._offered == (offered := (enabled, checked, pace.playing, unsure)):
            return
        self._offered = offered
        for name, on in enabled.items():
            self[name].setEnabled(
                on or (unsure and (name not in _ON_THE_TOOLBAR or self[name].isEnabled()))
            )
        for name, on in checked.items():
            self[name].setChecked(on)
        _label(self["play"], "&Pause" if pace.playing else "&Play")

    # Making actions

    def _add(
        self, name: str, text: str, keys: str, slot: Callable[[], object], menu: QMenu | None = None
    ) -> QAction:
        action = self.actions[name] = (menu or self._menu).addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys.split()])
        action.triggered.connect(lambda: self._perform(slot))
        _label(action, text)
        if name in STROKES and name != "play":
            adorn(action, name)
        return action

    def _perform(self, slot: Callable[[], object]) -> None:
        slot()
        if self._tabs.count():
            self.keep_up()

    def _here(self, command: Callable[..., object], *arguments: Any) -> Callable[[], object]:
        """A command for whichever document is in front."""
        return lambda: command(self._tabs.current, *arguments)

    def _job(self, title: str, work: Callable[[Workspace], object]) -> Callable[[], object]:
        return lambda: self._tabs.current.remote.do(title, work)

    def _switch(
        self,
        name: str,
        text: str,
        keys: str,
        slot: Callable[[bool], object],
        menu: QMenu | None = None,
    ) -> QAction:
        action = self._add(name, text, keys, lambda: slot(action.isChecked()), menu)
        action.setCheckable(True)
        action.setIconVisibleInMenu(False)
        return action

    def _one_of(self, actions: list[QAction], chosen: int = 0) -> None:
        group = QActionGroup(self._parts.window)
        for action in actions:
            action.setCheckable(True)
            action.setIconVisibleInMenu(False)
            group.addAction(action)
        actions[chosen].setChecked(True)

    def _choice(self, key: str, menu: QMenu) -> None:
        """An action for each value of a remembered choice, named like `theme dark`."""
        preferences, values = self._preferences, CHOICES[key]
        texts = [f"&{_CHOICE_TEXTS.get(value, value.title())}" for value in values]
        actions = [
            self._add(f"{key} {value}", text, "", partial(preferences.choose, key, value), menu)
            for value, text in zip(values, texts, strict=True)
        ]
        self._one_of(actions, values.index(preferences[key]))

    def _toggle(self, key: str, text: str, keys: str, menu: QMenu | None = None) -> None:
        def choose(on: bool) -> None:
            self._preferences.choose(key, "on" if on else "off")

        self._switch(key, text, keys, choose, menu).setChecked(self._preferences[key] == "on")

    def _panel(self, panel: QDockWidget, text: str, keys: str) -> None:
        action = self.actions[f"{panel.windowTitle().lower()} panel"] = panel.toggleViewAction()
        action.setShortcut(QKeySequence(keys))
        action.setText(text)
        self._menu.addAction(action)

    # The menus

    def _file(self) -> None:
        opening, add, here = self._parts.opening, self._add, self._here
        add("new", "&New world\u2026", "Ctrl+N", opening.new)
        add("new tab", "New &tab", "Ctrl+T", opening.new_tab)
        add("open", "&Open\u2026", "Ctrl+O", opening.choose)
        add("open clipboard", "Open from the c&lipboard", "Ctrl+Shift+O", opening.from_clipboard)
        self.recent = self._menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(lambda: opening.list_recent(self.recent))
        add("add folder", "Add a &folder of patterns\u2026", "", self._parts.library.ask_for_folder)
        self._menu.addSeparator()
        add("save", "&Save", "Ctrl+S", here(saving.save))
        add("save as", "Save &as\u2026", "Ctrl+Shift+S", here(saving.save_as))
        add("designs", "&Unsaved designs\u2026", "", here(designs.choose))
        export, picture = self._menu.addMenu("&Export"), exporting.export_picture
        add("export cells", "&Cells only\u2026", "Ctrl+E", here(exporting.export_cells), export)
        add("export picture", "&Picture\u2026", "", here(picture, self._preferences, False), export)
        add(
            "export animation",
            "&Animation\u2026",
            "",
            here(picture, self._preferences, True),
            export,
        )
        plot = add("export plot", "Population p&lot\u2026", "", here(exporting.export_plot), export)
        if not exporting.can_plot():
            plot.setText("Population plot (needs matplotlib)")
            plot.setEnabled(False)
        self._menu.addSeparator()
        add("close tab", "&Close the tab", "Ctrl+W", here(self._tabs.closing.emit))
        add("quit", "&Quit", "Ctrl+Q", self._parts.window.close)

    def _edit(self) -> None:
        add, here, use = self._add, self._here, self._preferences.use
        add("undo", "&Undo", "Ctrl+Z", here(editing.undo))
        add("redo", "&Redo", "Ctrl+Shift+Z Ctrl+Y", here(editing.undo, True))
        self._menu.addSeparator()
        add("cut", "Cu&t", "Ctrl+X", here(editing.copy, True))
        add("copy", "&Copy", "Ctrl+C", here(editing.copy))
        add("paste", "&Paste", "Ctrl+V", here(editing.paste))
        modes, actions = self._menu.addMenu("Paste &mode"), []
        for mode in Mode:
            title = mode.name.title()
            actions.append(
                add(
                    f"mode {title.lower()}",
                    f"&{title}: {mode.value}",
                    "",
                    partial(use, mode=mode),
                    modes,
                )
            )
            actions[-1].setIconText(title)
        self._one_of(actions)
        self._menu.addSeparator()
        tools = self._menu.addMenu("T&ool")
        self._one_of(
            [
                add(tool.name.lower(), text, key, partial(use, tool=tool), tools)
                for tool, (text, key) in _TOOLS.items()
            ]
        )
        add("next state", "Draw the ne&xt state", ".", partial(self._parts.palette.move_by, 1))
        add("last state", "Draw the pre&vious state", ",", partial(self._parts.palette.move_by, -1))
        add("random", "Random f&ill\u2026", "Ctrl+L", here(editing.fill))
        self._menu.addSeparator()
        add("rule", "Ru&le\u2026", "Ctrl+U", here(editing.pick_rule))
        add("world", "&World settings\u2026", "Ctrl+,", here(editing.configure))

    def _selection(self) -> None:
        add, job, change = self._add, self._job, partial(self._here, editing.change)
        add("select all", "Select &all", "Ctrl+A", job("Selecting", edits.select_all))
        add("shrink", "&Shrink to fit", "Shift+S", job("Selecting", edits.shrink))
        add("escape", "Cancel or d&eselect", "Esc", self._here(editing.escape))
        self._menu.addSeparator()
        for name, (text, key, symmetry) in _TURNS.items():
            add(name, text, key, change("Turning", partial(edits.turn, symmetry=symmetry)))
        add("advance", "Ad&vance only this", "Shift+N", change("Advancing", edits.advance))
        self._menu.addSeparator()
        add("clear", "&Clear", "Del Backspace", job("Clearing", edits.clear))
        add("clear outside", "Clear &outside", "Shift+Del", job("Clearing", edits.clear_outside))

    def _view(self) -> None:
        add, tabs, library = self._add, self._tabs, self._parts.library
        add("zoom in", "Zoom &in", "+ = Ctrl++", lambda: tabs.current.canvas.zoom(2))
        add("zoom out", "Zoom &out", "- Ctrl+-", lambda: tabs.current.canvas.zoom(0.5))
        add("fit", "&Fit the pattern in view", "F", lambda: tabs.current.canvas.fit())
        self._switch(
            "follow", "Fo&llow the pattern", "Shift+F", lambda on: tabs.current.canvas.follow(on)
        )
        add("go to cell", "Go to a c&ell\u2026", "Ctrl+J", self._here(running.go_to_cell))
        self._menu.addSeparator()
        self._toggle("grid", "&Grid lines", "G")
        self.colours = colours = self._menu.addMenu("&Colours")
        self._choice("colouring", colours)
        self._toggle("trails", "&Trails", "T", colours)
        colours.addSeparator()
        self._choice("colours", colours)
        self._choice("theme", self._menu.addMenu("Window &theme"))
        self._menu.addSeparator()
        self._panel(library, "&Patterns", "Ctrl+P")
        self._panel(self._parts.palette, "St&ates", "")
        self._panel(self._parts.findings, "I&dentify and find", "")
        add("search", "&Search the patterns", "Ctrl+F", library.start_search)
        add("notes", "This pattern's &notes\u2026", "Ctrl+I", library.notes.read)
        self._menu.addSeparator()
        add("next tab", "Ne&xt tab", "Ctrl+PgDown", partial(tabs.move_by, 1))
        add("last tab", "Pre&vious tab", "Ctrl+PgUp", partial(tabs.move_by, -1))

    def _run(self) -> None:
        def stop_when_settled(on: bool) -> None:
            self._tabs.current.remote.set_pace(stop_when_settled=on)

        add, here, findings = self._add, self._here, self._parts.findings
        add("play", "&Play", "Space", here(running.toggle))
        add("next", "&Next generation", "N", here(running.step, 1))
        add("back", "Step &back", "B", here(running.step, -1))
        add(
            "reset",
            "&Reset to the last edit, then to the start",
            "Home Ctrl+R",
            here(running.reset),
        )
        add("go to", "&Go to generation\u2026", "Ctrl+G", here(running.go_to_generation))
        self._menu.addSeparator()
        add("faster", "&Faster", "]", here(running.speed_up, 1))
        add("slower", "&Slower", "[", here(running.speed_up, -1))
        self._switch("stop", "Stop &when settled", "", stop_when_settled)
        self._menu.addSeparator()
        add("identify", "&Identify", "I", findings.identify)
        add("find", "Fin&d copies\u2026", "Ctrl+Shift+F", findings.start_find)

    def _help(self) -> None:
        window = self._parts.window
        self._add("help", "&Life, and the keys", "F1", partial(show_help, window, self.actions))
        self._add("garden", "The &garden", "", self._parts.opening.garden)


def _label(action: QAction, text: str) -> None:
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setText(text)
    action.setToolTip(text.replace("&", "").rstrip("\u2026") + (f" ({keys})" if keys else ""))
