"""Warning of the cells and rules in the parts of a file that its reader passes over.

The warnings are recorded in `SourceText.passed_over`, and are issued once the whole file has been read.
"""

import re
from collections.abc import Iterable

from lifeloom.formats.source_text import SourceText
from lifeloom.rules import Rule
from lifeloom.rules.rule import squeezed

_HEADER = r"(?i:x[ \t]*+=[ \t]*+\d++[,; \t]*+y[ \t]*+=)"
_RLE = r"[\d$.boxyzp-wA-X]"
_PICTURE = r"[\d.*OoXx#]"
_END = r"[ \t]*+$"
_LINES_WITH_CELLS = (
    _HEADER,
    # RLE rows count on a line of their own, or after other words if they end with "!".
    rf"(?={_RLE}*?\$)(?={_RLE}*?[oA-X]){_RLE}++(?:!|{_END})",
    rf"(?![#!]).*?(?<![\w$.])(?={_RLE}*?\$)(?={_RLE}*?[oA-X]){_RLE}++!",
    rf"(?=[\dbo]*?o)(?:[\dbo]++!|(?=[bo]*+\d)[\dbo]++){_END}",
    rf"(?=[\d.A-X]*?[\d.][A-X])[\d.A-X]++!{_END}",
    # These are pictures. A single line of stars or dashes does not count, as it is usually an underline.
    rf"(?!#)(?={_PICTURE}*?\.)(?={_PICTURE}*?[*OoXx#]){_PICTURE}++{_END}",
    rf"O{{2,}}+{_END}",
    rf"(?=\**+-|.*+\n.*\*)-*+\*[-*]*+{_END}\n[ \t]*+[-*]++{_END}",
    rf"(?:[01][ ,]?){{3,}}+\n[ \t]*+(?:[01][ ,]?){{3,}}+{_END}",
    # These formats have a tag or a header of their own.
    r"#P[ \t\d+-]*+\n[ \t]*+\d*+\*",
    r"(?i:#Life ?1\.06).*+\n(?:[ \t]*+#.*+\n){0,200}+[ \t]*+[+-]?\d",
    r"#L [\d$.a-j]*+[A-X]",
    r'\[M2\]|<world\b|\{\s*+"world"',
)
_CELLS = rf"[ \t]*+({'|'.join(_LINES_WITH_CELLS)})"
"""A regular expression for a line with cells.

Compiling it takes milliseconds, so that is put off until a file needs it.
"""
_ONLY_COMMENTS = re.compile(r"(?:\s++|#(?!L ).*+)*+")
_RULE_SETTING = re.compile(r"(?i)(?:! ?)?rule\b\s*+[:=]?\s*+(.*)|(b\d*+/s\d*+)")
_RULE_HEADING = re.compile(r"(?im)^ *+@RULE[ \t]++(\S++)")
_RULE_BODY = re.compile(r"(?im)^ *+@(?:TABLE|TREE) *+$")
_AFTER_A_RULE_FILE = re.compile(rf"(?m)^ *+(?:{_HEADER}|\[M2\]|#MCell +\d|(?P<rule>@RULE[ \t]))")


def find_cells(text: str, start: int, stop: int) -> int | None:
    """Return the offset of the first line in `text[start:stop]` that has cells in any format, or None."""
    if _ONLY_COMMENTS.fullmatch(text, start, stop):
        return None
    at_start, on_a_later_line = re.compile(f"(?m){_CELLS}"), re.compile(f"(?m)\n{_CELLS}")
    found = at_start.match(text, start, stop) or on_a_later_line.search(text, start, stop)
    return found.start(1) if found else None


def warn_of_text_above(source: SourceText, start: int, rule: Rule) -> None:
    """Warn of any cells above the pattern at `start`, and of a title that names a rule other than `rule`."""
    if (offset := find_cells(source.text, 0, start)) is not None:
        source.pass_over_cells(offset, "they stand above the header of the pattern that is read")
    titles = [
        (offset, named)
        for offset, line in source.lines(0, start)
        if (found := _RULE_SETTING.fullmatch(line))
        and (named := source.leading_rule(found[1] or found[2] or ""))
    ]
    warn_of_other_rules(source, titles, rule)


def warn_of_other_rules(
    source: SourceText, named: Iterable[tuple[int, str]], rule: Rule, reason: str = ""
) -> None:
    """Warn of the first of the (offset, text) pairs in `named` that names a rule other than `rule`."""
    for offset, text in named:
        if not source.names_rule(text, rule):
            if not reason:
                reason = f"the pattern is read under {rule.spelling:.60}"
            source.pass_over_rule(offset, text, reason)
            return


def warn_of_rule_file(source: SourceText, rules: Iterable[Rule]) -> None:
    """Warn of an embedded rule file that defines none of `rules`, and of a pattern or rule after it."""
    embedded = source.lookup.embedded
    if not embedded:
        return
    heading = _RULE_HEADING.search(embedded.text)
    if not heading:
        return

    def warn(offset: int, what: str, notice: str) -> None:
        line = embedded.first_line + embedded.text.count("\n", 0, offset)
        source.pass_over(f"{embedded.where}, line {line}", what, notice)

    body = _RULE_BODY.search(embedded.text)
    if body and squeezed(heading[1]) not in {squeezed(rule.spelling) for rule in rules}:
        notice = f"the rule file {heading[1]!r:.60} is not used, as the pattern does not name it"
        warn(heading.start(), "a rule file", notice)
    # The free text above the body may quote a pattern, and is saved with the rule.
    if more := _AFTER_A_RULE_FILE.search(embedded.text, (body or heading).end()):
        what = "another rule file" if more["rule"] else "another pattern"
        warn(more.start(), what, f"{what} starts here, after the first rule file, and is not read")
