"""Making a circuit for a two-state rule smaller, by simulated annealing in a compiled loop.

A wire is its truth table, a bit for each of the 512 neighbourhoods. A move picks a gate, and finds its
*care set*: the neighbourhoods in which the circuit's output depends on it. The gate is then replaced by
another wire, or by one or two new gates, that agree with it on that set (resubstitution). So the circuit
is right after every move. Gates that nothing reads any more are dropped, and that is how it shrinks.

The random numbers are seeded and the work is counted, so a table always gives the same circuit.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lifeloom.jit import Array, compiled, inlined, signed, unsigned
from lifeloom.jit.hashing import GOLDEN_RATIO
from lifeloom.jit.records import as_records, new_records, record_type

ZERO, ONE = 0, 1
"""The numbers of the constant wires, which are a circuit's first two inputs."""

Gate = tuple[int, int, int]
"""The wires of a selector: its condition, its result if that is 1, and its result if that is 0.

With a constant among them it is AND, OR, AND-NOT or OR-NOT. If the first is `XOR`, the gate is the
exclusive OR of the other two.
"""
XOR = ZERO
"""No selector has a constant for its condition, so one marks the other sort of gate."""

_WORDS = 8
"""The number of 64-bit words in a truth table."""
_NO_WIRE = -1
_SPARE_GATES = 32
"""A circuit may grow by this many gates on the way to a smaller one."""
_FIRST_WIRES_TRIED = 6
"""Only this many wires are tried as a new gate's first wire. Many quick moves beat a few thorough ones."""
_FIRST_TEMPERATURE = 2.5
"""A move that adds `n` to the cost has the chance `exp(-n / temperature)`. The temperature falls to 0."""
_WIRES_PER_OUTER_XOR = 8
"""In a move that makes two gates, one wire in this many is tried with XOR, which suits any wire."""
_WORK_PER_WIRE = 32
"""The work of a move, besides its comparisons, for each wire of the circuit."""
_COUNTERS = record_type("random_state", "work")


class _Search(NamedTuple):
    """A circuit and the scratch space for changing it. Gate `n` drives wire `n`; inputs have no gates."""

    input_count: int
    selector_cost: float
    gates: Array
    trial: Array
    """The gates of the circuit that a move would give."""
    best: Array
    """The gates of the smallest circuit so far."""
    wires: Array
    """`[wire, word]`: the truth tables."""
    flipped: Array
    """The truth tables as they would be if the chosen gate gave the opposite result."""
    is_affected: Array
    """For each wire, 1 if it depends on the chosen gate, and otherwise 0."""
    usable: Array
    """The wires that new gates may read: the constants, and then the others in a random order."""
    first_words: Array
    """The first word of each usable wire. Most wires are ruled out by that word alone."""
    goals: Array
    """Goal `n` is to match the truth table `goals[n, 0]` on the care set `goals[n, 1]`.

    Goal 0 is the chosen gate's. In a move that makes two gates, goal 1 is the inner gate's.
    """
    renumbered: Array
    """Each wire's number in the `trial` circuit."""
    counters: Array
    """One `_COUNTERS` record."""


def annealed(
    inputs: Sequence[int], gates: Sequence[Gate], selector_cost: float, work: int
) -> list[Gate]:
    """Return gates whose last has the same result as the last of `gates`, and that cost no more.

    `inputs` are the truth tables of the first wires. A selector with no constant costs `selector_cost`
    instructions. The unit of `work` is one comparison of two wires.
    """
    count = len(inputs) + len(gates)
    capacity = count + _SPARE_GATES
    bits = np.unpackbits(np.frombuffer(b"".join(each.to_bytes(64) for each in inputs), np.uint8))
    # Shuffling the neighbourhoods makes a wire's first word a fair sample of them all.
    shuffled = bits.reshape(len(inputs), -1).take(np.random.default_rng(0).permutation(512), axis=1)
    wires, flipped = np.zeros((2, capacity, _WORDS), np.int64)
    wires[: len(inputs)] = np.packbits(shuffled, axis=1).view(np.int64)
    current, trial, best = np.zeros((3, capacity, 3), np.int64)
    current[len(inputs) : count] = gates
    is_affected, usable, first_words, renumbered = np.zeros((4, capacity), np.int64)
    search = _Search(
        len(inputs),
        float(selector_cost),
        current,
        trial,
        best,
        wires,
        flipped,
        is_affected,
        usable,
        first_words,
        np.zeros((2, 2, _WORDS), np.int64),
        renumbered,
        new_records(_COUNTERS),
    )
    count = _anneal(search, count, work)
    return [(a, b, c) for a, b, c in best[len(inputs) : count].tolist()]


