"""Splitting a rule file into its name and sections, and reading the numbers in them."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, NoReturn, Self

from lifeloom import limits
from lifeloom.errors import CustomLifeException
from lifeloom.text import printable

_STEP_HEADINGS = ("@TABLE", "@TREE")
"""The headings of the sections that say how cells change."""
_APPEARANCE_HEADINGS = ("@COLORS", "@NAMES", "@ICONS")
"""The headings of the sections that give the states' colours, names and icons."""

_NUMBER = re.compile("[0-9]{1,9}")
_HEADING = re.compile(r"^(?=@)", re.MULTILINE)
_HEADING_FORMS = (
    r"(?m)^({})$",
    r"(?im)^ *+({}) *$",
    r"(?im)^({}) .*",
)
"""The forms of a heading: exactly as Golly needs it, as people retype it, and with more words after it.

A later form counts only in a file that has none of the earlier forms, and is otherwise prose.
"""
_ICON_LINE = re.compile(r'(?m)^ *+("[^"\n]*+"|(?:XPM|[a-z]++)(?= *+$))')
"""The part of a line of `@ICONS` that has a meaning. Only those parts are saved with patterns."""
_RETYPED_RULE_HEADING = re.compile(r"(?im)^ *+@rule(?= )")


class Section(NamedTuple):
    """The text of a rule file from a line that starts with `@` to the next such line.

    `where` and `first_line` locate the section in messages.
    """

    where: str
    first_line: int
    text: str

    def read_lines(self, read: Callable[[str], object]) -> None:
        """Call `read` with each line after the heading, leaving out comments and blank lines.

        An error from `read` is raised again with the file and the line number.
        """
        for number, line in enumerate(self.text.split("\n")[1:], self.first_line + 1):
            try:
                if content := line.partition("#")[0].strip():
                    read(content)
            except CustomLifeException as error:
                self._fail(error, number)

    def _fail(self, error: CustomLifeException, line: int | None = None) -> NoReturn:
        """Raise an error again with the file and a line number, which is by default the heading's."""
        raise type(error)(
            f"{self.where}, line {line or max(self.first_line, 1)}: {error}"
        ) from None

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Add the file and the line of the section's heading to any error that is raised in the block."""
        try:
            yield
        except CustomLifeException as error:
            self._fail(error)


@dataclass(frozen=True)
class RuleFile:
    """A rule file's name, and the first of its sections with each known heading, in the file's order."""

    name: str
    sections: dict[str, Section]

    @classmethod
    def split(cls, text: str, where: str, first_line: int = 1) -> Self:
        """Split a rule file's content. Messages say that it starts at `first_line` of `where`."""
        limits.check(len(text), limits.RULE_FILE, f"characters in {where}", "use a smaller rule")
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        # The text is saved with patterns and printed, so it must have no control characters.
        text = "\n".join(map(printable, text.split("\n")))
        text = _with_exact_headings(_RETYPED_RULE_HEADING.sub("@RULE", text))
        sections: dict[str, Section] = {}
        line = first_line
        for part in _HEADING.split(text):
            heading = "@RULE" if part.startswith("@RULE ") else part.partition("\n")[0]
            kept = part.rstrip()
            if heading == "@ICONS":
                kept = "\n".join([heading, *_ICON_LINE.findall(part)])
            if heading in ("@RULE", *_STEP_HEADINGS, *_APPEARANCE_HEADINGS):
                sections.setdefault(heading, Section(where, line, kept))
            line += part.count("\n")
        first = sections.get("@RULE", Section(where, first_line, ""))
        with first.locating_errors():
            if len(words := first.text.partition("\n")[0].split()) < 2:
                raise CustomLifeException("a rule file starts with @RULE and the rule's name")
        return cls(words[1], sections)

    @property
    def step_heading(self) -> str | None:
        """The heading of the section that says how cells change, if the file has one."""
        return next((heading for heading in self.sections if heading in _STEP_HEADINGS), None)

    @property
    def appearance_sections(self) -> dict[str, Section]:
        """The sections that give the states' colours, names and icons, by heading."""
        return {
            heading: each
            for heading, each in self.sections.items()
            if heading in _APPEARANCE_HEADINGS
        }

    def text(self) -> str:
        """Return the content of a file with only the name, the first table or tree, and the appearance."""
        headings = ("@RULE", self.step_heading, *_APPEARANCE_HEADINGS)
        kept = [self.sections[each].text for each in headings if each in self.sections]
        return "\n\n".join(kept) + "\n"


def _with_exact_headings(text: str) -> str:
    """Return a rule file's content with each heading written exactly as Golly needs it."""
    for headings in ("|".join(_STEP_HEADINGS), *_APPEARANCE_HEADINGS):
        for form in _HEADING_FORMS:
            text, count = re.subn(form.format(headings), lambda match: match[1].upper(), text)
            if count:
                break
    return text


def parse_number(word: str, what: str, least: int, most: int) -> int:
    """Parse a word as a number from `least` to `most`, or raise an error that calls the number `what`."""
    if not (_NUMBER.fullmatch(word) and least <= int(word) <= most):
        raise CustomLifeException(f"{what} must be from {least} to {most}, not {word!r:.40}")
    return int(word)


def leading_number(word: str, what: str, least: int, most: int) -> int:
    """Parse the number that a word starts with.

    As in Golly, any characters after the digits are ignored.
    """
    digits = re.match("[0-9]+", word)
    return parse_number(digits[0] if digits else word, what, least, most)
