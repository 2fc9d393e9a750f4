"""Exporting cells, a plot, or a picture or an animation with its preview."""

from collections.abc import Callable
from functools import partial, reduce
from importlib.util import find_spec
from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QComboBox, QLineEdit

from lifeloom.api.pictures import plot
from lifeloom.app.model.disk import FileVersion
from lifeloom.app.model.exports import PREVIEWED_FRAMES, Shoot
from lifeloom.app.model.wording import counted, explained
from lifeloom.app.model.workspace import Workspace
from lifeloom.app.views import paths, saving
from lifeloom.app.views.dialogs import CountDialog, Form, spin_box
from lifeloom.app.views.preferences import Preferences
from lifeloom.app.views.widgets import plain_label
from lifeloom.app.views.world_tab import WorldTab
from lifeloom.cells import Box
from lifeloom.errors import CustomLifeException
from lifeloom.formats.registry import WRITABLE
from lifeloom.model import folding
from lifeloom.render.animations import FASTEST_GIF
from lifeloom.render.pictures import LONGEST_SIDE
from lifeloom.runtime import typed_numbers
from lifeloom.text import printable

_PREVIEW_SIZE = (400, 250)
_DEFAULT_SIZE = (640, 400)
_TYPING_MILLISECONDS = 200
"""The preview is made again once the fields have been left alone for this long."""
_PNG = {"PNG picture": (".png",)}


def export_cells(tab: WorldTab) -> None:
    """Ask for a file, and write only the live cells to it, in any pattern format."""

    def write(workspace: Workspace, agreed: FileVersion | None) -> saving.FollowUp:
        workspace.export(path, file_format, cells_only=True, agreed=agreed)
        return partial(_announce_export, tab, path)

    if found := paths.ask_format(tab, "Export cells", list(WRITABLE)):
        path, file_format = found
        work = saving.confirming_overwrite(tab, write, partial(export_cells, tab))
        tab.remote.do("Exporting", work, lambda follow_up: follow_up())


def export_picture(tab: WorldTab, preferences: Preferences, animated: bool) -> None:
    """Export this generation as a PNG or, if `animated`, the coming ones as a GIF or an MP4."""
    dialog = ExportDialog(tab, preferences, animated)
    if not dialog.ask():
        return
    file_types = _PNG
    if animated:
        file_types = {"GIF": (".gif",)}
        if find_spec("av"):
            file_types["MP4 video"] = (".mp4",)
    if path := paths.ask_path(tab, dialog.windowTitle(), file_types):
        _export(tab, path, partial(dialog.spec.save, path=path))


def can_plot() -> bool:
    """Return whether matplotlib, which draws the plots, is installed."""
    return find_spec("matplotlib") is not None


def export_plot(tab: WorldTab) -> None:
    """Ask for a number of generations and a file, and plot the population over them."""
    dialog = CountDialog(tab.window(), "Export population plot", "&Generations", 1000)
    if dialog.ask() and (path := paths.ask_path(tab, dialog.windowTitle(), _PNG)):
        generations = dialog.value
        _export(
            tab, path, lambda workspace: plot(workspace.world, generations, path, workspace.poll)
        )


def _export(tab: WorldTab, path: Path, work: Callable[[Workspace], object]) -> None:
    tab.remote.do("Exporting", work, lambda _: _announce_export(tab, path))


def _announce_export(tab: WorldTab, path: Path) -> None:
    tab.banner.show_notice(f"Exported {printable(path.name)}.", seconds=3)


