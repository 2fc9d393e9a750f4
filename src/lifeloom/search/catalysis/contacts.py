"""Finding a node's children: the placements that its reaction touches, and when it first does.

A reaction that has not come next to a catalyst touches it by a birth next to it, either with the catalyst's
help or without it. That depends only on two neighbourhoods of the dead cell: the one that the reaction gives
it, and the one that the catalyst gives it, which is called the cell's *context*. So each cell of the grid
gets a *mark*, of one bit, for each context in which it would have been touched, and all marks if it has been
alive. A placement is still free if none of its cells has the mark of its own context.
"""

from typing import NamedTuple

from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.records import as_records, record_type
from lifeloom.search.catalysis.tables import (
    CHILD,
    MOST_CELLS,
    NOBODY,
    OVERFLOW,
    Edges,
    Node,
    Tables,
    distance,
    divide,
    edges_of,
    to_rescue,
)
from lifeloom.search.cell_lists import CellList, find_neighbourhoods, step
from lifeloom.search.space import ALIVE

MOST_CHILDREN = 8192
"""The most children that one call of `find_children` lists."""
MOST_SAVED = 20 * MOST_CELLS
"""The most live cells that one call saves for its children to start from."""

CONTACT = record_type("shape", "offset", "word", "bit", "left", "top", "right", "bottom")
"""A shape, the offset of a dead cell next to it, the mark of that cell's context, and the `Edges` of the
shape's placement as seen from that cell."""


class Contacts(NamedTuple):
    """The ways in which a reaction can touch the shapes. A cell's marks take one or more words."""

    marks: Array
    """For each neighbourhood of a reaction, the marks that it gives to its cell."""
    neighbourhoods: Array
    """For each shape, the neighbourhood at each of its offsets while the shape is whole."""
    words: Array
    """For each shape, where the mark for each of its offsets is, counted from the first word of its cell."""
    bits: Array
    """For each shape, the bit of each of those marks in its word."""
    touched: Array
    """For each neighbourhood of a dead cell in turn, a `CONTACT` record for each way to touch a shape."""
    starts: Array
    """Where each neighbourhood's records in `touched` start."""


class History(NamedTuple):
    """The first generations of the active pattern alone. A node follows them until it is first touched."""

    cells: Array
    """The live cells of each generation in turn."""
    events: Array
    """For each generation in turn, `cell * 512 + neighbourhood` where that may give the cell new marks."""
    cell_starts: Array
    """For each generation, and one more, where its `cells` start."""
    event_starts: Array
    """For each generation, and one more, where its `events` start."""


class NodeMemory(NamedTuple):
    """The memory for running one node, and what is kept of the run for its children."""

    cells: CellList
    marks: Array
    """The marks of each cell in turn. Between calls, they are all zeros."""
    marked: Array
    """The indices of the words of `marks` that are not zero."""
    candidates: Array
    """The indices of the `CONTACT` records that may give a child at one cell."""
    children: Array
    """The storage of the `CHILD` records, in the order in which the children are touched."""
    saved: Array
    """The live cells of the generations from which children start."""
    is_whole: Array
    """Whether each catalyst is whole in each generation, from one in which all of them are."""


@compiled
def find_children(
    tables: Tables, contacts: Contacts, history: History, memory: NodeMemory, node: Node
) -> tuple[int, bool]:
    """List a child for each placement that a node first touches from generation `touched_at` to `ends_at`.

    The children that have been run are left out, as are those too far from the catalyst `to_rescue`.

    Return the number of records in `memory.children` or `OVERFLOW`, and whether the node has more children.
    """
    cells, children = memory.cells, as_records(memory.children, CHILD)
    placed, first_touched_at, touched_at, ends_at, _, to_skip = node
    count, rescued = len(placed), to_rescue(tables, node)
    start = max(0, min(first_touched_at - 1, len(history.cell_starts) - 2))
    population, marked = _resume(tables, contacts, history, memory, placed, start)
    last_box = edges_of(tables, placed[count - 1]) if count else (0, 0, 0, 0)
    rescued_box = edges_of(tables, placed[rescued]) if rescued != NOBODY else last_box

    listed, saved, has_more = 0, 0, False
    for generation in range(start, ends_at):
        if population > MOST_CELLS:
            listed = OVERFLOW
            break
        near_count = find_neighbourhoods(cells, population, tables.stride)
        for catalyst in range(count):
            memory.is_whole[catalyst, generation] = _is_whole(
                tables, contacts, cells.grid, placed[catalyst]
            )
        for cell in cells.live[:population]:
            marked = _mark(contacts, memory, marked, cell, ALIVE)

        listed_before = listed
        for cell in cells.near[:near_count]:
            around = signed(cells.grid[unsigned(cell)])
            if not _has_new_marks(contacts, memory, cell, around):
                continue
            found = 0
            if generation + 1 >= touched_at and not has_more:
                reach = ends_at - generation if rescued != NOBODY else len(cells.grid)
                found = _find_candidates(tables, contacts, memory, cell, rescued_box, reach)
            for candidate in memory.candidates[:found]:
                contact = as_records(contacts.touched, CONTACT)[candidate]
                corner = cell - contact.offset
                if not _is_free(tables, contacts, memory, corner, contact.shape):
                    continue
                placement = corner * len(tables.areas) + contact.shape
                # Catalysts that are touched at once, and lie apart, need be placed in one order only.
                is_out_of_order = generation + 1 == touched_at and placement < placed[count - 1]
                if is_out_of_order and distance(edges_of(tables, placement), last_box) > 0:
                    continue
                if to_skip:
                    to_skip -= 1
                elif listed == MOST_CHILDREN or saved + population > MOST_SAVED:
                    has_more = True
                else:
                    child = children[listed]
                    child.placement, child.touched_at = placement, generation + 1
                    child.saved_at, child.population = saved, population
                    listed += 1
            marked = _mark(contacts, memory, marked, cell, around)

        if listed > listed_before:
            saved = _append(memory.saved, saved, cells.live[:population], 0)
        population = step(cells, near_count, tables.rule)
        if has_more:
            break

    for word in memory.marked[:marked]:
        memory.marks[unsigned(word)] = 0
    return listed, has_more


