"""Reading all of an RLE file but its cells: the `x = 3, y = 3` line, `#` lines, and the text after `!`."""

import re
from collections.abc import Iterator
from itertools import islice

from lifeloom.errors import CustomLifeException
from lifeloom.formats.parsing import passed_over
from lifeloom.formats.source_text import (
    BYTES_PER_COMMENT,
    MAX_WORDS_IN_A_RULE,
    SourceText,
    parse_generation,
    parse_integer,
)
from lifeloom.rules import Rule

_FIELD = re.compile(
    r"[,;\s]*+(?:(?P<side>[xy])\s*=\s*(?P<length>[+-]?\d*)"
    r"|(?P<rule>rules?[ \t]*=|r\w*+[ \t]*=(?=[^,;=\n]*/)))"
    # Any other field is skipped. Words in its value end at the next field, or at pasted rows.
    r"|[,; \t]*+[a-z]\w*+[ \t]*+=[ \t]*+(?:\"[^\"\n]*+\"|[+-]?\d[^,;\s]*+(?:, ?[+-]?\d++(?![\w$]))*+"
    r"|[^,;\s]*+(?:[ \t]++(?![\dbo]++\s)[^,;=$!\s]++(?![ \t]*+=|[$!]))*+)",
    re.IGNORECASE,
)
"""Matches one field of the header: a `side` with its `length`, the start of the `rule`, or any other."""
_NEXT_FIELD = re.compile(r"[,;\s](?!map)[a-z]\w*+\s*+=", re.IGNORECASE)
_RULE_LINE = re.compile(r"#(?:rule\b\s*[:=]?|r\s*[:=]?)\s*(.*)", re.IGNORECASE)
_SURELY_A_RULE_LINE = re.compile(r"#r(?:\s+\S|[bsBS]?[\d/])|(?i:#r(?:ule)?[\s:=]++[^\s/]*+/\S*+$)")
"""Matches a `#r` line that is meant to give a rule, even if the rule is unknown."""
_NEXT_PATTERN = re.compile(r"(?i)x\s*=|[\dbo]*+\$[\dbo$]*+(?:!|$)|[\dbo]++!")
"""Matches the header or the first rows of a further RLE pattern."""
_AFTER_A_RULE = re.compile(r"(?i)\s*(?:$|#|(?:[\dbo$.]|(?-i:[p-y]?[A-X]))++(?:$|[\s!])|!)")
"""Matches what may follow the rule on a header's line: nothing, a comment, or rows."""
_CLOSING_MARKUP = re.compile(r"(?:\[/\w+\]|</\w+>|[`\"'!,;)\s])*+")
"""Matches what closes a quotation in a forum post or a program, such as `[/code]`."""


