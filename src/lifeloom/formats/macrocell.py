"""Golly's macrocell format: a quadtree, one distinct square on each line, the root last.

With two states the smallest squares are pictures of 8 x 8 cells. With more, they are 2 x 2 states.
"""

import re
from collections.abc import Generator, Iterator
from itertools import islice

import numpy as np

from lifeloom.cells import Blocks, Cells, Quadtree
from lifeloom.cells.blocks import distinct_pairs
from lifeloom.cells.nodes import (
    INDEX,
    LEAF_LEVEL,
    LEAF_SIDE,
    LEAVES,
    NODES,
    PLANE_WORDS,
    SMALLEST_ROOT,
    Tables,
    join,
    keep_leaf,
)
from lifeloom.cells.quadtree import CENTRE_Y
from lifeloom.cells.store import NodeStore
from lifeloom.formats import leftovers
from lifeloom.formats.placement import from_centred, to_centred
from lifeloom.formats.source_text import (
    BYTES_A_COMMENT,
    SourceText,
    about_from_tags,
    generation,
    tags_of,
)
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.limits import TREE_DEPTH
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules import Rule

PICTURE_LEVEL = 3
"""Squares up to this level are 8 x 8 bitmaps in one word, a row to a byte."""

_GOOD, _BAD_PICTURE, _BAD_NUMBERS, _BAD_LEVEL, _BAD_CHILD, _BAD_STATE = range(6)
_CAUSES = {
    _BAD_PICTURE: "a leaf is at most 8 x 8 cells of . and *, with $ after each row",
    _BAD_NUMBERS: "a node is five whole numbers: its level and its four children",
    _BAD_LEVEL: f"a node's level must be from 1 to the limit of {TREE_DEPTH}",
    _BAD_CHILD: "a node's children must be earlier nodes, one level below it",
    _BAD_STATE: "this cell has a state that the rule does not",
}
_EMBEDDED = "#|"
"""Starts each line of the pattern's rule file. Golly passes over these, but not over an appended file."""
_RULE_LINE = re.compile(r"(?m)^[ \t]*+(#[Rr])[ \t]++(\S.*)")
_BYTES_A_LINE = 64
_DEAD, _LIVE, _ROW, _COMMENT, _NEWLINE, _SPACE, _ZERO = b".*$#\n 0"
_ROW_TEXT = [
    f"{row:b}"[::-1].rstrip("0").replace("0", ".").replace("1", "*") + "$" for row in range(256)
]


def read(document: SourceText, start: int) -> PatternData:
    """The pattern whose `[M2]` line is at `start`."""
    number, rule_text, rule_at, body = 0, "", start, len(document.text)
    notes: list[str] = []
    rule_file: list[tuple[int, str]] = []
    for offset, line in document.lines(document.end_of_line(start)):
        if not line.startswith("#"):
            body = offset
            break
        document.require(BYTES_A_COMMENT * (len(notes) + len(rule_file)))
        tag = line.split()[0].upper()
        if tag == "#R":
            rule_text, rule_at = line[2:].strip(), offset
        elif tag == "#G":
            with document.at(offset):
                number = generation(line[2:])
        elif tag == _EMBEDDED:
            rule_file.append((offset, line[len(_EMBEDDED) + 1 :]))
        elif tag == "#FRAMES":
            raise document.error(
                offset, "timelines are not supported; save one generation in Golly"
            )
        else:
            notes.append(line)
    if rule_file:
        document.embed("\n".join(line for _, line in rule_file), rule_file[0][0])
    with document.at(rule_at):
        setting = document.setting(rule_text)
    depth = setting.rule.planes

    count = document.text.count("\n", body) + 1
    document.require(_BYTES_A_LINE * count * depth)
    store, squares = NodeStore(depth), np.zeros((count + 1, 1 + depth), np.int64)
    store.reserve(count)
    characters = np.frombuffer(document.characters, np.uint8)
    is_child = np.zeros(count + 1, np.uint8)
    fault, offset, last = _parse(
        characters, body, setting.rule.codes, store.tables, squares, is_child
    )
    if fault:
        raise document.error(offset, _CAUSES[fault])
    if offset:
        raise document.error(
            len(document.text.rstrip()),
            "the last node is not the root, so the file was probably cut short",
        )
    _mention_other_rules(document, rule_at, setting.rule)
    _mention_orphans(document, body, squares[:last], is_child[:last])
    with document.at(start):
        return from_centred(
            PatternData(_root(store, squares[last]), setting, number, about_from_tags(notes))
        )


