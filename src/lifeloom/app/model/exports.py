"""Exports a workspace as a picture or an animation, with the settings of the export dialog."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from PIL import Image

from lifeloom.api.pictures import animate
from lifeloom.app.model.scenes import Appearance
from lifeloom.app.model.workspace import Workspace
from lifeloom.cells import Box
from lifeloom.render.animations import Animation
from lifeloom.render.pictures import PictureOptions, save_picture

PREVIEWED_FRAMES = 120
"""The most frames that the export dialog's preview shows."""


@dataclass(frozen=True)
class ExportSpec:
    """The settings for one exported picture or animation."""

    size: tuple[int, int]
    """The width and height of the image, in pixels."""
    region: Box | None
    theme: str
    appearance: Appearance
    generations: int | None = None
    """The length of an animation in generations, or None for a still picture."""
    stride: int = 1
    """The number of generations from one frame to the next."""
    fps: float = 20

    def save(self, workspace: Workspace, path: Path) -> None:
        """Write the workspace's world to `path` as a PNG, a GIF or an MP4."""
        if self.generations is None:
            save_picture(workspace.world, path, **self._style())
        else:
            self._animation(workspace).save(path, workspace.poll)

    def preview(self, workspace: Workspace, max_size: tuple[int, int]) -> tuple[Image.Image, ...]:
        """Return the first frames, scaled down to fit a (width, height) of `max_size` pixels."""
        scale = min(1, *(most / side for most, side in zip(max_size, self.size, strict=True)))
        width, height = (max(round(side * scale), 1) for side in self.size)
        frames = replace(self, size=(width, height))._animation(workspace).frames(workspace.poll)
        return tuple(frame.convert("RGB") for frame in islice(frames, PREVIEWED_FRAMES))

    def _style(self) -> PictureOptions:
        grid = None if self.appearance.grid else False
        return PictureOptions(size=self.size, region=self.region, theme=self.theme, grid=grid)

    def _animation(self, workspace: Workspace) -> Animation:
        appearance = Appearance() if self.generations is None else self.appearance
        return animate(
            workspace.world,
            self.generations or 0,
            stride=self.stride,
            fps=self.fps,
            colouring=appearance.colouring,
            trails=appearance.trails,
            **self._style(),
        )
