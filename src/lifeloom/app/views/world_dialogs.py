"""The dialogs for a new world, for a world's settings, and for a random fill."""

from contextlib import suppress
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QLineEdit, QWidget

from lifeloom import limits
from lifeloom.api.options import Options, setting_with, split_rule
from lifeloom.app.model.seeds import new_seed
from lifeloom.app.model.wording import size_text
from lifeloom.app.views.dialogs import Form, spin_box
from lifeloom.app.views.preferences import GREY
from lifeloom.app.views.rule_picker import RulePicker
from lifeloom.app.views.widgets import button, plain_label, row
from lifeloom.cells import Box
from lifeloom.errors import CustomLifeException
from lifeloom.model.setting import Setting
from lifeloom.model.surface import SPHERE, Size, Surface
from lifeloom.runtime import typed_numbers
from lifeloom.text import format_number

DEAD_EDGES, TORUS, UNBOUNDED = "Dead edges", "Torus", "Unbounded"
_SURFACES = {
    UNBOUNDED: "",
    DEAD_EDGES: "P2",
    TORUS: "T2",
    "Tube, unbounded left and right": "T0,2",
    "Tube, unbounded up and down": "T2,0",
    "Klein bottle": "K2*,2",
    "Cross-surface": "C2",
    "Sphere": "S2",
}
EMPTY, DENSITY, COUNT = "Blank sheet", "Random, by density", "Random, an exact number"


class Fill(NamedTuple):
    """A random fill, by `density` or else by a number of `cells`. With no seed, it is a blank sheet."""

    density: float | None = None
    cells: int | None = 0
    seed: int | None = None


class FillFields:
    """The rows of a form that ask for a random fill's density or number of cells, and its seed."""

    def __init__(self, rows: QFormLayout, methods: list[str]) -> None:
        self._rows = rows
        self.method = QComboBox()
        self.density = QDoubleSpinBox()
        self.count = QLineEdit("1000")
        self.seed = QLineEdit()
        self.method.addItems(methods)
        self.density.setRange(0, 100)
        self.density.setValue(50)
        self.density.setSuffix(" %")
        self.seed.setPlaceholderText("Leave empty for a new seed")
        for label, widget in (
            ("&Cells", self.method),
            ("&Density", self.density),
            ("&Number", self.count),
            ("S&eed", self.seed),
        ):
            rows.addRow(label, widget)
        self.method.currentTextChanged.connect(self._show_fields)
        self._show_fields()

    def _show_fields(self) -> None:
        method = self.method.currentText()
        self._rows.setRowVisible(self.density, method == DENSITY)
        self._rows.setRowVisible(self.count, method == COUNT)
        self._rows.setRowVisible(self.seed, method != EMPTY)

    def read(self, area: int) -> Fill:
        """Return the fill that the fields describe, for a region of `area` cells."""
        method = self.method.currentText()
        count = typed_numbers.parse_count(self.count.text()) if method == COUNT else 0
        if count > area:
            raise CustomLifeException(f"there is room for only {format_number(area)} cells")
        if method == EMPTY:
            return Fill()
        seed = (
            typed_numbers.parse_count(self.seed.text()) if self.seed.text().strip() else new_seed()
        )
        if method == DENSITY:
            return Fill(self.density.value() / 100, None, seed)
        return Fill(None, count, seed)


class FillDialog(Form):
    """Asks how to fill a region with random cells."""

    def __init__(self, parent: QWidget, box: Box) -> None:
        super().__init__(parent, "Random fill")
        self.rows.addRow("Region", plain_label(f"{size_text(box)} cells"))
        self.fields = FillFields(self.rows, [DENSITY, COUNT])
        self._area = box.area
        self.fill = Fill()

    def check(self) -> None:
        """Read the fields into `fill`."""
        self.fill = self.fields.read(self._area)


class WorldDialog(Form):
    """Asks for a world's edges, size, rule and aging and, if the world is `new`, for its cells.

    A new world starts as an unbounded blank sheet, and takes only its rule from the `current` world.
    """

    def __init__(self, parent: QWidget, current: Setting, options: Options, new: bool) -> None:
        super().__init__(parent, "New world" if new else "World settings")
        if new:
            with suppress(CustomLifeException):  # Some B0 rules need a finite world.
                current = Setting(current.rule)
        self.fields = FillFields(self.rows, [EMPTY, DENSITY, COUNT]) if new else None
        self.edges = QComboBox()
        self.rule = QLineEdit(str(current.rule))
        self.choose_rule_button = button("Choose\u2026", self._pick_rule)
        self.aging = QCheckBox("Cells die of old age")
        self.setting = current
        self._rule = current.rule
        self._options = options
        self._surfaces = {title: Surface.parse(suffix) for title, suffix in _SURFACES.items()}
        size = current.surface.size or (None, None)
        current_title = next(
            (title for title in _SURFACES if self._surface(title, size) == current.surface), None
        )
        if not current_title:
            current_title = f"Unchanged ({current.surface})"
            self._surfaces[current_title] = current.surface
        self.edges.addItems(list(self._surfaces))
        self.edges.setCurrentText(current_title)
        self.sides = [
            spin_box(1, limits.WORLD_SIDE, side or default)
            for side, default in zip(size, (120, 72), strict=True)
        ]
        rule = row(self.rule, self.choose_rule_button)
        rule.setFocusProxy(self.rule)
        self.choose_rule_button.setAutoDefault(False)
        # Without a border, the empty check box does not show in a dark theme.
        self.aging.setStyleSheet(f"::indicator:unchecked {{ border: 1px solid {GREY} }}")
        self.aging.setChecked(current.max_age is not None)
        self.max_age = spin_box(1, limits.MAX_AGE, current.max_age or 100)
        labels = "Ed&ges", "&Width", "&Height", "&Rule", "&Aging", "&Maximum age"
        for label, widget in zip(
            labels, (self.edges, *self.sides, rule, self.aging, self.max_age), strict=True
        ):
            self.rows.addRow(label, widget)
        self.fill = Fill()
        self.aging.toggled.connect(self._show_fields)
        if self.fields:
            self.fields.method.currentTextChanged.connect(self._show_fields)
        self.edges.currentTextChanged.connect(self._show_fields)
        self._show_fields()

    @property
    def area(self) -> tuple[int, int]:
        """The size of a finite world, or of the random cells in an unbounded one."""
        return self.sides[0].value(), self.sides[1].value()

    def _surface(self, title: str, size: Size) -> Surface:
        """Return the surface with this title, resized along each axis that is bounded."""
        template = self._surfaces[title]
        width, height = size
        if template.kind == SPHERE:
            height = width
        return template.resized(
            (
                (width or 1) if template.width else template.width,
                (height or 1) if template.height else template.height,
            )
        )

    def _pick_rule(self) -> None:
        picker = RulePicker(self, Setting(self._rule, self.setting.surface), self._options)
        if picker.ask():
            self._rule = picker.setting.rule
            self.rule.setText(str(self._rule))

    def _show_fields(self) -> None:
        """Show only the fields that apply to the chosen edges, aging and fill."""
        random = self.fields is not None and self.fields.method.currentText() != EMPTY
        self.rows.setRowVisible(self.max_age, self.aging.isChecked())
        template = self._surfaces[self.edges.currentText()]
        width, height = self.sides
        self.rows.setRowVisible(width, random or bool(template.width))
        self.rows.setRowVisible(
            height, random or (bool(template.height) and template.kind != SPHERE)
        )

    def check(self) -> None:
        """Read the fields into `setting` and, for a new world, `fill`."""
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
