"""A file being read: its text, and errors that point into it."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from textwrap import dedent
from typing import Self

from lifeloom import limits
from lifeloom.errors import BadRuleFile, CustomLifeException, IgnoredRule, PassedOver, UnknownRule
from lifeloom.model.pattern_data import About
from lifeloom.model.setting import Setting
from lifeloom.model.surface import Surface
from lifeloom.rules import LIFE, Lookup, Rule
from lifeloom.rules.rule_paths import RuleDirectory, RuleText
from lifeloom.runtime.lazy import lazy
from lifeloom.text import memory_shortfall, printable

COPIES = 3
"""How many times its own size a file's content takes: as bytes, as text, and as characters."""
BYTES_A_COMMENT = 250
_COPIES_IF_NOT_ASCII = 6
_SURELY_AVAILABLE = 2**26
_OPENING = 4096
_WORDS_IN_A_RULE = 12
_MORE_CELLS, _ANOTHER_RULE = "more cells", "a rule"
_LINE = re.compile(r"\S.*")
_RULE_COMMENT = re.compile(
    r"(?i)(?:#R(?=[\s\d/]|[bs][\d/])|#rule\b ?[:=]?|[!#][CD]? ?rule ?[:=])(.*)"
)
_RUNS_ON = re.compile(r"(?i)\d\s++(?![/:bs]|life)")
"""Finds words after a rule's counts, which as in `B3/S23 in 1970` could be taken for more of it."""
_RULE_FILE = re.compile(r"@(?i:rule)[ \t]")
_BEFORE_A_RULE_FILE = re.compile(r"[ \t]*+(?:[\w$.]++![ \t]*+)?")
_END_OF_A_POST = re.compile(r"(?i)(?:\[/code\]|```)\Z")
_LONGEST_ROW = 200
_LABELLED = re.compile(r"(name|author)\s*:(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Hints:
    """What a reader is told beside the file."""

    memory: int | None = None
    """The most bytes to read it in; None for the default share."""
    rule: str | Rule | None = None
    """The rule that it will be run under, which gives the states of a file that names none."""
    shelves: tuple[RuleDirectory, ...] = ()
    """Where to look for rule files, before the usual places."""

    def after(self, shelf: RuleDirectory) -> Self:
        """The same, but with a shelf to look on first."""
        return replace(self, shelves=(shelf, *self.shelves))

    def find(self, text: str) -> Rule:
        """The rule that a text with no file around it names. One that is to be replaced need not be found."""
        try:
            return Lookup(self.shelves).find(text)
        except UnknownRule:
            if isinstance(self.rule, Rule):
                return self.rule
            raise


NO_HINTS = Hints()


class SourceText:
    """A file's bytes, the name to call it by, and hints for reading it.

    Places in it are offsets into `text`, which stops before any rule file that has been appended.
    """

    def __init__(self, data: bytes, name: str, hints: Hints = NO_HINTS) -> None:
        self.data, self.name, self.hints = data, printable(name), hints
        self._held = len(data) * (COPIES if data.isascii() else _COPIES_IF_NOT_ASCII)
        self.require(0)
        text = _cleaned(data)
        end = _start_of_rule_file(text)
        self.text = text[:end]
        """The content, with one kind of line end, and plain spaces for those of web pages."""
        self.passed_over: dict[str, PassedOver] = {}
        """The warning for the first of each sort of thing that was not read, by a few words for it."""
        self.lookup = Lookup(hints.shelves)
        if end < len(text):
            self.embed(_END_OF_A_POST.sub("", dedent(text[end:]).rstrip()), end)

    def embed(self, rule_file: str, offset: int | None = None) -> None:
        """Take the content of a rule file as this one's own; from an offset, if its lines are there."""
        if (earlier := self.lookup.embedded) and earlier.text.strip() != rule_file.strip():
            notice = "this rule file is not used, as the pattern's header holds another"
            self.pass_over(f"{self.name}, line {earlier.first_line}", "a rule file", notice)
        own = (
            RuleText(rule_file, f"the rule file in {self.name}")
            if offset is None
            else RuleText(rule_file, self.name, self.text.count("\n", 0, offset) + 1)
        )
        self.lookup = Lookup(self.hints.shelves, own)

    def require(self, size: int) -> None:
        """Refuse to go on if this many bytes, beside the file's content, are too many."""
        check_memory(self._held + size, self.hints.memory, self.name)

    def setting(self, text: str) -> Setting:
        """That which the file spells; or, for no text, that of a file which names none."""
        if text:
            return Setting.parse(text, self._rule).as_in_golly()
        hinted = self.hinted() or LIFE
        return Setting(hinted if hinted.states > 2 else LIFE)

    def hinted(self) -> Rule | None:
        """The rule that it will be run under, if that has been given."""
        rule = self.hints.rule
        return self.lookup.find(rule) if isinstance(rule, str) else rule

    def _rule(self, text: str) -> Rule:
        """A rule file that is to be replaced anyway need not be found."""
        try:
            return self.lookup.find(text)
        except UnknownRule:
            if hinted := self.hinted():
                return hinted
            raise

    def spells(self, text: str) -> bool:
        """Whether a text is a known rule, with or without a surface."""
        rule, _, suffix = text.partition(":")
        with suppress(CustomLifeException):
            Surface.parse(suffix)
            return self.lookup.knows(rule.strip())
        return False

    def names(self, text: str, rule: Rule) -> bool:
        """Whether a text, with or without a surface, stands for a certain rule."""
        with suppress(CustomLifeException):
            return self.lookup.find(text.partition(":")[0].strip()) == rule
        return False

    def leading_rule(self, text: str) -> str | None:
        """The longest start of a text that is a rule, in whole words: `23/36` of `23/36 (HighLife)`."""
        for word in reversed(list(islice(re.finditer(r"\S+", text), _WORDS_IN_A_RULE))):
            rule, rest = text[: word.end()].rstrip(",;."), text[word.end() :].lstrip()
            if not (rest.startswith(("/", ":")) or _RUNS_ON.search(rule)) and self.spells(rule):
                return rule
        return None

    @property
    def opening(self) -> str:
        """The start of `text`."""
        return self.text[:_OPENING]

    @lazy
    def characters(self) -> bytes:
        """`text` as one byte for each character, for compiled code."""
        if len(self.text) == len(self.data) and self.text.isascii() and b"\r" not in self.data:
            return self.data
        return self.text.encode("ascii", errors="replace")

    def lines(self, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, str]]:
        """Each line that is not blank, stripped, with its offset."""
        for match in _LINE.finditer(self.text, start, len(self.text) if stop is None else stop):
            yield match.start(), match[0].rstrip()

    def end_of_line(self, offset: int) -> int:
        """The offset of the next line break, or of the end."""
        found = self.text.find("\n", offset)
        return len(self.text) if found < 0 else found

    def place(self, offset: int) -> str:
        """An offset as people look for it."""
        line = self.text.count("\n", 0, offset) + 1
        column = offset - self.text.rfind("\n", 0, offset)
        return f"{self.name}, line {line}, column {column}"

    def error(self, offset: int, cause: str) -> CustomLifeException:
        """The error to raise for a fault at an offset."""
        return CustomLifeException(f"{self.place(offset)}: {cause}")

    def pass_over(self, place: str, what: str, notice: str) -> None:
        """Note that something with cells or a rule is not read. `what` names it in a few words."""
        self.passed_over.setdefault(what, PassedOver(f"{place}: {notice}"))

    def pass_over_cells(self, offset: int, reason: str) -> None:
        """Note that the cells at an offset are not read."""
        if _MORE_CELLS not in self.passed_over:  # to find a place takes a pass over the text
            self.pass_over(
                self.place(offset), _MORE_CELLS, f"the cells here are not read; {reason}"
            )

    def pass_over_rule(self, offset: int, text: str, reason: str) -> None:
        """Note that the rule which is named at an offset is not applied."""
        notice = f"the rule {text!r:.60} is ignored; {reason}"
        self.pass_over(self.place(offset), _ANOTHER_RULE, notice)

    def mention_ignored_rules(self) -> None:
        """In a format that always runs as Life, note the first comment that sets another rule."""
        stop = self.end_of_line(max(self.text.rfind("#"), self.text.rfind("!")) + 1)
        seen = set()
        for found in _RULE_COMMENT.finditer(self.text, 0, stop):
            text, offset = found[1].strip(), found.start()
            if text in seen:
                continue
            seen.add(text)
            setting: Setting | None
            if known := self.leading_rule(text or "Life"):
                rule = str(setting := self.setting(known))
                advice = f"pass --rule {rule} (in Python, rule='{rule}') to apply it"
            else:
                setting, rule, advice = None, text, "lifeloom does not know that rule"
            if rule != str(LIFE):
                notice = f"the rule {text!r:.60} is ignored, as this format runs as B3/S23"
                message = f"{self.place(offset)}: {notice}; {advice}"
                self.passed_over[_ANOTHER_RULE] = IgnoredRule(message, setting and setting.rule)
                return

    def at(self, offset: int) -> AbstractContextManager[None]:
        """Give the place of an offset to the errors that a block raises."""
        return located(lambda: self.place(offset))


