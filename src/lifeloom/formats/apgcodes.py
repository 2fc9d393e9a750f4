"""apgcodes: Catagolue's names for objects, which also spell their cells.

The bounding box is cut into strips of five rows, joined by `z`. Each column of a strip is one of 32
digits, its top cell lowest. Runs of zeros are `w`, `x`, or `y` and a digit; final ones are dropped.
With more than two states, each of the rule's `layers` is spelt so, and they are joined by `_`.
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

_STRIP, _MOST_LAYERS = 5, 10
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_LETTERS = np.frombuffer(_DIGITS.encode(), np.uint8)
_ZERO, _W, _Y, _Z, _JOIN = b"0wyz_"
_LONGEST_GAP = 4 + len(_DIGITS) - 1
_GAPS = {"w": 2, "x": 3} | {"y" + digit: 4 + index for index, digit in enumerate(_DIGITS)}


def read(code: str, hints: Hints = NO_HINTS) -> PatternData:
    """The object that an apgcode describes. One with several states needs its rule."""
    layers = [_layer(code, text) for text in code.split("_", _MOST_LAYERS)[1:]]
    cells, setting = Blocks.stacked(layers), Setting()
    if len(layers) > 1:
        if (rule := hints.rule) is None:
            raise CustomLifeException(f"the apgcode {code:.60} has several states; give its rule")
        setting = Setting(hints.find(rule) if isinstance(rule, str) else rule)
        cells = _decoded(code, cells, setting.rule)
    count = cells.places().population
    if code.startswith("xs") and not code.startswith(f"xs{count}_"):
        raise CustomLifeException(
            f"the apgcode {code:.60} spells {count} cells; check it for a slip"
        )
    return PatternData(cells, setting, about=About(code))


def _decoded(code: str, layers: Blocks, rule: Rule) -> Blocks:
    codes = np.zeros(1 << _MOST_LAYERS, np.uint32)
    codes[list(rule.layers)] = rule.codes
    cells = layers.recoded(codes)
    if cells.places().population < layers.places().population:
        raise CustomLifeException(
            f"the apgcode {code:.60} spells a state that {rule.spelling:.100} lacks; check the rule"
        )
    return cells


def _layer(code: str, text: str) -> Blocks:
    points, x, top = [], 0, 0
    for symbol in re.findall(r"y.|.", text):
        if symbol == "y":
            raise CustomLifeException(
                f"the apgcode {code:.60} is cut short: its last y needs a count"
            )
        if "_" in symbol:
            raise CustomLifeException(f"the apgcode {code:.60} has more states than any rule")
        if symbol == "z":
            x, top = 0, top + _STRIP
        elif symbol in _GAPS:
            x += _GAPS[symbol]
        else:
            points += [(x, top + row) for row in range(_STRIP) if _DIGITS.index(symbol) >> row & 1]
            x += 1
    return Blocks.from_points(np.array(points, np.int64).reshape(-1, 2))


def read_file(document: SourceText, start: int) -> PatternData:
    """The object whose apgcode is all that a file holds."""
    return read(document.text[start:].strip(), document.hints)


class ShortestCode:
    """The part of an apgcode after its `_`: the shortest, then first, of all phases and orientations.

    The orientations are a rule's own symmetries. Any other could spell an object that behaves otherwise.
    """

    def __init__(self, width: int, height: int, rule: Rule) -> None:
        """For phases that are drawn on a rectangle of this size."""
        symmetries = rule.symmetries
        most = self.area(width + _STRIP, height + _STRIP, symmetries) // _STRIP + width + height
        self.layers = layers = max(rule.layers).bit_length()
        self._size, self._symmetries = (width, height), np.array(symmetries)
        self._length = 2 * most * layers
        self._points = np.empty((width * height * layers, 3), np.int32)
        self._columns, self._texts = np.zeros(most, np.uint8), np.empty((2, self._length), np.uint8)
        self._occupied = np.zeros(most // 64 + 1, np.int64)

    @staticmethod
    @lru_cache(maxsize=64)
    def area(width: int, height: int, symmetries: Sequence[Symmetry]) -> int:
        """The cells of the largest box around a rectangle's images. A hexagonal rule's are sheared."""
        return max(
            (abs(a) * width + abs(b) * height) * (abs(c) * width + abs(d) * height)
            for (a, b), (c, d) in symmetries
        )

    def consider(self, packed: Array) -> None:
        """Take a phase into account, as the bits of its rectangle, lowest first, layer after layer."""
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
    """Put in `texts[0]` any orientation that beats it. Gives its length."""
    count = 0
    for index in range(len(packed)):
        bits = signed(packed[index])
        while bits:
            line, points[count, 0] = divmod(8 * index + lowest_bit(bits), width)
            points[count, 2], points[count, 1] = divmod(line, height)
            bits &= bits - 1
            count += 1
    for symmetry in symmetries:
        left, top, right, bottom = 2**31, 2**31, -(2**31), -(2**31)
        for point in points[:count]:
            x, y = _image(symmetry, point)
            left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
        across, down = right - left + 1, bottom - top + 1
        words, length, index = ((down + _STRIP - 1) // _STRIP * across >> 6) + 1, -1, 0
        for layer in range(points[count - 1, 2] + 1):
            while index < count and points[index, 2] == layer:
                x, y = _image(symmetry, points[index])
                x, y = x - left, y - top
                place = y // _STRIP * across + x
                columns[place] |= 1 << y % _STRIP
                occupied[place >> 6] |= 1 << (place & 63)
                index += 1
            texts[1, length + 1] = _ZERO  # for an empty layer
            length += 1 + max(_spell(columns, occupied[:words], across, texts[1, length + 1 :]), 1)
            texts[1, length] = _JOIN
        differ = 0
        while length == shortest and differ < length - 1 and texts[0, differ] == texts[1, differ]:
            differ += 1
        if length < shortest or (length == shortest and texts[1, differ] < texts[0, differ]):
            shortest = length
            for index in range(length):
                texts[0, index] = texts[1, index]
    return shortest


@inlined
def _image(symmetry: Array, point: Array) -> tuple[int, int]:
    x, y = point[0], point[1]
    return symmetry[0, 0] * x + symmetry[0, 1] * y, symmetry[1, 0] * x + symmetry[1, 1] * y


@inlined
def _spell(columns: Array, occupied: Array, across: int, text: Array) -> int:
    """Write out strips of `across` columns, and clear them."""
    length = written = 0
    strip_end = across
    for word in range(len(occupied)):
        bits, occupied[word] = occupied[word], 0
        while bits:
            place = 64 * word + lowest_bit(bits)
            bits &= bits - 1
            while place >= strip_end:
                text[length] = _Z
                length, written, strip_end = length + 1, strip_end, strip_end + across
            while written < place:
                gap = min(place - written, _LONGEST_GAP)
                text[length] = _ZERO if gap == 1 else min(_W + gap - 2, _Y)
                text[length + 1] = _LETTERS[max(gap - 4, 0)]
                length, written = length + 1 + (gap >= 4), written + gap
            text[length], columns[place] = _LETTERS[columns[place]], 0
            length, written = length + 1, place + 1
    return length
