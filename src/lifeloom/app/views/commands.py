"""Every command of the window, with its menu, keys and icon."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu

from lifeloom.app.model import edits
from lifeloom.app.model.selection import PasteMode
from lifeloom.app.model.tools import Tool
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import designs, editing, exporting, paths, running, saving, searching
from lifeloom.app.views.findings import FindingsPanel
from lifeloom.app.views.help import show_help
from lifeloom.app.views.icons import STROKES, set_themed_icon
from lifeloom.app.views.library import Library
from lifeloom.app.views.opening import Opener
from lifeloom.app.views.preferences import CHOICES, MATCHING, Preferences
from lifeloom.app.views.states import StatePalette
from lifeloom.app.views.tabs import Tabs
from lifeloom.cells.geometry import FLIP_X, FLIP_Y, QUARTER_TURNS
from lifeloom.render.trails import Colouring
from lifeloom.text import counted

_TOOLS = {
    Tool.DRAW: ("&Draw", "D"),
    Tool.LINE: ("&Line", "L"),
    Tool.RECTANGLE: ("&Rectangle", "Shift+L"),
    Tool.SELECT: ("&Select", "S"),
    Tool.MOVE: ("&Move the view", "M"),
}
_TRANSFORMS = {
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
_TIPS = {
    "back": "Previous generation: go back through this run's history",
    "predecessor": "Step backwards: search for cells that turn into the selection or the world",
    "stabilise": "Stabilise selection: search for cells to add that make it a still life",
}
"""The tooltips of the commands whose text does not say enough."""
_MENUS_FOR_THE_WORLD = ("&Edit", "&Selection")
"""The commands of these menus give the keyboard focus to the world, so that arrow keys act there."""
_NEED_A_SELECTION = ("cut", "copy", "clear", "clear outside", "shrink", "stabilise")
_ON_THE_TOOLBAR = ("undo", "redo", "back", "reset")
"""These buttons would flicker if, like other commands, they were enabled while jobs are queued."""


@dataclass(frozen=True)
class CommandTargets:
    """The parts of the window that commands act on."""

    window: QMainWindow
    tabs: Tabs
    preferences: Preferences
    opener: Opener
    library: Library
    findings: FindingsPanel
    states: StatePalette


class Commands:
    """The window's menus and their actions, looked up by name.

    An action gets the icon that has the same name, if there is one.
    """

    def __init__(self, targets: CommandTargets) -> None:
        self.actions: dict[str, QAction] = {}
        self._targets = targets
        self._tabs = targets.tabs
        self._preferences = targets.preferences
        self._last_state: object = None
        for title, fill in (
            ("&File", self._fill_file_menu),
            ("&Edit", self._fill_edit_menu),
            ("&Selection", self._fill_selection_menu),
            ("&View", self._fill_view_menu),
            ("&Run", self._fill_run_menu),
            ("&Help", self._fill_help_menu),
        ):
            self._menu = targets.window.menuBar().addMenu(title)
            fill()
        for name in _ON_THE_TOOLBAR:
            self[name].setEnabled(False)

    def __getitem__(self, name: str) -> QAction:
        return self.actions[name]

    def refresh(self) -> None:
        """Enable and tick the actions to match the current tab."""
        tab, tool_options = self._tabs.current, self._preferences.tool_options
        scene, pace = tab.scene, tab.client.pace
        # A key pressed while jobs are queued may be meant for the state that those jobs will leave,
        # so a command stays available until the scene is up to date.
        jobs_pending = scene is None or scene.after_job < tab.client.last_job
        selected, is_pasting = bool(scene and scene.selected), bool(scene and scene.floating_box)
        enabled = {
            "undo": bool(scene and scene.can_undo),
            "redo": bool(scene and scene.can_redo),
            **dict.fromkeys(
                ("back", "reset"), bool(scene and scene.generation > scene.first_generation)
            ),
            **dict.fromkeys(_NEED_A_SELECTION, selected),
            **dict.fromkeys((*_TRANSFORMS, "advance"), selected or is_pasting),
        }
        checked = {
            "follow": tab.canvas.view.framing.follow,
            "cursor": tab.canvas.cursor_cell is not None,
            "stop": pace.stop_when_settled,
            tool_options.tool.name.lower(): True,
        }
        state = enabled, checked, pace.playing, pace.speed, jobs_pending
        if state == self._last_state:
            return
        self._last_state = state
        for name, on in enabled.items():
            if on or not jobs_pending:
                self[name].setEnabled(on)
            elif name not in _ON_THE_TOOLBAR:
                self[name].setEnabled(True)
        for name, on in checked.items():
            self[name].setChecked(on)
        _set_text(self["play"], "&Pause" if pace.playing else "&Play")
        stride = counted(pace.speed.generations, "generation")
        _set_text(self["next step"], f"Next st&ep ({stride} at this speed)")

    # Making actions

    def _add(
        self, name: str, text: str, keys: str, slot: Callable[[], object], menu: QMenu | None = None
    ) -> QAction:
        """Add an action to `menu`, or to the menu being built. Spaces separate its shortcuts."""
        action = self.actions[name] = (menu or self._menu).addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys.split()])
        if self._menu.title() in _MENUS_FOR_THE_WORLD:
            action.triggered.connect(lambda: self._tabs.current.setFocus())
        action.triggered.connect(lambda: self._perform(slot))
        _set_text(action, text, _TIPS.get(name))
        if name in STROKES and name != "play":
            set_themed_icon(action, name)
        return action

    def _perform(self, slot: Callable[[], object]) -> None:
        """Run a command, then update the actions unless the command closed the last tab."""
        slot()
        if self._tabs.count():
            self.refresh()

    def _for_current_tab(
        self, command: Callable[..., object], *arguments: Any
    ) -> Callable[[], object]:
        """Return a slot that calls `command` with whichever tab is current, then `arguments`."""
        return lambda: command(self._tabs.current, *arguments)

    def _job_slot(self, title: str, work: Callable[[Workspace], object]) -> Callable[[], object]:
        """Return a slot that sends a job to the player of whichever tab is current."""
        return lambda: self._tabs.current.client.do(title, work)

    def _add_checkable(
        self,
        name: str,
        text: str,
        keys: str,
        slot: Callable[[bool], object],
        menu: QMenu | None = None,
    ) -> QAction:
        """Add an action that can be ticked, and that passes its new state to `slot`."""
        action = self._add(name, text, keys, lambda: slot(action.isChecked()), menu)
        action.setCheckable(True)
        action.setIconVisibleInMenu(False)
        return action

    def _make_exclusive(self, actions: list[QAction], chosen: int = 0) -> None:
        """Make actions mutually exclusive, and tick the one at index `chosen`."""
        group = QActionGroup(self._targets.window)
        for action in actions:
            action.setCheckable(True)
            action.setIconVisibleInMenu(False)
            group.addAction(action)
        actions[chosen].setChecked(True)

    def _add_preference_choices(self, key: str, menu: QMenu) -> None:
        """Add an action for each value of a saved preference, with a name like `theme dark`."""
        preferences, values = self._preferences, CHOICES[key]
        texts = [f"&{_CHOICE_TEXTS.get(value, value.title())}" for value in values]
        actions = [
            self._add(f"{key} {value}", text, "", partial(preferences.choose, key, value), menu)
            for value, text in zip(values, texts, strict=True)
        ]
        self._make_exclusive(actions, values.index(preferences[key]))

    def _add_preference_toggle(
        self, key: str, text: str, keys: str, menu: QMenu | None = None
    ) -> None:
        """Add an action that turns a saved preference on and off."""

        def choose(on: bool) -> None:
            self._preferences.choose(key, "on" if on else "off")

        self._add_checkable(key, text, keys, choose, menu).setChecked(
            self._preferences[key] == "on"
        )

    def _add_panel_toggle(self, panel: QDockWidget, text: str, keys: str) -> None:
        """Add an action that shows and hides a side panel."""
        action = self.actions[f"{panel.windowTitle().lower()} panel"] = panel.toggleViewAction()
        action.setShortcut(QKeySequence(keys))
        action.setText(text)
        self._menu.addAction(action)

    # The menus

    def _fill_file_menu(self) -> None:
        opener, library = self._targets.opener, self._targets.library
        add, for_tab = self._add, self._for_current_tab
        add("new", "&New world\u2026", "Ctrl+N", opener.new_world)
        add("new tab", "New &tab", "Ctrl+T", opener.new_tab)
        add("open", "&Open\u2026", "Ctrl+O", opener.choose_file)
        add("open clipboard", "Open from the c&lipboard", "Ctrl+Shift+O", opener.from_clipboard)
        self.recent = self._menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(lambda: opener.list_recent(self.recent))
        self._menu.aboutToShow.connect(
            lambda: self.recent.menuAction().setVisible(bool(paths.recent()))
        )
        add("add folder", "Add a &folder of patterns\u2026", "", library.ask_for_folder)
        self._menu.addSeparator()
        add("save", "&Save", "Ctrl+S", for_tab(saving.save))
        add("save as", "Save &as\u2026", "Ctrl+Shift+S", for_tab(saving.save_as))
        add("designs", "&Unsaved versions\u2026", "", for_tab(designs.choose))
        export = self._menu.addMenu("&Export")
        picture = partial(exporting.export_picture, preferences=self._preferences, animated=False)
        animation = partial(picture, animated=True)
        add("export cells", "&Cells only\u2026", "Ctrl+E", for_tab(exporting.export_cells), export)
        add("export picture", "&Picture\u2026", "", for_tab(picture), export)
        add("export animation", "&Animation\u2026", "", for_tab(animation), export)
        add("export plot", "Population p&lot\u2026", "", for_tab(exporting.export_plot), export)
        self._menu.addSeparator()
        add("close tab", "&Close the tab", "Ctrl+W", for_tab(self._tabs.close_requested.emit))
        add("quit", "&Quit", "Ctrl+Q", self._targets.window.close)

    def _fill_edit_menu(self) -> None:
        add, for_tab, states = self._add, self._for_current_tab, self._targets.states
        set_tool_options = self._preferences.set_tool_options
        add("undo", "&Undo", "Ctrl+Z", for_tab(editing.undo))
        add("redo", "&Redo", "Ctrl+Shift+Z Ctrl+Y", for_tab(partial(editing.undo, redo=True)))
        self._menu.addSeparator()
        add("cut", "Cu&t", "Ctrl+X", for_tab(partial(editing.copy, cut=True)))
        add("copy", "&Copy", "Ctrl+C", for_tab(editing.copy))
        add("paste", "&Paste", "Ctrl+V", for_tab(editing.paste))
        modes = self._menu.addMenu("Paste &mode")
        actions = []
        for mode in PasteMode:
            title = mode.name.title()
            text = f"&{title}: {mode.value}"
            action = add(
                f"mode {title.lower()}", text, "", partial(set_tool_options, mode=mode), modes
            )
            action.setIconText(title)
            actions.append(action)
        self._make_exclusive(actions)
        self._menu.addSeparator()
        tools = self._menu.addMenu("T&ool")
        self._make_exclusive(
            [
                add(tool.name.lower(), text, key, partial(set_tool_options, tool=tool), tools)
                for tool, (text, key) in _TOOLS.items()
            ]
        )
        self._add_checkable(
            "cursor",
            "Draw with the &keyboard",
            "K",
            lambda on: self._tabs.current.canvas.show_cursor(on),
        )
        add("next state", "Draw the ne&xt state", ".", partial(states.move_by, 1))
        add("previous state", "Draw the pre&vious state", ",", partial(states.move_by, -1))
        add("random", "Random f&ill\u2026", "Ctrl+L", for_tab(editing.fill_at_random))
        add("clear world", "Cl&ear world", "Ctrl+Del Ctrl+Backspace", for_tab(running.clear_world))
        self._menu.addSeparator()
        add("rule", "Ru&le\u2026", "Ctrl+U", for_tab(editing.pick_rule))
        add("world", "&World settings\u2026", "Ctrl+,", for_tab(editing.edit_world_settings))

    def _fill_selection_menu(self) -> None:
        add, job, for_tab = self._add, self._job_slot, self._for_current_tab
        change = partial(for_tab, editing.change_selection)
        add("select all", "Select &all", "Ctrl+A", job("Selecting", edits.select_all))
        add("shrink", "&Shrink to fit", "Shift+S", job("Selecting", edits.shrink))
        add("escape", "Cancel or d&eselect", "Esc", for_tab(editing.escape))
        self._menu.addSeparator()
        for name, (text, key, symmetry) in _TRANSFORMS.items():
            add(name, text, key, change("Turning", partial(edits.turn, symmetry=symmetry)))
        add("advance", "Ad&vance only the selection", "Shift+N", change("Advancing", edits.advance))
        add("stabilise", "S&tabilise selection", "Shift+T", for_tab(searching.stabilise_selection))
        self._menu.addSeparator()
        add("clear", "&Clear", "Del Backspace", job("Clearing", edits.clear))
        add("clear outside", "Clear &outside", "Shift+Del", job("Clearing", edits.clear_outside))

    def _fill_view_menu(self) -> None:
        add, tabs, library = self._add, self._tabs, self._targets.library
        add("zoom in", "Zoom &in", "+ = Ctrl++", lambda: tabs.current.canvas.zoom(2))
        add("zoom out", "Zoom &out", "- Ctrl+-", lambda: tabs.current.canvas.zoom(0.5))
        add("fit", "&Fit the pattern in view", "F", lambda: tabs.current.canvas.fit())
        self._add_checkable(
            "follow", "Fo&llow the pattern", "Shift+F", lambda on: tabs.current.canvas.follow(on)
        )
        add(
            "go to cell", "Go to a c&ell\u2026", "Ctrl+J", self._for_current_tab(running.go_to_cell)
        )
        self._menu.addSeparator()
        self._add_preference_toggle("grid", "&Grid lines", "G")
        self.colours = colours = self._menu.addMenu("&Colours")
        self._add_preference_choices("colouring", colours)
        self._add_preference_toggle("trails", "&Trails", "T", colours)
        colours.addSeparator()
        self._add_preference_choices("colours", colours)
        self._add_preference_choices("theme", self._menu.addMenu("Window &theme"))
        self._menu.addSeparator()
        self._add_panel_toggle(library, "&Patterns", "Ctrl+P")
        self._add_panel_toggle(self._targets.findings, "I&dentify and find", "")
        add("search", "&Search the patterns", "Ctrl+F", library.start_search)
        add("notes", "This pattern's &notes\u2026", "Ctrl+I", library.notes.open_dialog)
        self._menu.addSeparator()
        window = self._targets.window
        add("next control", "Next p&anel or button", "F6", window.focusNextChild)
        add("next tab", "Ne&xt tab", "Ctrl+PgDown", partial(tabs.move_by, 1))
        add("previous tab", "Pre&vious tab", "Ctrl+PgUp", partial(tabs.move_by, -1))

    def _fill_run_menu(self) -> None:
        def stop_when_settled(on: bool) -> None:
            self._tabs.current.client.set_pace(stop_when_settled=on)

        add, for_tab, findings = self._add, self._for_current_tab, self._targets.findings
        add("play", "&Play", "Space", for_tab(running.toggle_playing))
        add("next", "&Next generation", "N", for_tab(running.step, 1))
        step = add("next step", "Next st&ep", "Tab", for_tab(running.step_by_speed))
        # In a text field or on a button, Tab must still move the focus.
        step.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._targets.library.tree.addAction(step)
        self._tabs.currentChanged.connect(lambda: self._offer_on_canvas(step))
        self._offer_on_canvas(step)
        add("back", "Pre&vious generation", "B", for_tab(running.step, -1))
        add(
            "reset",
            "&Reset to the last edit, then to the start",
            "Home Ctrl+R",
            for_tab(running.reset),
        )
        add("go to", "&Go to generation\u2026", "Ctrl+G", for_tab(running.go_to_generation))
        add(
            "set generation",
            "Se&t the generation\u2026",
            "Ctrl+Shift+G",
            for_tab(running.set_generation),
        )
        self._menu.addSeparator()
        add("faster", "&Faster", "]", for_tab(running.speed_up, 1))
        add("slower", "&Slower", "[", for_tab(running.speed_up, -1))
        self._add_checkable("stop", "Stop &when settled", "", stop_when_settled)
        self._menu.addSeparator()
        add(
            "predecessor",
            "Step &backwards (find a predecessor)",
            "Shift+B",
            for_tab(searching.step_backwards),
        )
        add("identify", "&Identify", "I", findings.identify)
        add("find", "Fin&d copies\u2026", "Ctrl+Shift+F", findings.start_find)

    def _offer_on_canvas(self, action: QAction) -> None:
        """Make an action's key work while the current tab's canvas has the keyboard focus."""
        if self._tabs.count():
            self._tabs.current.canvas.addAction(action)

    def _fill_help_menu(self) -> None:
        window = self._targets.window
        self._add(
            "help", "How &Life works, and the keys", "F1", partial(show_help, window, self.actions)
        )
        self._add("welcome", "Open the &welcome pattern", "", self._targets.opener.open_welcome)


def _set_text(action: QAction, text: str, tip: str | None = None) -> None:
    """Set an action's text, and a tooltip of its `tip` or else its text, with its shortcut."""
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setText(text)
    if tip is None:
        tip = text.replace("&", "").rstrip("\u2026")
    action.setToolTip(f"{tip} ({keys})" if keys else tip)
