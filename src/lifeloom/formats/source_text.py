"""`SourceText`, which every reader is given: a file's text, its rule files, and errors that point into it."""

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
from lifeloom.model.setting import Setting
from lifeloom.model.surface import Surface
from lifeloom.rules import LIFE, BaseRule, Lookup
from lifeloom.rules.rule_paths import RuleDirectory, RuleText
from lifeloom.runtime.lazy import lazy
from lifeloom.text import memory_shortfall, printable

COPIES_IF_ASCII = 3
"""How many copies of an ASCII file a `SourceText` holds: `data`, `text` and `characters`."""
BYTES_PER_COMMENT = 250
"""The memory that is allowed for each comment line that a reader keeps."""
_COPIES_IF_NOT_ASCII = 6
_SURELY_AVAILABLE = 2**26
"""Any machine has this many bytes to spare, so the default memory limit is not looked up for less."""
_OPENING_LENGTH = 4096
MAX_WORDS_IN_A_RULE = 12
_MORE_CELLS, _ANOTHER_RULE = "more cells", "a rule"
_LINE = re.compile(r"\S.*")
_RULE_COMMENT = re.compile(
    r"(?i)(?:#R(?=[\s\d/]|[bs][\d/])|#rule\b ?[:=]?|[!#][CD]? ?rule ?[:=])(.*)"
)
"""Matches a comment that sets a rule, such as `#R 23/36` or `!Rule: B36/S23`."""
_WORDS_AFTER_COUNTS = re.compile(r"(?i)\d\s++(?![/:bs]|life)")
"""Matches words after a rule's counts, which could be mistaken for more of the rule: `B3/S23 in 1970`."""
_RULE_FILE = re.compile(r"@(?i:rule)[ \t]")
_BEFORE_A_RULE_FILE = re.compile(r"[ \t]*+(?:[\w$.]++![ \t]*+)?")
_END_OF_A_POST = re.compile(r"(?i)(?:\[/code\]|```)\Z")
"""Matches the markup that closes a block of code in a forum post."""
_LONGEST_ROW = 200
"""An `@RULE` at the end of a line of RLE rows is recognised only if the line is shorter than this."""


@dataclass(frozen=True)
class Hints:
    """The user's options that affect how a file is read."""

    memory: int | None = None
    """The most bytes that reading may use, or None for `limits.default_memory()`."""
    rule: str | BaseRule | None = None
    """The rule that the pattern will be run under. If the file names no rule, this decides its states."""
    rule_directories: tuple[RuleDirectory, ...] = ()
    """The directories to search for rule files, before the usual ones."""

    def searching_first(self, directory: RuleDirectory) -> Self:
        """Return a copy of these hints that searches `directory` for rule files first."""
        return replace(self, rule_directories=(directory, *self.rule_directories))

    def find_rule(self, text: str) -> BaseRule:
        """Return the rule that a text names, for a source such as a soup id that is not a file.

        If the rule is unknown, but the user's `rule` will replace it anyway, return the user's.
        """
        try:
            return Lookup(self.rule_directories).find(text)
        except UnknownRule:
            if isinstance(self.rule, BaseRule):
                return self.rule
            raise


NO_HINTS = Hints()


