"""Finding what a circuit does with a signal.

The outcome of the two together says whether the circuit is whole in the end, and what else is left. If it
is not whole, the run is tried again with any output Herschels taken away, as they may be what wrecked it.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Generic, NamedTuple

from lifeloom.analysis.components.object_cache import FoundObject
from lifeloom.analysis.components.separation import (
    ObjectCopies,
    cells_of_objects,
    each_object,
    objects_of_cycles,
    partition_by_overlap,
    widened,
)
from lifeloom.analysis.cycles import Cycle, find_cycle
from lifeloom.analysis.matching import AnyPattern
from lifeloom.analysis.outcome.identify import checked_max_generations, identify_with_motion
from lifeloom.analysis.outcome.result import Kind, Outcome
from lifeloom.analysis.signals.gliders import gliders_in
from lifeloom.analysis.signals.herschels import Herschel, output_herschels
from lifeloom.analysis.signals.parts import splits_of, union, without_marks
from lifeloom.analysis.signals.repeat_time import Reaction, Spacings
from lifeloom.analysis.signals.result import Output, Response
from lifeloom.analysis.signals.timeline import Edit, Timeline, first_where
from lifeloom.analysis.simulator import Simulator
from lifeloom.cells import Blocks, Box, Cells
from lifeloom.cells.algebra import same_cells
from lifeloom.cells.blocks.merging import DIFFERENT, SHARED
from lifeloom.errors import CustomLifeException
from lifeloom.model.pattern_data import PatternData
from lifeloom.text import format_number

LONGEST_PERIOD = 4096
"""The longest period that a circuit may have."""

_SPARKS_DIE_WITHIN = 8  # A ghost Herschel, which marks a conduit's output, dies sooner.
_HERSCHEL_WATCH = 10_000  # Output Herschels are looked for in this many generations by default.
_LONGEST_MEASURED = 100_000  # The repeat time of a longer reaction is not measured by default.
_EMPTY_BOX = Box(0, 0, 0, 0)


def idle_cycle(circuit: PatternData, longest: int, simulator: Simulator) -> Cycle | None:
    """Return the cycle of a circuit that repeats in place, leaving out any sparks that soon die."""
    cycle = find_cycle(simulator.after(circuit, _SPARKS_DIE_WITHIN), 1, longest, simulator)
    if not cycle or any(cycle.shift):
        return None
    cycle = cycle.from_generation(circuit.generation, simulator)
    # A circuit that first has to make some of the cycle's cells does not yet repeat.
    missing = cycle.start.cells.to_blocks().without(circuit.cells.to_blocks())
    return None if missing.extent else cycle


def response_of(
    circuit: PatternData,
    signal: PatternData,
    max_generations: int | None,
    simulator: Simulator,
    wrap: Callable[[PatternData], AnyPattern],
) -> Response[AnyPattern]:
    """Return what a circuit does with a signal. `wrap` makes the `pattern` of each output."""
    max_generations = checked_max_generations(max_generations)
    circuit = without_marks(circuit, "measure a circuit")
    if circuit.size or circuit.rule.fills_empty_space:
        raise CustomLifeException(
            "a circuit is measured on the unbounded plane, under a rule without B0",
            for_programs="; copy(size=None) takes a pattern out of its finite world",
        )
    cells = signal.unmarked().in_setting(circuit.setting).cells.to_blocks()
    if not cells.extent:
        raise CustomLifeException("the signal has no live cells")
    if shared := cells.combined(circuit.cells.to_blocks(), SHARED).extent:
        raise CustomLifeException(
            f"the signal overlaps the circuit at ({shared.x}, {shared.y})",
            for_programs="; if the pattern includes its signal, use (pattern - signal).response(signal)",
        )
    cycle = idle_cycle(circuit, LONGEST_PERIOD, simulator)
    if not cycle:
        raise CustomLifeException(
            f"the circuit must be still, or repeat in place within {LONGEST_PERIOD:,} generations; "
            "take out any other signals that are in it"
        )
    return _Experiment(cycle, cells, max_generations, simulator, wrap).response()


class _Ending(NamedTuple):
    """What is left in a generation from which everything repeats."""

    generation: int
    objects: list[FoundObject]
    """The objects that are no part of the circuit."""
    damage: Blocks
    """The cells in which the circuit differs from what it would have been."""


class _Experiment(Generic[AnyPattern]):
    """The run of a circuit with one signal."""

    def __init__(
        self,
        circuit: Cycle,
        signal: Blocks,
        max_generations: int | None,
        simulator: Simulator,
        wrap: Callable[[PatternData], AnyPattern],
    ) -> None:
        self._circuit, self._signal = circuit, signal
        self._max_generations, self._simulator, self._wrap = max_generations, simulator, wrap
        self._start = replace(circuit.start, cells=union([circuit.start.cells, signal]))
        self._run = Timeline(self._start, [], simulator)
        self._herschels: list[Herschel] = []
        split = next(splits_of(replace(self._start, cells=signal), simulator))
        only_ships = not split.active and all(any(part.cycle.shift) for part in split.parts)
        self._incoming = split if only_ships else None

    def response(self) -> Response[AnyPattern]:
        """Run the experiment, and return its result."""
        outcome, ending = self._ending_of(self._start)
        settled_at = outcome.settled_at
        if settled_at is None:
            settled_at = self._start.generation + (self._max_generations or _LONGEST_MEASURED)
        arrival = self._last_untouched(settled_at)
        # An output Herschel that spares the circuit leaves its ash beside it.
        if not ending or ending.damage.population or not all(map(_moves, ending.objects)):
            ending = self._ending_without_herschels(ending, arrival, settled_at) or ending
        if not ending:
            if outcome.kind == Kind.GROWING:
                return Response("undecided", reason="the reaction grows for ever")
            reason = f"the reaction did not settle within the budget of {outcome.budget}"
            return Response("undecided", reason=reason)
        if box := ending.damage.extent:
            reason = (
                f"the circuit stays changed in the {box.width:,} x {box.height:,} box "
                f"at ({box.x}, {box.y})"
            )
            ships = list(filter(_moves, ending.objects))
            return Response("destroyed", self._outputs(ships, ending), reason=reason)
        return self._recovery(ending, arrival)

    def _ending_of(self, pattern: PatternData) -> tuple[Outcome, _Ending | None]:
        """Return the outcome of a generation of the run and, if it settles, what is left."""
        simulator = self._simulator
        outcome, motion = identify_with_motion(
            pattern, simulator.resources, self._max_generations, lambda _: simulator.poll()
        )
        if not motion or outcome.settled_at is None:
            return outcome, None
        generation = outcome.settled_at
        cycles = [cycle.from_generation(generation, simulator) for cycle in motion.cycles]
        origin = pattern.cells.to_blocks().origin
        idle = self._circuit.at(generation, simulator).with_origin(*origin)
        overlapping, apart = partition_by_overlap(objects_of_cycles(cycles, simulator), idle)
        in_circuit: list[ObjectCopies] = []
        for copies in overlapping:
            (apart if any(map(_moves, copies.objects)) else in_circuit).append(copies)
        damage = cells_of_objects(in_circuit, origin).combined(idle, DIFFERENT)
        return outcome, _Ending(generation, list(each_object(apart)), damage)

    def _last_untouched(self, settled_at: int) -> int:
        """Return the last generation in which incoming ships are as they would be without the circuit."""
        first, incoming, simulator = self._start.generation, self._incoming, self._simulator
        if not incoming:
            return first

        def has_touched(generation: int) -> bool:
            apart = (
                self._circuit.at(generation, simulator),
                incoming.cells_at(generation, simulator),
            )
            return not same_cells(self._run.cells_at(generation), union(apart))

        return first_where(has_touched, first + 1, max(settled_at, first + 1)) - 1

    def _ending_without_herschels(
        self, with_them: _Ending | None, arrival: int, settled_at: int
    ) -> _Ending | None:
        """Take away the output Herschels and return the ending if it has no damage, or less."""
        watch = min(settled_at - arrival, self._max_generations or _HERSCHEL_WATCH)
        start = self._run.at(arrival)
        herschels = list(output_herschels(start, self._circuit, watch, self._simulator))
        if not herschels:
            return None
        run = Timeline(self._start, _removals(herschels), self._simulator)
        _, ending = self._ending_of(run.at(herschels[-1].taken_at))
        if not ending:
            return None
        # A wreck may throw out a Herschel by chance, and taking that one away repairs nothing.
        damage_with_them = with_them.damage.population if with_them else 0
        if ending.damage.population and ending.damage.population >= damage_with_them:
            return None
        self._run, self._herschels = run, herschels
        return ending

    def _recovery(self, ending: _Ending, arrival: int) -> Response[AnyPattern]:
        """Return the response of a circuit that is whole in the end."""
        simulator = self._simulator
        cycles = [self._cycle_of(found, ending) for found in ending.objects]
        exists_from = [self._released_at(cycle) or self._start.generation for cycle in cycles]

        def has_recovered(generation: int) -> bool:
            parts = [self._circuit.at(generation, simulator)]
            for cycle, first in zip(cycles, exists_from, strict=True):
                if generation >= first:
                    parts.append(cycle.at(generation, simulator))
            for herschel in self._herschels:
                if herschel.generation <= generation < herschel.taken_at:
                    parts.append(herschel.phases[generation - herschel.generation])
            return same_cells(self._run.cells_at(generation), union(parts))

        recovered_at = first_where(has_recovered, self._start.generation, ending.generation)
        response = Response("recovered", self._outputs(ending.objects, ending), recovered_at)
        if not all(map(_moves, ending.objects)):
            return replace(response, reason="an output stays where the next one would be made")
        signal = self._incoming.cells_at(arrival, simulator) if self._incoming else self._signal
        reaction = Reaction(
            self._circuit,
            signal.to_blocks(),
            self._incoming,
            arrival,
            ending.generation,
            cycles,
            _removals(self._herschels),
        )
        spacings, limit = Spacings(reaction, simulator), self._max_generations or _LONGEST_MEASURED
        if spacings.generations > limit:
            needed = format_number(spacings.generations)
            reason = f"measuring the repeat time needs a max_generations of {needed}"
            return replace(response, status="undecided", reason=reason)
        if repeat_time := spacings.repeat_time():
            return replace(response, repeat_time=repeat_time)
        return replace(response, reason="an output is in the way of the next signal, however late")

    def _released_at(self, ship: Cycle) -> int | None:
        """Return the generation in which an output Herschel released a ship, if it is that one's glider."""
        for herschel in self._herschels:
            glider = herschel.phases[-1].without(herschel.body)
            if ship.at(herschel.taken_at, self._simulator).same_cells(glider):
                return herschel.taken_at
        return None

    def _outputs(
        self, objects: list[FoundObject], ending: _Ending
    ) -> tuple[Output[AnyPattern], ...]:
        """Return the output Herschels and some objects of the ending, in order of time."""
        outputs = [
            self._output_at(FoundObject(each.phases[0]), "Herschel", each.generation)
            for each in self._herschels
        ]
        for found in objects:
            # A Herschel's first natural glider is a part of that Herschel, and no output of its own.
            if not self._released_at(self._cycle_of(found, ending)):
                outputs.append(self._output(found, ending))
        return tuple(sorted(outputs, key=lambda each: (each.generation, each.box.y, each.box.x)))

    def _cycle_of(self, found: FoundObject, ending: _Ending) -> Cycle:
        """Return the cycle of one object of the ending."""
        start = replace(self._start, cells=found.cells, generation=ending.generation)
        return Cycle(start, found.period or 1, found.displacement)

    def _output(self, found: FoundObject, ending: _Ending) -> Output[AnyPattern]:
        """Return an object of the ending as it is in the first generation from which it stands free."""
        cycle = self._cycle_of(found, ending)

        def stands_free(generation: int) -> bool:
            cells = cycle.at(generation, self._simulator)
            around = widened(cells.occupancy(), 1)
            return self._run.cells_at(generation).combined(around, SHARED).same_cells(cells)

        generation = first_where(stands_free, self._start.generation, ending.generation)
        cells = cycle.at(generation, self._simulator)
        return self._output_at(found._replace(cells=cells), found.name, generation)

    def _output_at(
        self, found: FoundObject, name: str | None, generation: int
    ) -> Output[AnyPattern]:
        """Return the `Output` for an object that has these cells in a generation."""

        def wrap(cells: Cells) -> AnyPattern:
            return self._wrap(PatternData(cells, self._start.setting, generation))

        alone = replace(self._start, cells=found.cells)
        gliders = gliders_in(alone, wrap) if name == "glider" else []
        return Output(
            wrap(found.cells),
            name,
            found.apgcode,
            found.period,
            found.displacement,
            generation,
            found.cells.extent or _EMPTY_BOX,
            gliders[0] if gliders else None,
        )


def _moves(found: FoundObject) -> bool:
    return any(found.displacement)


def _removals(herschels: list[Herschel]) -> list[Edit]:
    return [Edit(each.taken_at, each.body) for each in herschels]
