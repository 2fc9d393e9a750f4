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
from lifeloom.app.views.dialogs import CountDialog, Form, spinner
from lifeloom.app.views.document import Document
from lifeloom.app.views.preferences import Preferences
from lifeloom.app.views.widgets import plain_label
from lifeloom.cells import Box
from lifeloom.errors import CustomLifeException
from lifeloom.formats.registry import WRITABLE
from lifeloom.model import folding
from lifeloom.render.animations import FASTEST_GIF
from lifeloom.render.pictures import LONGEST_SIDE
from lifeloom.runtime import typed_numbers
from lifeloom.text import printable

_PREVIEW = (400, 250)
_USUAL_SIZE = (640, 400)
_TYPING_MILLISECONDS = 200
_PNG = {"PNG picture": (".png",)}


def export_cells(document: Document) -> None:
    """Save just the live cells, in any format."""

    def write(workspace: Workspace, agreed: FileVersion | None) -> saving.Sequel:
        workspace.export(path, chosen, cells_only=True, agreed=agreed)
        return partial(_exported, document, path)

    if found := paths.ask_format(document, "Export cells", list(WRITABLE)):
        path, chosen = found
        work = saving.careful(document, write, partial(export_cells, document))
        document.remote.do("Exporting", work, lambda sequel: sequel())


def export_picture(document: Document, preferences: Preferences, moving: bool) -> None:
    """Save a PNG; or the coming generations, as a GIF or an MP4."""
    dialog = ExportDialog(document, preferences, moving)
    videos = {"GIF": (".gif",)} | ({"MP4 video": (".mp4",)} if find_spec("av") else {})
    if dialog.ask() and (
        path := paths.ask_path(document, dialog.windowTitle(), videos if moving else _PNG)
    ):
        _export(document, path, partial(dialog.shoot.save, path=path))


def can_plot() -> bool:
    """Whether the library that draws plots is installed."""
    return find_spec("matplotlib") is not None


def export_plot(document: Document) -> None:
    """Save a plot of the coming generations' population."""
    dialog = CountDialog(document.window(), "Export population plot", "&Generations", 1000)
    if dialog.ask() and (path := paths.ask_path(document, dialog.windowTitle(), _PNG)):
        generations = dialog.value
        _export(document, path, lambda space: plot(space.world, generations, path, space.poll))


def _export(document: Document, path: Path, work: Callable[[Workspace], object]) -> None:
    document.remote.do("Exporting", work, lambda _: _exported(document, path))


def _exported(document: Document, path: Path) -> None:
    document.banner.tell(f"Exported {printable(path.name)}.", seconds=3)


class ExportDialog(Form):
    """Asks what to picture, how large and how fast; and shows that as it will be."""

    def __init__(self, document: Document, preferences: Preferences, moving: bool) -> None:
        super().__init__(document.window(), "Export animation" if moving else "Export picture")
        self._remote, self._preferences, self._moving = document.remote, preferences, moving
        self._regions: dict[str, Box | None] = {}
        if selected := document.scene and document.scene.selected:
            # Joined edges cut a selection in parts, and the picture must hold them all.
            parts = folding.boxes(selected.box, document.setting.surface)
            self._regions["The selection"] = reduce(Box.union, parts)
        self._regions |= {"The whole pattern": None, "What is in view": document.canvas.camera.box}
        self.region, self.generations, self.stride = QComboBox(), QLineEdit("200"), QLineEdit("1")
        self.region.addItems(list(self._regions))
        self.sides = [spinner(1, LONGEST_SIDE, side, " pixels") for side in _USUAL_SIZE]
        self.fps = spinner(1, FASTEST_GIF, 20, " frames a second")
        self.preview, self.length = plain_label(), plain_label()
        self.preview.setFixedHeight(_PREVIEW[1])
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.rows.addRow(self.preview)
        self.rows.addRow("S&how", self.region)
        self.rows.addRow("&Width", self.sides[0])
        self.rows.addRow("H&eight", self.sides[1])
        if moving:
            self.rows.addRow("&Generations", self.generations)
            self.rows.addRow("Generations a &frame", self.stride)
            self.rows.addRow("&Speed", self.fps)
            self.rows.addRow("", self.length)
        self.frames: list[QPixmap] = []
        self._job = self._shown = 0
        self._typing, self._ticker = QTimer(self), QTimer(self)
        self._typing.setSingleShot(True)
        self._typing.timeout.connect(self._ask_for_preview)
        self._ticker.timeout.connect(self._show_next)
        for changed in (
            self.region.currentIndexChanged,
            *(field.textChanged for field in (self.generations, self.stride)),
            *(field.valueChanged for field in (self.fps, *self.sides)),
        ):
            changed.connect(lambda _: self._typing.start(_TYPING_MILLISECONDS))
        self.finished.connect(lambda _: self._give_up_preview())
        self._ask_for_preview()

    def check(self) -> None:
        if not (stride := typed_numbers.count(self.stride.text())):
            raise CustomLifeException("a frame must be at least one generation")
        self.shoot = Shoot(
            (self.sides[0].value(), self.sides[1].value()),
            self._regions[self.region.currentText()],
            self._preferences.theme_name,
            self._preferences.appearance,
            typed_numbers.count(self.generations.text()) if self._moving else None,
            stride,
            self.fps.value(),
        )

    def _give_up_preview(self) -> None:
        self._typing.stop()
        self._ticker.stop()
        if self._job:
            self._remote.cancel(self._job)
        self._job = 0

    def _ask_for_preview(self) -> None:
        def make(workspace: Workspace) -> tuple[Image.Image, ...] | str:
            try:
                return shoot.preview(workspace, room)
            except CustomLifeException as error:
                return explained(error)

        def receive(made: tuple[Image.Image, ...] | str) -> None:
            if job == self._job:
                self._play(made)

        self._give_up_preview()
        try:
            self.check()
        except CustomLifeException as error:
            self._play(explained(error))
            return
        shoot, ratio = self.shoot, self.devicePixelRatioF()
        room = round(_PREVIEW[0] * ratio), round(_PREVIEW[1] * ratio)
        frames = -(-(shoot.generations or 0) // shoot.stride) + 1
        part = f"; the first {PREVIEWED_FRAMES} are shown" * (frames > PREVIEWED_FRAMES)
        seconds = counted(max(frames // int(shoot.fps), 1), "second")
        self.length.setText(f"{counted(frames, 'frame')}, {seconds}{part}")
        self.preview.setText("Making a preview\u2026")
        job = self._job = self._remote.do("Previewing", make, receive)

    def _play(self, made: tuple[Image.Image, ...] | str) -> None:
        self.preview.setWordWrap(isinstance(made, str))
        if isinstance(made, str):
            self.preview.setText(made)
            return
        self.frames, self._shown = [_pixmap(each, self.devicePixelRatioF()) for each in made], -1
        self._show_next()
        if len(made) > 1:
            self._ticker.start(round(1000 / self.shoot.fps))

    def _show_next(self) -> None:
        self._shown = (self._shown + 1) % len(self.frames)
        self.preview.setPixmap(self.frames[self._shown])


def _pixmap(frame: Image.Image, ratio: float) -> QPixmap:
    data = frame.tobytes()
    image = QImage(data, *frame.size, 3 * frame.width, QImage.Format.Format_RGB888)
    pixmap = QPixmap.fromImage(image)
    pixmap.setDevicePixelRatio(ratio)
    return pixmap
