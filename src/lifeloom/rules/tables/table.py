"""The family of rules that come from rule files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from lifeloom.cells.geometry import Symmetry
from lifeloom.errors import CustomLifeException
from lifeloom.jit.cache import cached_on_disk
from lifeloom.rules.circuit import Circuit
from lifeloom.rules.diagram import Diagram
from lifeloom.rules.logic import Bits, Square
from lifeloom.rules.matcher import Matcher
from lifeloom.rules.rule import Colour, Looks, Rule, checked_name, gradient
from lifeloom.rules.stages import Stage, staged
from lifeloom.rules.tables.expansion import expanded
from lifeloom.rules.tables.looks import colours_in, state_names_in
from lifeloom.rules.tables.matching import matcher_of
from lifeloom.rules.tables.sections import RuleFile, Section
from lifeloom.rules.tables.transitions import read_table
from lifeloom.rules.tables.trees import read_tree
from lifeloom.rules.tables.wiring import Choices, Counting, wired
from lifeloom.runtime.lazy import lazy


def _table_step(section: Section) -> Diagram | Matcher:
    """Return a `@TABLE` as a diagram, which steps faster, unless it is too large to expand."""
    table = read_table(section)
    return expanded(table) or matcher_of(table)


_READERS = {"@TABLE": _table_step, "@TREE": read_tree}
_RED, _YELLOW = (255, 0, 0), (255, 255, 0)


def with_looks_of(file: RuleFile, rule: Rule) -> Rule:
    """Return a rule with the colours and state names of a file that has no table or tree of its own."""
    if isinstance(rule, Table):
        own = RuleFile.split(rule.text, f"the rule file of {rule.name}")
        sections = own.sections | file.looks
        for heading in own.looks.keys() & file.looks.keys():
            # A state takes its last line, so the file's lines go after the rule's own.
            added = file.looks[heading].text.removeprefix(heading)
            sections[heading] = sections[heading]._replace(text=own.looks[heading].text + added)
        return Table.from_file(RuleFile(own.name, sections))
    colours = colours_in(file, rule.states, rule.colours)
    return rule.with_looks(Looks(colours, state_names_in(file, rule.state_names), file.text()))


@dataclass(frozen=True, eq=False, repr=False)
class Table(Circuit):
    """A rule with a name of its own. Two are equal if their names and steps are, however they look."""

    name: str
    text: str
    """The content of a rule file that needs no other. It has no icons."""
    _step: Diagram | Matcher
    _colours: tuple[Colour, ...]
    _state_names: tuple[str, ...]

    @classmethod
    def from_text(
        cls, text: str, where: str = "the rule", shared: str | None = None, first_line: int = 1
    ) -> Self:
        """The rule in a file's content, which messages call `where`.

        `shared` is the content of another, which supplies the colours or names that this one lacks.
        """
        return cls.from_file(RuleFile.split(text, where, first_line), shared)

    @classmethod
    def from_file(cls, file: RuleFile, shared: str | None = None) -> Self:
        """Return the rule in a file that has been split into sections. `shared` is as in `from_text`."""
        with file.sections["@RULE"].blamed():
            name = checked_name(file.name)
            if not (heading := file.step_heading):
                raise CustomLifeException(f"{name} has no @TABLE or @TREE")
        source = file.sections[heading]
        step = cached_on_disk(source.text, lambda: _READERS[heading](source))
        if shared:
            spare = RuleFile.split(shared, f"the shared file of {source.where}")
            file = RuleFile(name, spare.looks | file.sections)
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
    def usual_colours(self) -> tuple[Colour, ...]:
        return self._colours

    @property
    def usual_state_names(self) -> tuple[str, ...]:
        return self._state_names

    @property
    def symmetries(self) -> tuple[Symmetry, ...]:
        return self._step.symmetries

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
    def _small_circuit(self) -> Counting | Choices | None:
        return cached_on_disk(("wired", self.digest), lambda: wired(self._diagram, self.codes))

    @lazy
    def _wiring(self) -> Counting | Choices:
        """Kernels take the `stages` in place of a large one."""
        return self._small_circuit or Choices(self._diagram, self.codes)

    @lazy
    def _stages(self) -> tuple[Stage, ...]:
        return () if self.matcher or self._small_circuit else staged(self._diagram, self.codes)

    @property
    def stages(self) -> tuple[Stage, ...]:
        return self._stages

    @property
    def digest(self) -> str:
        return self._step.digest

    def shown(self, planes: Sequence[Bits]) -> list[Bits]:
        return self._wiring.shown(planes)

    def next(self, around: Sequence[Square], planes: Sequence[Bits]) -> list[Bits]:
        return self._wiring.next(around, planes)

    @lazy
    def _identity(self) -> str:
        return repr((self.name, self.digest))

    def __repr__(self) -> str:
        return f"<Table {self.name} of {self.states} states>"