class ExportDialog(Form):
    """Asks for the region, size and speed of a picture or an animation, and previews it."""

    def __init__(self, tab: WorldTab, preferences: Preferences, animated: bool) -> None:
        super().__init__(tab.window(), "Export animation" if animated else "Export picture")
        self._remote = tab.remote
        self._preferences = preferences
        self._animated = animated
        self._regions: dict[str, Box | None] = {}
        if tab.scene and (selected := tab.scene.selected):
            # Joined edges cut a selection in parts, and the picture must hold them all.
            parts = folding.boxes(selected.box, tab.setting.surface)
            self._regions["The selection"] = reduce(Box.union, parts)
        self._regions |= {"The whole pattern": None, "What is in view": tab.canvas.camera.box}
        self.region = QComboBox()
        self.generations = QLineEdit("200")
        self.stride = QLineEdit("1")
        self.region.addItems(list(self._regions))
        self.sides = [spin_box(1, LONGEST_SIDE, side, " pixels") for side in _DEFAULT_SIZE]
        self.fps = spin_box(1, FASTEST_GIF, 20, " frames a second")
        self.preview, self.length = plain_label(), plain_label()
        self.preview.setFixedHeight(_PREVIEW_SIZE[1])
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.rows.addRow(self.preview)
        self.rows.addRow("S&how", self.region)
        self.rows.addRow("&Width", self.sides[0])
        self.rows.addRow("H&eight", self.sides[1])
        if animated:
            self.rows.addRow("&Generations", self.generations)
            self.rows.addRow("Generations per &frame", self.stride)
            self.rows.addRow("&Speed", self.fps)
            self.rows.addRow("", self.length)
        self.frames: list[QPixmap] = []
        self._job = self._frame_index = 0
        self._typing_timer, self._frame_timer = QTimer(self), QTimer(self)
        self._typing_timer.setSingleShot(True)
        self._typing_timer.timeout.connect(self._ask_for_preview)
        self._frame_timer.timeout.connect(self._show_next)
        for changed in (
            self.region.currentIndexChanged,
            *(field.textChanged for field in (self.generations, self.stride)),
            *(field.valueChanged for field in (self.fps, *self.sides)),
        ):
            changed.connect(lambda _: self._typing_timer.start(_TYPING_MILLISECONDS))
        self.finished.connect(lambda _: self._cancel_preview())
        self._ask_for_preview()

    def check(self) -> None:
        """Read the fields into `spec`, which describes the picture or animation to export."""
        if not (stride := typed_numbers.count(self.stride.text())):
            raise CustomLifeException("each frame must advance at least one generation")
        self.spec = Shoot(
            (self.sides[0].value(), self.sides[1].value()),
            self._regions[self.region.currentText()],
            self._preferences.theme_name,
            self._preferences.appearance,
            typed_numbers.count(self.generations.text()) if self._animated else None,
            stride,
            self.fps.value(),
        )

    def _cancel_preview(self) -> None:
        self._typing_timer.stop()
        self._frame_timer.stop()
        if self._job:
            self._remote.cancel(self._job)
        self._job = 0

    def _ask_for_preview(self) -> None:
        """Send a job that renders a preview from the fields, in place of any earlier job."""

        def make(workspace: Workspace) -> tuple[Image.Image, ...] | str:
            try:
                return spec.preview(workspace, max_size)
            except CustomLifeException as error:
                return explained(error)

        def receive(result: tuple[Image.Image, ...] | str) -> None:
            if job == self._job:
                self._show_preview(result)

        self._cancel_preview()
        try:
            self.check()
        except CustomLifeException as error:
            self._show_preview(explained(error))
            return
        spec, ratio = self.spec, self.devicePixelRatioF()
        max_size = round(_PREVIEW_SIZE[0] * ratio), round(_PREVIEW_SIZE[1] * ratio)
        frames = -(-(spec.generations or 0) // spec.stride) + 1
        seconds = counted(max(frames // int(spec.fps), 1), "second")
        length = f"{counted(frames, 'frame')}, {seconds}"
        if frames > PREVIEWED_FRAMES:
            length += f".\nThe preview shows the first {PREVIEWED_FRAMES} frames."
        self.length.setText(length)
        self.preview.setText("Making a preview\u2026")
        job = self._job = self._remote.do("Previewing", make, receive)

    def _show_preview(self, result: tuple[Image.Image, ...] | str) -> None:
        """Show the frames of a preview in a loop, or the text of the error that prevented it."""
        self.preview.setWordWrap(isinstance(result, str))
        if isinstance(result, str):
            self.preview.setText(result)
            return
        self.frames = [_pixmap(frame, self.devicePixelRatioF()) for frame in result]
        self._frame_index = -1
        self._show_next()
        if len(result) > 1:
            self._frame_timer.start(round(1000 / self.spec.fps))

    def _show_next(self) -> None:
        self._frame_index = (self._frame_index + 1) % len(self.frames)
        self.preview.setPixmap(self.frames[self._frame_index])


def _pixmap(frame: Image.Image, ratio: float) -> QPixmap:
    data = frame.tobytes()
    image = QImage(data, *frame.size, 3 * frame.width, QImage.Format.Format_RGB888)
    pixmap = QPixmap.fromImage(image)
    pixmap.setDevicePixelRatio(ratio)
    return pixmap
