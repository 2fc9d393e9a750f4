"""The repeat time of a circuit that has recovered from one signal.

A cell is *disturbed* while it differs from the idle circuit. Two signals cannot affect each other if the
first has stopped disturbing each neighbourhood before the second starts to. That gives a spacing from
which every larger one works. Smaller spacings are then run, one by one, until one fails.

Only the reaction is read generation by generation. Before and after it, the disturbed cells are just the
spaceships, whose cycles say where they are.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lifeloom.analysis.components.separation import envelope_of, is_among, widened
from lifeloom.analysis.cycles import Cycle
from lifeloom.analysis.signals.parts import Split, union
from lifeloom.analysis.signals.timeline import Edit, Timeline
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box, Cells
from lifeloom.cells.algebra import same_cells
from lifeloom.cells.blocks import distinct_pairs, grid_keys
from lifeloom.cells.blocks.merging import SHARED
from lifeloom.jit import Array

_MARGIN = 16
"""Ships are followed for this many cells more than the width of the box that they leave."""


@dataclass(frozen=True)
class Reaction:
    """One signal's passage through a circuit that recovers."""

    circuit: Cycle
    signal: Blocks
    """The signal's cells in generation `start`."""
    incoming: Split | None
    """The signal's spaceships, if that is all it is."""
    start: int
    """A generation in which the signal has not yet touched the circuit."""
    end: int
    """A generation from which there is nothing but the circuit and the `outgoing` ships."""
    outgoing: list[Cycle]
    removals: list[Edit]
    """The edits that take away output Herschels."""


class _Visits(NamedTuple):
    """Cells, as `(n, 2)` offsets from the signal's origin, and a generation for each.

    Generations count from the reaction's `start`.
    """

    points: Array
    times: Array


