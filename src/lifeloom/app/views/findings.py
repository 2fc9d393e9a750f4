"""The Identify panel: what a pattern becomes, and the copies of a pattern that are in the world."""

from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
)

from lifeloom.app.model import identifying
from lifeloom.app.model.identifying import IdentifyReport, ReportRow
from lifeloom.app.views.tabs import Tabs
from lifeloom.app.views.widgets import Panel, WrappingDelegate, button, plain_label, row
from lifeloom.app.views.world_tab import WorldTab
from lifeloom.text import counted, printable

_FINDING_ROLE = Qt.ItemDataRole.UserRole
_NO_REPORT = IdentifyReport(
    "Identify shows what the selection, or the whole world, becomes.", "", ()
)
_LONGEST_VALUE = 1000
"""A value of more characters than this ends in an ellipsis. A click still copies all of it."""


class FindingsPanel(Panel):
    """The panel that shows the current tab's Identify results, and finds copies of a pattern."""

    def __init__(self, tabs: Tabs) -> None:
        self.headline, self.subject = plain_label(wrapped=True), plain_label(wrapped=True)
        self.table = QTreeWidget()
        self.query = QLineEdit()
        self.count = plain_label(wrapped=True)
        self.identify_button = button("Identify", self.identify)
        self.find_button = button("Find", self._find_typed)
        self.next = button("Next", self._visit_next)
        self._matches_row = row(self.count, self.next)
        super().__init__(
            "Identify",
            row(self.headline, self.identify_button),
            self.subject,
            self.table,
            row(self.query, self.find_button),
            self._matches_row,
        )
        self._tabs = tabs
        self._match_index = -1
        # Each tab's results are stored with the revision of the world that they describe.
        self._reports: WeakKeyDictionary[WorldTab, tuple[int, IdentifyReport]] = WeakKeyDictionary()
        self._shown: IdentifyReport | None = None
        font = self.headline.font()
        font.setPointSizeF(1.25 * font.pointSizeF())
        font.setBold(True)
        self.headline.setFont(font)
        self.table.setColumnCount(2)
        self.table.setHeaderHidden(True)
        self.table.setRootIsDecorated(False)
        self.table.setIndentation(6)
        WrappingDelegate(self.table)
        self.table.setMinimumHeight(40)
        self.table.header().setDefaultSectionSize(1)  # The values then take the spare width.
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for key in ("Return", "Enter"):
            shortcut = QShortcut(QKeySequence(key), self.table, self._click_current)
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.table.itemClicked.connect(self._clicked)
        self.query.setPlaceholderText("Name of a pattern to find")
        self.query.setToolTip(
            "Type a name such as glider, an apgcode or RLE. Leave this empty to find the selection."
        )
        self.query.returnPressed.connect(self._find_typed)
        self.hide()

    def identify(self) -> None:
        """Run the selection, or else the whole world, and show what it becomes."""

        def keep(found: tuple[int, IdentifyReport]) -> None:
            self._reports[tab] = found
            self.refresh()

        tab = self._tabs.current
        self.show()
        tab.client.do(
            "Identifying",
            lambda workspace: (workspace.revision, identifying.identify(workspace)),
            keep,
        )

    def start_find(self) -> None:
        """Find copies of the selection or, with nothing selected, focus the search field."""
        self.show()
        scene = self._tabs.current.scene
        if scene and scene.selected:
            self.find_copies("")
        else:
            self.query.setFocus()
            self.query.selectAll()

    def find_copies(self, source: str, name: str = "") -> None:
        """Highlight the copies of the pattern `source`, or of the selection if that is empty."""
        self.show()
        self._match_index = -1
        tab = self._tabs.current
        tab.client.do("Finding", partial(identifying.find, source=source, name=name))
        tab.setFocus()

    def refresh(self) -> None:
        """Show the current tab's results, dimmed if its world has been edited since."""
        tab = self._tabs.current
        scene = tab.scene
        revision, report = self._reports.get(tab, (-1, _NO_REPORT))
        if scene and revision < scene.opened_revision:
            report = _NO_REPORT  # Another pattern has been opened in the tab.
        if report is not self._shown:
            self._fill_table(report)
        outdated = bool(scene and report is not _NO_REPORT and scene.revision != revision)
        self.headline.setEnabled(not outdated)
        subject = report.subject
        if outdated:
            subject += ". The world has changed since then."
        self.subject.setText(subject)
        self._matches_row.setVisible(bool(scene and scene.found))
        if scene and scene.found:
            matches = counted(scene.found.total, "match", "matches")
            self.count.setText(f"{matches} of {printable(scene.found.name):.40}")
            self.next.setEnabled(scene.found.total > 0)

    def _fill_table(self, report: IdentifyReport) -> None:
        self._shown = report
        self.headline.setText(report.headline)
        self.table.clear()
        bold = self.table.font()
        bold.setBold(True)
        for title, rows in report.sections:
            section = QTreeWidgetItem(self.table, [title])
            section.setFirstColumnSpanned(True)
            section.setFont(0, bold)
            section.setFlags(Qt.ItemFlag.ItemIsEnabled)
            for finding in rows:
                value = finding.value
                if len(value) > _LONGEST_VALUE:
                    value = value[:_LONGEST_VALUE] + "\u2026"
                item = QTreeWidgetItem(section, [finding.label, value])
                item.setData(0, _FINDING_ROLE, finding)
                action = "Click to find its copies." if finding.apgcode else "Click to copy this."
                item.setToolTip(1, action)
        self.table.expandAll()

    def _clicked(self, item: QTreeWidgetItem) -> None:
        """Find the copies of a clicked object, or copy any other row's value to the clipboard."""
        if isinstance(finding := item.data(0, _FINDING_ROLE), ReportRow):
            if finding.apgcode:
                self.find_copies(finding.apgcode, finding.value)
            else:
                QGuiApplication.clipboard().setText(finding.value)
                self._tabs.current.banner.show_notice(f"Copied {finding.value:.60}", seconds=2)

    def _click_current(self) -> None:
        if item := self.table.currentItem():
            self._clicked(item)

    def _find_typed(self) -> None:
        self.find_copies(self.query.text().strip())

    def _visit_next(self) -> None:
        """Pause, and move the camera to the next match."""
        self._match_index += 1
        tab = self._tabs.current
        tab.play(False)
        tab.client.do(
            "Finding",
            partial(identifying.match_box, index=self._match_index),
            lambda box: tab.canvas.show_box(box) if box else None,
        )
