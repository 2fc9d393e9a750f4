"""The pixel font in which `Pattern.from_text` writes.

Capitals and digits are 7 cells high, and most are 4 wide. Small letters are 5 high, and descenders take 2
more rows. Each glyph is only as wide as it needs to be.

`_DRAWINGS` has the glyphs in bands. A band's first line names its characters, and the lines below draw
them side by side, from the top of the capitals downwards.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lifeloom import limits
from lifeloom.errors import CustomLifeException

_LETTER_GAP = 1
"""The dead columns after each glyph."""
_SPACE_WIDTH = 2
"""The width of the space's glyph. With the gaps on both sides, words are 4 columns apart."""
_LINE_HEIGHT = 10
"""The rows from one line to the next: 7 for capitals, 2 for descenders, and 1 that stays dead."""
_ACCENTED_LETTER = re.compile(r"LATIN (CAPITAL|SMALL) LETTER ([A-Z]) WITH (?!SMALL LETTER).*")
"""Matches Unicode's name of an accented letter. Unlike decomposition, this covers strokes, as in `ø`."""
_COMBINING_ACCENTS = re.compile(r"(?<=[^\W\d_])[\u0300-\u036f]+")
"""Matches the accents that follow a letter as characters of their own."""

_DRAWINGS = r"""
A    B    C    D    E    F    G    H    I   J    K    L    M
.##. ###. .### ###. #### #### .### #..# ### .### #..# #... #...#
#..# #..# #... #..# #... #... #... #..# .#. ...# #..# #... ##.##
#..# #..# #... #..# #... #... #... #..# .#. ...# #.#. #... #.#.#
#..# ###. #... #..# ###. ###. #.## #### .#. ...# ##.. #... #.#.#
#### #..# #... #..# #... #... #..# #..# .#. ...# #.#. #... #...#
#..# #..# #... #..# #... #... #..# #..# .#. #..# #..# #... #...#
#..# ###. .### ###. #### #... .### #..# ### .##. #..# #### #...#

N     O    P    Q     R    S    T     U    V     W     X     Y     Z
#...# .##. ###. .##.. ###. .### ##### #..# #...# #...# #...# #...# ####
##..# #..# #..# #..#. #..# #... ..#.. #..# #...# #...# #...# #...# ...#
##..# #..# #..# #..#. #..# #... ..#.. #..# #...# #...# .#.#. .#.#. ..#.
#.#.# #..# #..# #..#. ###. .##. ..#.. #..# .#.#. #.#.# ..#.. ..#.. .##.
#..## #..# ###. #..#. #.#. ...# ..#.. #..# .#.#. #.#.# .#.#. ..#.. .#..
#..## #..# #... #..#. #..# ...# ..#.. #..# .#.#. ##.## #...# ..#.. #...
#...# .##. #... .#### #..# ###. ..#.. .##. ..#.. #...# #...# ..#.. ####

a    b    c   d    e    f   g    h    i j  k    l  m
.... #... ... ...# .... .## .... #... # .# #... #. .....
.... #... ... ...# .... .#. .... #... . .. #... #. .....
###. ###. .## .### .##. ### .### ###. # .# #..# #. ####.
...# #..# #.. #..# #..# .#. #..# #..# # .# #.#. #. #.#.#
.### #..# #.. #..# #### .#. #..# #..# # .# ###. #. #.#.#
#..# #..# #.. #..# #... .#. #..# #..# # .# #..# #. #.#.#
.### ###. .## .### .### .#. .### #..# # .# #..# .# #.#.#
.... .... ... .... .... ... ...# .... . .# .... .. .....
.... .... ... .... .... ... ###. .... . #. .... .. .....

n    o    p    q    r   s    t   u    v     w     x    y    z
.... .... .... .... ... .... ... .... ..... ..... .... .... ....
.... .... .... .... ... .... .#. .... ..... ..... .... .... ....
###. .##. ###. .### #.# .### ### #..# #...# #...# #..# #..# ####
#..# #..# #..# #..# ##. #... .#. #..# #...# #.#.# #..# #..# ..#.
#..# #..# #..# #..# #.. .##. .#. #..# .#.#. #.#.# .##. #..# .#..
#..# #..# #..# #..# #.. ...# .#. #..# .#.#. #.#.# #..# #..# #...
#..# .##. ###. .### #.. ###. .## .### ..#.. .#.#. #..# .### ####
.... .... #... ...# ... .... ... .... ..... ..... .... ...# ....
.... .... #... ...# ... .... ... .... ..... ..... .... ###. ....

0    1   2    3    4    5    6    7    8    9
.##. .#. ###. ###. #... #### .##. #### .##. .##.
#..# ##. ...# ...# #..# #... #... ...# #..# #..#
#.## .#. ...# ...# #..# #... #... ...# #..# #..#
#..# .#. .##. .##. #..# ###. ###. ..#. .##. .###
##.# .#. #... ...# #### ...# #..# ..#. #..# ...#
#..# .#. #... ...# ...# ...# #..# .#.. #..# ...#
.##. ### #### ###. ...# ###. .##. .#.. .##. .##.

! "   #     $     %     &     ' (  )  *     +     ,  -   . /   : ;
# #.# ..... ..#.. ##..# .#... # .# #. ..... ..... .. ... . ..# . ..
# #.# .#.#. .#### ##..# #.#.. # #. .# #.#.# ..#.. .. ... . ..# . ..
# ... ##### #.#.. ...#. #.#.. . #. .# .###. ..#.. .. ... . .#. # .#
# ... .#.#. .###. ..#.. .#..# . #. .# #.#.# ##### .. ### . .#. . ..
# ... ##### ..#.# .#... #.#.# . #. .# ..... ..#.. .. ... . .#. . ..
. ... .#.#. ####. #..## #..#. . #. .# ..... ..#.. .. ... . #.. . ..
# ... ..... ..#.. #..## .##.# . .# #. ..... ..... .# ... # #.. # .#
. ... ..... ..... ..... ..... . .. .. ..... ..... #. ... . ... . #.

<   =    >   ?    @      [  \   ]  ^   _    `  {   | }   ~
... .... ... ###. .####. ## #.. ## .#. .... #. .## # ##. .....
..# .... #.. ...# #....# #. #.. .# #.# .... .# .#. # .#. .....
.#. #### .#. ...# #..### #. .#. .# ... .... .. .#. # .#. .#...
#.. .... ..# .##. #.#..# #. .#. .# ... .... .. #.. # ..# #.#.#
.#. #### .#. .#.. #..### #. .#. .# ... .... .. .#. # .#. ...#.
..# .... #.. .... #..... #. ..# .# ... .... .. .#. # .#. .....
... .... ... .#.. .####. ## ..# ## ... .... .. .## # ##. .....
... .... ... .... ...... .. ... .. ... #### .. ... # ... .....
"""


