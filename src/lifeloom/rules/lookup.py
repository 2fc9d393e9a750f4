"""From a rule's name to the rule: one that a family spells, or else one in a rule file."""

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
    """Where to look for rule files. It lists each shelf once, so it is made anew for each job."""

    given: tuple[RuleDirectory, ...] = ()
    """Those that come before the user's folder, Golly's and our own."""
    embedded: RuleText | None = None
    """The rule in the pattern's own file."""

    def find(self, text: str) -> Rule:
        """The rule that a text spells or names. A path is neither."""
        own = _split(self.embedded) if self.embedded and self._embeds(text) else None
        if self.embedded and own and (own.step_heading or not Lookup(self.given).knows(text)):
            return _rule_in(self.embedded, None)
        rule = self._elsewhere(text)
        # A built-in rule has many spellings, so a file of its looks need not use the pattern's.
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
            if found := _search(text, self._every):
                return _shelved(*found)
            if isinstance(error, UnknownRule) and _NAME.fullmatch(text):
                raise UnknownRule(f"{error}, or name a rule file; {self._places(text)}") from None
            raise
        if _is_nickname(text, rule) and (found := _search(text, self._personal)):
            return _shelved(*found)
        return rule

    def knows(self, text: str) -> bool:
        """Whether `find` has a rule or a rule file for a text. No file is read."""
        with suppress(CustomLifeException):
            return bool(built_in(text))
        return self._embeds(text) or bool(_search(text, self._every))

    def names(self) -> list[str]:
        """Those of the rule files on every shelf, in alphabetical order."""
        names = {name for shelf in self._every for name in shelf.rules}
        return sorted((name for name in names if not name.endswith("-shared")), key=str.lower)

    @lazy
    def _personal(self) -> tuple[RuleDirectory, ...]:
        return *self.given, Folder(rule_paths.users_folder())

    @lazy
    def _every(self) -> tuple[RuleDirectory, ...]:
        return (
            *self._personal,
            *map(Folder, rule_paths.gollys_folders()),
            rule_paths.bundled_rules(),
        )

    @lazy
    def _embedded_name(self) -> str:
        heading = self.embedded and _HEADING.match(self.embedded.text)
        return heading[1] if heading else ""

    def _embeds(self, text: str) -> bool:
        return bool(self.embedded) and _folded(text) == _folded(self._embedded_name)

    def _places(self, text: str) -> str:
        *others, last = dict.fromkeys(shelf.title for shelf in self._every)
        own = f"; the pattern's own is called {self._embedded_name!r:.60}" * bool(self.embedded)
        file = text.removesuffix(EXTENSION) + EXTENSION
        return f"looked for {file!r} in {', '.join(others)} and {last}{own}"


def rule_at(path: Path) -> Rule:
    """The rule in the file at a path that the user has given."""
    return _rule_in(rule_paths.read_rule_file(path), Folder(path.parent).looks_for(path.stem))


def _search(text: str, places: Iterable[RuleDirectory]) -> tuple[RuleDirectory, str] | None:
    """The first shelf with a rule, and the rule's name there."""
    return next(((shelf, name) for shelf in places for name in _matches(text, shelf)), None)


def _matches(text: str, shelf: RuleDirectory) -> Iterator[str]:
    if text in shelf.rules:
        yield text
    if _NAME.fullmatch(text):
        wanted = _folded(text)
        yield from (name for name in shelf.rules if _folded(name) == wanted)


def _folded(name: str) -> str:
    """`langton's ant` is `Langtons-Ant`. On Windows and macOS, Golly too ignores letter case."""
    return "-".join(name.lower().removesuffix(EXTENSION).replace("'", "").split())


def _is_nickname(text: str, rule: Rule) -> bool:
    """Whether it is a word such as `Lava`, which to Golly can only be the name of a rule file."""
    spelt = re.search(r"[\d/]", text) or squeezed(text) == squeezed(rule.spelling)
    return not spelt and rule != LIFE


def _shelved(shelf: RuleDirectory, name: str) -> Rule:
    return _rule_in(shelf.rule_text(shelf.rules[name]), shelf.looks_for(name))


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
    try:
        yield
    except CustomLifeException as error:
        raise BadRuleFile(*error.args) from None


Rule.finder = lambda text: Lookup().find(text)
