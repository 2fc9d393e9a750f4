"""The look-ahead, which rejects a row that leaves no choice for later rows.

A new row is what some earlier row becomes. That narrows the choice of the row below the earlier one,
which lies nearly a period ahead in the sequence. So each level of the stack holds a list of *candidates*
for that later row, and the search takes its rows from these lists when it gets there.

A candidate must itself have a predecessor. The predecessor's middle row is one of the candidates of the
level a generation earlier, and its bottom row is free. This links the lists into a chain, back through
the generations, and a candidate without a link is dropped. Each candidate also carries two summaries of
its links, which make the chain stronger:

- `allowed_below` is the set of rows below the candidate that its predecessors can give. The next link
  must take its bottom row from that set.
- `ancestry` has a field of bits for each list along the chain, which tells the candidates there that
  this one is linked to. Once the search has chosen from the oldest list, other ancestries do not count.

Both summaries may hold too much, but never too little, so the look-ahead loses no ship. Together they
leave a third of the paths that a look-ahead of three generations leaves.
"""

from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array, inlined, signed, unsigned
from lifeloom.jit.instructions import lowest_bit
from lifeloom.search.rows.problem import Problem
from lifeloom.search.rows.tables import (
    MOST_UNROLLED_WORDS,
    Tables,
    add_results,
    mask_of_bit,
    rows_below,
)

ALL_BITS = unsigned(2**64 - 1)

MOST_LINKED_CANDIDATES = 64
"""A longer list of candidates is taken to allow everything, since it costs much and rejects little."""
MOST_LINKS = 64
"""A candidate with more predecessors than this is taken to allow every row below it."""


class Layout(NamedTuple):
    """How the levels of a stack are related. Each array has an item for each level."""

    period: int
    state_rows: int
    first_listed: int
    """The first level that has candidates. The rows before it are only read."""
    first_free: int
    """The first level that the search chooses. The rows before it end a path of the queue."""
    earlier: Array
    """The level of the same row, one generation earlier."""
    source: Array
    """The level whose candidates are for this level. It is 0, which lists every row, if none is before it."""
    last_chosen: Array
    """The newest level whose row has been chosen from a list along this level's chain."""
    ancestry_shift: Array
    """The position of that list's field, in the ancestries of the level `earlier`."""
    field_width: int
    """The number of bits in a field of an ancestry."""
    field_bits: Array
    """For each position in a list, the bit that stands for it in a field. Long lists share bits."""


class Stack(NamedTuple):
    """One thread's path and its look-ahead. The first arrays have an item for each level."""

    rows: Array
    chosen_bit: Array
    """The field bit of the candidate that the row was, or all bits if that is not known."""
    next_choice: Array
    """The index of the candidate to try next for this level's row."""
    empty_run: Array
    """The number of empty rows that end at this level."""
    reachable: Array
    """The set of rows that the candidates of the level `earlier` can become."""
    any_ancestry: Array
    """The union of the ancestries of the level `earlier`."""
    list_start: Array
    """The index of the level's first candidate. The remaining arrays have an item for each candidate."""
    candidates: Array
    allowed_below: Array
    ancestry: Array


def history_rows(problem: Problem) -> tuple[int, int]:
    """Return a layout's `first_listed` and `first_free`."""
    furthest = int(problem.earlier_offsets.max())
    first_listed = problem.period + furthest
    return first_listed, first_listed + max(problem.period, furthest)