class _Glyph(NamedTuple):
    """The shape of a character: its width, and the `(x, y)` of its live cells."""

    width: int
    cells: list[tuple[int, int]]


def cells_of_text(text: str) -> list[tuple[int, int]]:
    """Return the `(x, y)` of the live cells that spell a text, whose first line starts at (0, 0)."""
    if not isinstance(text, str):
        raise CustomLifeException(f"from_text takes a string, not {text!r:.60}")
    limits.check(len(text), limits.TEXT_LENGTH, "characters of text", "write it in parts")
    cells: list[tuple[int, int]] = []
    for line_index, line in enumerate(text.splitlines()):
        left, top = 0, line_index * _LINE_HEIGHT
        for glyph in _glyphs_of_line(line):
            cells.extend((left + x, top + y) for x, y in glyph.cells)
            left += glyph.width + _LETTER_GAP
    return cells


def _glyphs_of_line(line: str) -> Iterator[_Glyph]:
    """Yield the glyph of each character in a line. An accented letter has its base letter's glyph."""
    glyphs = _glyphs()
    for character in _COMBINING_ACCENTS.sub("", line):
        name = unicodedata.name(character, "")
        if character in glyphs:
            yield glyphs[character]
        elif accented := _ACCENTED_LETTER.fullmatch(name):
            case, letter = accented.groups()
            yield glyphs[letter if case == "CAPITAL" else letter.lower()]
        else:
            code_and_name = f"U+{ord(character):04X} {name}".rstrip()
            raise CustomLifeException(
                f"the font has no {character!r} ({code_and_name}); it has the letters A to Z "
                "and a to z, digits, the space and ASCII punctuation"
            )


@cache
def _glyphs() -> dict[str, _Glyph]:
    """Return the glyph of each character in the font."""
    glyphs = {" ": _Glyph(_SPACE_WIDTH, [])}
    for band in _DRAWINGS.strip().split("\n\n"):
        for character, *rows in zip(*map(str.split, band.splitlines()), strict=True):
            cells = [
                (x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == "#"
            ]
            glyphs[character] = _Glyph(len(rows[0]), cells)
    return glyphs
