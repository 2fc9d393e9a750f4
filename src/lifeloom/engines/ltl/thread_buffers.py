"""Allocating the memory in which one thread runs the kernels of a Larger than Life rule."""

from collections.abc import Sequence

import numpy as np

from lifeloom.engines.ltl.grid import ByteGrid
from lifeloom.engines.ltl.kernel import MAX_WIDTH, LtlKernels
from lifeloom.engines.ltl.lookups import LOOKBACK
from lifeloom.engines.ltl.loops import Segments, ThreadBuffers
from lifeloom.jit import aligned_zeros


def _ring_rows(kernels: LtlKernels) -> int:
    """Return the number of rows whose tables the look-ups can read."""
    return len(kernels.rule.weights) + LOOKBACK


def buffer_bytes(kernels: LtlKernels) -> int:
    """Return the size of a ring buffer of tables and of two rows of sums, each followed by an empty row."""
    return (_ring_rows(kernels) + 1) * kernels.table_bytes + 3 * len(kernels.empty_sums)


def new_buffers(by_parity: Sequence[LtlKernels], grid: ByteGrid) -> ThreadBuffers:
    """Return one thread's new buffers for a grid, given the kernels for even and for odd generations."""
    kernels, across, down = by_parity[0], grid.across, grid.down
    ring = _ring_rows(kernels)
    memory = aligned_zeros((buffer_bytes(kernels),), np.uint8)
    memory[-len(kernels.empty_sums) :] = kernels.empty_sums
    row_numbers = np.arange(1 - ring, down.tile + 2 * down.reach)
    tables = np.where(row_numbers < 0, ring, row_numbers % ring) * kernels.table_bytes
    sums = (
        np.where(row_numbers < 0, 2, row_numbers % 2) * len(kernels.empty_sums)
        + (ring + 1) * kernels.table_bytes
    )
    # A row can wrap round a tiny torus many times, and has a segment for each time.
    narrowest = min(across.size or across.tile, across.tile)
    max_segments = 4 * (across.reach + 1) // narrowest + 8
    return ThreadBuffers(
        tabulate=np.array([each.tabulate_address for each in by_parity], np.int64),
        add_up=np.array([each.add_up_address for each in by_parity], np.int64),
        step=np.array([each.step_addresses for each in by_parity], np.int64),
        lanes=kernels.lanes,
        entry_bytes=kernels.entry_bytes,
        rows=np.stack([tables, sums], axis=1) + memory.ctypes.data,
        columns=aligned_zeros((2, MAX_WIDTH), np.uint8),
        segments=Segments(*np.zeros((3, max_segments), np.int64)),
        memory=memory,
    )