def _cleaned(data: bytes) -> str:
    # Whatever the format, this tells UTF-8 from the UTF-16 that PowerShell's `>` writes.
    text = data.decode(json.detect_encoding(data), errors="replace")
    if "\r" in text:
        for line_end in ("\r\r\n", "\r\n", "\r"):
            text = text.replace(line_end, "\n")
    for unseen in "\u200b\ufeff\x1a":
        text = text.replace(unseen, "") if unseen in text else text
    return text.replace("\xa0", " ")


def _start_of_rule_file(text: str) -> int:
    """The offset of an `@RULE` line, or else of the end. It may follow an RLE's `!` directly."""
    for found in _RULE_FILE.finditer(text) if "@" in text else ():  # which is far quicker to seek
        before = text[max(found.start() - _LONGEST_ROW, 0) : found.start()].rpartition("\n")[2]
        if len(before) < _LONGEST_ROW and _BEFORE_A_RULE_FILE.fullmatch(before):
            return found.start() - len(before) * before.isspace()
    return len(text)


def check_memory(size: int, memory: int | None, name: str) -> None:
    """Refuse a file whose reading takes more bytes than `memory`, or than the default share."""
    if size > (memory or _SURELY_AVAILABLE) and size > (most := memory or limits.default_memory()):
        raise CustomLifeException(
            f"reading {printable(name)} {memory_shortfall(size, most)}; raise the limit (--memory)"
        )