def _mention_other_rules(document: SourceText, rule_at: int, rule: Rule) -> None:
    """Only the header's last `#R` line, which is at `rule_at`, is applied."""
    text = document.text
    named = [
        (found.start(1), found[2].strip())
        for found in _RULE_LINE.finditer(text, 0, document.end_of_line(text.rfind("#") + 1))
        if found.start(1) != rule_at
    ]
    leftovers.mention_other_rules(document, named, rule)


def _mention_orphans(document: SourceText, body: int, squares: Array, is_child: Array) -> None:
    """Mention the first of the squares above the root's line that has cells and is part of no other."""
    orphans = np.flatnonzero(is_child == 0)
    for number in orphans[squares[orphans, 1:].any(axis=1)][:1].tolist():
        offsets = (offset for offset, line in document.lines(body) if line[0] != "#")
        offset = next(islice(offsets, number - 1, None), body)
        document.pass_over_cells(
            offset, "this square is no part of the last one, which is the root"
        )


def _root(store: NodeStore, square: Array) -> Cells:
    level, value = square[:2].tolist()
    if level > LEAF_LEVEL:
        return Quadtree(store, value, level).at_level(max(level, SMALLEST_ROOT))
    words, side = (
        (store.tables.leaves[value & INDEX], LEAF_SIDE) if level == LEAF_LEVEL else (square[1:], 8)
    )
    half = (1 << level) // 2
    return Blocks.from_array(_codes(words[None], side)[0]).moved(-half, CENTRE_Y - half)


def _codes(squares: Array, side: int) -> Array:
    """`[square, y, x]` codes, from the words of each square's planes."""
    bits = np.unpackbits(squares.view(np.uint8), axis=1, bitorder="little")
    bits = bits.reshape(len(squares), -1, side, side)
    codes = np.zeros((len(squares), side, side), np.uint16)
    for plane in range(bits.shape[1]):
        codes |= bits[:, plane].astype(np.uint16) << plane
    return codes


@compiled
def _parse(
    characters: Array, offset: int, codes: Array, tables: Tables, squares: Array, is_child: Array
) -> tuple[int, int, int]:
    """Fill `squares` with each line's level, and its id or the bitmap of each plane; and mark the children.

    Gives a fault and its offset, and the number of lines. With no fault, the offset is not 0 if the
    last line cannot be the root.
    """
    count = highest = unused = 0
    while offset < len(characters):
        first, stop = characters[offset], offset
        if first <= _SPACE:
            offset += 1
            continue
        while stop < len(characters) and characters[stop] != _NEWLINE:
            stop += 1
        if first != _COMMENT:
            count += 1
            line, square = characters[offset:stop], squares[count]
            if first in (_DEAD, _LIVE, _ROW):
                fault = _picture(line, square)
            else:
                fault = _node(line, codes, tables, squares[:count], square, is_child)
            if fault:
                return fault, offset, count
            unused = signed(square[0] <= highest)
            highest = max(highest, square[0])
        offset = stop
    return _GOOD, unused, count


@inlined
def _picture(line: Array, square: Array) -> int:
    bitmap = x = y = 0
    for character in line:
        if character == _ROW:
            x, y = 0, y + 1
        elif character > _SPACE:
            if (character != _DEAD) & (character != _LIVE) or x | y >= 8:
                return _BAD_PICTURE
            bitmap |= signed(character == _LIVE) << (8 * y + x)
            x += 1
    square[0], square[1] = PICTURE_LEVEL, bitmap
    return _GOOD


@inlined
def _number(line: Array, offset: int) -> tuple[int, int]:
    """The next number, or -1 if there is none, and the offset of whatever follows its spaces."""
    number = -1
    while offset < len(line) and 0 <= signed(line[offset]) - _ZERO <= 9:
        number = min(10 * max(number, 0) + signed(line[offset]) - _ZERO, 2**40)
        offset += 1
    while offset < len(line) and line[offset] <= _SPACE:
        offset += 1
    return number, offset


