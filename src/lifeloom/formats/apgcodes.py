"""apgcodes: Catagolue's names for objects, which also encode the objects' cells.

The bounding box is cut into strips of five rows, joined by `z`. Each column of a strip is one of 32
digits, whose lowest bit is the top cell.
A run of zeros is `w`, `x`, or `y` and a digit. Zeros at the end of a strip are dropped.
With more than two states, each bit of the rule's `layers` is encoded in this way, as a layer of its
own, and the layers are joined by `_`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from lifeloom.cells import Blocks
from lifeloom.cells.geometry import Symmetry
from lifeloom.errors import CustomLifeException
from lifeloom.formats.source_text import NO_HINTS, Hints, SourceText
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.jit.instructions import lowest_bit
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.model.setting import Setting
from lifeloom.rules import Rule

APGCODE = re.compile(r"x[spq][0-9]{1,20}_[0-9a-z][0-9a-z_]{0,2000000}")

_STRIP_HEIGHT = 5
_MAX_LAYERS = 10
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_LETTERS = np.frombuffer(_DIGITS.encode(), np.uint8)
_ZERO, _W, _Y, _Z, _JOIN = b"0wyz_"
_LONGEST_GAP = 4 + len(_DIGITS) - 1
_GAPS = {"w": 2, "x": 3} | {"y" + digit: 4 + index for index, digit in enumerate(_DIGITS)}
"""The number of empty columns that each abbreviation stands for."""


def read(code: str, hints: Hints = NO_HINTS) -> PatternData:
    """Return the object that an apgcode encodes. A code with several layers needs `hints.rule`."""
    layers = [_decode_layer(code, text) for text in code.split("_", _MAX_LAYERS)[1:]]
    cells, setting = Blocks.stacked(layers), Setting()
    if len(layers) > 1:
        if (rule := hints.rule) is None:
            raise CustomLifeException(f"the apgcode {code:.60} has several states; give its rule")
        setting = Setting(hints.find_rule(rule) if isinstance(rule, str) else rule)
        cells = _layers_to_codes(code, cells, setting.rule)
    count = cells.places().population
    if code.startswith("xs") and not code.startswith(f"xs{count}_"):
        raise CustomLifeException(
            f"the apgcode {code:.60} encodes {count} cells; check it for a typing mistake"
        )
    return PatternData(cells, setting, about=About(code))


def _layers_to_codes(code: str, layers: Blocks, rule: Rule) -> Blocks:
    """Convert cells whose planes are an apgcode's layers into the rule's own cell codes."""
    codes = np.zeros(1 << _MAX_LAYERS, np.uint32)
    codes[list(rule.layers)] = rule.codes
    cells = layers.recoded(codes)
    if cells.places().population < layers.places().population:
        raise CustomLifeException(
            f"the apgcode {code:.60} encodes a state that {rule.spelling:.100} lacks; check the rule"
        )
    return cells


def _decode_layer(code: str, text: str) -> Blocks:
    """Return the cells of one layer's `text`. The whole `code` is only for error messages."""
    points = []
    x = top = 0
    for symbol in re.findall(r"y.|.", text):
        if symbol == "y":
            raise CustomLifeException(
                f"the apgcode {code:.60} is cut short: its last y needs a count"
            )
        if "_" in symbol:
            raise CustomLifeException(f"the apgcode {code:.60} has more states than any rule")
        if symbol == "z":
            x, top = 0, top + _STRIP_HEIGHT
        elif symbol in _GAPS:
            x += _GAPS[symbol]
        else:
            points += [
                (x, top + row) for row in range(_STRIP_HEIGHT) if _DIGITS.index(symbol) >> row & 1
            ]
            x += 1
    return Blocks.from_points(np.array(points, np.int64).reshape(-1, 2))


def read_file(source: SourceText, start: int) -> PatternData:
    """Read a file that holds nothing but an apgcode."""
    return read(source.text[start:].strip(), source.hints)