class SourceText:
    """A file that is being read: its bytes, its text, its name for messages, and the user's hints.

    Readers refer to positions as offsets into `text`, which stops before any appended rule file.
    """

    def __init__(self, data: bytes, name: str, hints: Hints = NO_HINTS) -> None:
        self.data = data
        self.name = printable(name)
        self.hints = hints
        copies = COPIES_IF_ASCII if data.isascii() else _COPIES_IF_NOT_ASCII
        self._content_bytes = copies * len(data)
        self.require_memory(0)
        text = _decode(data)
        end = _start_of_rule_file(text)
        self.text = text[:end]
        """The decoded content, in which each line ends in a line feed, and no space is non-breaking."""
        self.passed_over: dict[str, PassedOver] = {}
        """The warnings about what was not read: one for each category, such as "more cells" or "a rule"."""
        self.unread_without_warning: list[str] = []
        """What saving over the file would also destroy, although reading it needs no warning."""
        self.lookup = Lookup(hints.rule_directories)
        if end < len(text):
            self.embed_rule_file(_END_OF_A_POST.sub("", dedent(text[end:]).rstrip()), end)

    def embed_rule_file(self, rule_file: str, offset: int | None = None) -> None:
        """Make the text of a rule file that is embedded in this file available to `lookup`.

        Give the `offset` of the rule file's first line, if it has lines here, so that errors can point to
        them.
        """
        if (earlier := self.lookup.embedded) and earlier.text.strip() != rule_file.strip():
            notice = "this rule file is not used, as the pattern's header holds another"
            self.pass_over(f"{self.name}, line {earlier.first_line}", "a rule file", notice)
        embedded = (
            RuleText(rule_file, f"the rule file in {self.name}")
            if offset is None
            else RuleText(rule_file, self.name, self.text.count("\n", 0, offset) + 1)
        )
        self.lookup = Lookup(self.hints.rule_directories, embedded)

    def require_memory(self, size: int) -> None:
        """Refuse the file if `size` more bytes, on top of its content, would pass the memory limit."""
        check_memory(self._content_bytes + size, self.hints.memory, self.name)

    def parse_setting(self, text: str) -> Setting:
        """Return the rule and surface that a text in the file names, such as `B3/S23:T30,20`.

        An empty text gives Life, or the user's rule if that has more than two states.
        """
        if text:
            return Setting.parse(text, self._find_rule).as_in_golly()
        hinted = self.hinted_rule() or LIFE
        return Setting(hinted if hinted.states > 2 else LIFE)

    def hinted_rule(self) -> BaseRule | None:
        """Return the rule that the user wants to run the pattern under, or None if none was given."""
        rule = self.hints.rule
        return self.lookup.find(rule) if isinstance(rule, str) else rule

    def _find_rule(self, text: str) -> BaseRule:
        """Return the rule that a text names.

        If it is unknown, return the user's rule, which will replace it.
        """
        try:
            return self.lookup.find(text)
        except UnknownRule:
            if hinted := self.hinted_rule():
                return hinted
            raise

    def is_known_rule(self, text: str) -> bool:
        """Return whether a text names a known rule, with or without a surface."""
        rule, _, suffix = text.partition(":")
        with suppress(CustomLifeException):
            Surface.parse(suffix)
            return self.lookup.knows(rule.strip())
        return False

    def names_rule(self, text: str, rule: BaseRule) -> bool:
        """Return whether a text, with or without a surface, names `rule`."""
        with suppress(CustomLifeException):
            return self.lookup.find(text.partition(":")[0].strip()) == rule
        return False

    def leading_rule(self, text: str) -> str | None:
        """Return the longest run of leading words that is a rule, or None: `23/36` of `23/36 (HighLife)`."""
        for word in reversed(list(islice(re.finditer(r"\S+", text), MAX_WORDS_IN_A_RULE))):
            rule, rest = text[: word.end()].rstrip(",;."), text[word.end() :].lstrip()
            if rest.startswith(("/", ":")) or _WORDS_AFTER_COUNTS.search(rule):
                continue
            if self.is_known_rule(rule):
                return rule
        return None

    @property
    def opening(self) -> str:
        """The first few thousand characters of `text`."""
        return self.text[:_OPENING_LENGTH]

    @lazy
    def characters(self) -> bytes:
        """The text as one byte for each character, for compiled code. Any character outside ASCII is `?`."""
        if len(self.text) == len(self.data) and self.text.isascii() and b"\r" not in self.data:
            return self.data
        return self.text.encode("ascii", errors="replace")

    def lines(self, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, str]]:
        """Yield the offset and the stripped text of each line between two offsets that is not blank."""
        for match in _LINE.finditer(self.text, start, len(self.text) if stop is None else stop):
            yield match.start(), match[0].rstrip()

    def end_of_line(self, offset: int) -> int:
        """Return the offset of the next line break, or else the length of the text."""
        found = self.text.find("\n", offset)
        return len(self.text) if found < 0 else found

    def location(self, offset: int) -> str:
        """Return the file name, line and column of an offset, for a message."""
        line = self.text.count("\n", 0, offset) + 1
        column = offset - self.text.rfind("\n", 0, offset)
        return f"{self.name}, line {line}, column {column}"

    def error(self, offset: int, cause: str) -> CustomLifeException:
        """Return the exception to raise for a mistake at an offset."""
        return CustomLifeException(f"{self.location(offset)}: {cause}")

    def pass_over(self, location: str, what: str, notice: str) -> None:
        """Record a warning that cells or a rule are not read, unless the category `what` already has one."""
        self.passed_over.setdefault(what, PassedOver(f"{location}: {notice}"))

    def pass_over_cells(self, offset: int, reason: str) -> None:
        """Record a warning that the cells at an offset are not read."""
        if _MORE_CELLS not in self.passed_over:  # Finding a location takes a pass over the text.
            self.pass_over(
                self.location(offset), _MORE_CELLS, f"the cells here are not read; {reason}"
            )

    def pass_over_rule(self, offset: int, text: str, reason: str) -> None:
        """Record a warning that the rule which is named at an offset is not applied."""
        notice = f"the rule {text!r:.60} is ignored; {reason}"
        self.pass_over(self.location(offset), _ANOTHER_RULE, notice)

    def warn_of_ignored_rules(self) -> None:
        """Record a warning about the first comment that names a rule other than Life.

        The reader of a format that is always run as Life calls this.
        """
        stop = self.end_of_line(max(self.text.rfind("#"), self.text.rfind("!")) + 1)
        seen = set()
        for found in _RULE_COMMENT.finditer(self.text, 0, stop):
            text, offset = found[1].strip(), found.start()
            if text in seen:
                continue
            seen.add(text)
            named_rule = None
            if known := self.leading_rule(text or "Life"):
                setting = self.parse_setting(known)
                named_rule, rule = setting.rule, str(setting)
                remark = ""
                advice = f"; pass --rule {rule} (in Python, rule='{rule}') to apply it"
            else:
                rule = text
                remark = "; lifeloom does not know that rule"
                advice = ""
            if rule != str(LIFE):
                notice = f"the rule {text!r:.60} is ignored, as this format runs as B3/S23"
                message = f"{self.location(offset)}: {notice}{remark}"
                self.passed_over[_ANOTHER_RULE] = IgnoredRule(
                    message, named_rule, for_programs=advice
                )
                return

    def errors_at(self, offset: int) -> AbstractContextManager[None]:
        """Return a context manager that prefixes the errors in its block with the location of an offset."""
        return errors_located(lambda: self.location(offset))


