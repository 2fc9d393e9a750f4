"""The compiled loops that extend the queue's paths with look-ahead: by one row, or depth first by many.

Each loop takes a batch of entries and handles those that are waiting. It returns whether it has finished
them, which it may not have done once it has used up `work_left`. Threads that work on different
batches, with stacks of their own, write to nothing in common.
"""

from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.search.rows.lookahead import (
    Layout,
    Stack,
    list_bounds,
    list_candidates,
    prepare_level,
)
from lifeloom.search.rows.queue import Queue, Status
from lifeloom.search.rows.tables import Tables, single_bit
from lifeloom.search.rows.tree import ROOT, Tree, read_rows


@compiled
def find_next_rows(
    tables: Tables,
    layout: Layout,
    tree: Tree,
    queue: Queue,
    next_rows: Array,
    stack: Stack,
    entries: Array,
    work_left: int,
) -> bool:
    """Add to each entry's set in `next_rows` the rows that can follow its path, from its cursor on."""
    level = layout.first_free
    for entry in entries:
        if queue.statuses[entry] != Status.WAITING.value:
            continue
        if work_left <= 0:
            return False
        work_left -= _load_path(tables, layout, tree, stack, signed(queue.nodes[entry]))
        if _is_ship(layout, stack, queue, entry):
            queue.statuses[entry] = Status.SHIP.value
            continue
        least_row = signed(queue.cursors[entry, 0]) if queue.cursor_lengths[entry] else 0
        prepare_level(tables, layout, stack, level)
        first, end = list_bounds(stack, signed(layout.source[level]))
        for choice in range(first, end):
            row = signed(stack.candidates[choice])
            if row >= least_row:
                count, work = _try_row(tables, layout, stack, level, row, choice - first)
                work_left -= work
                if count:
                    next_rows[entry, row >> 6] |= single_bit(row)
        queue.statuses[entry] = Status.DONE.value
    return True


@compiled
def deepen(
    tables: Tables,
    layout: Layout,
    tree: Tree,
    queue: Queue,
    stack: Stack,
    entries: Array,
    work_left: int,
) -> bool:
    """Move each entry's cursor on, to the next path that is a ship or fills the layout's levels."""
    for entry in entries:
        if queue.statuses[entry] != Status.WAITING.value:
            continue
        if work_left <= 0:
            return False
        work_left -= _load_path(tables, layout, tree, stack, signed(queue.nodes[entry]))
        if _is_ship(layout, stack, queue, entry):
            queue.statuses[entry] = Status.SHIP.value
            continue
        status, length, work_left = _search(tables, layout, stack, queue, entry, work_left)
        for index in range(length):
            queue.cursors[entry, index] = stack.rows[layout.first_free + index]
        queue.cursor_lengths[entry] = length
        queue.statuses[entry] = status
        if status == Status.WAITING.value:
            return False
    return True


@inlined
def _search(
    tables: Tables, layout: Layout, stack: Stack, queue: Queue, entry: int, work_left: int
) -> tuple[int, int, int]:
    """Search depth first from an entry's cursor, and leave the new cursor in the stack's rows.

    Return the entry's new status, the new cursor's length, and the work that is left.
    """
    first_free, last_level = layout.first_free, len(layout.earlier) - 1
    # The search is retracing the old cursor, and must not stop, while its level is below this one.
    cursor_end = first_free + signed(queue.cursor_lengths[entry])
    level = first_free
    is_new_level = True
    while level >= first_free:
        # Levels are never negative. Telling the compiler so saves a test at each index.
        level &= 0xFFFFFFFF
        first, end = list_bounds(stack, signed(layout.source[level]))
        if is_new_level:
            prepare_level(tables, layout, stack, level)
            choice = first
        else:
            choice = signed(stack.next_choice[level])
        is_new_level = False
        while choice < end and not is_new_level:
            row = signed(stack.candidates[choice])
            choice += 1
            if level < cursor_end:
                cursor_row = signed(queue.cursors[entry, level - first_free])
                if row < cursor_row:
                    continue
                if row > cursor_row:
                    cursor_end = 0
            elif work_left <= 0:
                stack.rows[level] = row
                return Status.WAITING.value, level + 1 - first_free, work_left
            count, work = _try_row(tables, layout, stack, level, row, choice - 1 - first)
            work_left -= work
            is_new_level = count > 0
        if not is_new_level:
            cursor_end = 0
            level -= 1
            continue
        stack.next_choice[level] = choice
        if _count_empty_run(stack, level) >= layout.state_rows:
            return Status.SHIP.value, level + 1 - first_free, work_left
        if level == last_level:
            return Status.DONE.value, level + 1 - first_free, work_left
        level += 1
    return Status.DEAD.value, 0, work_left


@inlined
def _try_row(
    tables: Tables, layout: Layout, stack: Stack, level: int, row: int, position: int
) -> tuple[int, int]:
    """Choose a level's row, from a position in its list. Return what `list_candidates` returns."""
    stack.rows[level] = row
    stack.chosen_bit[level] = layout.field_bits[position]
    return list_candidates(tables, layout, stack, level, level)


@inlined
def _load_path(tables: Tables, layout: Layout, tree: Tree, stack: Stack, node: int) -> int:
    """Fill the levels before the free ones from a node's path. Return the work that was done."""
    read_rows(tree, node, stack.rows, layout.first_free)
    stack.empty_run[0] = stack.rows[0] == 0
    for level in range(1, layout.first_free):
        _count_empty_run(stack, level)
    work = 0
    for level in range(layout.first_listed, layout.first_free):
        prepare_level(tables, layout, stack, level)
        work += list_candidates(tables, layout, stack, level, layout.first_free - 1)[1]
    return work


@inlined
def _count_empty_run(stack: Stack, level: int) -> int:
    """Note and return the number of empty rows that end at a level."""
    run = signed(stack.empty_run[level - 1]) + 1 if stack.rows[level] == 0 else 0
    stack.empty_run[level] = run
    return run


@inlined
def _is_ship(layout: Layout, stack: Stack, queue: Queue, entry: int) -> bool:
    """Return whether an entry's own path, which the stack holds, has come back to the empty state."""
    is_empty = stack.empty_run[layout.first_free - 1] >= layout.state_rows
    return bool(is_empty and queue.nodes[entry] != ROOT)