@compiled
def _anneal(search: _Search, count: int, work: int) -> int:
    """Change a circuit of `count` wires until the work is done. Return the wire count of the `best`."""
    gates, first = search.gates, search.input_count
    _evaluate(gates, search.wires, first, count)
    cost = best_cost = _cost(search, gates, count)
    best_count = count
    _copy_gates(gates, search.best, count)
    counters = as_records(search.counters, _COUNTERS)[0]
    while counters.work < work:
        temperature = _FIRST_TEMPERATURE * (1 - counters.work / work)
        # This is the Metropolis rule, drawn in advance as the greatest cost that will be accepted.
        allowed = cost + temperature * np.log(2**30 / (1 + _random(search, signed(2**30))))
        chosen = first + _random(search, count - first)
        usable_count = _prepare(search, chosen, count)
        wire = _replacement(search, usable_count, count)
        # A condition must not become a constant, and the output must remain a gate.
        if wire in (_NO_WIRE, ZERO, ONE) or (chosen == count - 1 and wire < first):
            continue
        trial_count = _rewire(search, chosen, wire, count)
        trial_cost = _cost(search, search.trial, trial_count)
        if trial_cost <= allowed and trial_count + 2 < len(gates):
            count, cost = trial_count, trial_cost
            _copy_gates(search.trial, gates, count)
            _evaluate(gates, search.wires, first, count)
            if cost < best_cost:
                best_count, best_cost = count, cost
                _copy_gates(gates, search.best, count)
    return best_count


@inlined
def _random(search: _Search, limit: int) -> int:
    """Return a random whole number that is at least 0 and less than `limit`."""
    counters = as_records(search.counters, _COUNTERS)[0]
    state = unsigned(counters.random_state) * unsigned(GOLDEN_RATIO) + unsigned(1)
    counters.random_state = signed(state)
    return signed(state >> unsigned(33)) * limit >> 31


@inlined
def _copy_gates(source: Array, target: Array, count: int) -> None:
    for row in range(count):
        for operand in range(3):
            target[row, operand] = source[row, operand]


@inlined
def _cost(search: _Search, gates: Array, count: int) -> float:
    """Return how many instructions a circuit takes."""
    cost = 0.0
    for wire in range(search.input_count, count):
        if gates[wire, 0] == XOR or gates[wire, 1] <= ONE or gates[wire, 2] == ZERO:
            cost += 1
        elif gates[wire, 2] == ONE:
            # A processor that lacks a selector instruction lacks OR-NOT too.
            cost += 1 if search.selector_cost < 2 else 2
        else:
            cost += search.selector_cost
    return cost


@inlined
def _evaluate(gates: Array, wires: Array, start: int, stop: int) -> None:
    """Work out the truth tables of a range of wires from those of the wires before them."""
    for wire in range(start, stop):
        condition, a, b = (
            unsigned(gates[wire, 0]),
            unsigned(gates[wire, 1]),
            unsigned(gates[wire, 2]),
        )
        if gates[wire, 0] == XOR:
            for word in range(_WORDS):
                wires[unsigned(wire), word] = wires[a, word] ^ wires[b, word]
        else:
            for word in range(_WORDS):
                differ = wires[a, word] ^ wires[b, word]
                wires[unsigned(wire), word] = wires[b, word] ^ differ & wires[condition, word]


@inlined
def _prepare(search: _Search, chosen: int, count: int) -> int:
    """Make the chosen gate the first goal, list the wires that may replace it, and return their number."""
    gates, wires, flipped, affected = search.gates, search.wires, search.flipped, search.is_affected
    for wire in range(count):
        for word in range(_WORDS):
            flipped[wire, word] = wires[wire, word] ^ -signed(wire == chosen)
    _evaluate(gates, flipped, chosen + 1, count)
    for word in range(_WORDS):
        search.goals[0, 0, word] = wires[chosen, word]
        search.goals[0, 1, word] = wires[count - 1, word] ^ flipped[count - 1, word]
    # One of the gate's own wires is left out, or the same gate would mostly be found again.
    left_out = ZERO
    while left_out <= ONE:
        left_out = gates[chosen, _random(search, signed(3))]
    # A later wire is preferred, since its gate is likelier to have no other reader.
    left_out = max(left_out, gates[chosen, _random(search, signed(3))])
    usable, usable_count = search.usable, 0
    for wire in range(count):
        affected[wire] = wire == chosen
        if wire > chosen:
            for operand in range(3):
                affected[wire] |= affected[gates[wire, operand]]
        if not affected[wire] and wire != left_out:
            position = wire if wire <= ONE else ONE + 1 + _random(search, usable_count - ONE)
            usable[usable_count] = usable[position]
            usable[position] = wire
            usable_count += 1
    # The gate's other wires go first, since they are the likeliest to serve again.
    front = ONE + 1
    for index in range(ONE + 1, usable_count):
        if usable[index] in (gates[chosen, 0], gates[chosen, 1], gates[chosen, 2]):
            usable[index], usable[front] = usable[front], usable[index]
            front += 1
    for index in range(usable_count):
        search.first_words[index] = wires[usable[index], 0]
    as_records(search.counters, _COUNTERS)[0].work += _WORK_PER_WIRE * count
    return usable_count