def _decode(data: bytes) -> str:
    """Decode a file, with plain line ends and spaces, and without invisible characters."""
    # Whatever the format, this tells UTF-8 from the UTF-16 that PowerShell's `>` writes.
    text = data.decode(json.detect_encoding(data), errors="replace")
    if "\r" in text:
        for line_end in ("\r\r\n", "\r\n", "\r"):
            text = text.replace(line_end, "\n")
    for invisible in "\u200b\ufeff\x1a":
        if invisible in text:
            text = text.replace(invisible, "")
    return text.replace("\xa0", " ")


def _start_of_rule_file(text: str) -> int:
    """Return the offset of an appended rule file's `@RULE`, or else the length of the text.

    The `@RULE` either starts a line, or directly follows the `!` of an RLE pattern.
    """
    if "@" not in text:  # This is far quicker than the regular expression.
        return len(text)
    for found in _RULE_FILE.finditer(text):
        before = text[max(found.start() - _LONGEST_ROW, 0) : found.start()].rpartition("\n")[2]
        if len(before) < _LONGEST_ROW and _BEFORE_A_RULE_FILE.fullmatch(before):
            return found.start() - len(before) if before.isspace() else found.start()
    return len(text)


def check_memory(size: int, memory: int | None, name: str) -> None:
    """Refuse the file `name` if the `size` bytes to read it are past `memory`, or else the default limit."""
    if not memory and size <= _SURELY_AVAILABLE:
        return
    limit = memory or limits.default_memory()
    if size > limit:
        raise CustomLifeException(
            f"reading {printable(name)} {memory_shortfall(size, limit)}",
            for_programs="; raise the limit (--memory)",
        )


@contextmanager
def errors_located(location: Callable[[], str]) -> Iterator[None]:
    """Prefix the errors that the block raises with `location()`, which is called only after an error."""
    try:
        yield
    except BadRuleFile:
        raise
    except CustomLifeException as error:
        raise error.with_prefix(f"{location()}: ") from None


def parse_integer(text: str, what: str) -> int:
    """Parse a whole number in a file. Error messages call the number `what`."""
    if not re.fullmatch(r"\s*[+-]?[0-9]+\s*", text):
        raise CustomLifeException(f"{what} must be a whole number, not {text!r:.40}")
    limits.check(len(text), limits.DIGITS, f"digits in {what}", "the file is probably damaged")
    limits.check(abs(int(text)), limits.GENERATION, f"as {what}", "the file is probably damaged")
    return int(text)


def parse_generation(text: str) -> int:
    """Parse a generation number, in which Golly may put commas."""
    number = parse_integer(text.replace(",", ""), "the generation")
    if number < 0:
        raise CustomLifeException(f"the generation must not be negative, as {number} is")
    return number
