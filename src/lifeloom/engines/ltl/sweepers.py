"""The memory in which a thread runs a ranged rule's kernels."""

from collections.abc import Sequence

import numpy as np

from lifeloom.engines.ltl.board import Board
from lifeloom.engines.ltl.kernel import WIDEST, Program
from lifeloom.engines.ltl.loops import Sweeper
from lifeloom.engines.ltl.taps import LOOKBACK
from lifeloom.jit import aligned_zeros


def _ring(code: Program) -> int:
    """How many rows' tables the taps can read."""
    return len(code.rule.weights) + LOOKBACK


def sweeper_bytes(code: Program) -> int:
    """Those of a ring of tables and of two rows of sums, each followed by an empty row."""
    return (_ring(code) + 1) * code.table_bytes + 3 * len(code.empty_sums)


def sweeper_for(programs: Sequence[Program], board: Board) -> Sweeper:
    """One for a board, and the program of each turn."""
    code, across, down = programs[0], board.across, board.down
    ring, memory = _ring(code), aligned_zeros((sweeper_bytes(code),), np.uint8)
    memory[-len(code.empty_sums) :] = code.empty_sums
    read = np.arange(1 - ring, down.tile + 2 * down.reach)
    tables = np.where(read < 0, ring, read % ring) * code.table_bytes
    sums = np.where(read < 0, 2, read % 2) * len(code.empty_sums) + (ring + 1) * code.table_bytes
    # A tiny torus is gone round many times.
    narrowest = min(across.size or across.tile, across.tile)
    return Sweeper(
        kernels=np.array([each.addresses for each in programs], np.int64),
        lanes=code.lanes,
        entry=code.entry,
        rows=np.stack([tables, sums], axis=1) + memory.ctypes.data,
        columns=aligned_zeros((2, WIDEST), np.uint8),
        pieces=np.zeros((4 * (across.reach + 1) // narrowest + 8, 3), np.int64),
        memory=memory,
    )
