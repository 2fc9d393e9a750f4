"""Animations: which generations of a run are drawn, and where the camera is in each frame."""

import base64
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import repeat
from typing import BinaryIO, Self

from PIL import Image

from lifeloom import limits
from lifeloom.cells.tilings import Area, Point
from lifeloom.checks import generation_count, is_real, whole_number
from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.model.setting import setting_of
from lifeloom.render.camera import Camera
from lifeloom.render.drawable import DrawableWorld
from lifeloom.render.encoders import encode_gif, encode_mp4
from lifeloom.render.framing import occupied_area, steady_shifts, union_of
from lifeloom.render.loops import Loop
from lifeloom.render.pictures import PictureSpec, explaining_memory_errors
from lifeloom.render.pixels import paint_squares
from lifeloom.render.stepping import sample_offsets, scaled_progress, step_through
from lifeloom.render.trails import MEMORY, Colouring, FrameHistory
from lifeloom.rules.looks import tiling_of
from lifeloom.runtime.extras import import_extra
from lifeloom.runtime.files import PathLike, as_path, atomic_write

DEFAULT_FRAMES = 500
"""The default stride is the shortest that gives no more frames than this."""
_FEWEST_LOOP_FRAMES = DEFAULT_FRAMES // 4
"""A longer stride that divides a loop's period is chosen only if it gives more frames than this."""
MAX_FRAMES = 1_000_000
MIN_FPS = 0.01
MAX_GIF_FPS, MAX_VIDEO_FPS = 50, 240
"""The most frames per second of a GIF and of a video. Viewers slow down a GIF that asks for more."""
_GROWTH_MARGIN = Fraction(1, 5)
"""A loop of a gun or a puffer shows this share of its size on each side, for what it sends out."""
_MEASURING_SHARE = 0.25
"""The share of the progress bar for a first run that finds the region to show."""


