"""Running many small patterns until they settle, with one call of a compiled loop for each batch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lifeloom.cells.components import (
    ComponentBuffer,
    Components,
)
from lifeloom.cells.packed_blocks import PackedBlocks
from lifeloom.engines.base import circuit_phases
from lifeloom.engines.tiles.envelope import EnvelopeRecorder
from lifeloom.engines.tiles.escapees import (
    EscapedShips,
)
from lifeloom.engines.tiles.kernel import tile_kernels
from lifeloom.engines.tiles.loops import (
    CHECK_INTERVAL,
    GRID_STATE,
    TileGrid,
)
from lifeloom.engines.tiles.settling_loops import (
    RESULT,
    FinalStates,
    Limits,
    Output,
    find_settling_times,
    settle_all,
)
from lifeloom.engines.tiles.ship_catalogue import (
    MAX_SHIP_PERIOD,
    SHIP_SIDE,
)
from lifeloom.jit import Array
from lifeloom.jit.records import as_records, new_records, python_view
from lifeloom.rules import BaseRule

_TILE_CAPACITY, _POINT_CAPACITY, _SHIP_CAPACITY = 1024, 2**17, 2**12


@dataclass(frozen=True)
class SettledPatterns:
    """What some consecutive patterns have left. An *owner* is a pattern's index among these."""

    settled_by: Array
    """For each pattern, the generation of its components and ships below, or `GAVE_UP`."""
    periods: Array
    """For each pattern, the generations after which its components repeat."""
    components: Components
    """The components of touching cells that stayed on the tiles."""
    component_owners: Array
    ship_shapes: Array
    """`[shape, y, x]`: the codes of the cells of each distinct phase of an escaped ship."""
    ship_shape_indices: Array
    """For each escaped ship, its index in `ship_shapes`."""
    ship_corners: Array
    """`(n, 2)`: where the top left corner of each escaped ship's shape is."""
    ship_owners: Array


class BatchStepper:
    """Runs small patterns on the unbounded plane under one rule. Each thread needs its own."""

    USUAL_PERIOD = CHECK_INTERVAL
    """A pattern is soon seen to have settled if the periods of all its objects divide this."""
    MAX_SHIP_PERIOD = MAX_SHIP_PERIOD
    """No escaped ship has a longer period than this."""

    def __init__(self, rule: BaseRule, max_population: int, longest_period: int) -> None:
        """Periods that do not divide `CHECK_INTERVAL` are looked for up to `longest_period`."""
        self._limits = Limits(max_population, longest_period)
        self._kernels = tile_kernels(*circuit_phases((rule, rule)))
        self._grid = TileGrid.empty(_TILE_CAPACITY, rule.planes, self._kernels.addresses)
        self._escaped = EscapedShips.empty(rule.planes)
        self._recorder = EnvelopeRecorder.of(self._grid)
        self._buffer = ComponentBuffer.empty(_POINT_CAPACITY)
        self._ship_corners = np.empty((_SHIP_CAPACITY, 2), np.int64)
        self._ship_bitmaps = np.empty((_SHIP_CAPACITY, rule.planes), np.int64)

    def settle(self, patterns: PackedBlocks) -> SettledPatterns:
        """Settle the first of some patterns, and as many more as a few hundredths of a second allow."""
        storage = new_records(RESULT, patterns.pattern_count)
        output = Output(storage, self._buffer, self._ship_corners, self._ship_bitmaps)
        done = settle_all(self._grid, patterns, self._escaped, self._recorder, output, self._limits)
        state = python_view(self._grid.state, GRID_STATE)
        self._kernels.charge(state.work)
        state.even_kernel, state.odd_kernel = self._kernels.addresses
        results = as_records(storage, RESULT)[:done]
        ship_owners = _owners(results["ships_end"])
        ship_shapes, ship_shape_indices = _distinct_shapes(self._ship_bitmaps[: len(ship_owners)])
        return SettledPatterns(
            settled_by=results["settled_by"].copy(),
            periods=results["period"].copy(),
            components=self._buffer.contents(),
            component_owners=_owners(results["components_end"]),
            ship_shapes=ship_shapes,
            ship_shape_indices=ship_shape_indices,
            ship_corners=self._ship_corners[: len(ship_owners)].copy(),
            ship_owners=ship_owners,
        )

    def settling_times(
        self,
        patterns: PackedBlocks,
        settled_by: Array,
        cycles: Sequence[tuple[Sequence[Array], tuple[int, int]]],
        owners: Array,
        cycle_indices: Array,
        corners: Array,
    ) -> Array:
        """Run patterns again, and return the first generation of each one's final state, or `GAVE_UP`.

        A cycle is a list of phases, each with an `(x, y, code)` row for each cell, and a displacement.
        In generation `settled_by[owners[n]]`, that pattern has the first phase of the cycle
        `cycle_indices[n]` at `corners[n]`.
        """
        order = owners.argsort(kind="stable")
        all_phases = [phase for phases, _ in cycles for phase in phases]
        periods = np.array([len(phases) for phases, _ in cycles], np.int64)
        displacements = np.array([moved for _, moved in cycles], np.int64).reshape(-1, 2)
        motions = np.column_stack([periods, displacements, periods.cumsum() - periods])
        final = FinalStates(
            groups=np.column_stack([corners, motions[cycle_indices]])[order],
            group_bounds=owners[order].searchsorted(np.arange(len(settled_by) + 1)),
            cells=np.concatenate([np.zeros((0, 3), np.int64), *all_phases]),
            phase_bounds=np.cumsum([0, *map(len, all_phases)]),
        )
        times = settled_by.copy()
        find_settling_times(self._grid, patterns, final, times)
        return times


def _owners(ends: Array) -> Array:
    """Return the pattern of each entry of a list, given where each pattern's entries end."""
    return np.arange(len(ends)).repeat(np.diff(ends, prepend=0))


def _distinct_shapes(bitmaps: Array) -> tuple[Array, Array]:
    """Return the distinct shapes among `[ship, plane]` bitmaps as codes, and each ship's shape."""
    planes = bitmaps.shape[1]
    as_bytes = bitmaps.view(f"V{bitmaps.itemsize * planes}")[:, 0]
    _, firsts, indices = np.unique(as_bytes, return_index=True, return_inverse=True)
    bits = bitmaps[firsts, :, None] >> np.arange(SHIP_SIDE**2) & 1
    codes = (1 << np.arange(planes)) @ bits
    return codes.reshape(-1, SHIP_SIDE, SHIP_SIDE), indices
