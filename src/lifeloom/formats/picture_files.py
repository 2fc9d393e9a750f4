"""Decoding a picture's file with Pillow. `picture` turns the pixels into cells."""

import io
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageOps
from PIL.BmpImagePlugin import BmpImageFile
from PIL.GifImagePlugin import GifImageFile
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.PpmImagePlugin import PpmImageFile

from lifeloom import limits
from lifeloom.errors import CustomLifeException
from lifeloom.formats.picture_signatures import picture_type
from lifeloom.formats.source_text import SourceText
from lifeloom.text import printable

_DECODERS: dict[str, Callable[[io.BytesIO], ImageFile]] = {
    "PNG": PngImageFile,
    "GIF": GifImageFile,
    "BMP": BmpImageFile,
    "JPEG": JpegImageFile,
    "PBM": PpmImageFile,
}
"""Pillow's class for each type of picture. `Image.open` would hide the cause of a damaged header."""
_DAMAGE_ERRORS = (
    OSError,
    SyntaxError,
    ValueError,
    EOFError,
    LookupError,
    TypeError,
    struct.error,
    zlib.error,
    Image.DecompressionBombError,
)
"""The errors that Pillow raises for a damaged file."""
_BYTES_PER_PIXEL = 24
"""The memory that is allowed for all the copies of a pixel that reading makes."""


def decode(source: SourceText) -> Image.Image:
    """Return a picture as an upright RGBA image. Refuse a large or animated picture before decoding it."""
    file_type = picture_type(source.data)
    assert file_type
    decoder = _DECODERS[file_type]
    with _explaining_damage(file_type):
        image = decoder(io.BytesIO(source.data))
        pixels = image.width * image.height
        limits.check(pixels, limits.PICTURE_PIXELS, "pixels", "shrink or crop the picture")
        source.require_memory(_BYTES_PER_PIXEL * pixels)
        if isinstance(image, GifImageFile | PngImageFile) and image.is_animated:
            raise CustomLifeException(
                f"this {file_type} is an animation; save the frame that you want as a picture"
            )
        if isinstance(image, PpmImageFile) and image.mode == "1":
            _refuse_extra_pixels(image, source.data)
        # Decoding alone would not check a PNG's checksums, and verifying uses an image up.
        decoder(io.BytesIO(source.data)).verify()
        ImageOps.exif_transpose(image, in_place=True)
        return _as_rgba(image)


def _refuse_extra_pixels(image: PpmImageFile, data: bytes) -> None:
    """Refuse a PBM file that goes on after its last pixel, which Pillow would ignore."""
    _, _, offset, _ = image.tile[0]
    if data.startswith(b"P1"):
        extra = re.sub(rb"#.*|\s", b"", data[offset:])[image.width * image.height :]
    else:
        bytes_per_row = (image.width + 7) // 8
        extra = data[offset + bytes_per_row * image.height :].strip()
    if extra:
        raise CustomLifeException(
            f"this PBM picture has more than the {image.width} x {image.height} pixels in its header"
        )


def _as_rgba(image: Image.Image) -> Image.Image:
    """Return an image in 8-bit red, green, blue and alpha."""
    if not image.mode.startswith("I"):
        return image.convert("RGBA")
    # Pillow would clip 16-bit grey to 255, and not scale it.
    levels = np.asarray(image)
    grey = (levels >> 8).astype(np.uint8)
    alpha = np.full_like(grey, 255)
    if "transparency" in image.info:
        alpha[levels == image.info["transparency"]] = 0
    return Image.fromarray(np.dstack([grey, grey, grey, alpha]))


@contextmanager
def _explaining_damage(file_type: str) -> Iterator[None]:
    """Turn the errors that a damaged picture raises in the block into a message for the user."""
    try:
        yield
    except _DAMAGE_ERRORS as error:
        raise CustomLifeException(
            f"this {file_type} picture is damaged or cut short ({printable(str(error)):.200})"
        ) from None
