"""Generating the code that steps a vector of cells by matching each cell against a table's transitions.

A cell goes through the blocks of the `Matcher` that its own state selects, and stops at the first block
that has a match. A match is reported as a *key*: an integer that is lowest for the match that wins, and
that has the next state in its lowest byte.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from operator import and_, or_

import numpy as np
from llvmlite import ir

from lifeloom.engines.codegen.lookups import emit_cell_loop
from lifeloom.jit import Array
from lifeloom.jit.machine import ArraySymbol
from lifeloom.jit.scalars import Function, Memory, Scalar
from lifeloom.jit.vectors import BYTE, INT32, INT64, Value, Vector
from lifeloom.rules.diagram import Place
from lifeloom.rules.matcher import (
    BLOCK_ROWS,
    COPIED,
    COUNT_BITS,
    UNLISTED,
    Demand,
    Matcher,
    OrderedMatcher,
    PermutedMatcher,
    TieBreak,
)
from lifeloom.rules.stages import DIGIT_BITS

_BYTE_BITS, _LOWEST_BYTE = 8, 0xFF
_STATES_PER_DIGIT = DIGIT_BITS // _BYTE_BITS
_MAX_NEIGHBOURS = 8
_NO_MATCH = 2**63 - 1
_FIRST_RANK_SHIFT = 40
"""Under `permute`, a key has its most significant rank at this bit. At most three more ranks lie between
that rank and the state."""


def emit_matching(
    matcher: Matcher, codes: Array, states: Mapping[Place, Sequence[Vector]], planes: int
) -> list[Vector]:
    """Emit the matching, and return the next planes. `states` has the bits of each neighbour's state."""
    bits = []
    for place in matcher.places:
        own = states[place]
        bits += [*own, *[own[0].filled(0)] * (_BYTE_BITS - len(own))]
    digits = [bits[start : start + DIGIT_BITS] for start in range(0, len(bits), DIGIT_BITS)]
    return emit_cell_loop(digits, partial(_write_loop, matcher, codes), planes)