class ShortestCode:
    """Finds the part of an object's apgcode that follows the first `_`; `str` gives the result.

    That is the shortest encoding of any phase in any orientation, and then the first in ASCII order. Only
    the rule's own symmetries are tried, as any other could give an object that behaves differently.
    """

    def __init__(self, width: int, height: int, rule: Rule) -> None:
        """Allocate the buffers for phases that are drawn on a `width` x `height` rectangle."""
        symmetries = rule.symmetries
        area = self.area(width + _STRIP_HEIGHT, height + _STRIP_HEIGHT, symmetries)
        max_columns = area // _STRIP_HEIGHT + width + height
        self.layers = layers = max(rule.layers).bit_length()
        self._size = width, height
        self._symmetries = np.array(symmetries)
        self._length = 2 * max_columns * layers
        self._points = np.empty((width * height * layers, 3), np.int32)
        self._columns = np.zeros(max_columns, np.uint8)
        self._texts = np.empty((2, self._length), np.uint8)
        self._occupied = np.zeros(max_columns // 64 + 1, np.int64)

    @staticmethod
    @lru_cache(maxsize=64)
    def area(width: int, height: int, symmetries: Sequence[Symmetry]) -> int:
        """Return the largest area of a rectangle's bounding box under any of the symmetries.

        The area can exceed `width * height`, because a hexagonal rule's symmetries shear the rectangle.
        """
        return max(
            (abs(a) * width + abs(b) * height) * (abs(c) * width + abs(d) * height)
            for (a, b), (c, d) in symmetries
        )

    def consider(self, packed: Array) -> None:
        """Encode one phase in every orientation, and keep the best encoding so far.

        `packed` is bytes with a bit for each `[layer, y, x]` of the rectangle, the lowest bit first.
        """
        self._length = _consider(
            packed,
            *self._size,
            self._symmetries,
            self._length,
            self._points,
            self._columns,
            self._occupied,
            self._texts,
        )

    def __str__(self) -> str:
        return self._texts[0, : self._length].tobytes().decode()


@compiled
def _consider(
    packed: Array,
    width: int,
    height: int,
    symmetries: Array,
    shortest: int,
    points: Array,
    columns: Array,
    occupied: Array,
    texts: Array,
) -> int:
    """Encode a phase in each orientation, keep the best encoding in `texts[0]`, and return its length.

    `shortest` is the length of the best encoding so far. The other arrays are scratch space: `points` for
    the (x, y, layer) of each live cell, `columns` for the 5 bits of each column of each strip, `occupied`
    for a bit for each nonzero column, and `texts[1]` for the encoding that is being tried.
    """
    count = 0
    for index in range(len(packed)):
        bits = signed(packed[index])
        while bits:
            line, points[count, 0] = divmod(8 * index + lowest_bit(bits), width)
            points[count, 2], points[count, 1] = divmod(line, height)
            bits &= bits - 1
            count += 1
    for symmetry in symmetries:
        min_x, min_y, max_x, max_y = 2**31, 2**31, -(2**31), -(2**31)
        for point in points[:count]:
            x, y = _transform(symmetry, point)
            min_x, min_y, max_x, max_y = min(min_x, x), min(min_y, y), max(max_x, x), max(max_y, y)
        strip_width, rows = max_x - min_x + 1, max_y - min_y + 1
        words = ((rows + _STRIP_HEIGHT - 1) // _STRIP_HEIGHT * strip_width >> 6) + 1
        length = -1  # The first layer has no `_` before it.
        index = 0
        for layer in range(points[count - 1, 2] + 1):
            while index < count and points[index, 2] == layer:
                x, y = _transform(symmetry, points[index])
                x, y = x - min_x, y - min_y
                column = y // _STRIP_HEIGHT * strip_width + x
                columns[column] |= 1 << y % _STRIP_HEIGHT
                occupied[column >> 6] |= 1 << (column & 63)
                index += 1
            texts[1, length + 1] = _ZERO  # An empty layer is written as 0.
            length += 1 + max(
                _encode_layer(columns, occupied[:words], strip_width, texts[1, length + 1 :]), 1
            )
            texts[1, length] = _JOIN
        first_difference = 0
        while (
            length == shortest
            and first_difference < length - 1
            and texts[0, first_difference] == texts[1, first_difference]
        ):
            first_difference += 1
        if length < shortest or (
            length == shortest and texts[1, first_difference] < texts[0, first_difference]
        ):
            shortest = length
            for index in range(length):
                texts[0, index] = texts[1, index]
    return shortest


@inlined
def _transform(symmetry: Array, point: Array) -> tuple[int, int]:
    """Return the (x, y) to which a 2 x 2 symmetry matrix takes a point."""
    x, y = point[0], point[1]
    return symmetry[0, 0] * x + symmetry[0, 1] * y, symmetry[1, 0] * x + symmetry[1, 1] * y


@inlined
def _encode_layer(columns: Array, occupied: Array, strip_width: int, text: Array) -> int:
    """Write one layer's strips into `text`, clear `columns` and `occupied`, and return the length."""
    length = written = 0
    strip_end = strip_width
    for word in range(len(occupied)):
        bits, occupied[word] = occupied[word], 0
        while bits:
            column = 64 * word + lowest_bit(bits)
            bits &= bits - 1
            while column >= strip_end:
                text[length] = _Z
                length += 1
                written = strip_end
                strip_end += strip_width
            while written < column:
                gap = min(column - written, _LONGEST_GAP)
                text[length] = _ZERO if gap == 1 else min(_W + gap - 2, _Y)
                text[length + 1] = _LETTERS[max(gap - 4, 0)]
                length += 1 + (gap >= 4)  # Only `y` is followed by a digit.
                written += gap
            text[length] = _LETTERS[columns[column]]
            columns[column] = 0
            length += 1
            written = column + 1
    return length
