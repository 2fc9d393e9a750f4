"""The part of a kernel that gets cells' next states from their sums."""

from functools import reduce
from operator import or_

import numpy as np

from lifeloom.jit.vectors import INT32, Value, Vector, constant
from lifeloom.rules import LargerThanLifeRule
from lifeloom.rules.ltl.counts import Counts

_MOST_COMPARED = 32  # spans of counts; more are searched by halves
_BYTE = 255


def lowest(rule: LargerThanLifeRule) -> int:
    """The least sum at which a cell is born or survives."""
    return min(rule.birth.spans + rule.survival.spans, default=(0, 0))[0]


def following(rule: LargerThanLifeRule, states: Vector, sums: Vector, inside: Vector) -> Vector:
    """The next states of some cells. Those for which `inside` is 0, not 1, stay dead."""
    fates = [each.plus(-lowest(rule)) for each in (rule.birth, rule.survival)]
    sums -= sums.filled(lowest(rule))  # any that are less wrap round, to above all the others
    if all(last < _BYTE for each in fates for _, last in each.spans):
        sums = sums.capped(_BYTE).resized(8)
    born, survives = (_is_in(sums, each).resized(8) for each in fates)
    if rule.states == 2:
        return (born & ~states | survives & states) & inside
    stays = states.equals(states.filled(0)) & ~born | states.equals(states.filled(1)) & survives
    older = states + (inside & ~stays)
    return older & ~older.equals(states.filled(rule.states))


def _is_in(sums: Vector, counts: Counts) -> Vector:
    """All ones for each sum that is among some counts."""
    if len(counts.spans) <= _MOST_COMPARED:
        tests = [(sums - sums.filled(a)).at_most(sums.filled(b - a)) for a, b in counts.spans]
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
    builder, entries = indices.builder, indices.value
    for lane in map(INT32, range(indices.lanes)):
        index = builder.extract_element(indices.value, lane)
        entry = builder.load(builder.gep(table, [index], source_etype=INT32), typ=INT32)
        entries = builder.insert_element(entries, entry, lane)
    return Vector(builder, entries)
