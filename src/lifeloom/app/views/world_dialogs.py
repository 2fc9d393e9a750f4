"""The dialogs that describe a world, and random cells for it."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QLineEdit, QWidget

from lifeloom import limits
from lifeloom.api.options import Options, setting_with, split_rule
from lifeloom.app.model.seeds import new_seed
from lifeloom.app.model.wording import size_of
from lifeloom.app.views.dialogs import Form, spinner
from lifeloom.app.views.preferences import GREY
from lifeloom.app.views.rule_picker import RulePicker
from lifeloom.app.views.widgets import button, plain_label, row
from lifeloom.cells import Box
from lifeloom.errors import CustomLifeException
from lifeloom.model.setting import Setting
from lifeloom.model.surface import SPHERE, Size, Surface
from lifeloom.runtime import typed_numbers
from lifeloom.text import format_number

Fill = tuple[float | None, int | None, int | None]
"""A density or a count, and a seed. Only an empty world has no seed."""

DEAD_EDGES, TORUS, UNBOUNDED = "Dead edges", "Torus", "Unbounded"
_SURFACES = {
    DEAD_EDGES: "P2",
    TORUS: "T2",
    UNBOUNDED: "",
    "Tube, endless across": "T0,2",
    "Tube, endless down": "T2,0",
    "Klein bottle": "K2*,2",
    "Cross-surface": "C2",
    "Sphere": "S2",
}
EMPTY, DENSITY, COUNT = "Empty", "Random, by density", "Random, an exact number"


class FillFields:
    """The rows that describe a random fill."""

    def __init__(self, rows: QFormLayout, kinds: list[str]) -> None:
        self.kind = QComboBox()
        self.density = QDoubleSpinBox()
        self.count = QLineEdit("1000")
        self.seed = QLineEdit()
        self.kind.addItems(kinds)
        self.density.setRange(0, 100)
        self.density.setValue(50)
        self.density.setSuffix(" %")
        self.seed.setPlaceholderText("A new one each time")
        for label, widget in (
            ("&Cells", self.kind),
            ("&Density", self.density),
            ("&Number", self.count),
            ("S&eed", self.seed),
        ):
            rows.addRow(label, widget)
        _keep_up(self.kind.currentTextChanged.connect, self._enable)

    def _enable(self) -> None:
        kind = self.kind.currentText()
        for widget, kinds in (
            (self.density, [DENSITY]),
            (self.count, [COUNT]),
            (self.seed, [DENSITY, COUNT]),
        ):
            widget.setEnabled(kind in kinds)

    def read(self, area: int) -> Fill:
        """The fill for an area of so many cells."""
        kind = self.kind.currentText()
        count = typed_numbers.count(self.count.text()) if kind == COUNT else 0
        if count > area:
            raise CustomLifeException(f"there is room for only {format_number(area)} cells")
        if kind == EMPTY:
            return None, 0, None
        seed = typed_numbers.count(self.seed.text()) if self.seed.text().strip() else new_seed()
        return (self.density.value() / 100, None, seed) if kind == DENSITY else (None, count, seed)


def _keep_up(connect: Callable[[Callable[..., None]], object], update: Callable[[], None]) -> None:
    connect(lambda *_: update())
    update()


class FillDialog(Form):
    """Asks how to fill a region."""

    def __init__(self, parent: QWidget, box: Box) -> None:
        super().__init__(parent, "Random fill")
        self.rows.addRow("Region", plain_label(f"{size_of(box)} cells"))
        self.fields, self._area = FillFields(self.rows, [DENSITY, COUNT]), box.area
        self.fill: Fill = None, None, None

    def check(self) -> None:
        self.fill = self.fields.read(self._area)


class WorldDialog(Form):
    """Asks for a world's edges, size, rule and aging; and for a new world, its cells."""

    def __init__(self, parent: QWidget, present: Setting, options: Options, new: bool) -> None:
        super().__init__(parent, "New world" if new else "World settings")
        self.edges = QComboBox()
        self.rule, self.chooser = QLineEdit(str(present.rule)), button("Choose\u2026", self._pick)
        self.aging = QCheckBox("Cells die of old age, which changes the rule")
        self.setting, self._rule, self._options = present, present.rule, options
        self._surfaces = {title: Surface.parse(suffix) for title, suffix in _SURFACES.items()}
        size = present.surface.size or (None, None)
        own = next(
            (title for title in _SURFACES if self._surface(title, size) == present.surface), None
        )
        if not own:
            self._surfaces[own := f"As it is ({present.surface})"] = present.surface
        self.edges.addItems(list(self._surfaces))
        self.edges.setCurrentText(own)
        self.sides = [
            spinner(1, limits.WORLD_SIDE, side or usual)
            for side, usual in zip(size, (120, 72), strict=True)
        ]
        rule = row(self.rule, self.chooser)
        rule.setFocusProxy(self.rule)
        self.chooser.setAutoDefault(False)
        # Its box does not show in a dark theme.
        self.aging.setStyleSheet(f"::indicator:unchecked {{ border: 1px solid {GREY} }}")
        self.aging.setChecked(present.max_age is not None)
        self.max_age = spinner(1, limits.MAX_AGE, present.max_age or 100)
        labels = "Ed&ges", "&Width", "&Height", "&Rule", "&Aging", "&Maximum age"
        for label, widget in zip(
            labels, (self.edges, *self.sides, rule, self.aging, self.max_age), strict=True
        ):
            self.rows.addRow(label, widget)
        self.fields = FillFields(self.rows, [EMPTY, DENSITY, COUNT]) if new else None
        self.fill: Fill = None, 0, None
        self.aging.toggled.connect(self._enable)
        if self.fields:
            self.fields.kind.currentTextChanged.connect(self._enable)
        _keep_up(self.edges.currentTextChanged.connect, self._enable)

    @property
    def area(self) -> tuple[int, int]:
        """The size of a finite world, or of the random cells in an unbounded one."""
        return self.sides[0].value(), self.sides[1].value()

    def _surface(self, title: str, size: Size) -> Surface:
        like, (width, height) = self._surfaces[title], size
        height = width if like.kind == SPHERE else height
        return like.resized((like.width and (width or 1), like.height and (height or 1)))

    def _pick(self) -> None:
        picker = RulePicker(self, Setting(self._rule, self.setting.surface), self._options)
        if picker.ask():
            self._rule = picker.setting.rule
            self.rule.setText(str(self._rule))

    def _enable(self) -> None:
        random = self.fields is not None and self.fields.kind.currentText() != EMPTY
        self.max_age.setEnabled(self.aging.isChecked())
        like = self._surfaces[self.edges.currentText()]
        for side, bounded in zip(
            self.sides, (like.width, like.height and like.kind != SPHERE), strict=True
        ):
            side.setEnabled(random or bool(bounded))

    def check(self) -> None:
        rule, suffix = split_rule(self.rule.text())
        options: Options = {
            "rules": self._options.get("rules"),
            "surface": suffix or self._surface(self.edges.currentText(), self.area),
            "rule": self._rule if isinstance(rule, str) and rule == str(self._rule) else rule,
            "max_age": self.max_age.value() if self.aging.isChecked() else None,
        }
        self.setting = setting_with(Setting(), options)
        if self.fields:
            self.fill = self.fields.read(self.area[0] * self.area[1])
