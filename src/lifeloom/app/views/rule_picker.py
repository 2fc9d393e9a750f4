"""The dialog for choosing a rule: a named rule, a rule file, or a rule string such as B36/S23."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from lifeloom.api.options import Options, folders_of, setting_with
from lifeloom.app.views.dialogs import Form
from lifeloom.app.views.widgets import WrappingDelegate, plain_label
from lifeloom.model.setting import Setting
from lifeloom.rules import BaseRule, LifeLike, Lookup
from lifeloom.rules.rule import normalised_name
from lifeloom.text import counted, printable

_HINT = "B3/S23 means that a cell is born with 3 live neighbours, and survives with 2 or 3."


def with_rule(setting: Setting, text: str, options: Options) -> Setting:
    """Return `setting` with the typed rule, which may end in a surface such as `:T20,20`.

    The maximum age is kept if the new rule is Life-like, as only those rules support aging.
    """
    ageless = Setting(setting.rule, setting.surface)
    new = setting_with(ageless, {"rule": text, "rules": options.get("rules")})
    return Setting(
        new.rule, new.surface, setting.max_age if isinstance(new.rule, LifeLike) else None
    )


class RulePicker(Form):
    """Asks for a rule, in one field that both filters the list of rules and takes a rule string."""

    def __init__(self, parent: QWidget, current: Setting, options: Options) -> None:
        super().__init__(parent, "Rule")
        self.setting = current
        self._current = current
        self._options = options
        self.field = QLineEdit(str(current.rule))
        self.families = QTreeWidget()
        self.field.setPlaceholderText("Type a rule's name, or a rule such as B36/S23.")
        self.field.selectAll()
        self.families.setColumnCount(2)
        self.families.setHeaderHidden(True)
        self.families.setMinimumHeight(140)
        WrappingDelegate(self.families)
        self.families.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        files = {printable(name): "" for name in Lookup(folders_of(options)).names()}
        self._items: list[tuple[QTreeWidgetItem, list[QTreeWidgetItem]]] = []
        for title, named in (BaseRule.families() | {"Rule files": files}).items():
            family = QTreeWidgetItem(self.families, [title, counted(len(named), "rule")])
            family.setFlags(Qt.ItemFlag.ItemIsEnabled)
            rows = [
                [name, "" if rule_string == name else rule_string]
                for name, rule_string in named.items()
            ]
            self._items.append((family, [QTreeWidgetItem(family, row) for row in rows]))
        self.rows.addRow("&Rule", self.field)
        self.rows.addRow(self.families)
        self.rows.addRow(plain_label(_HINT, wrapped=True))
        self.field.textEdited.connect(self._filter)
        self.families.currentItemChanged.connect(self._copy_to_field)
        self.families.itemClicked.connect(self._clicked)
        self.families.itemDoubleClicked.connect(
            lambda item: self.accept() if item.parent() else None
        )
        self.families.setExpandsOnDoubleClick(False)
        self.resize(520, min(460, parent.screen().availableSize().height() - 60))

    def check(self) -> None:
        """Parse the field into `setting`."""
        self.setting = with_rule(self._current, self.field.text(), self._options)

    def _clicked(self, item: QTreeWidgetItem) -> None:
        self._copy_to_field(item)
        item.setExpanded(not item.isExpanded())

    def _copy_to_field(self, item: QTreeWidgetItem | None) -> None:
        """Copy the name of a rule's row into the field. The row of a family is ignored."""
        if item and item.parent():
            self.field.setText(item.text(0))

    def _filter(self, text: str) -> None:
        wanted = normalised_name(text)
        for family, items in self._items:
            for item in items:
                item.setHidden(
                    wanted not in normalised_name(family.text(0) + item.text(0) + item.text(1))
                )
            family.setHidden(all(item.isHidden() for item in items))
            family.setExpanded(bool(wanted))
