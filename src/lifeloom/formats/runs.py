"""Reading rows of counted cells. RLE, Life 1.05 and plaintext differ only in their alphabets."""

import re
from typing import NamedTuple

import numpy as np

from lifeloom import limits
from lifeloom.cells import Blocks
from lifeloom.cells.bitmaps import LEVEL, SIDE
from lifeloom.formats.document import Document
from lifeloom.limits import LISTED_CELLS, LIVE_RUN, SPAN
from lifeloom.native import Array, compiled, inlined, signed, unsigned

# What a character means. ROW_IF_ANY ends a row unless the line is blank.
DEAD, LIVE, DIGIT, SPACE, ROW, ROW_IF_ANY, COMMENT, STOP, BAD = range(9)
# Why a scan ended, if not at a STOP or a BAD character.
END, LONE_COUNT, ZERO_COUNT, LONG_RUN, TOO_FAR, TOO_MANY = range(9, 15)

_CAUSES = {
    LONE_COUNT: "a count must be followed by the cell that it repeats",
    ZERO_COUNT: "a count cannot start with 0 (a live cell is the letter o)",
    LONG_RUN: f"this run of live cells is past the limit of {LIVE_RUN:,}",
    TOO_FAR: "this count takes the pattern past the limit of 2^60 cells across",
    TOO_MANY: f"the pattern is past the limit of {LISTED_CELLS:,} live cells for this format",
}
_WORDS, _POPULATION = 0, 1  # places in the totals
_LONGEST_COUNT = SPAN  # one more digit wraps around int64, but then still fails an unsigned test
_ZERO, _NEWLINE = ord("0"), ord("\n")


class Alphabet(NamedTuple):
    """What each byte means, and how to tell a user."""

    meanings: Array
    hint: str


def alphabet(hint: str, meanings: dict[int, str]) -> Alphabet:
    """An alphabet from the characters of each meaning. Spaces and tabs are always skipped."""
    table = np.full(256, BAD, np.uint8)
    for meaning, characters in [(SPACE, " \t\n\f\v"), *meanings.items()]:
        table[list(characters.encode())] = meaning
    return Alphabet(table, hint)


class Rows:
    """The live cells of the stretches of a document that have been scanned."""

    def __init__(self, document: Document, letters: Alphabet) -> None:
        self._document, self._letters = document, letters
        self._characters = np.frombuffer(document.characters, np.uint8)
        self._stretches: list[tuple[int, int, int]] = []
        self._allocate(len(self._characters) + 1)

    def _allocate(self, capacity: int) -> None:
        self._words = np.empty((3, capacity), np.int64)  # takes memory only as it is filled
        self._totals = np.zeros(2, np.int64)

    def scan(self, start: int, x: int = 0, y: int = 0) -> int:
        """Read rows whose corner is `(x, y)`. Gives the offset of what stopped them, or of the end."""
        self._stretches.append((start, x, y))
        reason, offset = _scan(
            self._characters, self._letters.meanings, start, x, y, self._words, self._totals
        )
        if reason == BAD:
            cause = f"unexpected {self._document.text[offset]!r}; {self._letters.hint}"
            raise self._document.error(offset, cause)
        if reason in _CAUSES:
            raise self._document.error(offset, _CAUSES[reason])
        return offset

    def blocks(self, origin: tuple[int, int] = (0, 0)) -> Blocks:
        """All the cells read."""
        count = int(self._totals[_WORDS])
        if count > self._words.shape[1]:  # long runs were only counted; now they are known to fit
            self._allocate(count)
            stretches, self._stretches = self._stretches, []
            for stretch in stretches:
                self.scan(*stretch)
        columns, ys, words = self._words[:, :count]
        with self._document.at(0):
            return Blocks.from_words(columns, ys, words.astype(np.uint32)[:, None], origin)


def refuse_spaces_as_cells(document: Document, start: int) -> None:
    """Spaces are skipped; so refuse a picture that has no dots and seems to use spaces for them."""
    if re.compile(r"^[^#!.\n]*\.", re.MULTILINE).search(document.text, start):
        return
    rows = re.compile(r"^([ \t]*)[*OoXx]+([ \t]+[*OoXx])?", re.MULTILINE).finditer(
        document.text, start
    )
    indents = set()
    for row in rows:
        indents.add(row[1])
        if row[2] or len(indents) > 1:
            raise document.error(
                row.start(), "spaces here may or may not be dead cells; write dead cells as '.'"
            )


def check_reach(*offsets: int) -> None:
    """Refuse the corner of a stretch of rows that is too far from the first."""
    limits.check(max(map(abs, offsets)), SPAN, "cells between blocks", "use Life 1.06 or macrocell")


@inlined
def _emit(words: Array, count: int, x: int, y: int, word: int) -> int:
    if count < words.shape[1]:
        words[0, count], words[1, count], words[2, count] = x >> LEVEL, y, word
    return count + (word != 0)


@compiled
def _scan(
    characters: Array, meanings: Array, start: int, left: int, y: int, words: Array, totals: Array
) -> tuple[int, int]:
    """Append the `(column of blocks, y, bits)` of each occupied 32-cell piece of a row to `words`."""
    found, population = totals[_WORDS], totals[_POPULATION]
    x, word, count, offset, reason = left, 0, 0, start, END
    while offset < len(characters):
        character = signed(characters[offset])
        meaning = signed(meanings[character])
        if meaning <= DIGIT:
            # Arithmetic, not branches: in a soup the three kinds come in an order that cannot be foreseen.
            digit, live = -(meaning >> 1), -(meaning & 1)
            length = max(count, 1) & ~digit
            count = (10 * count + character - _ZERO) & digit
            if unsigned(count - 1 & digit) >= unsigned(_LONGEST_COUNT):
                reason = TOO_FAR if count else ZERO_COUNT
                break
            population += length & live
            place = x & SIDE - 1
            if place + length < SIDE:
                word |= ((1 << length) - 1 & live) << place
                x += length
            elif live and (length > LIVE_RUN or population > LISTED_CELLS):
                reason = LONG_RUN if length > LIVE_RUN else TOO_MANY
                break
            else:
                found = _emit(words, found, x, y, word | (2**SIDE - (1 << place) & live))
                whole = (place + length >> LEVEL) - 1 & live
                for extra in range(min(whole, words.shape[1] - found)):
                    _emit(words, found + extra, x + (extra + 1) * SIDE, y, 2**SIDE - 1)
                found += whole
                x += length
                word = (1 << (x & SIDE - 1)) - 1 & live
        elif meaning == ROW_IF_ANY and count:
            reason = LONE_COUNT
            break
        elif meaning == ROW or (meaning == ROW_IF_ANY and x != left):
            found = _emit(words, found, x, y, word)
            x, y, word, count = left, y + max(count, 1), 0, 0
        elif meaning == COMMENT:
            if x != left and meanings[_NEWLINE] == ROW:  # a comment must have its own line
                reason = BAD
                break
            while offset + 1 < len(characters) and characters[offset] != _NEWLINE:
                offset += 1
        elif meaning >= STOP:
            reason = meaning
            break
        if max(x, y) > SPAN:
            reason = TOO_FAR
            break
        offset += 1
    if reason == END and count and meanings[_NEWLINE] == ROW_IF_ANY:
        reason = LONE_COUNT
    totals[_WORDS], totals[_POPULATION] = _emit(words, found, x, y, word), population
    return reason, offset
