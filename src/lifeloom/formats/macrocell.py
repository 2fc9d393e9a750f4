"""Golly's macrocell format: a quadtree, with a line for each distinct square, and the root last.

With two states the smallest squares are pictures of 8 x 8 cells. With more, they list 2 x 2 states. Any
larger square gives its level and the line numbers of its four children, with 0 for an empty child.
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
from lifeloom.formats.parsing import passed_over
from lifeloom.formats.parsing.centring import from_centred, to_centred
from lifeloom.formats.parsing.comments import about_from_tags, format_tags
from lifeloom.formats.source_text import BYTES_PER_COMMENT, SourceText, parse_generation
from lifeloom.jit import Array, compiled, inlined, signed
from lifeloom.limits import TREE_DEPTH
from lifeloom.model.pattern_data import PatternData
from lifeloom.rules import Rule

PICTURE_LEVEL = 3
"""A square up to this level is held as an 8 x 8 bitmap in one word, with a byte for each row."""

_GOOD, _BAD_PICTURE, _BAD_NUMBERS, _BAD_LEVEL, _BAD_CHILD, _BAD_STATE = range(6)
_CAUSES = {
    _BAD_PICTURE: "a leaf is at most 8 x 8 cells of . and *, with $ after each row",
    _BAD_NUMBERS: "a node is five whole numbers: its level and its four children",
    _BAD_LEVEL: f"a node's level must be from 1 to the limit of {TREE_DEPTH}",
    _BAD_CHILD: "a node's children must be earlier nodes, one level below it",
    _BAD_STATE: "this cell has a state that the rule does not",
}
_RULE_FILE_TAG = "#|"
"""The tag of each line of an embedded rule file.

Golly skips such lines, but cannot skip an appended rule file.
"""
_RULE_LINE = re.compile(r"(?m)^[ \t]*+(#[Rr])[ \t]++(\S.*)")
_BYTES_PER_LINE = 64
_LEVEL, _CONTENT = 0, 1
"""The columns of `squares`, which has a row for each line of the tree; row 0 is the empty square.

The content is a node's id, or, below `LEAF_LEVEL`, a bitmap for each plane in a column each. The level
and the content share a row because a parent reads both, from children that lie anywhere in the array.
"""
_DEAD, _LIVE, _ROW, _COMMENT, _NEWLINE, _SPACE, _ZERO = b".*$#\n 0"
_ROW_TEXT = [
    f"{row:b}"[::-1].rstrip("0").replace("0", ".").replace("1", "*") + "$" for row in range(256)
]
"""The text of a picture's row, for each byte that the row can be."""


def read(source: SourceText, start: int) -> PatternData:
    """Read a macrocell pattern whose `[M2]` line is at `start`."""
    generation_number = 0
    rule_text, rule_at = "", start
    body = len(source.text)
    comments: list[str] = []
    rule_file: list[tuple[int, str]] = []
    for offset, line in source.lines(source.end_of_line(start)):
        if not line.startswith("#"):
            body = offset
            break
        source.require_memory(BYTES_PER_COMMENT * (len(comments) + len(rule_file)))
        tag = line.split()[0].upper()
        if tag == "#R":
            rule_text, rule_at = line[2:].strip(), offset
        elif tag == "#G":
            with source.errors_at(offset):
                generation_number = parse_generation(line[2:])
        elif tag == _RULE_FILE_TAG:
            rule_file.append((offset, line[len(_RULE_FILE_TAG) + 1 :]))
        elif tag == "#FRAMES":
            raise source.error(offset, "timelines are not supported; save one generation in Golly")
        else:
            comments.append(line)
    if rule_file:
        source.embed_rule_file("\n".join(line for _, line in rule_file), rule_file[0][0])
    with source.errors_at(rule_at):
        setting = source.parse_setting(rule_text)
    depth = setting.rule.planes

    count = source.text.count("\n", body) + 1
    source.require_memory(_BYTES_PER_LINE * count * depth)
    store = NodeStore(depth)
    store.reserve(count)
    squares = np.zeros((count + 1, _CONTENT + depth), np.int64)
    characters = np.frombuffer(source.characters, np.uint8)
    is_child = np.zeros(count + 1, np.uint8)
    error, offset, last = _parse(
        characters, body, setting.rule.codes, store.tables, squares, is_child
    )
    if error:
        raise source.error(offset, _CAUSES[error])
    if offset:
        raise source.error(
            len(source.text.rstrip()),
            "the last node is not the root, so the file was probably cut short",
        )
    _warn_of_other_rules(source, rule_at, setting.rule)
    _warn_of_orphans(source, body, squares[:last], is_child[:last])
    with source.errors_at(start):
        return from_centred(
            PatternData(
                _root_cells(store, squares[last]),
                setting,
                generation_number,
                about_from_tags(comments),
            )
        )