@inlined
def _replacement(search: _Search, usable_count: int, count: int) -> int:
    """Return a wire that meets the first goal, or `_NO_WIRE`. New gates are put after the `count` wires."""
    wire = _wire_or_gate(search, signed(0), usable_count, count)
    if wire != _NO_WIRE:
        return wire
    # An outer gate is picked that does part of the job, and what it leaves is the second goal.
    gates, goals, wires = search.gates, search.goals, search.wires
    for index in range(usable_count - 1, ONE, -1):
        outer = search.usable[index]
        side = _random(search, signed(2))
        if not _random(search, signed(_WIRES_PER_OUTER_XOR)):
            for word in range(_WORDS):
                goals[1, 0, word] = goals[0, 0, word] ^ wires[outer, word]
                goals[1, 1, word] = goals[0, 1, word]
            gates[count + 1, 0], gates[count + 1, 1 + side] = XOR, outer
        else:
            half = _match(search, signed(0), signed(ZERO), outer, -side, usable_count)
            if half == _NO_WIRE:
                continue
            for word in range(_WORDS):
                goals[1, 0, word] = goals[0, 0, word]
                goals[1, 1, word] = goals[0, 1, word] & ~(wires[outer, word] ^ -side)
            gates[count + 1, 0], gates[count + 1, 1 + side] = outer, half
        inner = _wire_or_gate(search, signed(1), usable_count, count)
        if inner != _NO_WIRE:
            gates[count + 1, 2 - side] = inner
            return count + 1
        break
    return _NO_WIRE


@inlined
def _wire_or_gate(search: _Search, goal: int, usable_count: int, new: int) -> int:
    """Return a usable wire that meets a goal, or else `new` if one gate there does, or `_NO_WIRE`."""
    zero, one = signed(ZERO), signed(ONE)
    wire = _match(search, goal, zero, one, zero, usable_count)
    if wire != _NO_WIRE:
        return wire
    gate = search.gates[new]
    for index in range(ONE + 1, min(usable_count, ONE + 1 + _FIRST_WIRES_TRIED)):
        wire = search.usable[index]
        gate[0], gate[1] = wire, _match(search, goal, zero, wire, zero, usable_count)
        if gate[1] != _NO_WIRE:
            gate[2] = _match(search, goal, zero, wire, signed(-1), usable_count)
            if gate[2] != _NO_WIRE:
                return new
        gate[0], gate[1], gate[2] = XOR, wire, _match(search, goal, wire, one, zero, usable_count)
        if gate[2] != _NO_WIRE:
            return new
    return _NO_WIRE


@inlined
def _match(
    search: _Search, goal: int, added: int, where: int, inversion: int, usable_count: int
) -> int:
    """Return the first usable wire that meets a goal in part, or `_NO_WIRE`.

    The wire's exclusive OR with the wire `added` must meet the goal wherever the wire `where` is 1, or
    wherever it is 0 if `inversion` is -1.
    """
    wires, goals = search.wires, search.goals
    wanted = goals[goal, 0, 0] ^ wires[added, 0]
    care = goals[goal, 1, 0] & (wires[where, 0] ^ inversion)
    counters = as_records(search.counters, _COUNTERS)[0]
    counters.work += usable_count
    for index in range(usable_count):
        if not (search.first_words[unsigned(index)] ^ wanted) & care:
            wire, wrong = search.usable[index], 0
            for word in range(1, _WORDS):
                differ = wires[wire, word] ^ wires[added, word] ^ goals[goal, 0, word]
                wrong |= differ & goals[goal, 1, word] & (wires[where, word] ^ inversion)
            counters.work += _WORDS
            if not wrong:
                return signed(wire)
    return _NO_WIRE


@inlined
def _rewire(search: _Search, chosen: int, wire: int, count: int) -> int:
    """Write the `trial` circuit, in which `wire` replaces the chosen gate. Return its number of wires.

    Its gates are listed depth first from the output, so unread ones are left out and few wires are in
    use at a time.
    """
    gates, trial, renumbered, stack = search.gates, search.trial, search.renumbered, search.usable
    for each in range(count + 2):
        renumbered[each] = each if each < search.input_count else _NO_WIRE
    # The move has finished with `usable`, so that array serves as the stack.
    stack[0] = wire if chosen == count - 1 else count - 1
    depth, listed = 1, search.input_count
    while depth:
        top = stack[depth - 1]
        for operand in range(3):
            read = wire if gates[top, operand] == chosen else gates[top, operand]
            trial[listed, operand] = renumbered[read]
            if renumbered[read] == _NO_WIRE:
                stack[depth] = read
                depth += 1
                break
        if stack[depth - 1] == top:
            renumbered[top] = listed
            listed += 1
            depth -= 1
    return listed
