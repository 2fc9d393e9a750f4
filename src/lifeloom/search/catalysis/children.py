"""Running a node's children, 64 at a time, until a catalyst of each fails to recover.

A batch starts from the node's cells, and each world gets its catalyst just before that is touched.

Nearly all children fail within a few generations, but a batch lasts as long as its best child. So children
that have to be results are first run briefly, and only near the catalyst that is the likeliest to fail.
The few that are left are then run in full.
"""

from typing import NamedTuple

from lifeloom.jit import Array, compiled, inlined
from lifeloom.jit.instructions import lowest_bit
from lifeloom.jit.records import as_records
from lifeloom.search.catalysis.batch import (
    ALL,
    STATE,
    WORLDS,
    Batch,
    first_worlds,
    restart,
    step,
    toggle,
    whole_in,
)
from lifeloom.search.catalysis.contacts import NodeMemory
from lifeloom.search.catalysis.tables import (
    CHILD,
    NOBODY,
    OVERFLOW,
    Edges,
    Node,
    Tables,
    edges_of,
    to_rescue,
)

_BLOCKS_PER_RUN = 500_000
"""Neither the brief runs nor the full runs of a call start another batch after this many steps of a block."""
_GRACE = 4
"""A brief run goes on for this many generations after the first in which its last catalyst could fail."""


class Workspace(NamedTuple):
    """The memory of one thread."""

    node_memory: NodeMemory
    batch: Batch
    kept: Array
    """The indices of the children that have not been dropped, in rising order."""
    whole: Array
    """For each catalyst and generation, the worlds in which it is whole. The children's own come last."""


@compiled
def run_children(tables: Tables, workspace: Workspace, node: Node, listed: int) -> tuple[int, int]:
    """Run the first few of the `listed` children that `find_children` has found, and note how they end.

    A child that has the last catalyst of a result is kept only if all its catalysts recover.

    Return how many children have been run or `OVERFLOW`, and how many of them are in `workspace.kept`.
    """
    children, kept = as_records(workspace.node_memory.children, CHILD), workspace.kept
    state = as_records(workspace.batch.state, STATE)[0]
    is_last = len(node.placed) + 1 == tables.catalysts
    for index in range(listed):
        kept[index] = index
    run, kept_count = listed, listed
    for is_brief in (True, False):
        if is_brief and not is_last:
            continue
        waiting, kept_count, state.work = kept_count, 0, 0
        for first in range(0, waiting, WORLDS):
            if state.work > _BLOCKS_PER_RUN:
                run = kept[first]
                break
            group = kept[first : min(first + WORLDS, waiting)]
            if not _run_group(tables, workspace, node, group, is_brief):
                return OVERFLOW, 0
            for index in group:
                kept[kept_count] = index
                kept_count += not is_last or children[index].failing == NOBODY
    return run, kept_count


@inlined
def _run_group(
    tables: Tables, workspace: Workspace, node: Node, group: Array, is_brief: bool
) -> bool:
    """Run some children as one batch, and note how each ends. Return False if they grow too large."""
    memory, batch, count = workspace.node_memory, workspace.batch, len(node.placed)
    children, rescued = as_records(memory.children, CHILD), to_rescue(tables, node)
    # Only the `watched` catalysts can make a child fail. The index of the child's own is `count`.
    if not is_brief:
        watched, until = range(count + 1), tables.generations
    elif rescued != NOBODY:
        watched, until = range(rescued, rescued + 1), node.ends_at
    else:
        until = children[group[-1]].touched_at + tables.recovery + _GRACE
        watched, until = range(count, count + 1), min(until, tables.generations)
    box = _box_around(tables, workspace, node.placed, group, watched)

    first = children[group[0]]
    start = first.touched_at - 1
    restart(tables, batch, memory.saved[first.saved_at : first.saved_at + first.population], start)
    for catalyst in range(count):
        for generation in range(max(start - tables.recovery, 0), start):
            is_whole = memory.is_whole[catalyst, generation]
            workspace.whole[catalyst, generation] = ALL if is_whole else 0
    for index in group:
        children[index].ends_at, children[index].failing = until, NOBODY

    running, started = first_worlds(len(group)), 0
    for generation in range(start, until + 1):
        while started < len(group) and children[group[started]].touched_at == generation + 1:
            toggle(tables, batch, children[group[started]].placement, 1 << started)
            started += 1
        for catalyst in watched:
            if catalyst < count:
                whole = whole_in(tables, batch, node.placed[catalyst], running)
            else:
                whole = _own_whole_in(tables, workspace, group, running, generation)
            workspace.whole[catalyst, generation] = whole
            failed = _broken_too_long(tables, workspace.whole[catalyst], running, generation)
            running ^= failed
            while failed:
                child = children[group[lowest_bit(failed)]]
                child.ends_at, child.failing = generation, catalyst
                failed &= failed - 1
        if not running or generation == until:
            break
        if not step(tables, batch, running, box, until):
            return False
    return True


@inlined
def _box_around(
    tables: Tables, workspace: Workspace, placed: Array, group: Array, watched: range
) -> Edges:
    """Return the box around the `watched` catalysts of some children."""
    children = as_records(workspace.node_memory.children, CHILD)
    left, top, right, bottom = tables.stride, workspace.batch.grids.shape[1], 0, 0
    for catalyst in watched:
        is_own = catalyst == len(placed)
        for index in group if is_own else group[:1]:
            placement = children[index].placement if is_own else placed[catalyst]
            its_left, its_top, its_right, its_bottom = edges_of(tables, placement)
            left, top = min(left, its_left), min(top, its_top)
            right, bottom = max(right, its_right), max(bottom, its_bottom)
    return left, top, right, bottom


@inlined
def _own_whole_in(
    tables: Tables, workspace: Workspace, group: Array, worlds: int, generation: int
) -> int:
    """Return those of some worlds in which the child's own catalyst is whole, or has yet to be touched."""
    children, whole = as_records(workspace.node_memory.children, CHILD), 0
    while worlds:
        world = lowest_bit(worlds)
        child = children[group[world]]
        if generation < child.touched_at:  # The later worlds' catalysts are touched no sooner.
            return whole | worlds
        whole |= whole_in(tables, workspace.batch, child.placement, 1 << world)
        worlds &= worlds - 1
    return whole


@inlined
def _broken_too_long(tables: Tables, whole: Array, worlds: int, generation: int) -> int:
    """Return those of some worlds in which a catalyst has been broken for too long, or is so at the end."""
    allowed = 0 if generation == tables.generations else tables.recovery
    for earlier in range(generation, generation - allowed - 1, -1):
        worlds &= ~whole[earlier]
        if not worlds:  # This stops at the latest where the catalyst is still untouched.
            break
    return worlds