def _warn_of_other_rules(source: SourceText, rule_at: int, rule: Rule) -> None:
    """Warn of any `#R` line that names another rule than the header's last, which is at `rule_at`."""
    text = source.text
    named = [
        (found.start(1), found[2].strip())
        for found in _RULE_LINE.finditer(text, 0, source.end_of_line(text.rfind("#") + 1))
        if found.start(1) != rule_at
    ]
    passed_over.warn_of_other_rules(source, named, rule)


def _warn_of_orphans(source: SourceText, body: int, squares: Array, is_child: Array) -> None:
    """Warn of the first square before the root that has cells but is the child of no other square."""
    orphans = np.flatnonzero(is_child == 0)
    with_cells = orphans[squares[orphans, _CONTENT:].any(axis=1)]
    if len(with_cells):
        number = int(with_cells[0])
        offsets = (offset for offset, line in source.lines(body) if line[0] != "#")
        offset = next(islice(offsets, number - 1, None), body)
        source.pass_over_cells(offset, "this square is no part of the last one, which is the root")


def _root_cells(store: NodeStore, square: Array) -> Cells:
    """Return the cells of the root, given as its row of `squares`, centred as Golly centres them."""
    level, value = int(square[_LEVEL]), int(square[_CONTENT])
    if level > LEAF_LEVEL:
        return Quadtree(store, value, level).at_level(max(level, SMALLEST_ROOT))
    if level == LEAF_LEVEL:
        words, side = store.tables.leaves[value & INDEX], LEAF_SIDE
    else:
        words, side = square[_CONTENT:], 1 << PICTURE_LEVEL
    half = (1 << level) // 2
    return Blocks.from_array(_unpack_codes(words[None], side)[0]).moved(-half, CENTRE_Y - half)


def _unpack_codes(squares: Array, side: int) -> Array:
    """Return the `[square, y, x]` cell codes of squares that are given as the words of their bit planes."""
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
    """Parse the tree's lines into `squares`, and set `is_child` for each square that has a parent.

    Return an error code, the offset of the error, and the number of squares. If there is no error, the
    offset is instead a flag, which is 1 if the last square cannot be the root.
    """
    count = highest = root_is_missing = 0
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
                error = _parse_picture(line, square)
            else:
                error = _parse_node(line, codes, tables, squares[:count], square, is_child)
            if error:
                return error, offset, count
            root_is_missing = signed(square[_LEVEL] <= highest)
            highest = max(highest, square[_LEVEL])
        offset = stop
    return _GOOD, root_is_missing, count


@inlined
def _parse_picture(line: Array, square: Array) -> int:
    """Parse a line such as `.*$..*$***$` into `square`, and return an error code."""
    bitmap = x = y = 0
    for character in line:
        if character == _ROW:
            x, y = 0, y + 1
        elif character > _SPACE:
            if (character != _DEAD) & (character != _LIVE) or x | y >= 8:
                return _BAD_PICTURE
            bitmap |= signed(character == _LIVE) << (8 * y + x)
            x += 1
    square[_LEVEL], square[_CONTENT] = PICTURE_LEVEL, bitmap
    return _GOOD


@inlined
def _parse_number(line: Array, offset: int) -> tuple[int, int]:
    """Return the number at `offset`, or -1 if there is none, and the offset after the spaces that follow."""
    number = -1
    while offset < len(line) and 0 <= signed(line[offset]) - _ZERO <= 9:
        number = min(10 * max(number, 0) + signed(line[offset]) - _ZERO, 2**40)
        offset += 1
    while offset < len(line) and line[offset] <= _SPACE:
        offset += 1
    return number, offset


@inlined
def _parse_node(
    line: Array, codes: Array, tables: Tables, earlier: Array, square: Array, is_child: Array
) -> int:
    """Parse a line of a level and four children into `square`, and return an error code."""
    level, offset = _parse_number(line, signed(0))
    nw, offset = _parse_number(line, offset)
    ne, offset = _parse_number(line, offset)
    sw, offset = _parse_number(line, offset)
    se, offset = _parse_number(line, offset)
    if se < 0 or offset < len(line):
        return _BAD_NUMBERS
    if not 1 <= level <= TREE_DEPTH:
        return _BAD_LEVEL
    square[_LEVEL] = level
    if level == 1:
        if max(nw, ne, sw, se) >= len(codes):
            return _BAD_STATE
        for plane in range(len(square) - 1):
            for state, shift in ((nw, 0), (ne, 1), (sw, 8), (se, 9)):
                square[_CONTENT + plane] |= (signed(codes[state]) >> plane & 1) << shift
        return _GOOD
    for child in (nw, ne, sw, se):
        if child >= len(earlier) or (child and earlier[child, _LEVEL] != level - 1):
            return _BAD_CHILD
        is_child[child] = 1
    if level > LEAF_LEVEL:
        square[_CONTENT] = join(
            tables,
            earlier[nw, _CONTENT],
            earlier[ne, _CONTENT],
            earlier[sw, _CONTENT],
            earlier[se, _CONTENT],
        )
        return _GOOD
    half = 1 << (level - 1)
    for plane in range(len(square) - 1):
        column = _CONTENT + plane
        a, b, c, d = (
            earlier[nw, column],
            earlier[ne, column],
            earlier[sw, column],
            earlier[se, column],
        )
        if level < LEAF_LEVEL:
            square[column] = a | b << half | c << 8 * half | d << 9 * half
        else:
            for word, (west, east) in enumerate(
                ((a, b), (a >> 32, b >> 32), (c, d), (c >> 32, d >> 32))
            ):
                tables.leaves[tables.used[LEAVES], plane * PLANE_WORDS + word] = (
                    _spread_bytes(west) | _spread_bytes(east) << 8
                )
    if level == LEAF_LEVEL:
        square[_CONTENT] = keep_leaf(tables)
    return _GOOD