@inlined
def _resume(
    tables: Tables,
    contacts: Contacts,
    history: History,
    memory: NodeMemory,
    placed: Array,
    generation: int,
) -> tuple[int, int]:
    """Put a node in a generation of the history, with the marks of all the earlier ones.

    Return the population, and the length of `memory.marked`.
    """
    cells, catalyst_cells, marked = memory.cells, 0, 0
    for placement in placed:
        corner, shape = divide(placement, len(tables.areas))
        catalyst_cells = _append(
            cells.live, catalyst_cells, tables.offsets[shape, : tables.populations[shape]], corner
        )
    if generation:
        # The history has no events for cells that are near a catalyst alone.
        population = _append(cells.live, catalyst_cells, tables.active, 0)
        for cell in cells.near[: find_neighbourhoods(cells, population, tables.stride)]:
            marked = _mark(contacts, memory, marked, cell, cells.grid[cell])
            cells.grid[cell] = 0
        near_count = find_neighbourhoods(cells, catalyst_cells, tables.stride)
        for event in history.events[: history.event_starts[generation]]:
            cell, around = divide(event, 512)
            marked = _mark(contacts, memory, marked, cell, around | cells.grid[unsigned(cell)])
        for cell in cells.near[:near_count]:
            cells.grid[cell] = 0
    reaction = history.cells[history.cell_starts[generation] : history.cell_starts[generation + 1]]
    return _append(cells.live, catalyst_cells, reaction, 0), marked


@inlined
def _append(cells: Array, length: int, offsets: Array, corner: int) -> int:
    """Append the cells at some offsets from a corner to a list, and return the list's new length."""
    for index in range(len(offsets)):
        cells[unsigned(length + index)] = corner + offsets[index]
    return length + len(offsets)


@inlined
def _is_whole(tables: Tables, contacts: Contacts, grid: Array, placement: int) -> bool:
    """Return whether a catalyst is whole, given a grid of neighbourhoods."""
    corner, shape = divide(placement, len(tables.areas))
    for index in range(tables.populations[shape]):
        if grid[corner + tables.offsets[shape, index]] != contacts.neighbourhoods[shape, index]:
            return False
    return True


@inlined
def _mark(contacts: Contacts, memory: NodeMemory, marked: int, cell: int, around: int) -> int:
    """Give a cell the marks of a neighbourhood, and return the new length of `memory.marked`."""
    words = contacts.marks.shape[1]
    for word in range(words):
        at = unsigned(cell * words + word)
        before, marks = memory.marks[at], contacts.marks[unsigned(around), word]
        memory.marks[at], memory.marked[unsigned(marked)] = before | marks, at
        marked += (before == 0) & (marks != 0)
    return marked


@inlined
def _has_new_marks(contacts: Contacts, memory: NodeMemory, cell: int, around: int) -> bool:
    """Return whether a neighbourhood gives a cell any mark that it does not have yet."""
    words, new = contacts.marks.shape[1], 0
    for word in range(words):
        new |= contacts.marks[unsigned(around), word] & ~memory.marks[unsigned(cell * words + word)]
    return new != 0


@inlined
def _find_candidates(
    tables: Tables, contacts: Contacts, memory: NodeMemory, cell: int, box: Edges, reach: int
) -> int:
    """List the contacts that are new at a cell, and less than `reach` from a box. Return their number."""
    touched, found = as_records(contacts.touched, CONTACT), 0
    around, first_word = memory.cells.grid[unsigned(cell)], cell * contacts.marks.shape[1]
    y, x = divide(cell, tables.stride)
    left, top = box[0] - reach - x, box[1] - reach - y
    right, bottom = box[2] + reach - x, box[3] + reach - y
    for number in range(contacts.starts[around], contacts.starts[around + 1]):
        # Most contacts are dropped, in no order that a processor could predict, so there is no branch.
        contact = touched[unsigned(number)]
        is_new = memory.marks[unsigned(first_word + contact.word)] & contact.bit == 0
        is_near = (contact.right > left) & (contact.left < right)
        is_near &= (contact.bottom > top) & (contact.top < bottom)
        memory.candidates[unsigned(found)] = number
        found += is_new & is_near
    return found


@inlined
def _is_free(
    tables: Tables, contacts: Contacts, memory: NodeMemory, corner: int, shape: int
) -> bool:
    """Return whether a placement is untouched, and no cell on or next to it has been alive."""
    first_word, clashes = corner * contacts.marks.shape[1], 0
    for index in range(tables.areas[shape]):
        marks = memory.marks[unsigned(first_word + contacts.words[shape, index])]
        clashes |= marks & contacts.bits[shape, index]
    return clashes == 0