def default_stride(generations: int, loops: bool = False) -> int:
    """Return the shortest stride that gives at most `DEFAULT_FRAMES` steps.

    For a loop, a longer stride is preferred if it divides the period.
    """
    least = max(-(-generations // DEFAULT_FRAMES), 1)
    if loops:
        for count in range(generations // least, _FEWEST_LOOP_FRAMES, -1):
            if generations % count == 0:
                return generations // count
    return least


@dataclass(frozen=True)
class Playback:
    """Which generations an animation shows, how fast, and how its camera and its colours change."""

    generations: int
    """The length of the run or, for a loop, the generations that are run before it."""
    stride: int
    fps: float
    colouring: Colouring
    trails: bool
    follow: bool
    loop: Loop | None

    @classmethod
    def checked(
        cls,
        generations: int,
        stride: int | None,
        fps: float,
        colouring: str,
        trails: bool,
        follow: bool,
        loop: Loop | None,
    ) -> Self:
        """Return the playback for the arguments of `animate`, or raise an error if any is invalid."""
        generations = generation_count(
            generations, "the number of generations", 0, limits.GENERATION
        )
        length = loop.period if loop else generations
        if stride is None:
            stride = default_stride(length, bool(loop))
        stride = whole_number(stride, "stride", 1)
        limits.check(length // stride, MAX_FRAMES, "frames", "use a longer stride")
        if not (is_real(fps) and MIN_FPS <= fps <= MAX_VIDEO_FPS):
            raise CustomLifeException(
                f"fps must be a number from {MIN_FPS} to {MAX_VIDEO_FPS}, not {fps!r:.60}"
            )
        if colouring not in list(Colouring):
            raise CustomLifeException(
                f"unknown colouring {colouring!r:.60}; use one of {', '.join(Colouring)}"
            )
        return cls(
            generations, stride, float(fps), Colouring(colouring), bool(trails), bool(follow), loop
        )

    @property
    def frame_count(self) -> int:
        """The number of frames."""
        if self.loop:
            return self.loop.frames(self.stride)
        return -(-self.generations // self.stride) + 1


@dataclass(frozen=True)
class Animation:
    """A run that can be saved, and that plays in a notebook. `animate` makes one."""

    _start: DrawableWorld
    _spec: PictureSpec
    _playback: Playback
    _history: FrameHistory | None = None
    """The ages and trails with which a run begins. By default every cell is newborn."""

    def frames(self, progress: Progress | None = None) -> Iterator[Image.Image]:
        """Return an iterator of the frames, as Pillow images.

        Unless the region is given, or is a finite world, a first run finds the region to show.
        """
        return self.shot(progress)[1]

    def shot(self, progress: Progress | None) -> tuple[Camera, Iterator[Image.Image]]:
        """@private Return the camera of the first frame, and an iterator of the frames."""
        measuring = scaled_progress(progress, 0, _MEASURING_SHARE)
        drawing = scaled_progress(progress, _MEASURING_SHARE, 1 - _MEASURING_SHARE)
        if loop := self._playback.loop:
            return self._loop_shot(loop, measuring, drawing)
        return self._run_shot(measuring, drawing)

    def _run_shot(
        self, measuring: Progress | None, drawing: Progress | None
    ) -> tuple[Camera, Iterator[Image.Image]]:
        """Return the camera and the frames for a given number of generations."""
        start, spec, playback = self._start, self._spec, self._playback
        setting = setting_of(start)

        def run(progress: Progress | None) -> Iterator[DrawableWorld]:
            offsets = sample_offsets(playback.generations, playback.stride)
            return step_through(start.copy(), offsets, playback.generations, progress)

        shifts: Iterable[Point] = repeat((Fraction(0), Fraction(0)))
        if playback.follow:
            areas = [_area_of(world, live_only=True) for world in run(measuring)]
            shifts = steady_shifts(areas)
            camera = spec.camera(setting, _seen_while_moving(areas, shifts), moves=True)
        elif spec.region or setting.surface.box:
            camera = spec.camera_on(start)
        else:
            camera = spec.camera(setting, union_of(map(_area_of, run(measuring))))
        first = spec.for_drawing(camera)
        history = FrameHistory(playback.colouring, playback.trails, start.generation)
        if self._history:
            history = self._history.copy_for(first.viewport)
        return camera, (
            spec.image(world, _shifted(first, shift), history)
            for world, shift in zip(run(drawing), shifts, strict=False)
        )

    def _loop_shot(
        self, loop: Loop, measuring: Progress | None, drawing: Progress | None
    ) -> tuple[Camera, Iterator[Image.Image]]:
        """Return the camera and the frames for one period, after which the first frame follows on."""
        spec, playback, world = self._spec, self._playback, self._start.copy()
        setting, moves = setting_of(world), any(loop.displacement)
        tiling, count = tiling_of(setting.rule), playback.frame_count
        # These steps are of unknown length, so they report no progress, but they can be cancelled.
        waiting = scaled_progress(measuring, 0, 0)
        lead_in = max(playback.generations, loop.start - world.generation)
        world.step(lead_in, waiting)
        offsets = loop.offsets(playback.stride, range(count))
        period = step_through(world.copy(), offsets, loop.period, measuring)
        occupied = _seen_while_moving(
            (_area_of(each, live_only=moves) for each in period),
            (loop.shift(offset, tiling) for offset in offsets),
        )
        if occupied and loop.grows:
            occupied = occupied.grown(int(_GROWTH_MARGIN * max(occupied.width, occupied.height)))
        camera = spec.camera(setting, occupied, moves)
        if spec.region:  # A region says where the pattern is now.
            camera = _shifted(camera, loop.shift(lead_in, tiling))
        # Unseen frames lead up to the loop, so that its first ages and trails follow from its last.
        unseen = MEMORY if playback.trails or playback.colouring != Colouring.STATE else 0
        periods = -(-unseen // count)
        waited = loop.run_until_steady(world, camera.box, periods, scaled_progress(drawing, 0, 0))
        offsets = loop.offsets(
            playback.stride, range(periods * count - unseen, (periods + 1) * count)
        )
        history = FrameHistory(playback.colouring, playback.trails, -1)
        first = spec.for_drawing(camera)

        def frames() -> Iterator[Image.Image]:
            worlds = step_through(world, offsets, (periods + 1) * loop.period, drawing)
            for index, (offset, later) in enumerate(zip(offsets, worlds, strict=True)):
                view = _shifted(first, loop.shift(waited + offset, tiling))
                if index < unseen:
                    history.apply(paint_squares(later, view.viewport), view.viewport, later)
                else:
                    yield spec.image(later, view, history)

        return camera, frames()

    def save(self, path: PathLike, progress: Progress | None = None) -> None:
        """Write the animation atomically, as a `.gif` or, with the `video` extra, as an `.mp4`."""
        extension = as_path(path).suffix.lower()
        if extension not in (".gif", ".mp4"):
            raise CustomLifeException(
                f"an animation is saved as .gif or .mp4, not as {str(path)!r:.200}"
            )
        write = self._write_gif if extension == ".gif" else self._write_video
        with atomic_write(path) as file:
            write(file, progress)

    def _write_gif(self, file: BinaryIO, progress: Progress | None) -> None:
        if self._playback.fps > MAX_GIF_FPS:
            raise CustomLifeException(
                f"a GIF plays at most {MAX_GIF_FPS} frames a second; use .mp4"
            )
        camera, frames = self.shot(progress)
        with explaining_memory_errors(camera):
            encode_gif(frames, self._playback.fps, file)

    def _write_video(self, file: BinaryIO, progress: Progress | None) -> None:
        av = import_extra("av", "video")
        camera, frames = self.shot(progress)
        with explaining_memory_errors(camera):
            encode_mp4(av, frames, self._playback.fps, file)

    def _repr_html_(self) -> str:
        data = io.BytesIO()
        self._write_gif(data, None)
        encoded = base64.b64encode(data.getvalue()).decode()
        return f'<img alt="A run of Life" src="data:image/gif;base64,{encoded}">'

    def __repr__(self) -> str:
        if loop := self._playback.loop:
            return f"<Animation of a loop of {loop.period:,} generations>"
        return f"<Animation of {self._playback.generations:,} generations>"


def _area_of(world: DrawableWorld, live_only: bool = False) -> Area | None:
    """Return the area of the page that a world's extent takes up, or else only its live cells."""
    box = world.bounding_box if live_only else world.extent
    return occupied_area(world, box) if box else None


def _seen_while_moving(areas: Iterable[Area | None], shifts: Iterable[Point]) -> Area | None:
    """Return the area that a camera must show at first, to hold each of the areas after its shift."""
    return union_of(area and area.moved(-x, -y) for area, (x, y) in zip(areas, shifts, strict=True))


def _shifted(camera: Camera, shift: Point) -> Camera:
    return replace(camera, x=camera.x + shift[0], y=camera.y + shift[1]) if any(shift) else camera