class Header:
    """The size, position, generation, rule and comments of the RLE pattern at `start`.

    They are gathered from above and among the rows. `rows_at` is the offset of the rows. `rule` is the
    text of the last rule that is given, or "" for none, and `rule_at` is its offset.
    """

    def __init__(self, source: SourceText, start: int) -> None:
        self._source = source
        self.comments: list[str] = []
        self.sides = {"x": 0, "y": 0}
        self.position: tuple[int, int] | None = None
        """The position that a `#CXRLE` line gives, if any."""
        self.offset = (0, 0)
        """The position that a `#P` or `#R` line gives, which is ignored in a finite world."""
        self.generation = 0
        self._rules = [(start, "")]
        """The (offset, text) of each rule that is given. The first item stands for no rule."""
        for offset, line in source.lines(0, start):
            if line.startswith("#"):
                self._read_comment(offset, line)
        self.rows_at = self._read_fields(start)
        for offset, line in _comments_among_rows(source, self.rows_at):
            self._read_comment(offset, line)
        self.rule_at, self.rule = self._rules.pop()

    def read_after(self, end: int, rule: Rule) -> None:
        """Keep the text after the `!` at `end` as comments, up to any further pattern and its `#` lines.

        Warn of any cells after the `!`, and of any rule in the file other than `rule`.
        """
        source = self._source
        comments_before_end = len(self.comments)
        late_rules = []
        earlier = [(offset, text) for offset, text in self._rules[1:] if text != self.rule]
        passed_over.warn_of_other_rules(source, earlier, rule)
        more_cells = passed_over.find_cells(source.text, end + 1, len(source.text))
        if more_cells is not None:
            source.pass_over_cells(more_cells, "the pattern has already ended with a '!'")
        for offset, line in source.lines(end + 1):
            if more_cells is not None and offset >= more_cells and _NEXT_PATTERN.match(line):
                while len(self.comments) > comments_before_end and self.comments[-1].startswith(
                    "#"
                ):
                    self.comments.pop()
                return
            if not _CLOSING_MARKUP.fullmatch(line):
                self._add_comment(line)
            if named := _rule_in_comment(source, line):
                late_rules.append((offset, named))
        reason = "after the final '!' it is only a comment, so move it above the cells"
        passed_over.warn_of_other_rules(source, late_rules, rule, reason)

    def _add_comment(self, comment: str) -> None:
        self.comments.append(comment)
        self._source.require_memory(BYTES_PER_COMMENT * len(self.comments))

    def _read_comment(self, offset: int, line: str) -> None:
        with self._source.errors_at(offset):
            if line.upper().startswith("#CXRLE"):
                if found := re.search(r"pos\s*=\s*([^\s,]*)\s*,?\s*(\S*)", line, re.IGNORECASE):
                    self.position = _parse_position(found)
                if found := re.search(r"gen\s*=\s*(\S*)", line, re.IGNORECASE):
                    self.generation = parse_generation(found[1])
            elif found := re.fullmatch(r"#[PRpr]\s+([+-]?\d+)[\s,]+([+-]?\d+)", line):
                self.offset = _parse_position(found)
            elif rule := _rule_in_comment(self._source, line):
                self._rules.append((offset, rule))
            else:
                self._add_comment(line)

    def _read_fields(self, start: int) -> int:
        """Read the header's `name = value` fields, in any order, and return the offset after them."""
        source, end = self._source, start
        while field := _FIELD.match(source.text, end):
            end = field.end()
            if field["rule"]:
                rule, end = _split_rule(source, end)
                if rule:
                    self._rules.append((field.end(), rule))
            elif field["side"]:
                with source.errors_at(start):
                    if not field["length"].strip("+-"):
                        raise CustomLifeException(
                            "the header must read like 'x = 3, y = 3, rule = B3/S23'"
                        )
                    self.sides[field["side"].lower()] = parse_integer(
                        field["length"], field["side"]
                    )
        return end + 1 if source.text.startswith((",", ";"), end) else end


def _parse_position(found: re.Match[str]) -> tuple[int, int]:
    return parse_integer(found[1], "the position"), parse_integer(found[2], "the position")


def _rule_in_comment(source: SourceText, line: str) -> str | None:
    """Return the rule, known or not, in a line such as `#r 23/3`.

    Return None for one such as `#random soup`.
    """
    if not (found := _RULE_LINE.match(line)):
        return None
    if known := source.leading_rule(found[1]):
        return known
    return found[1] if _SURELY_A_RULE_LINE.match(line) else None


def _comments_among_rows(source: SourceText, offset: int) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of each `#` comment between `offset` and the final `!`."""
    text = source.text
    while (comment_at := text.find("#", offset)) >= 0 and text.find("!", offset, comment_at) < 0:
        offset = source.end_of_line(comment_at)
        yield comment_at, text[comment_at:offset].rstrip()


def _split_rule(source: SourceText, start: int) -> tuple[str, int]:
    """Return the rule that starts at `start` in the header, and the offset at which it ends.

    A rule may contain spaces, and pasted rows may follow it on the same line.
    """
    line = _NEXT_FIELD.split(source.text[start : source.end_of_line(start)], 1)[0]
    ends = [word.end() for word in islice(re.finditer(r"\S+", line), MAX_WORDS_IN_A_RULE)]
    for end in reversed(ends):
        rule, rest = line[:end].strip().rstrip(",;"), line[end:]
        if _AFTER_A_RULE.match(rest) and source.is_known_rule(rule):
            return rule, start + end
    return line.strip(), start + len(line)
