"""Checking results by stepping them from the start, and hashing what tells them apart."""

import numpy as np

from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.hashing import GOLDEN_RATIO
from lifeloom.jit.instructions import count_ones, lowest_bit
from lifeloom.jit.records import as_records
from lifeloom.search.catalysis.batch import (
    STATE,
    WORLDS,
    Batch,
    cell_of,
    first_worlds,
    restart,
    step,
    toggle,
    whole_in,
)
from lifeloom.search.catalysis.kernel import HEIGHT, WIDTH
from lifeloom.search.catalysis.tables import OVERFLOW, Tables, divide

_PRODUCT, _CATALYST = 0, 1
"""A cell counts towards a hash as a product of the reaction, or as a part of a catalyst."""


@compiled
def hash_results(
    tables: Tables, batch: Batch, results: Array, symmetries: Array, hashes: Array
) -> int:
    """Step the active pattern with each row of placements in `results`, and without each one of them.

    The first worlds of the batch hold the complete results. The next hold copies of them that lack
    catalyst 0, and so on. `hashes[result, symmetry]` gets two words added, which are a hash of the
    catalysts that make a difference to the last generation, and of what is alive in it besides catalysts.

    Return the number of results that end with all their catalysts whole, or `OVERFLOW`.
    """
    size, count = results.shape
    if not size:
        return 0
    complete, worlds = first_worlds(size), first_worlds(size * (count + 1))
    restart(tables, batch, tables.active, 0)
    _toggle_all(tables, batch, results)
    everywhere = 0, 0, tables.stride, batch.grids.shape[1]
    for _ in range(tables.generations):
        if not step(tables, batch, worlds, everywhere, tables.generations):
            return OVERFLOW
    recovered = complete
    for result in range(size):
        for placement in results[result]:
            recovered &= whole_in(tables, batch, placement, complete) | ~(1 << result)

    _toggle_all(tables, batch, results)
    # Multiplying a set of complete results by `copies` gives the set of all their copies.
    copies, differing = 0, 0
    for copy in range(count + 1):
        copies |= 1 << copy * size
    for block in range(as_records(batch.state, STATE)[0].used):
        for index in range(WIDTH * HEIGHT):
            cell = cell_of(tables, batch, block, index)
            alive = batch.grids[tables.generations & 1, unsigned(cell)]
            differing |= alive ^ (alive & complete) * copies
            if alive & complete:
                _add_cell(tables, symmetries, hashes, alive & complete, cell, _PRODUCT)
    for result in range(size):
        for catalyst in range(count):
            if differing >> (catalyst + 1) * size + result & 1:
                corner, shape = divide(results[result, catalyst], len(tables.areas))
                for offset in tables.offsets[shape, : tables.populations[shape]]:
                    _add_cell(tables, symmetries, hashes, 1 << result, corner + offset, _CATALYST)
    return count_ones(recovered)


def results_per_batch(count: int) -> int:
    """Return the most results of `count` catalysts that `hash_results` takes at once."""
    return WORLDS // (count + 1)


@inlined
def _toggle_all(tables: Tables, batch: Batch, results: Array) -> None:
    """Toggle each catalyst of some results, in all the copies of its result that have it."""
    size, count = results.shape
    for result in range(size):
        for catalyst in range(count):
            worlds = 0
            for copy in range(count + 1):
                if copy != catalyst + 1:
                    worlds |= 1 << copy * size + result
            toggle(tables, batch, results[result, catalyst], worlds)


@inlined
def _add_cell(
    tables: Tables, symmetries: Array, hashes: Array, results: int, cell: int, role: int
) -> None:
    """Add a cell's image under each symmetry to the hashes of a set of results."""
    y, x = divide(cell, tables.stride)
    for each in range(len(symmetries)):
        image = symmetries[each, 0] * x + symmetries[each, 1] * y + symmetries[each, 2]
        low, high = _mixed(4 * image + 2 * role), _mixed(4 * image + 2 * role + 1)
        left = results
        while left:
            hashes[lowest_bit(left), each, 0] += low
            hashes[lowest_bit(left), each, 1] += high
            left &= left - 1


@inlined
def _mixed(number: int) -> int:
    """Return a word in which each bit depends on all the bits of a number, so that sums do not collide."""
    word = np.uint64(number)
    for _ in range(3):
        word *= GOLDEN_RATIO
        word ^= word >> np.uint64(29)
    return signed(word)
