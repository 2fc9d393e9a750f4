"""Reading the files of MCell (Mirek's Cellebration).

Each line starts with a `#` tag; `#L` lines hold the rows.
"""

import re
from dataclasses import replace

from lifeloom.errors import CustomLifeException
from lifeloom.formats.parsing import passed_over, state_letters
from lifeloom.formats.source_text import SourceText
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES, TORUS, Surface

_LINE = re.compile(r"#([A-Za-z]++)[ \t]?(.*)")
_BOARD = re.compile(r"\s*([0-9]{1,20})\s*[xX]\s*([0-9]{1,20})")
_STRAY_ROW = re.compile(r"(?:#L)?(?=.*[A-X])(?:[\d.$]|[a-j]?[A-X])++")
"""Matches a row of cells that lacks its `#L` tag, or the space after the tag."""
_GAMES = ("life", "generations", "larger than life")
"""The values of `#GAME` whose `#RULE` is in a notation that lifeloom knows."""
_LIFE_TABLE = re.compile(r"1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1(?:,0)*+")
"""Matches the `#RULE` of Life in MCell's "Rules table" game."""
_HISTORY_TABLE = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"
"""The start of the `#RULE` of LifeHistory in MCell's "Rules table" game."""
_EXTENDED_HISTORY_STATES = bytes.maketrans(b"CEH", b"ECD")
"""If the table goes on past `_HISTORY_TABLE`, its states 3, 5 and 8 are LifeHistory's 5, 3 and 4."""


class _Lines:
    """The lines of the MCell pattern at `start`, sorted into rows, comments, rules and other fields."""

    def __init__(self, source: SourceText, start: int) -> None:
        self.rows = bytearray(b" " * len(source.text))
        """The file's characters, with everything but the cells blanked out, so that offsets stay the same."""
        self.comments: list[str] = []
        self.rules: list[tuple[int, str]] = []
        self.fields: dict[str, tuple[int, str]] = {}
        tag = ""
        for offset, line in source.lines(source.end_of_line(start)):
            found = _LINE.match(line)
            if not found or (found[1] != "L" and found[1].startswith("L")):
                self._read_untagged(source, offset, line, after_a_row=tag == "L")
                continue
            tag = found[1].upper()
            if tag == "MCELL":
                source.pass_over_cells(offset, "only a file's first pattern is read")
                break
            if tag == "L":
                self._read_row(source, offset, line)
            elif tag == "D":
                self.comments.append(found[2])
            elif tag in ("GOLLY", "RULE"):
                self.rules.append((offset, found[2].strip()))
            else:
                self.fields.setdefault(tag, (offset, found[2].strip()))

    def _read_row(self, source: SourceText, offset: int, line: str) -> None:
        if (column := line.find("#", 1)) > 0:
            raise source.error(offset + column, "unexpected '#'; each #L must start a line")
        span = slice(offset + 2, offset + len(line))
        self.rows[span] = source.characters[span]

    def _read_untagged(self, source: SourceText, offset: int, line: str, after_a_row: bool) -> None:
        """Keep an untagged line as the rest of a wrapped comment, and warn if it looks like a row."""
        is_row = (after_a_row or line.startswith("#L")) and _STRAY_ROW.fullmatch(line)
        if is_row or passed_over.find_cells(line, 0, len(line)) is not None:
            source.pass_over_cells(offset, "in an MCell file each row starts with '#L '")
        if not line.startswith("#L"):
            self.comments.append(line.removeprefix("#").lstrip())


def read(source: SourceText, start: int) -> PatternData:
    """Read an MCell pattern whose `#MCell` line is at `start`."""
    lines = _Lines(source, start)
    offset, rule = lines.rules[0] if lines.rules else (start, "")
    rows = bytes(lines.rows)
    if rule.startswith(f"{_HISTORY_TABLE},"):
        rows = rows.translate(_EXTENDED_HISTORY_STATES)
    setting = _with_board(source, lines, _parse_rule_line(source, lines, offset, rule))
    # A table can continue over several #RULE lines, and a #RULE line below #GOLLY repeats the same rule
    # in MCell's notation. Neither is a second rule.
    others = [(at, text) for at, text in lines.rules[1:] if not re.fullmatch(r"[\d,]*", text)]
    known = [(at, text) for at, text in others if source.is_known_rule(text)]
    passed_over.warn_of_other_rules(source, known, setting.rule)

    cells, end, _ = state_letters.read(
        source, rows, start, setting.rule, state_letters.MCELL_PREFIXES
    )
    if more := re.compile(rb"[oA-X]").search(rows, end):
        source.pass_over_cells(more.start(), "they follow a '!', which ends the pattern")
    if (world := setting.surface.box) and (box := cells.extent):
        cells = cells.moved(
            (world.width + 1 - box.width) // 2, (world.height + 1 - box.height) // 2
        )
    with source.errors_at(start):
        setting.surface.check_holds(cells.extent)
    return PatternData(cells, setting, about=About(comments=tuple(lines.comments)))


def _parse_rule_line(source: SourceText, lines: _Lines, offset: int, rule: str) -> Setting:
    """Return the setting that the `#RULE` or `#GOLLY` line at an offset names."""
    game = lines.fields.get("GAME", (offset, "Life"))[1]
    with source.errors_at(offset):
        if _LIFE_TABLE.fullmatch(rule):
            return source.parse_setting("Life")
        if rule.startswith(_HISTORY_TABLE):
            return source.parse_setting("LifeHistory")
        if game.lower() not in _GAMES and not source.text.upper().startswith("#GOLLY", offset):
            raise CustomLifeException(
                f"lifeloom does not run this rule of MCell's game {game!r:.60}; "
                "above this line, name a rule in a #GOLLY line"
            )
        return source.parse_setting(rule)


def _with_board(source: SourceText, lines: _Lines, setting: Setting) -> Setting:
    """Return `setting` with the surface that the `#BOARD` and `#WRAP` lines give, if there are any."""
    if "BOARD" not in lines.fields:
        return setting
    offset, board = lines.fields["BOARD"]
    with source.errors_at(offset):
        if not (size := _BOARD.fullmatch(board)):
            raise CustomLifeException("a board's size is written like 60x40")
        topology = TORUS if lines.fields.get("WRAP", (0, ""))[1] == "1" else DEAD_EDGES
        surface = Surface.parse(f"{topology}{size[1]},{size[2]}")
        return replace(setting, surface=surface).as_in_golly()
