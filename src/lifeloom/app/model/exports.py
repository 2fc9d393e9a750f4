"""Pictures and animations of a workspace, as the export dialog describes them."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from PIL import Image

from lifeloom.api.pictures import animate
from lifeloom.app.model.scenes import Appearance
from lifeloom.app.model.workspace import Workspace
from lifeloom.cells import Box
from lifeloom.render.animations import Animation
from lifeloom.render.pictures import Style, save_picture

PREVIEWED_FRAMES = 120


@dataclass(frozen=True)
class Shoot:
    """What to picture. A still picture has no generations."""

    size: tuple[int, int]
    region: Box | None
    theme: str
    appearance: Appearance
    generations: int | None = None
    stride: int = 1
    fps: float = 20

    def save(self, workspace: Workspace, path: Path) -> None:
        """Write a PNG, a GIF or an MP4."""
        if self.generations is None:
            save_picture(workspace.world, path, **self._style())
        else:
            self._animation(workspace).save(path, workspace.poll)

    def preview(self, workspace: Workspace, room: tuple[int, int]) -> tuple[Image.Image, ...]:
        """The first frames, made small enough for some room."""
        scale = min(1, *(most / side for most, side in zip(room, self.size, strict=True)))
        width, height = (max(round(side * scale), 1) for side in self.size)
        frames = replace(self, size=(width, height))._animation(workspace).frames(workspace.poll)
        return tuple(frame.convert("RGB") for frame in islice(frames, PREVIEWED_FRAMES))

    def _style(self) -> Style:
        grid = None if self.appearance.grid else False
        return Style(size=self.size, region=self.region, theme=self.theme, grid=grid)

    def _animation(self, workspace: Workspace) -> Animation:
        glow = Appearance() if self.generations is None else self.appearance
        return animate(
            workspace.world,
            self.generations or 0,
            stride=self.stride,
            fps=self.fps,
            colouring=glow.colouring,
            trails=glow.trails,
            **self._style(),
        )
