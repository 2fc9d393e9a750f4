"""Mirek's Cellebration: `#` lines, of which those that start `#L` hold the rows. It is only read."""

import re
from dataclasses import replace

from lifeloom.errors import CustomLifeException
from lifeloom.formats import leftovers, letters
from lifeloom.formats.source_text import SourceText
from lifeloom.model.pattern_data import About, PatternData
from lifeloom.model.setting import Setting
from lifeloom.model.surface import DEAD_EDGES, TORUS, Surface

_LINE = re.compile(r"#([A-Za-z]++)[ \t]?(.*)")
_BOARD = re.compile(r"\s*([0-9]{1,20})\s*[xX]\s*([0-9]{1,20})")
_STRAY_ROW = re.compile(r"(?:#L)?(?=.*[A-X])(?:[\d.$]|[a-j]?[A-X])++")
_GAMES = ("life", "generations", "larger than life")
"""Those whose `#RULE` is a spelling that lifeloom knows."""
_LIFE_TABLE = re.compile(r"1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1(?:,0)*+")
_HISTORY_TABLE = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"
"""These two of MCell's "Rules table" game are Life and LifeHistory."""
_EXTENDED_HISTORY_STATES = bytes.maketrans(b"CEH", b"ECD")
"""Where the table of LifeHistory goes on, its states 3, 5 and 8 are LifeHistory's 5, 3 and 4."""


class _Lines:
    """The lines of the pattern whose `#MCell` line is at `start`, sorted by what they say."""

    def __init__(self, document: SourceText, start: int) -> None:
        self.rows = bytearray(b" " * len(document.text))
        """The file's characters, with spaces for all but the cells."""
        self.notes: list[str] = []
        self.rules: list[tuple[int, str]] = []
        self.fields: dict[str, tuple[int, str]] = {}
        tag = ""
        for offset, line in document.lines(document.end_of_line(start)):
            found = _LINE.match(line)
            if not found or (found[1] != "L" and found[1].startswith("L")):
                self._read_untagged(document, offset, line, after_a_row=tag == "L")
                continue
            tag = found[1].upper()
            if tag == "MCELL":
                document.pass_over_cells(offset, "only a file's first pattern is read")
                break
            if tag == "L":
                self._read_row(document, offset, line)
            elif tag == "D":
                self.notes.append(found[2])
            elif tag in ("GOLLY", "RULE"):
                self.rules.append((offset, found[2].strip()))
            else:
                self.fields.setdefault(tag, (offset, found[2].strip()))

    def _read_row(self, document: SourceText, offset: int, line: str) -> None:
        if (mark := line.find("#", 1)) > 0:
            raise document.error(offset + mark, "unexpected '#'; each #L must start a line")
        span = slice(offset + 2, offset + len(line))
        self.rows[span] = document.characters[span]

    def _read_untagged(
        self, document: SourceText, offset: int, line: str, after_a_row: bool
    ) -> None:
        """Keep the rest of a comment that a mail program has wrapped; but a row may be wrapped too."""
        is_row = (after_a_row or line.startswith("#L")) and _STRAY_ROW.fullmatch(line)
        if is_row or leftovers.find_cells(line, 0, len(line)) is not None:
            document.pass_over_cells(offset, "in an MCell file each row starts with '#L '")
        if not line.startswith("#L"):
            self.notes.append(line.removeprefix("#").lstrip())


def read(document: SourceText, start: int) -> PatternData:
    """The pattern whose `#MCell` line is at `start`."""
    lines = _Lines(document, start)
    offset, rule = lines.rules[0] if lines.rules else (start, "")
    rows = bytes(lines.rows)
    if rule.startswith(f"{_HISTORY_TABLE},"):
        rows = rows.translate(_EXTENDED_HISTORY_STATES)
    setting = _on_board(document, lines, _setting(document, lines, offset, rule))
    # A table goes on over several #RULE lines, and one below #GOLLY is the same rule as MCell spells it.
    others = [(at, text) for at, text in lines.rules[1:] if not re.fullmatch(r"[\d,]*", text)]
    spelt = [(at, text) for at, text in others if document.spells(text)]
    leftovers.mention_other_rules(document, spelt, setting.rule)

    cells, end, _ = letters.read(document, rows, start, setting.rule, letters.MCELL_PREFIXES)
    if more := re.compile(rb"[oA-X]").search(rows, end):
        document.pass_over_cells(more.start(), "they follow a '!', which ends the pattern")
    if (world := setting.surface.box) and (box := cells.extent):
        cells = cells.moved(
            (world.width + 1 - box.width) // 2, (world.height + 1 - box.height) // 2
        )
    with document.at(start):
        setting.surface.check_holds(cells.extent)
    return PatternData(cells, setting, about=About(comments=tuple(lines.notes)))


def _setting(document: SourceText, lines: _Lines, offset: int, rule: str) -> Setting:
    """Return the setting that the `#RULE` or `#GOLLY` line at an offset names."""
    game = lines.fields.get("GAME", (offset, "Life"))[1]
    with document.at(offset):
        if _LIFE_TABLE.fullmatch(rule):
            return document.setting("Life")
        if rule.startswith(_HISTORY_TABLE):
            return document.setting("LifeHistory")
        if game.lower() not in _GAMES and not document.text.upper().startswith("#GOLLY", offset):
            raise CustomLifeException(
                f"lifeloom does not run this rule of MCell's game {game!r:.60}; "
                "above this line, name a rule in a #GOLLY line"
            )
        return document.setting(rule)


def _on_board(document: SourceText, lines: _Lines, setting: Setting) -> Setting:
    """Return a setting with the surface that any `#BOARD` and `#WRAP` lines give."""
    if "BOARD" not in lines.fields:
        return setting
    offset, board = lines.fields["BOARD"]
    with document.at(offset):
        if not (size := _BOARD.fullmatch(board)):
            raise CustomLifeException("a board's size is written like 60x40")
        kind = TORUS if lines.fields.get("WRAP", (0, ""))[1] == "1" else DEAD_EDGES
        return replace(setting, surface=Surface.parse(f"{kind}{size[1]},{size[2]}")).as_in_golly()
