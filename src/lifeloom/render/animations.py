"""A run as a GIF or an MP4. Frames go to the encoder one at a time, so length costs no memory."""

import base64
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import BinaryIO

from PIL import GifImagePlugin, Image, ImageOps

from lifeloom.engines import Progress
from lifeloom.errors import CustomLifeException
from lifeloom.model.setting import setting_of
from lifeloom.render.pictures import Look
from lifeloom.render.stops import stops_of, visit
from lifeloom.render.subject import Subject
from lifeloom.render.trails import Colouring, Trails
from lifeloom.runtime.extras import import_extra
from lifeloom.runtime.files import PathLike, as_path, replacing

USUAL_FRAMES = 500
"""The default stride is the shortest that gives no more frames than this."""
MOST_FRAMES = 1_000_000
FASTEST_GIF, FASTEST_VIDEO = 50, 240
"""Frames a second. Viewers slow down a GIF that asks for more."""


@dataclass(frozen=True)
class Animation:
    """A run that can be saved, and that plays in a notebook. `animate` makes one."""

    _start: Subject
    _generations: int
    _stride: int
    _fps: float
    _look: Look
    _colouring: Colouring
    _trails: bool

    def frames(self, progress: Progress | None = None) -> Iterator[Image.Image]:
        """Each frame, as a Pillow image. All have the same camera, which holds the whole run."""
        start, look, box = self._start, self._look, self._start.extent
        scouting = 0.0 if look.region or setting_of(start).surface.box else 0.25

        def run(first: float, share: float) -> Iterator[Subject]:
            report = progress and (lambda done: progress(first + share * done))
            return visit(
                start.copy(), stops_of(self._generations, self._stride), self._generations, report
            )

        for world in run(0, scouting) if scouting else ():
            if cells := world.extent:
                box = cells.union(box or cells)
        camera = look.camera(start, box)
        glow = Trails(self._colouring, self._trails, start.generation)
        return (look.image(world, camera, glow) for world in run(scouting, 1 - scouting))

    def save(self, path: PathLike, progress: Progress | None = None) -> None:
        """Write a `.gif`, or with the `video` extra an `.mp4`, atomically."""
        kind = as_path(path).suffix.lower()
        if kind not in (".gif", ".mp4"):
            raise CustomLifeException(
                f"an animation is saved as .gif or .mp4, not as {str(path)!r:.200}"
            )
        with replacing(path) as file:
            (self._write_gif if kind == ".gif" else self._write_video)(file, progress)

    def _write_gif(self, file: BinaryIO, progress: Progress | None = None) -> None:
        if self._fps > FASTEST_GIF:
            raise CustomLifeException(
                f"a GIF plays at most {FASTEST_GIF} frames a second; use .mp4"
            )
        for index, frame in enumerate(self.frames(progress)):
            if not index:
                file.writelines(
                    GifImagePlugin.getheader(frame, info={"loop": 0, "optimize": False})[0]
                )
            hundredths = round(100 * (index + 1) / self._fps) - round(100 * index / self._fps)
            pieces = GifImagePlugin.getdata(frame, duration=10 * hundredths)
            file.writelines(pieces)
            pieces.clear()  # Pillow keeps the list on a class, which only the cycle collector frees
        file.write(b";")

    def _write_video(self, file: BinaryIO, progress: Progress | None) -> None:
        av = import_extra("av", "video")
        # An ordinary MP4 is finished by going back to its start, which a pipe cannot do.
        layout = {} if file.seekable() else {"movflags": "frag_keyframe+empty_moov"}
        try:
            with av.open(file, "w", format="mp4", container_options=layout) as video:
                stream = video.add_stream(
                    "h264", Fraction(self._fps).limit_denominator(1000), {"crf": "18"}
                )
                for index, frame in enumerate(_even_sized(self.frames(progress))):
                    if not index:
                        codec = stream.codec_context
                        codec.width, codec.height, codec.pix_fmt = *frame.size, "yuv420p"
                    video.mux(stream.encode(av.VideoFrame.from_image(frame)))
                video.mux(stream.encode())
        except av.FFmpegError as error:
            if isinstance(error, av.error.PyAVCallbackError) and error.__context__:
                raise error.__context__ from None  # the file failed, and so closing it did too
            raise CustomLifeException(f"cannot encode the video: {error}") from None

    def _repr_html_(self) -> str:
        data = io.BytesIO()
        self._write_gif(data)
        encoded = base64.b64encode(data.getvalue()).decode()
        return f'<img alt="A run of Life" src="data:image/gif;base64,{encoded}">'

    def __repr__(self) -> str:
        return f"<Animation of {self._generations:,} generations>"


def _even_sized(frames: Iterable[Image.Image]) -> Iterator[Image.Image]:
    """Video players need an even width and height."""
    for frame in frames:
        yield ImageOps.expand(frame, (0, 0, frame.width % 2, frame.height % 2)).convert("RGB")
