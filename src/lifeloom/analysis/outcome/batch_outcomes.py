"""The outcomes of many patterns. Small ones on the plane are settled together, a rule at a time."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from lifeloom.analysis.components.batch_settle import MOST_BLOCKS, OWNER, Ashes, Settler, can_settle
from lifeloom.analysis.components.bitboard import apgcode_of
from lifeloom.analysis.components.object_cache import Constellation
from lifeloom.analysis.outcome.identify import Outcome, identify, of_repeat, ranked
from lifeloom.cells import Blocks
from lifeloom.engines import Progress, Resources
from lifeloom.engines.tiles.settling import GAVE_UP, Starts
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules import Rule

Layout = tuple[tuple[Constellation, int, int], ...]
"""All that a pattern has left, placed from the first of it."""


def identify_all(
    patterns: Sequence[PatternData],
    resources: Resources,
    cap: int | None,
    progress: Progress | None,
) -> list[Outcome]:
    """What `identify` gives for each."""
    results: dict[int, Outcome] = {}

    def report(part: float) -> None:
        if progress:
            progress((len(results) + part) / len(patterns))

    by_setting = defaultdict(list)
    for index, moment in enumerate(patterns):
        if isinstance(cells := moment.content, Blocks) and len(cells.keys) <= MOST_BLOCKS:
            by_setting[moment.setting].append(index)
    for setting, indices in by_setting.items():
        rule = setting.rule
        if can_settle(rule) and not (setting.surface.size or setting.max_age):
            for part in _settled([patterns[index] for index in indices], rule, cap):
                results |= {indices[number]: outcome for number, outcome in part.items()}
                report(0)
    for index, moment in enumerate(patterns):
        if index not in results:
            results[index] = identify(moment, resources, cap, report)
            report(0)
    return [results[index] for index in range(len(patterns))]


def _settled(
    patterns: list[PatternData], rule: Rule, cap: int | None
) -> Iterator[dict[int, Outcome]]:
    starts = Starts.of([each.content.blocks() for each in patterns], rule.planes)
    settler = Settler(rule)
    known: dict[Layout, tuple[Outcome, dict[str, int]]] = {}
    for ashes in settler.settle(starts):
        part = {}
        times = settler.onsets(starts, ashes).tolist()
        for number, (time, layout) in enumerate(
            zip(times, _layouts(ashes), strict=True), ashes.first
        ):
            if time != GAVE_UP and time <= (cap or time):
                if not (found := known.get(layout)):
                    found = known[layout] = _of_layout(layout, rule)
                part[number] = found[0].starting(patterns[number].generation + time, found[1].copy)
        yield part


def _layouts(ashes: Ashes) -> Iterator[Layout]:
    finds = ashes.finds[np.lexsort(ashes.finds.T[::-1])]
    ends = finds[:, OWNER].searchsorted(np.arange(len(ashes.times) + 1)).tolist()
    rows, each = finds.tolist(), ashes.constellations
    for start, stop in pairwise(ends):
        _, _, left, top = rows[start] if stop > start else (0, 0, 0, 0)
        yield tuple([(each[kind], x - left, y - top) for _, kind, x, y in rows[start:stop]])


def _of_layout(layout: Layout, rule: Rule) -> tuple[Outcome, dict[str, int]]:
    members = [member for constellation, _, _ in layout for member in constellation.members]
    period = math.lcm(*(member.period or 1 for member in members))
    ways = {
        tuple(way * period // (each.period or 1) for way in each.displacement) for each in members
    }
    (dx, dy), *others = ways or [(0, 0)]
    code = members[0].apgcode if len(members) == 1 else None
    if len(members) > 1 and not others:
        points = np.concatenate([each.phases[0] + (x, y, 0) for each, x, y in layout])
        cells = Blocks.from_points(points[:, :2], codes=points[:, 2])
        code = apgcode_of(cells, rule, period, (dx, dy))
    outcome = of_repeat(period, None if others else (dx, dy), bool(members), code)
    return outcome, ranked(Counter(member.label for member in members))
