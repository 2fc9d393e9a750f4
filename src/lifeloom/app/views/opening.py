"""The commands that open worlds. None replaces the user's own work: that keeps its tab."""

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
    Arrival,
    Opened,
    Reader,
    Remark,
    clipboard_reader,
    open_in,
    open_with,
    source_reader,
)
from lifeloom.app.model.seeds import about_random_world
from lifeloom.app.model.welcome import garden
from lifeloom.app.model.wording import explained
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import designs, paths
from lifeloom.app.views.designs import Summary
from lifeloom.app.views.dialogs import MemberDialog
from lifeloom.app.views.document import Document
from lifeloom.app.views.recovery import Slot, wanted_drafts
from lifeloom.app.views.tabs import Tabs
from lifeloom.app.views.world_dialogs import WorldDialog
from lifeloom.errors import CustomLifeException, SeveralPatterns
from lifeloom.formats.registry import FORMATS
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules.lookup import rule_at
from lifeloom.rules.rule_paths import EXTENSIONS
from lifeloom.text import printable


class Opening:
    """New worlds, files, the clipboard, and drafts that a crash has left."""

    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs

    def new_tab(self) -> Document:
        """An empty plane."""
        return self._tabs.add(Workspace(PatternData(), options=self._tabs.current.options))

    def new(self) -> None:
        """Ask for a new world. A random one is unsaved work, and its name gives its seed."""

        def make(_: object) -> PatternData:
            soup = partial(World.random, area, density, count=count, seed=seed)
            world = soup(rule=setting.rule, surface=setting.surface, max_age=setting.max_age)
            if seed is None:
                return as_pattern_data(world)
            return replace(
                as_pattern_data(world), about=about_random_world(area, density, count, seed)
            )

        document = self._tabs.current
        dialog = WorldDialog(document.window(), document.setting, document.options, new=True)
        if dialog.ask():
            area, setting, (density, count, seed) = dialog.area, dialog.setting, dialog.fill
            self._open(make, unsaved=seed is not None)

    def choose(self) -> None:
        """Ask for a file to open."""
        extensions = tuple(extension for each in FORMATS.values() for extension in each.extensions)
        kinds = {
            "Patterns": (*extensions, ".gz", ".zip"),
            "Rules": EXTENSIONS,
            "All files": ("",),
        }
        filters = ";;".join(paths.filter_of(*kind) for kind in kinds.items())
        path, _ = QFileDialog.getOpenFileName(
            self._tabs.window(), "Open", str(paths.last_folder()), filters
        )
        if path:
            self.open(Path(path))

    def open(self, source: Source, apart: bool = False) -> None:
        """Open a file, or a bundled pattern by name; or take a rule file as the world's rule."""
        path, remote = source if isinstance(source, Path) else None, self._tabs.current.remote
        if path and path.suffix.lower() in EXTENSIONS:
            remote.cancel_all()
            remote.do("Opening", lambda workspace: edits.use_rule(workspace, rule_at(path)))
        else:
            self._open(source_reader(source), path, apart)

    def from_clipboard(self) -> None:
        """Open the pattern that has been copied, under its own rule."""
        self._open(clipboard_reader(QGuiApplication.clipboard().text()))

    def garden(self) -> None:
        """Open what lifeloom starts with."""
        self._open(lambda _: garden(), playing=True)

    def receive(self, arrival: Arrival) -> None:
        """Play what lifeloom was started with. If that cannot be read, the window closes."""

        def done(opened: Opened | None) -> None:
            if opened:
                paths.remember(arrival.path)
                self._show(document, opened, playing=True)
            else:
                document.window().close()

        document = self._tabs.current
        document.remote.do("Opening", arrival.open_in, done)

    def list_recent(self, menu: QMenu) -> None:
        """Fill a menu with the recent files."""
        menu.clear()
        for path in paths.recent():
            action = menu.addAction(printable(str(path)).replace("&", "&&"))
            action.triggered.connect(lambda _=False, path=path: self.open(path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def offer_drafts(self, folder: Path) -> None:
        """Ask about each draft whose window is gone, and give a tab to each that is wanted."""
        for index, slot in enumerate(wanted_drafts(self._tabs.window(), folder)):
            self._recover(slot, apart=index > 0)

    def _recover(self, slot: Slot, apart: bool) -> None:
        def read(workspace: Workspace) -> Opened:
            found = []
            for file in slot.files():
                try:
                    found.append(Draft.read(file))
                except CustomLifeException as error:
                    errors.append(error)
            if errors:
                slot.lock.unlock()  # so that it is offered again, and can be discarded
                if not found:
                    raise errors[0]
            remark = Remark(f"{explained(errors[0])}.") if errors else None
            return open_with(workspace, partial(drafts.recover, drafts=found), remark, apart)

        def show(opened: Opened) -> None:
            recovered = self._show(document, opened)
            recovered.play(False)
            if not errors:
                recovered.keeper.take_over(slot)
            recovered.remote.do("Recovering", designs.others_in, partial(offer, recovered))

        def offer(recovered: Document, others: list[Summary]) -> None:
            if others and not errors:
                offers = {"Bring one back\u2026": partial(designs.choose, recovered)}
                text = f"This is the tab's latest design. {designs.not_saved(others)} either."
                recovered.tell_until_changed(text, offers, lambda scene: scene.revision)

        errors: list[CustomLifeException] = []
        document = self._tabs.current
        document.play(False)  # or the design would run on before it is shown
        document.remote.do("Recovering", read, show)

    def _open(
        self,
        reader: Reader,
        path: Path | None = None,
        apart: bool = False,
        playing: bool = False,
        unsaved: bool = False,
    ) -> None:
        def read(workspace: Workspace) -> Callable[[], object]:
            try:
                return partial(done, open_in(workspace, reader, path, apart, unsaved))
            except SeveralPatterns as several:
                return partial(ask, several)

        def done(opened: Opened) -> None:
            paths.remember(path)
            self._show(document, opened, playing)

        def ask(several: SeveralPatterns) -> None:
            dialog = MemberDialog(document.window(), Path(several.archive).name, several.members)
            if dialog.ask():
                self.open(Path(several.sources[dialog.members.currentRow()]), apart)

        document = self._tabs.current
        if not apart:
            document.remote.cancel_all()
        document.remote.do("Opening", read, lambda sequel: sequel())

    def _show(self, asker: Document, opened: Opened, playing: bool = False) -> Document:
        """An empty world is paused, so that what is drawn in it stays."""
        document = self._tabs.add(opened.elsewhere) if opened.elsewhere else asker
        document.play((playing or asker.remote.pace.playing) and not opened.is_empty)
        document.canvas.fit()
        document.setFocus()
        document.banner.dismiss()
        document.remark(opened.remark)
        return document
