"""The Identify and Find commands: what a world or its selection becomes, and where its copies are."""

from dataclasses import dataclass, replace
from functools import partial

from lifeloom.analysis.outcome.identify import identify_with_motion
from lifeloom.analysis.outcome.result import Kind, Outcome
from lifeloom.analysis.simulator import Simulator
from lifeloom.analysis.statistics import is_measurable, measure
from lifeloom.api.identifying import Names, circuit_report, names_of
from lifeloom.api.options import hints_of, resources
from lifeloom.api.pattern import simplified
from lifeloom.api.queries import as_pattern_data
from lifeloom.app.model import edits
from lifeloom.app.model.highlights import Highlights
from lifeloom.app.model.wording import error_text, short_number, size_text, surface_text
from lifeloom.app.model.workspace import Workspace
from lifeloom.cells import Box
from lifeloom.errors import CustomLifeException
from lifeloom.formats import reading
from lifeloom.library import name_of
from lifeloom.model.pattern_data import PatternData
from lifeloom.model.setting import Setting, setting_of
from lifeloom.text import counted, format_number

MAX_LISTED_OBJECTS = 200
"""The most different objects that a section of the report lists."""
MAX_MEASURED_PERIOD = 2000
"""The longest period that gets statistics. A longer period would delay the rest of the report."""

_HEADLINES = {
    Kind.EXTINCT: "Dies out",
    Kind.STABLE: "Still life",
    Kind.SETTLED: "Settles, and ships escape",
    Kind.UNDECIDED: "Undecided",
    Kind.CHAOTIC: "Still chaotic",
}
_DECODABLE_PREFIXES = ("xs", "xp", "xq")
"""The prefixes of the apgcodes that encode an object's cells, so that Find can search for them."""
_GROWTH_HEADLINES = {"quadratic": "Grows ever faster", "other": "Grows for ever"}


@dataclass(frozen=True)
class ReportRow:
    """One row of the Identify panel."""

    label: str
    value: str
    apgcode: str = ""
    """The apgcode of the object that the row counts, if Find can search for that object."""


@dataclass(frozen=True)
class IdentifyReport:
    """The contents of the Identify panel: what was identified, the verdict, and titled lists of rows."""

    subject: str
    headline: str
    sections: tuple[tuple[str, tuple[ReportRow, ...]], ...]


def identify(workspace: Workspace) -> IdentifyReport:
    """Report what the selected cells become by themselves, or else what the world's design becomes."""
    pattern, subject = _subject(workspace)
    machine = resources(workspace.world.options)
    present = workspace.world.generation
    poll = partial(workspace.poll, 0)
    outcome, motion = identify_with_motion(pattern, machine, None, workspace.poll, poll)
    if outcome.budget and pattern.generation < present:
        # The user may have played further than the search could go, so try again from there.
        subject = f"The world, from generation {short_number(present)}"
        pattern = as_pattern_data(workspace.world)
        outcome, motion = identify_with_motion(pattern, machine, None, workspace.poll, poll)
    simulator = Simulator(machine, poll)
    names = names_of(pattern, outcome, simulator)
    sections = {"Behaviour": _behaviour_rows(outcome, pattern, names)}
    try:
        if circuit := circuit_report(pattern, outcome, None, simulator):
            sections["Circuit"] = _labelled_rows(circuit.rows())
        sections["Emits each period"] = _object_rows(outcome.emits, names)
        sections["Objects"] = _object_rows(outcome.objects, names)
        if is_measurable(outcome) and (outcome.period or 0) > MAX_MEASURED_PERIOD:
            sections["Statistics"] = (
                ReportRow("Not measured", f"The period is over {MAX_MEASURED_PERIOD:,}."),
            )
        elif is_measurable(outcome):
            # The first row is the period, which the Behaviour section has.
            _, *rows = measure(pattern, outcome, motion, machine, poll).rows()
            sections["Statistics"] = _labelled_rows(rows)
    except CustomLifeException as error:
        sections["Not counted"] = (ReportRow("Reason", error_text(error)),)
    if outcome.mechanism:
        headline = _GROWTH_HEADLINES.get(outcome.mechanism, outcome.mechanism.capitalize())
    else:
        headline = _HEADLINES.get(outcome.kind, outcome.kind.capitalize())
    return IdentifyReport(
        subject, headline, tuple(section for section in sections.items() if section[1])
    )


