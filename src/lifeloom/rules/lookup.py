"""Finding a rule by its spelling or name: first among the built-in families, then in rule files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from lifeloom.errors import BadRuleFile, CustomLifeException, UnknownRule
from lifeloom.rules import rule_paths
from lifeloom.rules.lifelike import LIFE
from lifeloom.rules.rule import Rule, built_in, squeezed
from lifeloom.rules.rule_paths import EXTENSION, Folder, RuleDirectory, RuleText
from lifeloom.rules.tables.sections import RuleFile
from lifeloom.rules.tables.table import Table, with_looks_of
from lifeloom.runtime.lazy import lazy

_NAME = re.compile(r"[^/\\:]{1,200}")
_HEADING = re.compile(r"\s*@RULE[ \t]+(\S+)", re.IGNORECASE)


@dataclass(frozen=True)
class Lookup:
    """A search for rule files. It lists each directory once, so each job makes a new `Lookup`."""

    given: tuple[RuleDirectory, ...] = ()
    """The directories to search before the user's folder, Golly's and our own."""
    embedded: RuleText | None = None
    """The rule in the pattern's own file."""

    def find(self, text: str) -> Rule:
        """Return the rule that a text spells or names. A path is never followed."""
        own = _split(self.embedded) if self.embedded and self._embeds(text) else None
        if self.embedded and own and (own.step_heading or not Lookup(self.given).knows(text)):
            return _rule_in(self.embedded, None)
        rule = self._elsewhere(text)
        # A built-in rule has many spellings, so a file of its colours need not use the pattern's.
        if self.embedded and (own or _built_in_for(self._embedded_name) == rule):
            file = _split(self.embedded)
            if not file.step_heading:
                return with_looks_of(file, rule)
        return rule

    def _elsewhere(self, text: str) -> Rule:
        """Return the rule that a text spells, or that it names outside the pattern's own file."""
        try:
            rule = built_in(text)
        except CustomLifeException as error:
            if found := _search(text, self._all_directories):
                return _rule_from_directory(*found)
            if isinstance(error, UnknownRule) and _NAME.fullmatch(text):
                raise UnknownRule(
                    f"{error}, or name a rule file; {self._where_searched(text)}"
                ) from None
            raise
        if _is_nickname(text, rule) and (found := _search(text, self._personal_directories)):
            return _rule_from_directory(*found)
        return rule

    def knows(self, text: str) -> bool:
        """Return whether `find` has a rule or a rule file for a text. No file is read."""
        with suppress(CustomLifeException):
            return bool(built_in(text))
        return self._embeds(text) or bool(_search(text, self._all_directories))

    def names(self) -> list[str]:
        """Return the names of the rule files in every directory, in alphabetical order."""
        names = {name for directory in self._all_directories for name in directory.rules}
        return sorted((name for name in names if not name.endswith("-shared")), key=str.lower)

    @lazy
    def _personal_directories(self) -> tuple[RuleDirectory, ...]:
        """The directories that the user chose, whose files may override a built-in rule's nickname."""
        return *self.given, Folder(rule_paths.users_folder())

    @lazy
    def _all_directories(self) -> tuple[RuleDirectory, ...]:
        """All the directories, in the order in which they are searched."""
        return (
            *self._personal_directories,
            *map(Folder, rule_paths.gollys_folders()),
            rule_paths.bundled_rules(),
        )

    @lazy
    def _embedded_name(self) -> str:
        heading = _HEADING.match(self.embedded.text) if self.embedded else None
        return heading[1] if heading else ""

    def _embeds(self, text: str) -> bool:
        """Return whether a text names the rule in the pattern's own file."""
        return bool(self.embedded) and _comparable(text) == _comparable(self._embedded_name)

    def _where_searched(self, text: str) -> str:
        """Say, for an error message, where a rule file was looked for."""
        *others, last = dict.fromkeys(directory.title for directory in self._all_directories)
        own = f"; the pattern's own is called {self._embedded_name!r:.60}" if self.embedded else ""
        file = text.removesuffix(EXTENSION) + EXTENSION
        return f"looked for {file!r} in {', '.join(others)} and {last}{own}"


def rule_at(path: Path) -> Rule:
    """Return the rule in the file at a path that the user has given."""
    return _rule_in(rule_paths.read_rule_file(path), Folder(path.parent).looks_for(path.stem))


def is_written_as(rule: Rule, text: str) -> bool:
    """Return whether a text spells or names a rule. No file is read, and no folder is listed."""
    if text == rule.spelling:
        return True
    if isinstance(rule, Table):
        return _comparable(text) == _comparable(rule.spelling)
    try:
        return built_in(text) == rule
    except CustomLifeException:
        return False


def _search(text: str, directories: Iterable[RuleDirectory]) -> tuple[RuleDirectory, str] | None:
    """Return the first directory that has a rule file for a name, and the file's name there."""
    return next(
        ((directory, name) for directory in directories for name in _matches(text, directory)), None
    )


def _matches(text: str, directory: RuleDirectory) -> Iterator[str]:
    """Yield the rule files in a directory that a text names, with an exact match first."""
    if text in directory.rules:
        yield text
    if _NAME.fullmatch(text):
        wanted = _comparable(text)
        yield from (name for name in directory.rules if _comparable(name) == wanted)


def _comparable(name: str) -> str:
    """Return a name as it is compared, so that `langton's ant` is `Langtons-Ant`.

    Golly too ignores letter case, on Windows and macOS.
    """
    return "-".join(name.lower().removesuffix(EXTENSION).replace("'", "").split())


def _is_nickname(text: str, rule: Rule) -> bool:
    """Return whether a text is a word such as `Lava`, which to Golly can only name a rule file."""
    is_spelling = re.search(r"[\d/]", text) or squeezed(text) == squeezed(rule.spelling)
    return not is_spelling and rule != LIFE


def _rule_from_directory(directory: RuleDirectory, name: str) -> Rule:
    return _rule_in(directory.rule_text(directory.rules[name]), directory.looks_for(name))


def _built_in_for(name: str) -> Rule | None:
    """Return the built-in rule that a file is named after. Golly writes a `/` in such a name as `_`."""
    for spelling in (name, name.replace("_", "/")):
        with suppress(CustomLifeException):
            return built_in(spelling)
    return None


@lru_cache(maxsize=1)
def _split(text: RuleText) -> RuleFile:
    with _blamed_on_the_rule_file():
        return RuleFile.split(*text)


@lru_cache(maxsize=16)
def _rule_in(text: RuleText, shared: str | None) -> Rule:
    """Return the rule of a file: its own table or tree, or else the built-in rule of its name."""
    file = _split(text)
    if not file.step_heading and (rule := _built_in_for(file.name)):
        return with_looks_of(file, rule)
    with _blamed_on_the_rule_file():
        return Table.from_file(file, shared)


@contextmanager
def _blamed_on_the_rule_file() -> Iterator[None]:
    """Turn any of lifeloom's errors into a `BadRuleFile`."""
    try:
        yield
    except CustomLifeException as error:
        raise BadRuleFile(str(error)) from None