def _write_loop(matcher: Matcher, codes: Array, module: ir.Module, cells: int) -> Value:
    """Write the function that overwrites each cell's first digit with the cell's next code."""
    search: _Search
    if isinstance(matcher, OrderedMatcher):
        search = _OrderedSearch(module, matcher)
    else:
        assert isinstance(matcher, PermutedMatcher)
        search = _PermutedSearch(module, matcher)
    next_state = search.write()
    loop = Function(module, "match_cells", 5)
    count = -(-len(matcher.places) // _STATES_PER_DIGIT)
    memory = loop.at(loop.arguments[0], DIGIT_BITS, (count, cells))
    code_of = loop.array(ArraySymbol(module, codes))
    with loop.counting(0, cells) as cell:
        digits = [memory.get(index, cell) for index in range(count)]
        with loop.builder.if_else(reduce(or_, digits).compared("==", 0)) as (empty, occupied):
            with empty:
                memory.set(int(codes[matcher.empty_result]), 0, cell)
            with occupied:
                states = [
                    _byte(each, index) for each in digits for index in range(_STATES_PER_DIGIT)
                ]
                state = loop.call(next_state, *states[: len(matcher.places)])
                memory.set(code_of.get(state), 0, cell)
    loop.finish(0)
    return loop.function


class _Search(ABC):
    """A writer of the function that takes the states of a neighbourhood and returns the next state."""

    def __init__(self, module: ir.Module, matcher: Matcher) -> None:
        self._module, self._places = module, matcher.places
        self._blocks = ArraySymbol(module, matcher.blocks)
        self._masks = ArraySymbol(module, matcher.masks)
        self._results = ArraySymbol(module, matcher.results)
        self._ranks = ArraySymbol(module, matcher.ranks)

    def write(self) -> Function:
        """Write the function, and return it."""
        code = Function(self._module, "next_state", len(self._places))
        centre = code.arguments[0]
        scratch = code.local(2**_MAX_NEIGHBOURS // 64)
        blocks = code.array(self._blocks).part(centre)
        with code.counting(blocks.get(0), blocks.get(1)) as block:
            self._search_block(code, block, scratch)
        code.finish(centre)
        return code

    @abstractmethod
    def _search_block(self, code: Function, block: Scalar, scratch: Memory) -> None:
        """Write the code that returns the next state if a row of a block matches."""


class _OrderedSearch(_Search):
    """A search that tries each symmetric image of a block's transitions, and takes the least key."""

    def __init__(self, module: ir.Module, matcher: OrderedMatcher) -> None:
        super().__init__(module, matcher)
        self._images = matcher.images
        self._key = self._write_key(matcher)

    def _search_block(self, code: Function, block: Scalar, scratch: Memory) -> None:
        masks = code.array(self._masks).part(block)
        states = dict(zip(self._places, code.arguments, strict=True))
        allowing = {place: masks.part(state) for place, state in states.items()}
        scratch.set(_NO_MATCH)
        for image in self._images:
            rows = reduce(
                and_, (allowing[place].get(position) for position, place in enumerate(image))
            )
            with code.builder.if_then(rows.compared("!=", 0)):
                neighbours = _packed([states[place] for place in image[1:]])
                key = code.call(self._key, block, rows, code.arguments[0], neighbours)
                scratch.set(key.minimum(scratch.get()))
        key = scratch.get()
        code.finish_if(key.compared("!=", _NO_MATCH), key & _LOWEST_BYTE)

    def _write_key(self, matcher: OrderedMatcher) -> Function:
        """Write the function that returns the key of the first candidate row whose bound variables agree."""
        code = Function(self._module, "key_of_first_row", 4)
        block, rows, centre, neighbours = code.arguments

        def state_at(position: Scalar) -> Scalar:
            return centre.where(position.compared("==", 0), _byte(neighbours, position - 1))

        states = [centre, *(_byte(neighbours, index) for index in range(len(self._places) - 1))]
        equal_pairs = code.array(ArraySymbol(self._module, matcher.equal_pairs)).part(block)
        for pair, (first, second) in enumerate(matcher.pairs):
            differ = states[first].compared("!=", states[second])
            rows = rows & ~equal_pairs.get(pair).where(differ, 0)
        code.finish_if(rows.compared("==", 0), _NO_MATCH)
        key = rows.lowest_bit()
        row = block * BLOCK_ROWS + key
        tie_breaks = code.array(ArraySymbol(self._module, matcher.tie_breaks)).part(row)
        for index in range(tie_breaks.shape[0]):
            field = _fields(tie_breaks.part(index), TieBreak._fields)
            rank = code.array(self._ranks).get(field["variable"], state_at(field["position"]))
            key = key << _BYTE_BITS | rank & _LOWEST_BYTE
        result = code.array(self._results).get(row)
        state = result.where(result.compared("<", COPIED), state_at(result - COPIED))
        code.finish(key << _BYTE_BITS | state)
        return code


class _PermutedSearch(_Search):
    """A search that rules out most rows by counting neighbours, and then tries each remaining row."""

    def __init__(self, module: ir.Module, matcher: PermutedMatcher) -> None:
        super().__init__(module, matcher)
        self._counters = ArraySymbol(module, matcher.counters)
        self._demands = ArraySymbol(module, matcher.demands)
        self._assign = self._write_assign()

    def _search_block(self, code: Function, block: Scalar, scratch: Memory) -> None:
        centre, *neighbours = code.arguments
        with code.each_bit(self._candidates(code, block)) as bit:
            row = block * BLOCK_ROWS + bit
            for index in range(2**_MAX_NEIGHBOURS // 64):
                scratch.set(0, index)
            demands = code.address_of(code.array(self._demands).part(row))
            cells = 2 ** len(neighbours) - 1, centre, _packed(neighbours)
            key = code.call(self._assign, demands, *cells, code.address_of(scratch))
            with code.builder.if_then(key.compared("!=", _NO_MATCH)):
                result = code.array(self._results).get(row)
                copied = centre.where(result.compared("==", COPIED), key & _LOWEST_BYTE)
                code.finish(result.where(result.compared("<", COPIED), copied))

    def _candidates(self, code: Function, block: Scalar) -> Scalar:
        """Return a mask of the rows that allow the centre and have enough neighbours for each position."""
        builder, (centre, *neighbours) = code.builder, code.arguments

        def for_each_position(first: Memory) -> Vector:
            vector_type = ir.VectorType(INT64, len(neighbours))
            return Vector(builder, builder.load(first.start, align=8, typ=vector_type))

        masks, starts = code.array(self._masks).part(block), code.array(self._counters).part(block)
        counter = [for_each_position(starts.part(bit)) for bit in range(COUNT_BITS)]
        enough = counter[0].filled(0)
        for state in neighbours:
            carry = for_each_position(masks.part(state, 1))
            for bit, plane in enumerate(counter):
                counter[bit], carry = plane ^ carry, plane & carry
            enough = enough | carry
        rows = masks.get(centre, 0)
        for lane in range(len(neighbours)):
            rows = rows & Scalar(builder, builder.extract_element(enough.value, INT32(lane)))
        return rows

    def _write_assign(self) -> Function:
        """Write the recursive search that assigns `free` neighbours to demands, and returns the least key.

        Each set of free neighbours that fails is recorded, so a row takes at most 256 failures, and not 8!.
        """
        code = Function(self._module, "assign_neighbours", 5)
        address, free, centre, neighbours, failures = code.arguments
        builder, best = code.builder, code.local()
        record = code.at(address, 8 * self._demands.array.itemsize)
        demand, following = _fields(record, Demand._fields), record.part(len(Demand._fields))
        code.finish_if(demand["neighbours"].compared("==", 0), 0)
        failed = code.at(failures, 64).part(free >> 6)
        code.finish_if((failed.get() >> (free & 63) & 1).compared("!=", 0), _NO_MATCH)
        best.set(_NO_MATCH)
        first_bits = code.array(ArraySymbol(self._module, _first_bits())).part(demand["neighbours"])
        ranks = code.array(self._ranks).part(demand["variable"])
        with code.each_bit(free) as neighbour:
            state = _byte(neighbours, neighbour)
            rank = ranks.get(state)
            agrees = ((state ^ centre) * demand["equals_centre"]).compared("==", 0)
            with builder.if_then(builder.and_(rank.compared("!=", UNLISTED), agrees)):
                # Neighbours in one state are interchangeable, so only the first of them are tried.
                taken = first_bits.get(_bytes_equal_to(neighbours, state) & free)
                is_first = (taken | 1 << _MAX_NEIGHBOURS).lowest_bit().compared("==", neighbour)
                with builder.if_then(is_first):
                    others = code.address_of(following), free ^ taken, centre, neighbours, failures
                    rest = code.call(code, *others)
                    with builder.if_then(rest.compared("!=", _NO_MATCH)):
                        code.finish_if(demand["breaks_ties"].compared("==", 0), 0)
                        later_ranks = rest >> _BYTE_BITS & ~_LOWEST_BYTE
                        result = rest & _LOWEST_BYTE | state * demand["gives_result"]
                        key = rank << _FIRST_RANK_SHIFT | later_ranks | result
                        best.set(key.minimum(best.get()))
        with builder.if_then(best.get().compared("==", _NO_MATCH)):
            failed.set(failed.get() | code.number(1) << (free & 63))
        code.finish(best.get())
        return code


def _fields(record: Memory, names: Sequence[str]) -> dict[str, Scalar]:
    """Load the fields of a record, and return them by name."""
    return {name: record.get(index) for index, name in enumerate(names)}


def _packed(states: Sequence[Scalar]) -> Scalar:
    """Return up to eight states as the bytes of one integer, the first lowest."""
    return reduce(or_, (state << _BYTE_BITS * index for index, state in enumerate(states)))


def _byte(packed: Scalar, index: Scalar | int) -> Scalar:
    """Return one byte of an integer, where byte 0 is the lowest."""
    return packed >> index * _BYTE_BITS & _LOWEST_BYTE


def _bytes_equal_to(packed: Scalar, state: Scalar) -> Scalar:
    """Return a bit for each byte of an integer, which is set if the byte is a given state."""
    builder, vector_type = packed.builder, ir.VectorType(BYTE, _MAX_NEIGHBOURS)
    differences = builder.bitcast((packed ^ state * 0x0101_0101_0101_0101).value, vector_type)
    equal = builder.icmp_unsigned("==", differences, ir.Constant(vector_type, None))
    return Scalar(builder, builder.zext(builder.bitcast(equal, BYTE), INT64))


def _first_bits() -> Array:
    """Return a `[count, mask]` table of a mask's lowest `count` set bits, or 0 if the mask has too few."""
    masks = np.arange(2**_MAX_NEIGHBOURS)
    table, remaining = np.zeros((_MAX_NEIGHBOURS + 1, len(masks)), np.uint8), masks
    for count in range(1, _MAX_NEIGHBOURS + 1):
        has_enough = remaining != 0
        remaining = remaining & (remaining - 1)
        table[count] = np.where(has_enough, masks ^ remaining, 0)
    return table