@contextmanager
def located(place: Callable[[], str]) -> Iterator[None]:
    """Put a place, which is worked out only if it is needed, before the errors that a block raises."""
    try:
        yield
    except BadRuleFile:
        raise
    except CustomLifeException as error:
        raise type(error)(f"{place()}: {error}") from None


def integer(text: str, what: str) -> int:
    """A whole number as files write it."""
    if not re.fullmatch(r"\s*[+-]?[0-9]+\s*", text):
        raise CustomLifeException(f"{what} must be a whole number, not {text!r:.40}")
    limits.check(len(text), limits.DIGITS, f"digits in {what}", "the file is probably damaged")
    limits.check(abs(int(text)), limits.GENERATION, f"as {what}", "the file is probably damaged")
    return int(text)


def generation(text: str) -> int:
    """A generation number, in which Golly may put commas."""
    number = integer(text.replace(",", ""), "the generation")
    if number < 0:
        raise CustomLifeException(f"the generation must not be negative, as {number} is")
    return number


def about_from_tags(lines: list[str]) -> About:
    """What `#N`, `#O` and `#C` lines say. Other lines are comments too."""
    found = {"N": "", "O": ""}
    comments = []
    for line in lines:
        tagged = re.fullmatch(r"#(?:([CcDNOno])(?: |$)|(C))?(.*)", line)
        tag, text = ((tagged[1] or "C").upper(), tagged[3]) if tagged else ("C", line)
        if found.get(tag) == "":
            found[tag] = text
        else:
            comments.append(text)
    return About(found["N"], found["O"], tuple(comments))


def tags_of(about: About) -> str:
    """The inverse of `about_from_tags`."""
    named = [f"#{tag} {text}" for tag, text in (("N", about.name), ("O", about.author)) if text]
    return "".join(
        line.rstrip() + "\n" for line in [*named, *(f"#C {text}" for text in about.comments)]
    )


def about_from_labels(lines: list[str]) -> About:
    """What free comments say, where `Name:` and `Author:` mark those two."""
    found = {"name": "", "author": ""}
    comments = []
    for line in lines:
        if (labelled := _LABELLED.match(line)) and not found[labelled[1].lower()]:
            found[labelled[1].lower()] = labelled[2]
        else:
            comments.append(line)
    return About(found["name"], found["author"], tuple(comments))


def labels_of(about: About, prefix: str) -> str:
    """The inverse of `about_from_labels`, each line after a prefix."""
    named = [
        f"{label}: {text}"
        for label, text in (("Name", about.name), ("Author", about.author))
        if text
    ]
    return "".join((prefix + line).rstrip() + "\n" for line in [*named, *about.comments])
