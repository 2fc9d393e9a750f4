"""Reading rows of counted cells. RLE, Life 1.05, plaintext and sketches differ only in their alphabets."""

import re
from typing import NamedTuple

import numpy as np

from lifeloom import limits
from lifeloom.cells import Blocks
from lifeloom.cells.bitmaps import LEVEL, SIDE
from lifeloom.formats.blocks_builder import BlocksBuilder
from lifeloom.formats.source_text import SourceText
from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.limits import LISTED_CELLS, LIVE_RUN, SPAN

# What a character means. ROW_IF_ANY ends a row unless the line is blank.
DEAD, LIVE, DIGIT, SPACE, ROW, ROW_IF_ANY, COMMENT, STOP, BAD = range(9)
# Why a scan ended, if not at a STOP or a BAD character.
END, LONE_COUNT, ZERO_COUNT, LONG_RUN, TOO_FAR, TOO_MANY, LAST_COUNT = range(9, 16)

_CAUSES = {
    LONE_COUNT: "a count must be followed by the cell that it repeats",
    LAST_COUNT: "a count must be followed by the cell that it repeats; the file may be cut short",
    ZERO_COUNT: "a count cannot start with 0 (a live cell is the letter o)",
    LONG_RUN: f"this run of live cells is past the limit of {LIVE_RUN:,}",
    TOO_FAR: "this count takes the pattern past the limit of 2^60 cells across",
    TOO_MANY: f"the pattern is past the limit of {LISTED_CELLS:,} live cells for this format",
}
RLE_SIGNS = {DIGIT: "0123456789", ROW: "$", STOP: "!", COMMENT: "#"}
_X, _Y, _COUNT, _WORDS, _POPULATION = range(5)  # places in a scan's state
_AT_ONCE = 2**16
"""Characters to scan, and words to pack into blocks. But for long runs, one makes at most one."""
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

    def __init__(
        self, document: SourceText, letters: Alphabet, symbols: Array | None = None
    ) -> None:
        """`symbols` stand for the document's characters, if those will not do as they are."""
        self._document, self._letters = document, letters
        self._characters = (
            np.frombuffer(document.characters, np.uint8) if symbols is None else symbols
        )
        self._words = np.empty((3, 2 * min(len(self._characters), _AT_ONCE) + 1), np.int64)
        self._state = np.zeros(5, np.int64)
        self._pile = BlocksBuilder(document)

    def scan(self, start: int, x: int = 0, y: int = 0) -> int:
        """Read rows whose corner is `(x, y)`. Gives the offset of what stopped them, or of the end."""
        state, end, reason = self._state, len(self._characters), END
        state[_X], state[_Y], state[_COUNT] = x, y, 0
        while reason == END and start < end:
            if state[_WORDS] >= _AT_ONCE:
                self._pack()
            before = state.copy()
            reason, offset = self._scan_between(start, min(start + _AT_ONCE, end), x)
            if state[_WORDS] > self._words.shape[1]:  # long runs, which were only counted
                if reason == END:  # so count the rest too: they may be past a limit
                    self._scan_between(offset, end, x)
                needed = int(state[_WORDS] - before[_WORDS])
                state[:] = before
                self._pack()
                self._document.require(3 * self._words.itemsize * needed)
                self._words = np.empty((3, max(needed + 1, self._words.shape[1])), np.int64)
                reason, offset = self._scan_between(start, end, x)
            start = offset
        return start

    def _scan_between(self, start: int, stop: int, left: int) -> tuple[int, int]:
        reason, offset = _scan(
            self._characters, self._letters.meanings, start, stop, left, self._words, self._state
        )
        if reason == BAD:
            first = offset - (self._characters[offset] > 255)  # such a symbol is two characters
            cause = f"unexpected {self._document.text[first : offset + 1]!r}; {self._letters.hint}"
            raise self._document.error(offset, cause)
        if reason in _CAUSES:
            raise self._document.error(
                min(offset, len(self._document.text.rstrip())), _CAUSES[reason]
            )
        return reason, offset

    def _pack(self) -> None:
        """Move the words found into the pile."""
        found, self._state[_WORDS] = self._words[:, : self._state[_WORDS]], 0
        for first in range(0, found.shape[1], 2 * _AT_ONCE):
            columns, ys, words = found[:, first : first + 2 * _AT_ONCE]
            part = Blocks.from_words(columns, ys, words.astype(np.uint32)[:, None])
            self._pile.add(part, beside=self._words.nbytes)

    @property
    def place(self) -> tuple[int, int]:
        """The x and y that the next cell would have."""
        return int(self._state[_X]), int(self._state[_Y])

    def blocks(self, origin: tuple[int, int] = (0, 0)) -> Blocks:
        """All the cells read."""
        self._pack()
        return self._pile.blocks().moved(*origin)


def refuse_spaces_as_cells(
    document: SourceText, start: int, dead: str = ".", live: str = "*OoXx"
) -> None:
    """Spaces are skipped; so refuse a picture that has no dead cells and seems to use spaces for them."""
    comments = "#!".strip(live)
    if re.compile(rf"(?m)^[^{dead}{comments}\n]*[{dead}]").search(document.text, start):
        return
    rows = re.compile(rf"(?m)^([ \t]*)[{live}]+([ \t]+[{live}])?").finditer(document.text, start)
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
    characters: Array, meanings: Array, start: int, stop: int, left: int, words: Array, state: Array
) -> tuple[int, int]:
    """Append the `(column of blocks, y, bits)` of each occupied 32-cell piece of a row to `words`."""
    x, y, count = state[_X], state[_Y], state[_COUNT]
    found, population = state[_WORDS], state[_POPULATION]
    word, offset, reason = 0, start, END
    while offset < stop:
        character = signed(characters[offset])
        meaning = signed(meanings[character])
        if meaning <= DIGIT:
            # Arithmetic, not branches: in a soup the three kinds come in an order that cannot be foreseen.
            digit, live = -(meaning >> 1), -(meaning & 1)
            length = max(count, 1) & ~digit
            count = (10 * count + character - _ZERO) & digit
            if unsigned((count - 1) & digit) >= unsigned(_LONGEST_COUNT):
                reason = TOO_FAR if count else ZERO_COUNT
                break
            population += length & live
            place = x & (SIDE - 1)
            if place + length < SIDE:
                word |= (((1 << length) - 1) & live) << place
                x += length
            elif live and (length > LIVE_RUN or population > LISTED_CELLS):
                reason = LONG_RUN if length > LIVE_RUN else TOO_MANY
                break
            else:
                found = _emit(words, found, x, y, word | ((2**SIDE - (1 << place)) & live))
                whole = (((place + length) >> LEVEL) - 1) & live
                for extra in range(min(whole, words.shape[1] - found)):
                    _emit(words, found + extra, x + (extra + 1) * SIDE, y, 2**SIDE - 1)
                found += whole
                x += length
                word = ((1 << (x & (SIDE - 1))) - 1) & live
        elif count and character == _NEWLINE and meaning != SPACE:
            reason = LONE_COUNT
            break
        elif meaning == ROW or (meaning == ROW_IF_ANY and x != left):
            found = _emit(words, found, x, y, word)
            x, y, word, count = left, y + max(count, 1), 0, 0
        elif meaning == COMMENT:
            if x != left and meanings[_NEWLINE] != SPACE:  # a comment must have its own line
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
    if offset == len(characters) and count:
        reason = LAST_COUNT
    state[_X], state[_Y], state[_COUNT] = x, y, count
    state[_WORDS], state[_POPULATION] = _emit(words, found, x, y, word), population
    return reason, offset
