"""The commands that open worlds. A tab with the user's own work in it is never replaced."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMenu

from lifeloom.api.queries import as_pattern_data
from lifeloom.api.world import World
from lifeloom.app.model import drafts, edits
from lifeloom.app.model.collection import Source
from lifeloom.app.model.drafts import Draft
from lifeloom.app.model.opening import (
    OpenResult,
    Reader,
    ReaderNotice,
    StartupLoader,
    clipboard_reader,
    open_in,
    open_with,
    source_reader,
)
from lifeloom.app.model.seeds import about_random_world
from lifeloom.app.model.tools import Tool
from lifeloom.app.model.welcome import garden
from lifeloom.app.model.wording import error_text
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import designs, paths
from lifeloom.app.views.designs import DesignSummary
from lifeloom.app.views.dialogs import ZipMemberDialog
from lifeloom.app.views.recovery import DraftFolder
from lifeloom.app.views.recovery_dialog import ask_about_drafts
from lifeloom.app.views.tabs import Tabs
from lifeloom.app.views.world_dialogs import WorldDialog
from lifeloom.app.views.world_tab import WorldTab
from lifeloom.errors import CustomLifeException, SeveralPatterns
from lifeloom.formats.registry import FORMATS
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules.lookup import rule_at
from lifeloom.rules.rule_paths import EXTENSIONS
from lifeloom.text import printable


class Opener:
    """Opens new worlds, files, the clipboard, and the drafts that a crash left behind."""

    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs

    def new_tab(self) -> WorldTab:
        """Open a tab with an empty, unbounded world, and return it."""
        tab = self._tabs.add(Workspace(PatternData(), options=self._tabs.current.options))
        tab.canvas.show_blank_sheet(tab.setting.surface)
        return tab

    def new_world(self) -> None:
        """Ask for a new world and open it.

        A random world counts as unsaved, and is named by its seed.
        """

        def make(_: object) -> PatternData:
            soup = partial(World.random, area, density, count=count, seed=seed)
            world = soup(rule=setting.rule, surface=setting.surface, max_age=setting.max_age)
            if seed is None:
                return as_pattern_data(world)
            return replace(
                as_pattern_data(world), about=about_random_world(area, density, count, seed)
            )

        tab = self._tabs.current
        dialog = WorldDialog(tab.window(), tab.setting, tab.options, new=True)
        if dialog.ask():
            area, setting = dialog.area, dialog.setting
            density, count, seed = dialog.fill
            if seed is None:
                tab.play(False)  # Otherwise the blank sheet would run before it is shown.
                tab.preferences.set_tool_options(tool=Tool.DRAW)
            self._open(make, unsaved=seed is not None)

    def choose_file(self) -> None:
        """Ask for a file, and open it."""
        extensions = tuple(extension for each in FORMATS.values() for extension in each.extensions)
        file_types = {
            "Patterns": (*extensions, ".gz", ".zip"),
            "Rules": EXTENSIONS,
            "All files": ("",),
        }
        filters = ";;".join(paths.filter_of(*file_type) for file_type in file_types.items())
        path, _ = QFileDialog.getOpenFileName(
            self._tabs.window(), "Open", str(paths.last_folder()), filters
        )
        if path:
            self.open(Path(path))

    def open(self, source: Source, in_new_tab: bool = False, keep_focus: bool = False) -> None:
        """Open a file or a bundled pattern, in a new tab if `in_new_tab` is set.

        A rule file is not opened, but becomes the rule of the current world. Unless `keep_focus` is
        set, the world takes the keyboard focus.
        """
        path = source if isinstance(source, Path) else None
        client = self._tabs.current.client
        if path and path.suffix.lower() in EXTENSIONS:
            client.cancel_all()
            client.do("Opening", lambda workspace: edits.use_rule(workspace, rule_at(path)))
        else:
            self._open(source_reader(source), path, in_new_tab, keep_focus=keep_focus)

    def from_clipboard(self) -> None:
        """Open the pattern on the clipboard, with the pattern's own rule."""
        self._open(clipboard_reader(QGuiApplication.clipboard().text()))

    def open_welcome(self) -> None:
        """Open and play the welcome pattern, which lifeloom shows when it is given no source."""
        self._open(lambda _: garden(), playing=True)

    def receive(self, loader: StartupLoader) -> None:
        """Play the pattern given on the command line, or close the window if it cannot be read."""

        def done(opened: OpenResult | None) -> None:
            if opened:
                paths.remember(loader.path)
                self._show(tab, opened, playing=True)
            else:
                tab.window().close()

        tab = self._tabs.current
        tab.client.do("Opening", loader.open_in, done)

    def list_recent(self, menu: QMenu) -> None:
        """Fill a menu with the recent files."""
        menu.clear()
        for path in paths.recent():
            action = menu.addAction(printable(str(path)).replace("&", "&&"))
            action.triggered.connect(lambda _=False, path=path: self.open(path))

    def offer_drafts(self, folder: Path) -> None:
        """Ask about the drafts that no running window owns, and open those that are wanted."""
        theme = self._tabs.current.preferences.theme
        for index, draft_folder in enumerate(ask_about_drafts(self._tabs.window(), folder, theme)):
            self._recover(draft_folder, in_new_tab=index > 0)

    def _recover(self, draft_folder: DraftFolder, in_new_tab: bool) -> None:
        """Open the drafts of one crashed tab. A damaged draft does not stop the others."""

        def read(workspace: Workspace) -> OpenResult:
            found = []
            for file in draft_folder.files():
                try:
                    found.append(Draft.read(file))
                except CustomLifeException as error:
                    errors.append(error)
            if errors:
                draft_folder.lock.unlock()  # The next start offers it again, for discarding.
                if not found:
                    raise errors[0]
            notice = ReaderNotice(f"{error_text(errors[0])}.") if errors else None
            return open_with(workspace, partial(drafts.recover, drafts=found), notice, in_new_tab)

        def show(opened: OpenResult) -> None:
            recovered = self._show(tab, opened)
            recovered.play(False)
            if not errors:
                recovered.draft_keeper.take_over(draft_folder)
            recovered.client.do("Recovering", designs.other_unsaved_in, partial(offer, recovered))

        def offer(recovered: WorldTab, others: list[DesignSummary]) -> None:
            if others and not errors:
                buttons = {"Bring one back\u2026": partial(designs.choose, recovered)}
                text = (
                    f"This is the tab's latest version. {designs.unsaved_sentence(others)} either."
                )
                recovered.show_notice_until_changed(text, buttons, lambda scene: scene.revision)

        errors: list[CustomLifeException] = []
        tab = self._tabs.current
        tab.play(False)  # Otherwise the design would run before it is shown.
        tab.client.do("Recovering", read, show)

    def _open(
        self,
        reader: Reader,
        path: Path | None = None,
        in_new_tab: bool = False,
        playing: bool = False,
        unsaved: bool = False,
        keep_focus: bool = False,
    ) -> None:
        """Send a job that reads a pattern and shows it, asking which one if a zip has several."""

        def read(workspace: Workspace) -> Callable[[], object]:
            try:
                return partial(done, open_in(workspace, reader, path, in_new_tab, unsaved))
            except SeveralPatterns as several:
                return partial(ask, several)

        def done(opened: OpenResult) -> None:
            paths.remember(path)
            focused = tab.window().focusWidget()
            self._show(tab, opened, playing)
            if keep_focus and focused and focused.isVisible():
                focused.setFocus()

        def ask(several: SeveralPatterns) -> None:
            dialog = ZipMemberDialog(tab.window(), Path(several.archive).name, several.members)
            if dialog.ask():
                self.open(Path(several.sources[dialog.members.currentRow()]), in_new_tab)

        tab = self._tabs.current
        if not in_new_tab:
            tab.client.cancel_all()
        tab.client.do("Opening", read, operator.call)

    def _show(
        self, requesting_tab: WorldTab, opened: OpenResult, playing: bool = False
    ) -> WorldTab:
        """Show a world that has just been opened, and return the tab that it is in.

        An empty world is paused, so that the cells drawn in it do not die at once.
        """
        tab = self._tabs.add(opened.new_workspace) if opened.new_workspace else requesting_tab
        tab.play((playing or requesting_tab.client.pace.playing) and not opened.is_empty)
        if opened.is_empty:
            tab.canvas.show_blank_sheet(opened.surface)
        else:
            tab.canvas.fit()
        tab.setFocus()
        tab.banner.dismiss()
        tab.show_reader_notice(opened.notice)
        return tab
