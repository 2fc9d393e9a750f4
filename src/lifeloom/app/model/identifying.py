"""What a world or its selection becomes, in words for a panel; and finding copies of things."""

from dataclasses import dataclass, replace
from functools import partial

from lifeloom.analysis.outcome.identify import Kind, Outcome, settle
from lifeloom.analysis.statistics import MEASURABLE, statistics_of
from lifeloom.api.options import hints_of, resources
from lifeloom.api.pattern import simplified
from lifeloom.api.queries import as_pattern_data
from lifeloom.app.model import edits
from lifeloom.app.model.finding import Highlights
from lifeloom.app.model.wording import counted, explained, short, size_of, title_of
from lifeloom.app.model.workspace import Workspace
from lifeloom.cells import Box
from lifeloom.errors import CustomLifeException
from lifeloom.formats import reading
from lifeloom.library import name_of
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting, setting_of
from lifeloom.text import format_number

MOST_KINDS = 200
"""Of objects, that are listed."""
LONGEST_MEASURED = 2000
"""The statistics of a longer period would keep the rest of the findings waiting."""

_HEADLINES = {
    Kind.EXTINCT: "Dies out",
    Kind.STABLE: "Still life",
    Kind.SETTLED: "Settles, and ships escape",
    Kind.UNDECIDED: "Undecided",
    Kind.CHAOTIC: "Still chaotic",
}
_SPELT_OUT = ("xs", "xp", "xq")
"""The apgcodes that give their objects' cells."""
_GROWTHS = {"quadratic": "Grows ever faster", "other": "Grows for ever"}


@dataclass(frozen=True)
class Finding:
    """A line of the findings."""

    label: str
    value: str
    apgcode: str = ""
    """That of the object which it counts, if that can be looked for."""


@dataclass(frozen=True)
class Findings:
    """All that was learnt, in titled sections."""

    subject: str
    headline: str
    sections: tuple[tuple[str, tuple[Finding, ...]], ...]


def identify(workspace: Workspace) -> Findings:
    """Of the selected cells, by themselves; or else of the world, from the start of its run."""
    pattern, subject = _subject(workspace)
    machine, present = resources(workspace.world.options), workspace.world.generation
    poll = partial(workspace.poll, 0)
    outcome, shown_by = settle(pattern, machine, None, workspace.poll, poll)
    if outcome.budget and pattern.generation < present:  # the run may have outlasted the budget
        subject = f"The world, from generation {short(present)}"
        outcome, shown_by = settle(
            as_pattern_data(workspace.world), machine, None, workspace.poll, poll
        )
    sections = {"Behaviour": _behaviour(outcome, pattern)}
    try:
        sections["Emits each period"] = _objects(outcome.emits)
        sections["Objects"] = _objects(outcome.objects)
        if outcome.kind in MEASURABLE and (outcome.period or 0) > LONGEST_MEASURED:
            sections["Statistics"] = (Finding("None", "the period is too long"),)
        elif outcome.kind in MEASURABLE:
            rows = statistics_of(outcome, shown_by, machine, poll).rows()[1:]
            sections["Statistics"] = tuple(Finding(name.capitalize(), text) for name, text in rows)
    except CustomLifeException as error:
        sections["Not counted"] = (Finding("Why", explained(error)),)
    headline = (
        _GROWTHS.get(outcome.mechanism, outcome.mechanism.capitalize())
        if outcome.mechanism
        else _HEADLINES.get(outcome.kind, outcome.kind.capitalize())
    )
    return Findings(subject, headline, tuple(each for each in sections.items() if each[1]))


def _subject(workspace: Workspace) -> tuple[PatternData, str]:
    layer, world = edits.lifted(workspace), workspace.world
    if not layer or layer.piece.box == world.extent:
        return workspace.design(), f"The world, from generation {short(workspace.start)}"
    subject = f"The {size_of(layer.piece.box)} selection, by itself"
    if setting_of(world).rule.fills_empty_space:
        return layer.result, subject
    return layer.piece.cells.under(Setting(setting_of(world).rule)), subject


def _behaviour(outcome: Outcome, pattern: PatternData) -> tuple[Finding, ...]:
    repeats = outcome.period and outcome.kind not in (Kind.EXTINCT, Kind.STABLE)
    growth = f"{round(outcome.growth, 2):,} cells a period"
    rows = {
        "Name": outcome.apgcode and name_of(outcome.apgcode),
        "Period": repeats and counted(outcome.period or 0, "generation"),
        "Settles at": outcome.settled_at is not None
        and f"generation {format_number(outcome.settled_at)}",
        "Mechanism": outcome.mechanism,
        "Speed": outcome.speed,
        "Growth": outcome.growth and growth,
        "Stopped at": outcome.budget and _limit_reached(outcome.budget),
        "World": pattern.size and title_of(pattern.surface),
        "apgcode": outcome.apgcode,
    }
    return tuple(Finding(label, str(value)) for label, value in rows.items() if value)


def _limit_reached(budget: str) -> str:
    """Name the limit that ended a search. The outcome's own `advice` is for programs, not the window."""
    if budget == "work":
        return "the limit on how much work Identify does"
    return f"the limit of {budget}"


def _objects(counts: dict[str, int]) -> tuple[Finding, ...]:
    listed = list(counts.items())[:MOST_KINDS]
    rows = [
        Finding(
            f"{format_number(count)} \u00d7",
            name_of(code) or code,
            code * code.startswith(_SPELT_OUT),
        )
        for code, count in listed
    ]
    more = len(counts) - len(listed)
    return (*rows, Finding("and", counted(more, "rarer kind"))) if more else tuple(rows)


def find(workspace: Workspace, source: str, name: str = "") -> None:
    """Highlight the copies of a bundled pattern, an apgcode, RLE or a file; or else of the selection."""
    world = workspace.world
    if source:
        needle = simplified(reading.read(source, hints_of(world.options | {"rule": world.rule})))
    elif layer := edits.lifted(workspace):
        needle, name = layer.piece.cells, "the selection"
    else:
        raise CustomLifeException("select the cells to find, or type the name of a pattern")
    needle = replace(needle, generation=world.generation)
    workspace.finds = Highlights.of(
        name or source, needle, as_pattern_data(world), workspace.revision
    )


def match(workspace: Workspace, index: int) -> Box | None:
    """The box of one of the matches, counting round."""
    finds = workspace.finds
    return finds.matches[index % finds.matches.total].box if finds and finds.matches else None
