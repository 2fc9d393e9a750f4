"""All that an RLE file says beside its cells: the `x = 3, y = 3` line, `#` lines, and words after `!`."""

import re
from collections.abc import Iterator
from itertools import islice

from lifeloom.errors import CustomLifeException
from lifeloom.formats import leftovers
from lifeloom.formats.source_text import BYTES_A_COMMENT, SourceText, generation, integer
from lifeloom.rules import Rule

_FIELD = re.compile(
    r"[,;\s]*+(?:(?P<side>[xy])\s*=\s*(?P<length>[+-]?\d*)"
    r"|(?P<rule>rules?[ \t]*=|r\w*+[ \t]*=(?=[^,;=\n]*/)))"
    # Any other field is skipped. Words in its value end at the next field, or at pasted rows.
    r"|[,; \t]*+[a-z]\w*+[ \t]*+=[ \t]*+(?:\"[^\"\n]*+\"|[+-]?\d[^,;\s]*+(?:, ?[+-]?\d++(?![\w$]))*+"
    r"|[^,;\s]*+(?:[ \t]++(?![\dbo]++\s)[^,;=$!\s]++(?![ \t]*+=|[$!]))*+)",
    re.IGNORECASE,
)
_NEXT_FIELD = re.compile(r"[,;\s](?!map)[a-z]\w*+\s*+=", re.IGNORECASE)
_RULE_LINE = re.compile(r"#(?:rule\b\s*[:=]?|r\s*[:=]?)\s*(.*)", re.IGNORECASE)
_SURELY_A_RULE_LINE = re.compile(r"#r(?:\s+\S|[bsBS]?[\d/])|(?i:#r(?:ule)?[\s:=]++[^\s/]*+/\S*+$)")
_SEQUEL = re.compile(r"(?i)x\s*=|[\dbo]*+\$[\dbo$]*+(?:!|$)|[\dbo]++!")
_CLOSING_MARKUP = re.compile(r"(?:\[/\w+\]|</\w+>|[`\"'!,;)\s])*+")


class Header:
    """What is said above and among the rows of the pattern at `start`. The last rule given holds."""

    def __init__(self, document: SourceText, start: int) -> None:
        self._document = document
        self.notes: list[str] = []
        self.sides = {"x": 0, "y": 0}
        self.position: tuple[int, int] | None = None
        """From `#CXRLE`."""
        self.offset = (0, 0)
        """From `#P` or `#R`, which does not count in a finite world."""
        self.generation = 0
        self._rules = [(start, "")]
        """Each rule that is given, after its offset. The first stands for none."""
        for offset, line in document.lines(0, start):
            if line.startswith("#"):
                self._read_comment(offset, line)
        self.rows_at = self._read_fields(start)
        for offset, line in _comments_among_rows(document, self.rows_at):
            self._read_comment(offset, line)
        self.rule_at, self.rule = self._rules.pop()

    def read_after(self, end: int, rule: Rule) -> None:
        """Keep the words after the `!` at `end`, up to any further pattern and its own comments.

        Any cells there are mentioned, as is any other rule in the file than that which is used.
        """
        document, own, late_rules = self._document, len(self.notes), []
        earlier = [(offset, text) for offset, text in self._rules[1:] if text != self.rule]
        leftovers.mention_other_rules(document, earlier, rule)
        more_cells = leftovers.find_cells(document.text, end + 1, len(document.text))
        if more_cells is not None:
            document.pass_over_cells(more_cells, "the pattern has already ended with a '!'")
        for offset, line in document.lines(end + 1):
            if more_cells is not None and offset >= more_cells and _SEQUEL.match(line):
                while len(self.notes) > own and self.notes[-1].startswith("#"):
                    self.notes.pop()
                return
            if not _CLOSING_MARKUP.fullmatch(line):
                self._keep(line)
            if named := _rule_in(document, line):
                late_rules.append((offset, named))
        reason = "after the final '!' it is only a comment, so move it above the cells"
        leftovers.mention_other_rules(document, late_rules, rule, reason)

    def _keep(self, note: str) -> None:
        self.notes.append(note)
        self._document.require(BYTES_A_COMMENT * len(self.notes))

    def _read_comment(self, offset: int, line: str) -> None:
        with self._document.at(offset):
            if line.upper().startswith("#CXRLE"):
                if found := re.search(r"pos\s*=\s*([^\s,]*)\s*,?\s*(\S*)", line, re.IGNORECASE):
                    self.position = _pair(found)
                if found := re.search(r"gen\s*=\s*(\S*)", line, re.IGNORECASE):
                    self.generation = generation(found[1])
            elif found := re.fullmatch(r"#[PRpr]\s+([+-]?\d+)[\s,]+([+-]?\d+)", line):
                self.offset = _pair(found)
            elif rule := _rule_in(self._document, line):
                self._rules.append((offset, rule))
            else:
                self._keep(line)

    def _read_fields(self, start: int) -> int:
        """Read them in any order. Gives the offset of what follows."""
        document, end = self._document, start
        while field := _FIELD.match(document.text, end):
            end = field.end()
            if field["rule"]:
                rule, end = _split_rule(document, end)
                if rule:
                    self._rules.append((field.end(), rule))
            elif field["side"]:
                with document.at(start):
                    if not field["length"].strip("+-"):
                        raise CustomLifeException(
                            "the header must read like 'x = 3, y = 3, rule = B3/S23'"
                        )
                    self.sides[field["side"].lower()] = integer(field["length"], field["side"])
        return end + document.text.startswith((",", ";"), end)


def _pair(found: re.Match[str]) -> tuple[int, int]:
    return integer(found[1], "the position"), integer(found[2], "the position")


def _rule_in(document: SourceText, line: str) -> str | None:
    """The rule of a line such as `#r 23/3`, known or not; but `#random soup` is only a comment."""
    if not (found := _RULE_LINE.match(line)):
        return None
    return document.leading_rule(found[1]) or (
        found[1] if _SURELY_A_RULE_LINE.match(line) else None
    )


def _comments_among_rows(document: SourceText, offset: int) -> Iterator[tuple[int, str]]:
    text = document.text
    while (mark := text.find("#", offset)) >= 0 and text.find("!", offset, mark) < 0:
        offset = document.end_of_line(mark)
        yield mark, text[mark:offset].rstrip()


def _split_rule(document: SourceText, start: int) -> tuple[str, int]:
    """A header's rule, and where it ends. It may hold spaces, and pasted rows may follow it."""
    line = _NEXT_FIELD.split(document.text[start : document.end_of_line(start)], 1)[0]
    ends = [word.end() for word in islice(re.finditer(r"\S+", line), 12)]
    for end in reversed(ends):
        rule, rest = line[:end].strip().rstrip(",;"), line[end:]
        if re.match(
            r"\s*(?:$|#|(?:[\dbo$.]|(?-i:[p-y]?[A-X]))++(?:$|[\s!])|!)", rest, re.IGNORECASE
        ) and document.spells(rule):
            return rule, start + end
    return line.strip(), start + len(line)