def _subject(workspace: Workspace) -> tuple[PatternData, str]:
    """Return the pattern that Identify is to run, and the words that describe it to the user."""
    world = workspace.world
    placement = edits.selected_placement(workspace)
    if not placement or placement.boxed.box == world.extent:
        return (
            workspace.design(),
            f"The world, from generation {short_number(workspace.design_generation)}",
        )
    subject = f"The {size_text(placement.boxed.box)} selection, by itself"
    if setting_of(world).rule.fills_empty_space:
        return placement.result, subject
    return placement.boxed.pattern.in_setting(Setting(setting_of(world).rule)), subject


def _labelled_rows(rows: list[tuple[str, str]]) -> tuple[ReportRow, ...]:
    return tuple(ReportRow(label.capitalize(), text) for label, text in rows)


def _behaviour_rows(outcome: Outcome, pattern: PatternData, names: Names) -> tuple[ReportRow, ...]:
    """Return the rows of the Behaviour section, leaving out those that do not apply."""
    rows: dict[str, object] = {"Name": names.whole}
    if outcome.apgcode and (final := name_of(outcome.apgcode)) != names.whole:
        rows["Becomes"] = final
    if outcome.period and outcome.kind not in (Kind.EXTINCT, Kind.STABLE):
        rows["Period"] = counted(outcome.period, "generation")
    if outcome.settled_at is not None:
        rows["Settles at"] = f"generation {format_number(outcome.settled_at)}"
    rows["Mechanism"] = outcome.mechanism
    rows["Speed"] = outcome.speed
    if outcome.growth:
        rows["Growth"] = f"{round(outcome.growth, 2):,} cells a period"
    if outcome.budget:
        rows["Stopped at"] = _limit_reached(outcome.budget)
    if pattern.size:
        rows["World"] = surface_text(pattern.surface)
    rows["apgcode"] = outcome.apgcode
    return tuple(ReportRow(label, str(value)) for label, value in rows.items() if value)


def _limit_reached(budget: str) -> str:
    """Name the limit that ended a search. The outcome's own `advice` is for programs, not the window."""
    if budget == "work":
        return "the limit on how much work Identify does"
    return f"the limit of {budget}"


def _object_rows(counts: dict[str, int], names: Names) -> tuple[ReportRow, ...]:
    """Return one row for each of the commonest objects, given their counts by apgcode."""
    listed = list(counts.items())[:MAX_LISTED_OBJECTS]
    rows = [
        ReportRow(
            f"{format_number(count)} \u00d7",
            names.of(code) or code,
            code if code.startswith(_DECODABLE_PREFIXES) else "",
        )
        for code, count in listed
    ]
    if unlisted := len(counts) - len(listed):
        rows.append(
            ReportRow("and", counted(unlisted, "rarer type of object", "rarer types of object"))
        )
    return tuple(rows)


def find(workspace: Workspace, source: str, name: str = "") -> None:
    """Highlight the copies of `source`: a bundled pattern's name, an apgcode, RLE or a file.

    If `source` is empty, the selected cells are searched for. `name` is what the panel calls them.
    """
    world = workspace.world
    if source:
        target = simplified(reading.read(source, hints_of(world.options | {"rule": world.rule})))
    elif placement := edits.selected_placement(workspace):
        target, name = placement.boxed.pattern, "the selection"
    else:
        raise CustomLifeException("select the cells to find, or type the name of a pattern")
    target = replace(target, generation=world.generation)
    workspace.highlights = Highlights.of(
        name or source, target, as_pattern_data(world), workspace.revision
    )


def match_box(workspace: Workspace, index: int) -> Box | None:
    """Return the box of the highlighted match with an index, which wraps round, or None if none."""
    highlights = workspace.highlights
    if not highlights or not highlights.matches:
        return None
    return highlights.matches[index % highlights.matches.total].box
