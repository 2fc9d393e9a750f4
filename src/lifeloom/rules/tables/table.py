"""The family of rules that come from rule files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from lifeloom.cells.geometry import Symmetry
from lifeloom.errors import CustomLifeException
from lifeloom.jit.cache import cached_on_disk
from lifeloom.rules.circuit import Circuit
from lifeloom.rules.diagram import CENTRE, Diagram
from lifeloom.rules.logic import Bits, Stencil
from lifeloom.rules.matcher import Matcher
from lifeloom.rules.rule import Appearance, BaseRule, Colour, checked_name, gradient
from lifeloom.rules.stages import Stage, stages_of
from lifeloom.rules.tables.appearance import colours_in, state_names_in
from lifeloom.rules.tables.circuits import CountingCircuit, SelectorCircuit, small_circuit_of
from lifeloom.rules.tables.expansion import expand
from lifeloom.rules.tables.matcher_builder import matcher_of
from lifeloom.rules.tables.sections import RuleFile, Section
from lifeloom.rules.tables.transitions import NEIGHBOURS, read_table
from lifeloom.rules.tables.trees import read_tree
from lifeloom.runtime.lazy import lazy


def _table_step(section: Section) -> Diagram | Matcher:
    """Return a `@TABLE` as a diagram, which steps faster, unless it is too large to expand."""
    table = read_table(section)
    return expand(table) or matcher_of(table)


_READERS = {"@TABLE": _table_step, "@TREE": read_tree}
_NEIGHBOURHOOD_SETTING = re.compile(r"(?im)^ *neighbou?rhood *: *([a-z]*)")
_RED, _YELLOW = (255, 0, 0), (255, 255, 0)


def with_appearance_of(file: RuleFile, rule: BaseRule) -> BaseRule:
    """Return a rule with the colours, names and icons of a file that has no table or tree of its own."""
    if isinstance(rule, Table):
        own = RuleFile.split(rule.text, f"the rule file of {rule.name}")
        sections = own.sections | file.appearance_sections
        for heading in {"@COLORS", "@NAMES"} & own.sections.keys() & file.sections.keys():
            # A state takes its last line, so the file's lines go after the rule's own.
            added = file.appearance_sections[heading].text.removeprefix(heading)
            sections[heading] = sections[heading]._replace(
                text=own.appearance_sections[heading].text + added
            )
        return Table.from_file(RuleFile(own.name, sections))
    colours = colours_in(file, rule.states, rule.colours)
    return rule.with_appearance(
        Appearance(colours, state_names_in(file, rule.state_names), file.text())
    )


@dataclass(frozen=True, eq=False, repr=False)
class Table(Circuit):
    """A named rule from a rule file or a function.

    Two are equal if their names and steps are equal, whatever their colours and state names.
    """

    name: str
    text: str
    """The content of a self-contained rule file for the rule."""
    _step: Diagram | Matcher
    _colours: tuple[Colour, ...]
    _state_names: tuple[str, ...]

    @classmethod
    def from_text(cls, text: str, where: str = "the rule") -> Self:
        """Return the rule in a file's content, which messages call `where`."""
        return cls.from_file(RuleFile.split(text, where))

    @classmethod
    def from_file(cls, file: RuleFile, shared: str | None = None) -> Self:
        """Return the rule in a file that has been split into sections.

        `shared` is the content of another file, which supplies any colours, state names or icons that this
        file lacks.
        """
        with file.sections["@RULE"].locating_errors():
            name = checked_name(file.name)
            if not (heading := file.step_heading):
                raise CustomLifeException(f"{name} has no @TABLE or @TREE")
        source = file.sections[heading]
        step = cached_on_disk(source.text, lambda: _READERS[heading](source))
        if shared:
            shared_file = RuleFile.split(shared, f"the shared file of {source.where}")
            file = RuleFile(name, shared_file.appearance_sections | file.sections)
        colours = colours_in(file, step.states, gradient(_RED, _YELLOW, step.states - 1))
        return cls(name, file.text(), step, colours, state_names_in(file, [""] * step.states))

    @property
    def spelling(self) -> str:
        return self.name

    @property
    def definition(self) -> str:
        return self.text

    @property
    def states(self) -> int:
        return self._step.states

    @property
    def default_colours(self) -> tuple[Colour, ...]:
        return self._colours

    @property
    def default_state_names(self) -> tuple[str, ...]:
        return self._state_names

    @property
    def symmetries(self) -> tuple[Symmetry, ...]:
        return self._step.symmetries

    @lazy
    def is_hexagonal(self) -> bool:
        """Whether the table says that it is hexagonal, or the rule reads just a hexagon's six neighbours."""
        if set(self._step.offsets) - {CENTRE} == set(NEIGHBOURS["hexagonal"]):
            return True
        table = self.text.partition("\n@TABLE\n")[2].partition("\n@")[0]
        settings = _NEIGHBOURHOOD_SETTING.findall(table)
        return bool(settings) and settings[-1].lower() == "hexagonal"

    @property
    def fills_empty_space(self) -> bool:
        return self._step.fills_empty_space

    @property
    def matcher(self) -> Matcher | None:
        return self._step if isinstance(self._step, Matcher) else None

    @property
    def _diagram(self) -> Diagram:
        if isinstance(self._step, Matcher):
            raise CustomLifeException(f"the table of {self.name} is too large to become a circuit")
        return self._step

    @lazy
    def _small_circuit(self) -> CountingCircuit | SelectorCircuit | None:
        """The rule's circuit, or None if it would be slower than `stages` of look-ups."""
        return cached_on_disk(
            ("circuit", self.digest), lambda: small_circuit_of(self._diagram, self.codes)
        )

    @lazy
    def _circuit(self) -> CountingCircuit | SelectorCircuit:
        """The rule's circuit, however large. Kernels use `stages` in place of a large circuit."""
        return self._small_circuit or SelectorCircuit(self._diagram, self.codes)

    @lazy
    def stages(self) -> tuple[Stage, ...]:
        return () if self.matcher or self._small_circuit else stages_of(self._diagram, self.codes)

    @property
    def digest(self) -> str:
        return self._step.digest

    def visible_bits(self, planes: Sequence[Bits]) -> list[Bits]:
        return self._circuit.visible_bits(planes)

    def next(self, around: Sequence[Stencil], planes: Sequence[Bits]) -> list[Bits]:
        return self._circuit.next(around, planes)

    @lazy
    def _identity(self) -> str:
        return repr((self.name, self.digest))

    def __repr__(self) -> str:
        return f"<Table {self.name} of {self.states} states>"
