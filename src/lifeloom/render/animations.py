"""Saving a run as a GIF or an MP4. Frames are encoded one at a time, so length costs no memory."""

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
from lifeloom.render.stops import scaled_progress, stops_of, union_of_extents, visit
from lifeloom.render.subject import Subject
from lifeloom.render.trails import Colouring, Trails
from lifeloom.runtime.extras import import_extra
from lifeloom.runtime.files import PathLike, as_path, replacing

USUAL_FRAMES = 500
"""The default stride is the shortest that gives no more frames than this."""
MOST_FRAMES = 1_000_000
FASTEST_GIF, FASTEST_VIDEO = 50, 240
"""The most frames per second of a GIF and of a video. Viewers slow down a GIF that asks for more."""
_MEASURING_SHARE = (
    0.25  # The share of the progress bar for a first run that finds the region to show.
)


@dataclass(frozen=True)
class Animation:
    """A run that can be saved, and that plays in a notebook. `animate` makes one."""

    _start: Subject
    _generations: int
    _stride: int
    _fps: float
    _spec: Look
    _colouring: Colouring
    _trails: bool

    def frames(self, progress: Progress | None = None) -> Iterator[Image.Image]:
        """Return an iterator of the frames, as Pillow images.

        All frames show the same region. Unless that is given, or the world is finite, a first run finds
        the box that holds every frame.
        """
        start, spec = self._start, self._spec

        def run(done_before: float, share: float) -> Iterator[Subject]:
            offsets = stops_of(self._generations, self._stride)
            report = scaled_progress(progress, done_before, share)
            return visit(start.copy(), offsets, self._generations, report)

        box, done = start.extent, 0.0
        if not (spec.region or setting_of(start).surface.box):
            box, done = union_of_extents(run(0, _MEASURING_SHARE)), _MEASURING_SHARE
        camera = spec.camera(start, box)
        history = Trails(self._colouring, self._trails, start.generation)
        return (spec.image(world, camera, history) for world in run(done, 1 - done))

    def save(self, path: PathLike, progress: Progress | None = None) -> None:
        """Write the animation atomically, as a `.gif` or, with the `video` extra, as an `.mp4`."""
        extension = as_path(path).suffix.lower()
        if extension not in (".gif", ".mp4"):
            raise CustomLifeException(
                f"an animation is saved as .gif or .mp4, not as {str(path)!r:.200}"
            )
        with replacing(path) as file:
            if extension == ".gif":
                self._write_gif(file, progress)
            else:
                self._write_video(file, progress)

    def _write_gif(self, file: BinaryIO, progress: Progress | None = None) -> None:
        if self._fps > FASTEST_GIF:
            raise CustomLifeException(
                f"a GIF plays at most {FASTEST_GIF} frames a second; use .mp4"
            )
        for index, frame in enumerate(self.frames(progress)):
            if index == 0:
                file.writelines(
                    GifImagePlugin.getheader(frame, info={"loop": 0, "optimize": False})[0]
                )
            # A GIF counts in hundredths of a second. Rounding the running total avoids drift.
            hundredths = round(100 * (index + 1) / self._fps) - round(100 * index / self._fps)
            chunks = GifImagePlugin.getdata(frame, duration=10 * hundredths)
            file.writelines(chunks)
            chunks.clear()  # Pillow keeps the list on a class, which only the cycle collector frees.
        file.write(b";")  # This byte ends a GIF.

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
                    if index == 0:
                        codec = stream.codec_context
                        codec.width, codec.height = frame.size
                        codec.pix_fmt = "yuv420p"
                    video.mux(stream.encode(av.VideoFrame.from_image(frame)))
                video.mux(stream.encode())
        except av.FFmpegError as error:
            if isinstance(error, av.error.PyAVCallbackError) and error.__context__:
                raise error.__context__ from None  # Writing failed first, and closing only followed.
            raise CustomLifeException(f"cannot encode the video: {error}") from None

    def _repr_html_(self) -> str:
        data = io.BytesIO()
        self._write_gif(data)
        encoded = base64.b64encode(data.getvalue()).decode()
        return f'<img alt="A run of Life" src="data:image/gif;base64,{encoded}">'

    def __repr__(self) -> str:
        return f"<Animation of {self._generations:,} generations>"


def _even_sized(frames: Iterable[Image.Image]) -> Iterator[Image.Image]:
    """Yield each frame in RGB, padded to the even width and height that video players need."""
    for frame in frames:
        yield ImageOps.expand(frame, (0, 0, frame.width % 2, frame.height % 2)).convert("RGB")
