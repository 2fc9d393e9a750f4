"""The tables that answer two questions about a row `middle` and the row `above` it.

1. Which rows below them make `middle` become a given `result`?
2. Which results can `middle` have, with any row below?

A result never has a live cell outside the width. A table of whole rows would have 2^(3 * columns)
entries, and take longer to build than many searches take. A cell depends on only three columns, so these
tables each cover a few columns, and an answer combines their entries. They take 3 MB at any width.

Bits 0 to 5 of a row choose a bit in one word of a set of rows, and its higher bits choose the word.
"""

from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array, compiled, inlined, unsigned
from lifeloom.jit.instructions import lowest_bit
from lifeloom.search.rows.problem import Problem, reflected

TABLE_BYTES = 2**22
"""The tables take no more memory than this."""
MOST_UNROLLED_WORDS = 8
"""Up to this many words, it is faster to handle every word of a set than to branch past the empty ones."""


class Tables(NamedTuple):
    """The tables of a problem, each for a few columns. The `_key` functions below give the indices."""

    low: Array
    """The bits, in any word, of the rows that give the result's columns up to 4."""
    centre: Array
    """For each word's index modulo 4, the bits of the rows that give the result's columns 5 and 6."""
    high: Array
    """The words, as a bitset, of the rows that give the result's columns from 7 on."""
    result_bits: Array
    """For each value of columns 5 and 6 in the row below, the bits of the possible results."""
    result_words: Array
    """For each value of columns 5 and 6 in the row below, the words of the possible results."""
    word_indices: tuple[int, ...]
    """The indices of the words in a set of rows. A tuple's length is a constant to the compiler."""


class _Strip(NamedTuple):
    """The rule, and the edges of the columns that the ship may use."""

    transitions: Array
    """The 512 results, indexed by three cells from each row, with the left cell as the lowest bit."""
    columns: int
    mirror_column: int
    """The column whose image lies left of column 0, or -1 if the cells there must stay dead."""


def make_tables(problem: Problem) -> Tables:
    """Return empty tables of the shape that a problem needs."""
    return Tables(
        low=np.zeros(2**17, np.uint64),
        centre=np.zeros((2**10, 4), np.uint64),
        high=np.zeros(2**17, np.uint64),
        result_bits=np.zeros((2**14, 1 if problem.words == 1 else 4), np.uint64),
        result_words=np.zeros((2**14, 4), np.uint64),
        word_indices=tuple(range(problem.words)),
    )


def fill_tables(tables: Tables, problem: Problem, columns: int) -> None:
    """Fill the tables for a problem's rule and symmetry, with live cells in the first `columns` only."""
    for table in (tables.low, tables.centre, tables.high, tables.result_bits, tables.result_words):
        table.fill(0)
    mirror_column = problem.width % 2 if problem.mirrored else -1
    strip = _Strip(reflected(problem.transitions).flatten(), columns, mirror_column)
    _fill_rows_below(strip, tables.low, tables.centre, tables.high)
    _fill_results(strip, tables.result_bits, tables.result_words)


@inlined
def rows_below(tables: Tables, above: int, middle: int, result: int) -> tuple[int, int, int]:
    """Return the set of rows below that give a result, as `(words, bits, key)`.

    For each `word` in the bitset `words`, that word of the set is `bits & tables.centre[key, word & 3]`.
    """
    words = unsigned(1)
    if len(tables.word_indices) > 1:
        words = tables.high[unsigned(_high_key(above, middle, result))]
    return words, tables.low[_low_key(above, middle, result)], _centre_key(above, middle, result)


@inlined
def add_results(tables: Tables, above: int, middle: int, sets: Array, index: int) -> None:
    """Add all the results that `middle` can have to the set of rows `sets[index]`."""
    bits_key = _result_bits_key(above, middle)
    if len(tables.word_indices) == 1:
        sets[index, 0] |= tables.result_bits[bits_key, 0]
        return
    words_key = unsigned(_result_words_key(above, middle))
    if len(tables.word_indices) > MOST_UNROLLED_WORDS:
        for overlap in range(4):
            words = tables.result_words[words_key, overlap]
            while words:
                sets[index, lowest_bit(words)] |= tables.result_bits[bits_key, overlap]
                words &= words - unsigned(1)
        return
    for word in range(len(tables.word_indices)):
        results = unsigned(0)
        for overlap in range(4):
            words = tables.result_words[words_key, overlap]
            results |= tables.result_bits[bits_key, overlap] & mask_of_bit(words, word)
        sets[index, word] |= results


