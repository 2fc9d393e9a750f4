"""Exporting cells, a plot, or a picture or an animation with its preview."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from importlib.util import find_spec
from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from lifeloom.api.pictures import plot
from lifeloom.app.model.disk import FileVersion
from lifeloom.app.model.exports import PREVIEWED_FRAMES, ExportSpec, find_loop
from lifeloom.app.model.wording import error_text
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import paths, saving
from lifeloom.app.views.dialogs import CountDialog, Form, show_message, spin_box
from lifeloom.app.views.icons import untinted
from lifeloom.app.views.preferences import Preferences
from lifeloom.app.views.widgets import plain_label
from lifeloom.app.views.world_tab import WorldTab
from lifeloom.cells import Box
from lifeloom.cells.tilings import Area
from lifeloom.errors import CustomLifeException
from lifeloom.formats.registry import WRITABLE
from lifeloom.model import folding
from lifeloom.render.animations import MAX_GIF_FPS, Playback, default_stride
from lifeloom.render.loops import Loop
from lifeloom.render.own_colours import theme_with
from lifeloom.render.palette import THEMES, Theme
from lifeloom.render.pictures import MAX_SIDE, PictureSpec
from lifeloom.rules.rule import Colour
from lifeloom.runtime import typed_numbers
from lifeloom.text import counted, printable

_PREVIEW_SIZE = (320, 220)
_DEFAULT_SIZE = (640, 400)
_DEFAULT_CELL_SIZE = 10
_DEFAULT_GENERATIONS = 200
_TYPING_MILLISECONDS = 200
"""The preview is made again once the fields have been left alone for this long."""
_PNG = {"PNG picture": (".png",)}
_BY_PICTURE, _BY_CELL = "Picture", "Each cell"

Preview = tuple[tuple[int, int], tuple[Image.Image, ...]]
"""The size of an export in pixels, and its first frames."""


def export_cells(tab: WorldTab) -> None:
    """Ask for a file, and write only the live cells to it, in any pattern format."""

    def write(workspace: Workspace, agreed: FileVersion | None) -> saving.FollowUp:
        workspace.export(path, file_format, cells_only=True, agreed=agreed)
        return partial(_announce_export, tab, path)

    if found := paths.ask_format(tab, "Export cells", list(WRITABLE)):
        path, file_format = found
        work = saving.confirming_overwrite(tab, write, partial(export_cells, tab))
        tab.client.do("Exporting", work, operator.call)


def export_picture(tab: WorldTab, preferences: Preferences, animated: bool) -> None:
    """Export this generation as a PNG or an SVG or, if `animated`, the coming ones as a GIF or an MP4."""
    file_types = _PNG | {"SVG drawing": (".svg",)}
    if animated:
        file_types = {"GIF": (".gif",)}
        if find_spec("av"):
            file_types["MP4 video"] = (".mp4",)

    def ask(loop: Loop | None) -> None:
        dialog = ExportDialog(tab, preferences, animated, loop)
        if dialog.ask() and (path := paths.ask_path(tab, dialog.windowTitle(), file_types)):
            _export(tab, path, partial(dialog.spec.save, path=path))

    if animated:
        tab.client.do("Looking for a period", find_loop, ask)
    else:
        ask(None)


def export_plot(tab: WorldTab) -> None:
    """Ask for a number of generations and a file, and plot the population over them."""
    if not find_spec("matplotlib"):
        text = "Plots need matplotlib. Install it with: pip install matplotlib"
        show_message(tab.window(), text, QMessageBox.Icon.Information)
        return
    dialog = CountDialog(tab.window(), "Export population plot", "&Generations", 1000)
    if dialog.ask() and (path := paths.ask_path(tab, dialog.windowTitle(), _PNG)):
        generations = dialog.value
        _export(
            tab, path, lambda workspace: plot(workspace.world, generations, path, workspace.poll)
        )


def _export(tab: WorldTab, path: Path, work: Callable[[Workspace], object]) -> None:
    tab.client.do("Exporting", work, lambda _: _announce_export(tab, path))


def _announce_export(tab: WorldTab, path: Path) -> None:
    tab.banner.show_notice(f"Exported {printable(path.name)}.", seconds=3)


class ColourButton(QPushButton):
    """A button that shows a colour, and lets the user choose another."""

    changed = Signal()

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.chosen: Colour | None = None
        """The user's colour, or None while the theme's is used."""
        self._shown = QColor()
        self.setAutoDefault(False)
        self.clicked.connect(self._ask)

    def show_colour(self, colour: Colour) -> None:
        """Show a colour as the button's icon."""
        self._shown, swatch = QColor(*colour), QPixmap(self.iconSize())
        swatch.fill(self._shown)
        self.setIcon(untinted(swatch))

    def _ask(self) -> None:
        if (colour := QColorDialog.getColor(self._shown, self)).isValid():
            self.chosen = colour.red(), colour.green(), colour.blue()
            self.changed.emit()