@inlined
def _node(
    line: Array, codes: Array, tables: Tables, earlier: Array, square: Array, is_child: Array
) -> int:
    level, offset = _number(line, signed(0))
    nw, offset = _number(line, offset)
    ne, offset = _number(line, offset)
    sw, offset = _number(line, offset)
    se, offset = _number(line, offset)
    if se < 0 or offset < len(line):
        return _BAD_NUMBERS
    if not 1 <= level <= TREE_DEPTH:
        return _BAD_LEVEL
    square[0] = level
    if level == 1:
        if max(nw, ne, sw, se) >= len(codes):
            return _BAD_STATE
        for plane in range(len(square) - 1):
            for state, place in ((nw, 0), (ne, 1), (sw, 8), (se, 9)):
                square[1 + plane] |= (signed(codes[state]) >> plane & 1) << place
        return _GOOD
    for child in (nw, ne, sw, se):
        if child >= len(earlier) or (child and earlier[child, 0] != level - 1):
            return _BAD_CHILD
        is_child[child] = 1
    if level > LEAF_LEVEL:
        square[1] = join(tables, earlier[nw, 1], earlier[ne, 1], earlier[sw, 1], earlier[se, 1])
        return _GOOD
    half = 1 << (level - 1)
    for plane in range(len(square) - 1):
        a, b, c, d = (
            earlier[nw, 1 + plane],
            earlier[ne, 1 + plane],
            earlier[sw, 1 + plane],
            earlier[se, 1 + plane],
        )
        if level < LEAF_LEVEL:
            square[1 + plane] = a | b << half | c << 8 * half | d << 9 * half
        else:
            for word, (west, east) in enumerate(
                ((a, b), (a >> 32, b >> 32), (c, d), (c >> 32, d >> 32))
            ):
                tables.leaves[tables.used[LEAVES], plane * PLANE_WORDS + word] = (
                    _spread(west) | _spread(east) << 8
                )
    if level == LEAF_LEVEL:
        square[1] = keep_leaf(tables)
    return _GOOD


@inlined
def _spread(rows: int) -> int:
    """A word's four lowest bytes, each followed by a zero byte."""
    return rows & 0xFF | (rows & 0xFF00) << 8 | (rows & 0xFF0000) << 16 | (rows & 0xFF000000) << 24


def write(moment: PatternData) -> Iterator[bytes]:
    """The pattern with its position, generation, rule and surface. No cell is listed."""
    tree = Quadtree.of(to_centred(moment).content)
    tree = tree.at_level(tree.snug_level()).detached()
    number = f"#G {moment.generation}\n" * bool(moment.generation)
    yield f"[M2] (lifeloom)\n#R {moment.setting}\n{number}{tags_of(moment.about)}".encode()
    rule_file = moment.rule.definition.splitlines()
    yield "".join(f"{_EMBEDDED} {line}".rstrip() + "\n" for line in rule_file).encode()
    if not tree.root:
        yield b"$\n4 0 0 0 1\n" if moment.rule.states == 2 else b"1 0 0 0 0\n"
        return
    tables = tree.store.tables
    leaves = tables.leaves[: tables.used[LEAVES]]
    # `numbers` are the lines of the squares of the level below, from its `first`; and 0 for an empty one.
    numbers = (
        yield from _pictured(leaves) if moment.rule.states == 2 else _numbered(leaves, moment.rule)
    )
    first, stop, written = 1, int(tables.used[NODES]), int(numbers.max())
    for level, children in enumerate(tree.levels(), LEAF_LEVEL + 1):
        yield _lines(
            level, numbers[np.where(children, (children & INDEX).astype(np.int64) - first + 1, 0)]
        )
        numbers = np.concatenate([[0], written + 1 + np.arange(len(children))])
        first = stop = stop - len(children)
        written += len(children)


def _pictured(leaves: Array) -> Generator[bytes, None, Array]:
    """The lines up to the leaves, which start with the empty one. Gives the number of each."""
    halves = leaves.view(np.uint8).reshape(-1, 2, 8, 2)
    quarters = np.ascontiguousarray(halves.transpose(0, 1, 3, 2)).view(np.uint64).ravel()
    pictures, numbers = np.unique(quarters, return_inverse=True)  # the empty one comes first
    rows = pictures[1:].view(np.uint8).reshape(-1, 8).tolist()
    yield "".join(
        "".join([_ROW_TEXT[row] for row in picture]).rstrip("$") + "$\n" for picture in rows
    ).encode()
    yield _lines(LEAF_LEVEL, numbers.reshape(-1, 4)[1:])
    return np.concatenate([[0], len(rows) + np.arange(1, len(leaves))])


def _numbered(leaves: Array, rule: Rule) -> Generator[bytes, None, Array]:
    """The same for many states: each level's distinct squares, from 2 x 2 up."""
    squares, written = rule.state_of(_codes(leaves, LEAF_SIDE)), 0
    for level in range(1, LEAF_LEVEL + 1):
        pairs, places = distinct_pairs(
            squares[..., 0::2].ravel().astype(np.int64), squares[..., 1::2].ravel().astype(np.int64)
        )
        places = places.reshape(len(leaves), -1, 2, LEAF_SIDE >> level)
        fours, places = distinct_pairs(places[:, :, 0].ravel(), places[:, :, 1].ravel())
        yield _lines(level, pairs[fours[1:]].reshape(-1, 4))
        squares = np.where(places, places + written, 0).reshape(len(leaves), -1, LEAF_SIDE >> level)
        written += len(fours) - 1
    return np.ravel(squares)


def _lines(level: int, children: Array) -> bytes:
    return (f"{level} %d %d %d %d\n" * len(children) % tuple(children.ravel().tolist())).encode()