@inlined
def _spread_bytes(rows: int) -> int:
    """Return a word's four lowest bytes, each followed by a zero byte."""
    return rows & 0xFF | (rows & 0xFF00) << 8 | (rows & 0xFF0000) << 16 | (rows & 0xFF000000) << 24


def write(pattern: PatternData) -> Iterator[bytes]:
    """Yield a macrocell file with the position, generation, rule and surface.

    The tree is written node by node, so the population can be far too large to list.
    """
    tree = Quadtree.of(to_centred(pattern).content)
    tree = tree.at_level(tree.snug_level()).detached()
    generation_line = f"#G {pattern.generation}\n" if pattern.generation else ""
    yield f"[M2] (lifeloom)\n#R {pattern.setting}\n{generation_line}{format_tags(pattern.about)}".encode()
    rule_file = pattern.rule.definition.splitlines()
    yield "".join(f"{_RULE_FILE_TAG} {line}".rstrip() + "\n" for line in rule_file).encode()
    if not tree.root:
        yield b"$\n4 0 0 0 1\n" if pattern.rule.states == 2 else b"1 0 0 0 0\n"
        return
    tables = tree.store.tables
    leaves = tables.leaves[: tables.used[LEAVES]]
    # `numbers` holds the line number of each square of the level below, starting with the square whose
    # index is `first`. It begins with an extra 0, which is the number of the empty square.
    if pattern.rule.states == 2:
        numbers = yield from _write_two_state_leaves(leaves)
    else:
        numbers = yield from _write_multi_state_leaves(leaves, pattern.rule)
    first = 1
    stop = int(tables.used[NODES])
    written = int(numbers.max())
    for level, children in enumerate(tree.levels(), LEAF_LEVEL + 1):
        yield _node_lines(
            level, numbers[np.where(children, (children & INDEX).astype(np.int64) - first + 1, 0)]
        )
        numbers = np.concatenate([[0], written + 1 + np.arange(len(children))])
        first = stop = stop - len(children)
        written += len(children)


def _write_two_state_leaves(leaves: Array) -> Generator[bytes, None, Array]:
    """Yield the lines of a two-state tree's leaves and of their 8 x 8 pictures.

    `leaves[0]` must be the empty leaf. Return the line number of each leaf.
    """
    halves = leaves.view(np.uint8).reshape(-1, 2, 8, 2)
    quarters = np.ascontiguousarray(halves.transpose(0, 1, 3, 2)).view(np.uint64).ravel()
    pictures, numbers = np.unique(quarters, return_inverse=True)  # The empty bitmap sorts first.
    rows = pictures[1:].view(np.uint8).reshape(-1, 8).tolist()
    yield "".join(
        "".join([_ROW_TEXT[row] for row in picture]).rstrip("$") + "$\n" for picture in rows
    ).encode()
    yield _node_lines(LEAF_LEVEL, numbers.reshape(-1, 4)[1:])
    return np.concatenate([[0], len(rows) + np.arange(1, len(leaves))])


def _write_multi_state_leaves(leaves: Array, rule: Rule) -> Generator[bytes, None, Array]:
    """Yield the lines of a multi-state tree's distinct squares, from 2 x 2 up to the leaves.

    `leaves[0]` must be the empty leaf. Return the line number of each leaf.
    """
    squares, written = rule.state_of(_unpack_codes(leaves, LEAF_SIDE)), 0
    for level in range(1, LEAF_LEVEL + 1):
        pairs, indices = distinct_pairs(
            squares[..., 0::2].ravel().astype(np.int64), squares[..., 1::2].ravel().astype(np.int64)
        )
        indices = indices.reshape(len(leaves), -1, 2, LEAF_SIDE >> level)
        quadruples, indices = distinct_pairs(indices[:, :, 0].ravel(), indices[:, :, 1].ravel())
        yield _node_lines(level, pairs[quadruples[1:]].reshape(-1, 4))
        squares = np.where(indices, indices + written, 0).reshape(
            len(leaves), -1, LEAF_SIDE >> level
        )
        written += len(quadruples) - 1
    return np.ravel(squares)


def _node_lines(level: int, children: Array) -> bytes:
    """Return a line for each node of a level, from a `[node, 4]` array of the children's numbers."""
    return (f"{level} %d %d %d %d\n" * len(children) % tuple(children.ravel().tolist())).encode()
