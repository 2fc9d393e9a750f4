"""NumPy's `.npy`: a finite world as the `[y, x]` array of its states."""

import io
from collections.abc import Iterator
from tokenize import TokenError

import numpy as np

from lifeloom import limits
from lifeloom.errors import CustomLifeException
from lifeloom.formats.source_text import SourceText, located
from lifeloom.model.arrays import array_of, as_array, blocks_of
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import finite

_DAMAGE = ValueError, TypeError, OverflowError, EOFError, SyntaxError, TokenError
"""What NumPy raises for a bad header, which it reads as Python."""


def read(document: SourceText, start: int) -> PatternData:
    """The world of an array's size. Objects in the file are refused, and never unpickled."""
    with located(lambda: document.name):
        file = io.BytesIO(document.data)
        try:
            array = np.load(file, allow_pickle=False)
        except _DAMAGE as error:
            raise CustomLifeException(
                f"this is no whole array of numbers: {error!s:.200}"
            ) from None
        if array.ndim > 2:
            raise CustomLifeException(
                f"this is a stack of shape {array.shape}, not one world; "
                "in Python, give what np.load reads to lifeloom.evolve"
            )
        if document.data.startswith(np.lib.format.MAGIC_PREFIX, file.tell()):
            notice = "more arrays were saved after the first, and are not read"
            document.pass_over(document.name, "more arrays", notice)
        cells = as_array(array, "the array")
        setting = Setting(document.setting("").rule, finite(cells.shape[::-1]))
        return PatternData(blocks_of(cells, setting.rule, "the array"), setting)


def write(moment: PatternData) -> Iterator[bytes]:
    """What `np.asarray` gives of the world; or one dead cell, as no world is smaller."""
    box = moment.frame
    limits.check(box.area, limits.FILE_BYTES, "bytes in a file", "save it as .rle or .mc")
    cells = array_of(moment.content.blocks(), box, moment.rule)
    with io.BytesIO() as file:
        np.save(file, cells if cells.size else np.zeros((1, 1), cells.dtype))
        yield file.getvalue()
