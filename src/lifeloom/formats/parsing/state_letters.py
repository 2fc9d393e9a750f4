"""The letters that RLE and MCell use for cells with more than two states.

`.` is state 0, `A` to `X` are 1 to 24, and a prefix letter adds a multiple of 24. Each bit plane of the
cells' codes is read in a pass of its own, as two-state rows in which a letter is alive if its code has
that plane's bit.
"""

import numpy as np

from lifeloom.cells import Blocks
from lifeloom.formats.parsing import row_scanner
from lifeloom.formats.source_text import SourceText
from lifeloom.jit import Array
from lifeloom.rules import Rule

LETTERS = 24
RLE_PREFIXES, MCELL_PREFIXES = b"pqrstuvwxy", b"abcdefghij"

_FIRST_LETTER = ord("A")
_PAIR_BASE = 256
"""A prefix and its letter are scanned as one symbol, whose value is this number plus their state."""
_SYMBOL_COUNT = _PAIR_BASE + LETTERS * (len(RLE_PREFIXES) + 1) + 1
_BYTES_PER_CHARACTER = 6
"""The memory that `_join_prefixes` needs for each character: three arrays of uint16."""


def letters_of_state(state: int, prefixes: bytes = RLE_PREFIXES) -> bytes:
    """Return the one or two letters that stand for a state."""
    if state == 0:
        return b"."
    multiple, letter = divmod(state - 1, LETTERS)
    prefix = prefixes[multiple - 1 : multiple] if multiple else b""
    return prefix + bytes([_FIRST_LETTER + letter])


def read(
    source: SourceText, characters: bytes, start: int, rule: Rule, prefixes: bytes
) -> tuple[Blocks, int, tuple[int, int]]:
    """Read rows of state letters from `characters[start:]`.

    Return the cells, the offset at which reading stopped, and the (x, y) that the next cell would have.
    """
    source.require_memory(_BYTES_PER_CHARACTER * len(characters))
    symbols = _join_prefixes(characters, prefixes)
    states = np.full(_SYMBOL_COUNT, -1)
    states[list(b".b")] = 0
    states[list(b"o" + prefixes)] = 1
    states[_FIRST_LETTER : _FIRST_LETTER + LETTERS] = np.arange(1, LETTERS + 1)
    states[_PAIR_BASE:] = np.arange(_SYMBOL_COUNT - _PAIR_BASE)
    known = np.flatnonzero((states >= 0) & (states < rule.states))
    last = letters_of_state(rule.states - 1, prefixes).decode()
    hint = f"{rule.spelling:.60} has {rule.states} states, written as . and A to {last}"
    punctuation = row_scanner.make_alphabet(hint, row_scanner.RLE_PUNCTUATION)
    planes = []
    for plane in range(rule.planes):
        meanings = np.full(_SYMBOL_COUNT, row_scanner.BAD, np.uint8)
        meanings[:_PAIR_BASE] = punctuation.meanings
        meanings[known] = np.where(
            rule.codes[states[known]] >> plane & 1, row_scanner.LIVE, row_scanner.DEAD
        )
        scanner = row_scanner.RowScanner(source, row_scanner.Alphabet(meanings, hint), symbols)
        end = scanner.scan(start)
        planes.append(scanner.blocks())
    return Blocks.stacked(planes), end, scanner.next_cell


def _join_prefixes(characters: bytes, prefixes: bytes) -> Array:
    """Return the characters as uint16, with each prefix and its letter replaced by a space and one symbol."""
    symbols = np.frombuffer(characters, np.uint8).astype(np.uint16)
    # These are unsigned, so a character below the first wraps to far above the last.
    multiple, letters = symbols[:-1] - prefixes[0], symbols[1:] - _FIRST_LETTER
    pairs = np.flatnonzero((multiple < len(prefixes)) & (letters < LETTERS))
    symbols[pairs] = ord(" ")
    symbols[pairs + 1] = _PAIR_BASE + LETTERS * (multiple[pairs] + 1) + letters[pairs] + 1
    return symbols
