"""Rows of many states, as RLE and MCell letter them: `.` is 0, `A` to `X` are 1 to 24, and a prefix adds 24s.

Each plane of the codes is read in a pass of its own, as two-state rows in which the letters that have
that plane's bit are alive.
"""

import numpy as np

from lifeloom.cells import Blocks
from lifeloom.formats import runs
from lifeloom.formats.source_text import SourceText
from lifeloom.jit import Array
from lifeloom.rules import Rule

LETTERS = 24
RLE_PREFIXES, MCELL_PREFIXES = b"pqrstuvwxy", b"abcdefghij"

_FIRST_LETTER = ord("A")
_PAIR = 256  # a prefix and its letter become one symbol: this, plus their state
_SYMBOLS = _PAIR + LETTERS * 11 + 1


def of_state(state: int, prefixes: bytes = RLE_PREFIXES) -> bytes:
    """The one or two letters of a state."""
    rounds, letter = divmod(state - 1, LETTERS)
    return (
        prefixes[max(rounds - 1, 0) : rounds] + bytes([_FIRST_LETTER + letter]) if state else b"."
    )


def read(
    document: SourceText, characters: bytes, start: int, rule: Rule, prefixes: bytes
) -> tuple[Blocks, int, tuple[int, int]]:
    """The cells from an offset on, the offset of what stopped them, and where the next would be."""
    document.require(6 * len(characters))
    symbols, states = _symbols(characters, prefixes), np.full(_SYMBOLS, -1)
    states[list(b".b")], states[list(b"o" + prefixes)] = 0, 1
    states[_FIRST_LETTER : _FIRST_LETTER + LETTERS] = np.arange(1, LETTERS + 1)
    states[_PAIR:] = np.arange(_SYMBOLS - _PAIR)
    known = np.flatnonzero((states >= 0) & (states < rule.states))
    last = of_state(rule.states - 1, prefixes).decode()
    hint = f"{rule.spelling:.60} has {rule.states} states, written as . and A to {last}"
    parts = []
    for plane in range(rule.planes):
        meanings = np.full(_SYMBOLS, runs.BAD, np.uint8)
        meanings[:_PAIR] = runs.alphabet(hint, runs.RLE_SIGNS).meanings
        meanings[known] = np.where(rule.codes[states[known]] >> plane & 1, runs.LIVE, runs.DEAD)
        rows = runs.Rows(document, runs.Alphabet(meanings, hint), symbols)
        end = rows.scan(start)
        parts.append(rows.blocks())
    return Blocks.stacked(parts), end, rows.place


def _symbols(characters: bytes, prefixes: bytes) -> Array:
    symbols = np.frombuffer(characters, np.uint8).astype(np.uint16)
    # These are unsigned, so a character below the first wraps to far above the last.
    rounds, letters = symbols[:-1] - prefixes[0], symbols[1:] - _FIRST_LETTER
    pairs = np.flatnonzero((rounds < len(prefixes)) & (letters < LETTERS))
    symbols[pairs] = ord(" ")
    symbols[pairs + 1] = _PAIR + LETTERS * (rounds[pairs] + 1) + letters[pairs] + 1
    return symbols