@inlined
def mask_of_bit(bits: int, position: int) -> int:
    """Return a word of all ones if a bit is set, and zero otherwise, without a branch."""
    return unsigned(0) - (bits >> unsigned(position) & unsigned(1))


@inlined
def single_bit(position: int) -> int:
    """Return the word whose only set bit is at `position` modulo 64."""
    return unsigned(1) << unsigned(position & 63)


@inlined
def _low_key(above: int, middle: int, result: int) -> int:
    return (above & 63) << 11 | (middle & 63) << 5 | result & 31


@inlined
def _centre_key(above: int, middle: int, result: int) -> int:
    return (above >> 4 & 15) << 6 | (middle >> 4 & 15) << 2 | result >> 5 & 3


@inlined
def _high_key(above: int, middle: int, result: int) -> int:
    return above >> 6 << 11 | middle >> 6 << 5 | result >> 7


@inlined
def _result_bits_key(above: int, middle: int) -> int:
    return (above & 127) << 7 | middle & 127


@inlined
def _result_words_key(above: int, middle: int) -> int:
    return above >> 5 << 7 | middle >> 5


@inlined
def _step_columns(strip: _Strip, rows: tuple[int, int, int], first: int, last: int) -> int:
    """Return the middle row's columns `first` to `last` after a generation, as the bits of a row.

    Return -1 if one of those columns lies outside the strip and has a live cell.
    """
    above, middle, below = _padded(strip, rows[0]), _padded(strip, rows[1]), _padded(strip, rows[2])
    leftmost = -1 if strip.mirror_column < 0 else 0
    cells = 0
    for bit in range(max(first, leftmost) + 1, min(last, strip.columns) + 2):
        square = (above >> bit & 7) << 6 | (middle >> bit & 7) << 3 | below >> bit & 7
        cells |= strip.transitions[square] << bit
    if cells & 1 or cells >> (strip.columns + 1):
        return -1
    return cells >> 1


@inlined
def _padded(strip: _Strip, row: int) -> int:
    """Return a row with two more columns on the left, which hold its mirror image if it has one."""
    if strip.mirror_column < 0:
        return row << 2
    return row << 2 | (row >> strip.mirror_column & 1) << 1


@inlined
def _row_values(strip: _Strip, first: int, last: int) -> range:
    """Return the rows whose live cells all lie in columns `first` to `last`."""
    return range(0, 1 << min(last + 1, strip.columns), 1 << first)


@compiled
def _fill_rows_below(strip: _Strip, low: Array, centre: Array, high: Array) -> None:
    """Fill the three tables that give the rows below."""
    for above in _row_values(strip, 0, 5):
        for middle in _row_values(strip, 0, 5):
            for below in _row_values(strip, 0, 5):
                result = _step_columns(strip, (above, middle, below), -1, 4)
                if result >= 0:
                    low[_low_key(above, middle, result)] |= single_bit(below)
    for above in _row_values(strip, 4, 7):
        for middle in _row_values(strip, 4, 7):
            for below in _row_values(strip, 0, 7):
                result = _step_columns(strip, (above, middle, below), 5, 6)
                if result >= 0:
                    centre[_centre_key(above, middle, result), below >> 6] |= single_bit(below)
    for above in _row_values(strip, 6, 11):
        for middle in _row_values(strip, 6, 11):
            for below in _row_values(strip, 6, 11):
                result = _step_columns(strip, (above, middle, below), 7, 12)
                if result >= 0:
                    high[_high_key(above, middle, result)] |= single_bit(below >> 6)


@compiled
def _fill_results(strip: _Strip, result_bits: Array, result_words: Array) -> None:
    """Fill the tables of possible results. If a set of rows is one word, `result_bits` says it all."""
    is_one_word = result_bits.shape[1] == 1
    for above in _row_values(strip, 0, 6):
        for middle in _row_values(strip, 0, 6):
            for below in _row_values(strip, 0, 6):
                result = _step_columns(strip, (above, middle, below), -1, 6 if is_one_word else 5)
                overlap = 0 if is_one_word else below >> 5
                if result >= 0:
                    result_bits[_result_bits_key(above, middle), overlap] |= single_bit(result)
    for above in _row_values(strip, 5, 11):
        for middle in _row_values(strip, 5, 11):
            for below in _row_values(strip, 5, 11):
                result = _step_columns(strip, (above, middle, below), 6, 12)
                if result >= 0:
                    key = _result_words_key(above, middle)
                    result_words[key, below >> 5 & 3] |= single_bit(result >> 6)
