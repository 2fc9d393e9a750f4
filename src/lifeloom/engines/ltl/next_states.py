"""Generating the part of a Larger than Life kernel that turns sums into next states."""

from functools import reduce
from operator import or_

import numpy as np

from lifeloom.jit.vectors import INT32, Value, Vector, constant
from lifeloom.rules import LargerThanLifeRule
from lifeloom.rules.ltl.counts import Counts

_MAX_COMPARED_SPANS = 32
"""Up to this many spans of counts are compared one by one. More spans get a binary search."""
_MAX_BYTE = 255


def lowest_sum(rule: LargerThanLifeRule) -> int:
    """Return the least sum at which a cell is born or survives."""
    return min(rule.birth.spans + rule.survival.spans, default=(0, 0))[0]


def emit_next_states(
    rule: LargerThanLifeRule, states: Vector, sums: Vector, inside: Vector
) -> Vector:
    """Emit the next states of a vector of cells. `inside` is 1 for cells of the world; others stay dead."""
    conditions = [each.plus(-lowest_sum(rule)) for each in (rule.birth, rule.survival)]
    # Sums below the lowest wrap round, and become larger than all the others.
    sums -= sums.filled(lowest_sum(rule))
    if all(last < _MAX_BYTE for each in conditions for _, last in each.spans):
        sums = sums.capped(_MAX_BYTE).resized(8)
    born, survives = (_is_in(sums, each).resized(8) for each in conditions)
    if rule.states == 2:
        return (born & ~states | survives & states) & inside
    stays = states.equals(states.filled(0)) & ~born | states.equals(states.filled(1)) & survives
    older = states + (inside & ~stays)
    return older & ~older.equals(states.filled(rule.states))


def _is_in(sums: Vector, counts: Counts) -> Vector:
    """Return a mask that has all bits set in each lane whose sum is among the counts."""
    if len(counts.spans) <= _MAX_COMPARED_SPANS:
        tests = [
            (sums - sums.filled(first)).at_most(sums.filled(last - first))
            for first, last in counts.spans
        ]
        return reduce(or_, tests, sums.filled(0))
    # A sum is in a span if it has passed an odd number of their edges.
    edges = (np.array(counts.spans) + np.array([0, 1])).ravel()
    steps = len(edges).bit_length()
    edges = np.pad(edges, (0, (1 << steps) - len(edges)), mode="edge")
    table, sums = constant(sums.builder, edges.astype(np.uint32)), sums.resized(32, signed=False)
    passed = sums.filled(0)
    for step in (1 << power for power in reversed(range(steps))):
        edge = _gathered(table, passed + passed.filled(step - 1))
        passed += edge.at_most(sums) & passed.filled(step)
    odd = (passed & passed.filled(1)).equals(passed.filled(1))
    return odd & sums.at_most(sums.filled(counts.spans[-1][1]))


def _gathered(table: Value, indices: Vector) -> Vector:
    """Return the 32-bit entries of a table at a vector of indices."""
    builder, entries = indices.builder, indices.value
    for lane in map(INT32, range(indices.lanes)):
        index = builder.extract_element(indices.value, lane)
        entry = builder.load(builder.gep(table, [index], source_etype=INT32), typ=INT32)
        entries = builder.insert_element(entries, entry, lane)
    return Vector(builder, entries)