def make_layout(problem: Problem, depth: int, free_levels: int) -> Layout:
    """Return the layout of a stack that adds `free_levels` rows to paths of `depth` rows."""
    period = problem.period
    first_listed, first_free = history_rows(problem)
    levels = np.arange(first_free + free_levels)
    earlier = levels - problem.earlier_offsets[(levels + depth - first_free) % period]
    listed_for = earlier + period
    source = np.zeros_like(levels)
    is_ahead = (listed_for > levels) & (listed_for < len(levels)) & (levels >= first_listed)
    source[listed_for[is_ahead]] = levels[is_ahead]

    # At the speed of light some rows come from no list, so the ancestries are left without fields.
    last_chosen, links = levels, np.zeros_like(levels)
    field_width = 0
    if not problem.at_light_speed:
        chain = earlier.clip(0)
        while (is_open := (listed_for[chain] > levels) & (levels >= first_listed)).any():
            chain = np.where(is_open, earlier[chain].clip(0), chain)
            links += is_open
        last_chosen = listed_for[chain].clip(0)
        field_width = min(32, 64 // (int(links.max()) + 1))
    field_bits = 1 << np.arange(problem.row_count) % max(1, field_width)
    return Layout(
        period=period,
        state_rows=problem.state_rows,
        first_listed=first_listed,
        first_free=first_free,
        earlier=earlier.clip(0).astype(np.uint32),
        source=source.astype(np.uint32),
        last_chosen=last_chosen.astype(np.uint32),
        ancestry_shift=(links * field_width).astype(np.uint64),
        field_width=field_width,
        field_bits=field_bits.astype(np.uint64),
    )


def stack_bytes(problem: Problem, free_levels: int) -> int:
    """Return the most memory that a stack takes, which is when every list holds every row."""
    levels = history_rows(problem)[1] + free_levels + 1
    return levels * (problem.row_count + 4) * (8 * problem.words + 10)


def make_stack(problem: Problem, free_levels: int) -> Stack:
    """Return a stack in which level 0 lists every row, and the other levels list none."""
    levels = history_rows(problem)[1] + free_levels + 1
    row_count = problem.row_count
    stack = Stack(
        rows=np.zeros(levels, np.uint16),
        chosen_bit=np.full(levels, ALL_BITS),
        next_choice=np.zeros(levels, np.uint32),
        empty_run=np.zeros(levels, np.uint32),
        reachable=np.zeros((levels, problem.words), np.uint64),
        any_ancestry=np.zeros(levels, np.uint64),
        list_start=np.full(levels, row_count, np.uint32),
        candidates=np.empty(levels * row_count, np.uint16),
        allowed_below=np.empty((levels * row_count, problem.words), np.uint64),
        ancestry=np.empty(levels * row_count, np.uint64),
    )
    stack.list_start[0] = 0
    stack.candidates[:row_count] = np.arange(row_count)
    return stack


@inlined
def list_bounds(stack: Stack, level: int) -> tuple[int, int]:
    """Return the index of a level's first candidate, and the index after its last."""
    return signed(stack.list_start[level]), signed(stack.list_start[level + 1])


@inlined
def _is_linked(layout: Layout, stack: Stack, earlier: int) -> bool:
    """Return whether the candidates of a level constrain those of the next generation."""
    first, end = list_bounds(stack, earlier)
    return earlier >= layout.first_listed and end - first <= MOST_LINKED_CANDIDATES


@inlined
def prepare_level(tables: Tables, layout: Layout, stack: Stack, level: int) -> None:
    """Do the part of `list_candidates` that is the same for every row at a level."""
    earlier = signed(layout.earlier[level])
    is_linked = _is_linked(layout, stack, earlier)
    any_ancestry = unsigned(0) if is_linked else ALL_BITS
    for word in range(len(tables.word_indices)):
        stack.reachable[level, word] = any_ancestry
    if is_linked:
        above = signed(stack.rows[layout.earlier[earlier]])
        first, end = list_bounds(stack, earlier)
        for index in range(first, end):
            any_ancestry |= stack.ancestry[index]
            add_results(tables, above, signed(stack.candidates[index]), stack.reachable, level)
    stack.any_ancestry[level] = any_ancestry


@inlined
def list_candidates(
    tables: Tables, layout: Layout, stack: Stack, level: int, last_known: int
) -> tuple[int, int]:
    """List a level's candidates in increasing order. Return their number, and the work that was done.

    The level must be prepared and have its row. The rows up to the level `last_known` are fixed.
    """
    wanted = stack.chosen_bit[layout.last_chosen[level]] << layout.ancestry_shift[level]
    start = signed(stack.list_start[level])
    end, work = start, 1
    if stack.any_ancestry[level] & wanted:
        earlier = signed(layout.earlier[level])
        is_linked = _is_linked(layout, stack, earlier)
        listed_for = earlier + layout.period
        above, middle = stack.rows[unsigned(earlier - layout.period)], stack.rows[earlier]
        words, bits, key = rows_below(tables, above, middle, stack.rows[level])
        while words:
            word = lowest_bit(words)
            words &= words - unsigned(1)
            rows = bits & tables.centre[key, word & 3] & stack.reachable[level, word]
            while rows:
                row = word << 6 | lowest_bit(rows)
                rows &= rows - unsigned(1)
                if listed_for <= last_known and row != stack.rows[listed_for]:
                    continue
                if end - start >= MOST_LINKED_CANDIDATES:
                    # Nothing will link to so long a list, so its summaries are never read.
                    ancestry, links = ALL_BITS, 0
                elif is_linked:
                    ancestry, links = _link(tables, layout, stack, earlier, wanted, row, end)
                else:
                    ancestry, links = _allow_everything(tables, stack, end), 0
                stack.candidates[end] = row
                own_bit = layout.field_bits[unsigned(end - start)]
                stack.ancestry[end] = ancestry << unsigned(layout.field_width) | own_bit
                # A row with no ancestry is overwritten by the next, which saves a branch.
                end += ancestry != 0
                work += 1 + links
    stack.list_start[level + 1] = end
    return end - start, work


@inlined
def _link(
    tables: Tables, layout: Layout, stack: Stack, earlier: int, wanted: int, row: int, index: int
) -> tuple[int, int]:
    """Find the predecessors of a row among the candidates of `earlier` that have the `wanted` ancestry.

    Fill `allowed_below[index]`. Return the union of their ancestries, and how many there are.
    """
    word_count = len(tables.word_indices)
    for word in range(word_count):
        stack.allowed_below[unsigned(index), word] = 0
    ancestry, links = unsigned(0), 0
    above = signed(stack.rows[layout.earlier[earlier]])
    first, end = list_bounds(stack, earlier)
    for other in range(first, end):
        middle = signed(stack.candidates[other])
        words, bits, key = rows_below(tables, above, middle, row)
        # Most candidates fail, so one test without branches comes before the loops.
        if word_count <= MOST_UNROLLED_WORDS:
            any_word = unsigned(0)
            for word in range(word_count):
                possible = tables.centre[key, word & 3] & stack.allowed_below[other, word]
                any_word |= possible & mask_of_bit(words, word)
            bits &= any_word
        if (bits == 0) | (stack.ancestry[other] & wanted == 0):
            continue
        while words:
            word = lowest_bit(words)
            words &= words - unsigned(1)
            rows = bits & tables.centre[key, word & 3] & stack.allowed_below[other, word]
            while rows:
                below = word << 6 | lowest_bit(rows)
                rows &= rows - unsigned(1)
                ancestry |= stack.ancestry[other]
                add_results(tables, middle, below, stack.allowed_below, unsigned(index))
                links += 1
            if links > MOST_LINKS:
                return _allow_everything(tables, stack, index), links
    return ancestry, links


@inlined
def _allow_everything(tables: Tables, stack: Stack, index: int) -> int:
    """Allow every row below a candidate, and return the ancestry that fits every choice."""
    for word in range(len(tables.word_indices)):
        stack.allowed_below[unsigned(index), word] = ALL_BITS
    return ALL_BITS
