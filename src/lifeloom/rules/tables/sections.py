"""A rule file's name and sections."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, NoReturn, Self

from lifeloom import limits
from lifeloom.errors import CustomLifeException
from lifeloom.text import printable

STEPS, LOOKS = ("@TABLE", "@TREE"), ("@COLORS", "@NAMES")
"""The headings of the sections that say how cells change, and of those that say how they look."""

_NUMBER = re.compile("[0-9]{1,9}")
_HEADING = re.compile(r"^(?=@)", re.MULTILINE)
_SPELLINGS = (
    r"(?m)^({})$",
    r"(?im)^ *+({}) *$",
    r"(?im)^({}) .*",
)
"""The lines that are taken for a heading: as Golly needs it, as people retype it, and with more words.

A later spelling counts only in a file that has none of the earlier ones, and is otherwise prose.
"""
_TYPED_NAME = re.compile(r"(?im)^ *+@rule(?= )")


class Section(NamedTuple):
    """From a line that starts with `@` to the next."""

    where: str
    first_line: int
    text: str

    def feed(self, read: Callable[[str], object]) -> None:
        """Give a reader each line that says something, without its comment."""
        for number, line in enumerate(self.text.split("\n")[1:], self.first_line + 1):
            try:
                if content := line.partition("#")[0].strip():
                    read(content)
            except CustomLifeException as error:
                self._fail(error, number)

    def _fail(self, error: CustomLifeException, line: int | None = None) -> NoReturn:
        """Raise an error, after the file and the line; by default the heading's."""
        raise type(error)(
            f"{self.where}, line {line or max(self.first_line, 1)}: {error}"
        ) from None

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put any error down to the section as a whole."""
        try:
            yield
        except CustomLifeException as error:
            self._fail(error)


@dataclass(frozen=True)
class RuleFile:
    """`sections` has the first with each heading, in the file's order."""

    name: str
    sections: dict[str, Section]

    @classmethod
    def split(cls, text: str, where: str, first_line: int = 1) -> Self:
        """The file with this content. Messages say that it starts at `first_line` of `where`."""
        limits.check(len(text), limits.RULE_FILE, f"characters in {where}", "use a smaller rule")
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        text = "\n".join(map(printable, text.split("\n")))  # it is saved with patterns, and printed
        text = _with_exact_headings(_TYPED_NAME.sub("@RULE", text))
        sections: dict[str, Section] = {}
        line = first_line
        for part in _HEADING.split(text):
            heading = "@RULE" if part.startswith("@RULE ") else part.partition("\n")[0]
            if heading in ("@RULE", *STEPS, *LOOKS):
                sections.setdefault(heading, Section(where, line, part.rstrip()))
            line += part.count("\n")
        first = sections.get("@RULE", Section(where, first_line, ""))
        with first.blamed():
            if len(words := first.text.partition("\n")[0].split()) < 2:
                raise CustomLifeException("a rule file starts with @RULE and the rule's name")
        return cls(words[1], sections)

    @property
    def step_heading(self) -> str | None:
        """The heading of the section that says how cells change, if the file has one."""
        return next((heading for heading in self.sections if heading in STEPS), None)

    @property
    def looks(self) -> dict[str, Section]:
        """The sections that say how states look."""
        return {heading: each for heading, each in self.sections.items() if heading in LOOKS}

    def text(self) -> str:
        """Return the content of a file with only the sections that count."""
        headings = ("@RULE", self.step_heading, *LOOKS)
        kept = [self.sections[each].text for each in headings if each in self.sections]
        return "\n\n".join(kept) + "\n"


def _with_exact_headings(text: str) -> str:
    """Return a rule file's content with each line that is taken for a heading spelt as Golly needs it."""
    for headings in ("|".join(STEPS), *LOOKS):
        for spelling in _SPELLINGS:
            text, count = re.subn(spelling.format(headings), lambda found: found[1].upper(), text)
            if count:
                break
    return text


def whole(word: str, what: str, least: int, most: int) -> int:
    """The number that a word is."""
    if not (_NUMBER.fullmatch(word) and least <= int(word) <= most):
        raise CustomLifeException(f"{what} must be from {least} to {most}, not {word!r:.40}")
    return int(word)


def leading_number(word: str, what: str, least: int, most: int) -> int:
    """Return the number that a word starts with. As in Golly, any characters after it are passed over."""
    digits = re.match("[0-9]+", word)
    return whole(digits[0] if digits else word, what, least, most)
