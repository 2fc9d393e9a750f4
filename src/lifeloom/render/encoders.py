"""Writing frames as a GIF or an MP4. They are encoded one at a time, so length costs no memory."""

from collections.abc import Iterable
from fractions import Fraction
from types import ModuleType
from typing import BinaryIO

from PIL import GifImagePlugin, Image, ImageOps

from lifeloom.errors import CustomLifeException


def encode_gif(frames: Iterable[Image.Image], fps: float, file: BinaryIO) -> None:
    """Write palette images as a GIF that plays for ever. All have the first one's palette."""
    for index, frame in enumerate(frames):
        if index == 0:
            file.writelines(GifImagePlugin.getheader(frame, info={"loop": 0, "optimize": False})[0])
        # A GIF counts in hundredths of a second. Rounding the running total avoids drift.
        start, end = (round(100 * each / fps) for each in (index, index + 1))
        chunks = GifImagePlugin.getdata(frame, duration=10 * (end - start))
        file.writelines(chunks)
        chunks.clear()  # Pillow keeps the list on a class, which only the cycle collector frees.
    file.write(b";")  # This byte ends a GIF.


def encode_mp4(av: ModuleType, frames: Iterable[Image.Image], fps: float, file: BinaryIO) -> None:
    """Write images as an MP4 with the module `av`. Raise `MemoryError` if the encoder lacks memory."""
    # An ordinary MP4 is finished by going back to its start, which a pipe cannot do.
    layout = {} if file.seekable() else {"movflags": "frag_keyframe+empty_moov"}
    try:
        with av.open(file, "w", format="mp4", container_options=layout) as video:
            stream = video.add_stream("h264", Fraction(fps).limit_denominator(1000), {"crf": "18"})
            for index, frame in enumerate(map(_even_sized, frames)):
                if index == 0:
                    codec = stream.codec_context
                    codec.width, codec.height = frame.size
                    codec.pix_fmt = "yuv420p"
                video.mux(stream.encode(av.VideoFrame.from_image(frame)))
            video.mux(stream.encode())
    except (av.error.MemoryError, av.error.BlockingIOError, av.error.ExternalError) as error:
        # The second is a thread with no room for its stack. x264 gives the third for any failure, and
        # as it accepts every size and rate that a picture may have, that is a failure to allocate.
        raise MemoryError from error
    except av.FFmpegError as error:
        if isinstance(error, av.error.PyAVCallbackError) and error.__context__:
            raise error.__context__ from None  # Writing failed first, and closing only followed.
        raise CustomLifeException(f"cannot encode the video: {error}") from None


def _even_sized(frame: Image.Image) -> Image.Image:
    """Return a frame in RGB, padded to the even width and height that video players need."""
    return ImageOps.expand(frame, (0, 0, frame.width % 2, frame.height % 2)).convert("RGB")