class Spacings:
    """Runs of a circuit with one signal or two. Spaceships are followed from and to far outside it."""

    def __init__(self, reaction: Reaction, simulator: Simulator) -> None:
        self._reaction, self._simulator = reaction, simulator
        self._incoming = reaction.incoming
        ships = [*self._incoming_ships, *reaction.outgoing]
        self._ships_period = math.lcm(*(ship.period for ship in ships))
        self._slowest = min((max(map(abs, ship.velocity)) for ship in ships), default=1)
        flight = self._flight_from(reaction.circuit.start.cells)
        self._first = reaction.start - flight if self._incoming else reaction.start
        self._last = reaction.end + flight
        self.generations = self._last - self._first
        """The length of the run of one signal."""

    @property
    def _incoming_ships(self) -> list[Cycle]:
        return [part.cycle for part in self._incoming.parts] if self._incoming else []

    def _flight_from(self, cells: Cells) -> int:
        """Return the generations in which the ships get clear of some cells, and of each other's lanes."""
        reaction = self._reaction
        outputs = [ship.at(reaction.end, self._simulator) for ship in reaction.outgoing]
        box = union([reaction.signal, cells, *outputs]).extent
        assert box
        # Two lanes through a box may cross outside it, but no further away than its width.
        return math.ceil((max(box.width, box.height) + _MARGIN) / self._slowest)

    def repeat_time(self) -> int | None:
        """Return the least multiple of the circuit's period from which every spacing works, if any does."""
        if self._incoming and not self._works(0):
            # The way in is blocked, so each signal has to be put where the first one is.
            self._incoming, self._first = None, self._reaction.start
        circuit = self._reaction.circuit
        period, reach = circuit.period, circuit.start.rule.reach
        safe = (_longest_disturbance(self._disturbances(), reach) // period + 1) * period
        # Ships that fly back along the way in meet the next signal however late it is.
        beyond = range(safe, safe + 2 * math.lcm(period, self._ships_period), period)
        if not all(map(self._works, beyond)):
            return None
        while safe > period and self._works(safe - period):
            safe -= period
        return safe

    def _run(self, first: int, delays: set[int]) -> Timeline:
        """Return the run from generation `first`, with a copy of the signal after each delay."""
        reaction, simulator = self._reaction, self._simulator
        edits = [Edit(at + delay, body) for at, body in reaction.removals for delay in delays]
        if self._incoming:
            signals = [self._incoming.cells_at(first - delay, simulator) for delay in delays]
        else:
            signals = [reaction.signal]
            edits += [Edit(first + delay, reaction.signal) for delay in delays if delay]
        cells = union([reaction.circuit.at(first, simulator), *signals])
        start = replace(reaction.circuit.start, cells=cells, generation=first)
        return Timeline(start, edits, simulator)

    def _works(self, spacing: int) -> bool:
        """Return whether two signals at a spacing each give all the outputs. A spacing of 0 is one signal."""
        reaction, delays, last = self._reaction, {0, spacing}, self._last + spacing
        run = self._run(self._first, delays)
        parts = [reaction.circuit.at(last, self._simulator)]
        for delay in delays:
            parts += [ship.at(last - delay, self._simulator) for ship in reaction.outgoing]
        expected = union(parts)
        if expected.population != sum(part.population for part in parts):
            return False
        # An eater also ends up alone when two signals destroy each other on their way to it.
        if spacing and self._incoming and not self._can_follow(self._incoming, spacing):
            return False
        return same_cells(run.cells_at(last), expected)

    def _can_follow(self, incoming: Split, spacing: int) -> bool:
        """Return whether two copies of the signal fly at a spacing without affecting each other."""
        first, later = self._first, self._first + self._ships_period
        one = incoming.cells_at(first, self._simulator)
        before, after = (
            union(incoming.cells_at(time - delay, self._simulator) for delay in (0, spacing))
            for time in (first, later)
        )
        pair = replace(self._reaction.circuit.start, cells=before, generation=first)
        return before.population > one.population and same_cells(
            self._simulator.cells_after(pair, later - first), after
        )

    def _disturbances(self) -> _Visits:
        """Return the cells that one signal disturbs, as far out as the lanes of its ships may cross."""
        reaction, first = self._reaction, self._first_approach()
        differences = self._run(first, {0}).differences_from(reaction.circuit, reaction.end)
        offsets = list(map(self._offsets, differences))
        times = first - reaction.start + np.arange(len(offsets))
        traced = _Visits(np.concatenate(offsets), times.repeat(list(map(len, offsets))))
        flight = self._flight_from(Blocks.from_points(traced.points, reaction.signal.origin))
        way_in = self._flights(self._incoming_ships, first - flight, first)
        way_out = self._flights(reaction.outgoing, reaction.end, reaction.end + flight)
        return _joined([way_in, traced, way_out])

    def _first_approach(self) -> int:
        """Return the first generation in which the signal is near enough to the circuit to disturb it."""
        reaction, circuit = self._reaction, self._reaction.circuit
        envelope = envelope_of(circuit.start, circuit.period, self._simulator)
        points, times = self._flights(self._incoming_ships, self._first, reaction.start)
        path = Blocks.from_points(points, reaction.signal.origin)
        near = path.combined(widened(envelope, 2 * circuit.start.rule.reach), SHARED)
        return reaction.start + int(times[is_among(points, self._offsets(near))].min(initial=0))

    def _flights(self, ships: list[Cycle], first: int, stop: int) -> _Visits:
        """Return the cells of some ships in each generation from `first` up to but excluding `stop`."""
        start, visits = self._reaction.start, [_Visits(np.zeros((0, 2), int), np.zeros(0, int))]
        for ship in ships:
            for generation in range(first, min(first + ship.period, stop)):
                phase = self._offsets(ship.at(generation, self._simulator))
                times = np.arange(generation - start, stop - start, ship.period)
                points = np.outer(np.arange(len(times)), ship.shift)[:, None] + phase
                visits.append(_Visits(points.reshape(-1, 2), times.repeat(len(phase))))
        return _joined(visits)

    def _offsets(self, cells: Blocks) -> Array:
        """Return the offsets of some cells from the signal's origin."""
        return cells.with_origin(*self._reaction.signal.origin).coded_offsets()[0]


def _joined(visits: list[_Visits]) -> _Visits:
    return _Visits(
        np.concatenate([each.points for each in visits]),
        np.concatenate([each.times for each in visits]),
    )


def _longest_disturbance(disturbed: _Visits, reach: int) -> int:
    """Return the longest time between two disturbances that are close enough to affect each other."""
    times = disturbed.times - disturbed.times.min()
    points, indices = distinct_pairs(*disturbed.points.T)
    earliest, latest = np.full(len(points), times.max()), np.zeros(len(points), np.int64)
    np.minimum.at(earliest, indices, times)
    np.maximum.at(latest, indices, times)
    # Two cells can affect each other if they share a neighbour.
    around = grid_keys(Box(0, 0, 1, 1).grown(reach))
    neighbours, indices = distinct_pairs(*(points + around[:, None]).reshape(-1, 2).T)
    latest_nearby = np.zeros(len(neighbours), np.int64)
    np.maximum.at(latest_nearby, indices, np.tile(latest, len(around)))
    # A signal that is put in place also needs that place to be quiet a generation earlier.
    return int((latest_nearby[indices] - np.tile(earliest, len(around))).max()) + 1
