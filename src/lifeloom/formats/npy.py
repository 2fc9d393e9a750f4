"""NumPy's `.npy` format: a finite world as the `[y, x]` array of its states."""

import io
from collections.abc import Iterator
from tokenize import TokenError

import numpy as np

from lifeloom import limits
from lifeloom.errors import CustomLifeException
from lifeloom.formats.source_text import SourceText, errors_located
from lifeloom.model.arrays import array_of, as_array, blocks_of
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import finite

_BAD_HEADER_ERRORS = ValueError, TypeError, OverflowError, EOFError, SyntaxError, TokenError
"""The errors that NumPy raises for a damaged header, which it parses as Python."""


def read(source: SourceText, start: int) -> PatternData:
    """Read an array as a finite world of the same size. Python objects are refused, and never unpickled."""
    with errors_located(lambda: source.name):
        file = io.BytesIO(source.data)
        try:
            array = np.load(file, allow_pickle=False)
        except _BAD_HEADER_ERRORS as error:
            raise CustomLifeException(
                f"this is not a complete array of numbers: {error!s:.200}"
            ) from None
        if array.ndim > 2:
            raise CustomLifeException(
                f"this is a stack of shape {array.shape}, not one world",
                for_programs="; in Python, give what np.load reads to lifeloom.evolve",
            )
        if source.data.startswith(np.lib.format.MAGIC_PREFIX, file.tell()):
            notice = "more arrays were saved after the first, and are not read"
            source.pass_over(source.name, "more arrays", notice)
        cells = as_array(array, "the array")
        setting = Setting(source.parse_setting("").rule, finite(cells.shape[::-1]))
        return PatternData(blocks_of(cells, setting.rule, "the array"), setting)


def write(pattern: PatternData) -> Iterator[bytes]:
    """Yield the `.npy` file of `np.asarray(pattern)`.

    An empty array becomes one dead cell, the smallest world.
    """
    box = pattern.frame
    limits.check(box.area, limits.FILE_BYTES, "bytes in a file", "save it as .rle or .mc")
    cells = array_of(pattern.content.blocks(), box, pattern.rule)
    with io.BytesIO() as file:
        np.save(file, cells if cells.size else np.zeros((1, 1), cells.dtype))
        yield file.getvalue()