class ExportDialog(Form):
    """Asks for the region, size, colours and length of a picture or an animation, and previews it."""

    def __init__(
        self, tab: WorldTab, preferences: Preferences, animated: bool, loop: Loop | None
    ) -> None:
        """Make the dialog. `loop` is what repeats in the tab's world, if anything is known to."""
        super().__init__(tab.window(), "Export animation" if animated else "Export picture")
        self._client, self._setting, self._scene = tab.client, tab.setting, tab.scene
        self._appearance, self._animated, self._loop = preferences.appearance, animated, loop
        self._typing_timer, self._frame_timer = QTimer(self), QTimer(self)
        self.frames: list[QPixmap] = []
        self._job = self._frame_index = 0
        self.preview, self.length = plain_label(), plain_label()
        self.length.setFixedSize(_PREVIEW_SIZE[0], 2 * self.fontMetrics().lineSpacing())
        self.preview.setFixedSize(*_PREVIEW_SIZE)
        for label in (self.preview, self.length):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        # The preview is beside the fields, so that the dialog fits a low screen.
        self._fields, left, both = QFormLayout(), QVBoxLayout(), QHBoxLayout()
        left.addWidget(self.preview)
        left.addWidget(self.length)
        left.addStretch()
        both.addLayout(left)
        both.addLayout(self._fields, 1)
        self.rows.addRow(both)
        self._add_region_and_size(tab)
        self._add_colours(preferences.theme_name)
        if animated:
            self._add_playback()
        self._typing_timer.setSingleShot(True)
        self._typing_timer.timeout.connect(self._ask_for_preview)
        self._frame_timer.timeout.connect(self._show_next)
        self.finished.connect(lambda _: self._cancel_preview())
        self._show_what_applies()
        # Qt would otherwise squeeze the fields into two thirds of a small screen.
        self.setMinimumWidth(self.sizeHint().width())
        self._ask_for_preview()

    def _add_row(self, label: str, *widgets: QWidget) -> None:
        """Add a row of widgets side by side. The label's shortcut goes to the first."""
        row, caption = QHBoxLayout(), plain_label(label)
        caption.setBuddy(widgets[0])
        for widget in widgets:
            row.addWidget(widget)
        self._fields.addRow(caption, row)

    def _add_region_and_size(self, tab: WorldTab) -> None:
        self._regions: dict[str, Box | Area | None] = {}
        if tab.scene and (selected := tab.scene.selected):
            # Joined edges cut a selection in parts, and the picture must hold them all.
            parts = folding.covered_boxes(selected.box, tab.setting.surface)
            self._regions["The selection"] = reduce(Box.union, parts)
        self._regions |= {"The whole pattern": None, "What is in view": tab.canvas.camera.area}
        self.region, self.sizing = QComboBox(), QComboBox()
        self.region.addItems(list(self._regions))
        self.sizing.addItems([_BY_PICTURE, _BY_CELL])
        self.sides = [spin_box(1, MAX_SIDE, side) for side in _DEFAULT_SIZE]
        self.cell_size = spin_box(1, MAX_SIDE, _DEFAULT_CELL_SIZE)
        sizes = {"Width": self.sides[0], "Height": self.sides[1], "Cell size": self.cell_size}
        for name, field in sizes.items():
            field.setAccessibleName(f"{name} in pixels")
            field.setToolTip(f"{name} in pixels")
            field.valueChanged.connect(self._changed)
        self.region.currentIndexChanged.connect(self._changed)
        self.sizing.currentIndexChanged.connect(self._changed)
        self._add_row("S&how", self.region)
        self._add_row("&Pixels", self.sizing, *sizes.values())

    def _add_colours(self, theme_name: str) -> None:
        self.theme = QComboBox()
        self.theme.addItems([name.capitalize() for name in THEMES])
        self.theme.setCurrentText(theme_name.capitalize())
        self.theme.currentIndexChanged.connect(self._use_theme)
        self.background, self.cells = ColourButton("&Background"), ColourButton("C&ells")
        self.background.changed.connect(self._changed)
        self.cells.changed.connect(self._changed)
        self._add_row("&Colours", self.theme, self.background, self.cells)

    def _add_playback(self) -> None:
        self.generations, self.stride = QLineEdit(str(_DEFAULT_GENERATIONS)), QLineEdit("1")
        self.fps = spin_box(1, MAX_GIF_FPS, 20, " frames a second")
        self.loop = QCheckBox("&Loop one period, with no seam")
        self.follow = QCheckBox("F&ollow the live cells")
        if self._loop:
            self._fields.addRow("", self.loop)
        self._fields.addRow("&Generations", self.generations)
        self._add_row("&Frame every", self.stride, plain_label("generations"))
        self._fields.addRow("&Speed", self.fps)
        self._fields.addRow("", self.follow)
        self.loop.toggled.connect(self._use_loop)
        self.generations.textChanged.connect(self._end_loop)
        for changed in (self.stride.textChanged, self.fps.valueChanged, self.follow.toggled):
            changed.connect(self._changed)
        # A pattern that has yet to settle is worth watching as it is, so its loop is only offered.
        if self._loop and self._scene and self._loop.start <= self._scene.generation:
            self.loop.setChecked(True)

    def _use_theme(self) -> None:
        self.background.chosen = self.cells.chosen = None
        self._changed()

    def _use_loop(self, on: bool) -> None:
        if on and self._loop:
            self.generations.setText(str(self._loop.period))
            self.stride.setText(str(default_stride(self._loop.period, loops=True)))
        self._changed()

    def _end_loop(self, generations: str) -> None:
        """Stop looping when the user types another length than the period."""
        if self._loop and generations != str(self._loop.period):
            self.loop.setChecked(False)
        self._changed()

    def _changed(self) -> None:
        self._show_what_applies()
        self._typing_timer.start(_TYPING_MILLISECONDS)

    def _show_what_applies(self) -> None:
        """Hide the fields that the other fields make needless, and show the present colours."""
        by_cell = self.sizing.currentText() == _BY_CELL
        for field in self.sides:
            field.setHidden(by_cell)
        self.cell_size.setHidden(not by_cell)
        if self._animated:
            self._fields.setRowVisible(self.follow, not self.loop.isChecked())
        for state, button in enumerate((self.background, self.cells)):
            button.show_colour(self._theme().colour_of(state, self._setting))

    def _theme(self) -> Theme:
        """Return the chosen theme with the user's colours. A colour for cells holds at every age."""
        cells = self.cells.chosen
        chosen: dict[int | str, Colour | None] = {0: self.background.chosen, 1: cells}
        chosen |= {"young": cells, "old": cells}
        own = {key: colour for key, colour in chosen.items() if colour}
        return theme_with(self.theme.currentText().lower(), own)

    def check(self) -> None:
        """Read the fields into `spec`, which describes the picture or animation to export."""
        by_cell = self.sizing.currentText() == _BY_CELL
        picture = PictureSpec(
            None if by_cell else (self.sides[0].value(), self.sides[1].value()),
            self._regions[self.region.currentText()],
            self._theme(),
            None if self._appearance.grid else False,
            self.cell_size.value() if by_cell else None,
        )
        history = self._scene.history if self._scene else None
        self.spec = ExportSpec(picture, history, self._playback() if self._animated else None)

    def _playback(self) -> Playback:
        if not (stride := typed_numbers.parse_count(self.stride.text())):
            raise CustomLifeException("each frame must advance at least one generation")
        loop = self._loop if self.loop.isChecked() else None
        return Playback.checked(
            0 if loop else typed_numbers.parse_count(self.generations.text()),
            stride,
            self.fps.value(),
            self._appearance.colouring,
            self._appearance.trails,
            self.follow.isChecked(),
            loop,
        )

    def _cancel_preview(self) -> None:
        self._typing_timer.stop()
        self._frame_timer.stop()
        if self._job:
            self._client.cancel(self._job)
        self._job = 0

    def _ask_for_preview(self) -> None:
        """Send a job that renders a preview from the fields, in place of any earlier job."""

        def make(workspace: Workspace) -> Preview | str:
            try:
                return spec.preview(workspace, max_size)
            except CustomLifeException as error:
                return error_text(error)

        def receive(result: Preview | str) -> None:
            if job == self._job:
                self._show_preview(result)

        self._cancel_preview()
        try:
            self.check()
        except CustomLifeException as error:
            self._show_preview(error_text(error))
            return
        spec, ratio = self.spec, self.devicePixelRatioF()
        max_size = round(_PREVIEW_SIZE[0] * ratio), round(_PREVIEW_SIZE[1] * ratio)
        self.preview.setText("Making a preview\u2026")
        job = self._job = self._client.do("Previewing", make, receive)

    def _show_preview(self, result: Preview | str) -> None:
        """Show the frames of a preview in a loop, or the text of the error that prevented it."""
        self.preview.setWordWrap(isinstance(result, str))
        if isinstance(result, str):
            self.preview.setText(result)
            self.length.clear()
            return
        (width, height), frames = result
        self.frames = [_pixmap(frame, self.devicePixelRatioF()) for frame in frames]
        self._frame_index = -1
        self._show_next()
        text = f"{width:,} \u00d7 {height:,} pixels"
        if playback := self.spec.playback:
            count = playback.frame_count
            text += f"\n{counted(count, 'frame')}, {count / playback.fps:,.1f} seconds"
            if count > PREVIEWED_FRAMES:
                text += f" ({PREVIEWED_FRAMES} previewed)"
            self._frame_timer.start(round(1000 / playback.fps))
        self.length.setText(text)

    def _show_next(self) -> None:
        self._frame_index = (self._frame_index + 1) % len(self.frames)
        self.preview.setPixmap(self.frames[self._frame_index])


def _pixmap(frame: Image.Image, ratio: float) -> QPixmap:
    data = frame.tobytes()
    image = QImage(data, *frame.size, 3 * frame.width, QImage.Format.Format_RGB888)
    pixmap = QPixmap.fromImage(image)
    pixmap.setDevicePixelRatio(ratio)
    return pixmap
