"""HashLife's recursion, compiled, with a stack of its own so that it can stop and go on.

The result of a square of level `L` is its central half, some generations on. A *full* result is
`2**(L - 2)` generations on, and is remembered in the node. To make one, take the results of nine
overlapping squares of half the size, regroup those into four, and take their results.

A step of `n` generations needs at each level just one other kind, the *partial* result
`n % 2**(L - 2)` generations on. Its first half is full or stands still, by one bit of `n`, and its
second half is partial again. So any count takes a single pass. A partial result is remembered in an
extra node that pairs the square with a stamp for those bits of `n`.
"""

from lifeloom.cells.nodes import (
    LEAF_LEVEL,
    LEAVES,
    NODES,
    RESULT,
    UNKNOWN,
    Tables,
    expect,
    join,
    keep_leaf,
)
from lifeloom.native import Array, compiled, inlined, signed, unsigned
from lifeloom.native.instructions import call_kernel

# The stack has one frame for each level. First come its ids: the nine and the four squares, each
# replaced by its result in turn; the node that will remember; the level's stamp; and a marker leaf.
NINE, THIRTEEN = 9, 13
MEMO, STAMP, MARKER = 13, 14, 15
IDS = 16
POSITION, PARTIAL, BIT, MOVES = 16, 17, 18, 19
"""The next square to do; the kind of result; the level's bit of `n`; whether `n % 2**(L - 2)` is not 0."""
FIELDS = 20

BASE = LEAF_LEVEL + 1
FULL_BASE_STEP = 8
ROOM_FOR_A_TURN = 64
"""More entries than one turn of the loop can add."""


@compiled
def begin(tables: Tables, stack: Array, root: int, bits: Array) -> None:
    """Set up an empty stack to advance `root` by the number with these bits, lowest first.

    The top frame waits for the root's result, as the last of its squares.
    """
    tables.leaves[tables.used[LEAVES]] = 1
    marker, stamp, moves = keep_leaf(tables), 0, 0
    for level in range(3, len(stack) - 1):
        bit = signed(bits[level - 3])
        stamp, moves = join(tables, stamp, marker, marker * bit, signed(0)), moves | bit
        frame = stack[level]
        frame[STAMP], frame[MARKER], frame[BIT], frame[MOVES] = stamp, marker, bit, moves
    top = stack[len(stack) - 1]
    top[THIRTEEN - 1], top[POSITION], top[PARTIAL] = root, THIRTEEN - 1, True


@inlined
def _open(tables: Tables, frame: Array, square: int) -> None:
    """Fill a frame with the nine overlapping halves of a square."""
    nodes = tables.nodes
    children = nodes[unsigned(square)]
    nw, ne, sw, se = nodes[children[0]], nodes[children[1]], nodes[children[2]], nodes[children[3]]
    halves = (
        (signed(nw[1]), signed(ne[0]), signed(nw[3]), signed(ne[2])),
        (signed(nw[2]), signed(nw[3]), signed(sw[0]), signed(sw[1])),
        (signed(nw[3]), signed(ne[2]), signed(sw[1]), signed(se[0])),
        (signed(ne[2]), signed(ne[3]), signed(se[0]), signed(se[1])),
        (signed(sw[1]), signed(se[0]), signed(sw[3]), signed(se[2])),
    )
    frame[0], frame[2], frame[6], frame[8] = children[0], children[1], children[2], children[3]
    frame[1], frame[3], frame[4], frame[5], frame[7] = _join_five(tables, halves)
    frame[POSITION] = 0


Four = tuple[int, int, int, int]


@inlined
def _join_five(
    tables: Tables, halves: tuple[Four, Four, Four, Four, Four]
) -> tuple[int, int, int, int, int]:
    a, b, c, d, e = halves
    expect(tables, *a)
    expect(tables, *b)
    expect(tables, *c)
    expect(tables, *d)
    expect(tables, *e)
    return join(tables, *a), join(tables, *b), join(tables, *c), join(tables, *d), join(tables, *e)


@inlined
def _four(frame: Array, corner: int) -> Four:
    return (
        signed(frame[corner]),
        signed(frame[corner + 1]),
        signed(frame[corner + 3]),
        signed(frame[corner + 4]),
    )


@inlined
def _regroup(tables: Tables, frame: Array) -> None:
    a, b, c, d = _four(frame, 0), _four(frame, 1), _four(frame, 3), _four(frame, 4)
    expect(tables, *a)
    expect(tables, *b)
    expect(tables, *c)
    expect(tables, *d)
    frame[9], frame[10], frame[11], frame[12] = (
        join(tables, *a),
        join(tables, *b),
        join(tables, *c),
        join(tables, *d),
    )


@inlined
def _base_case(tables: Tables, kernel: int, square: int, generations: int) -> int:
    fresh = tables.leaves[unsigned(tables.used[LEAVES])]
    call_kernel(
        kernel,
        fresh.ctypes.data,
        tables.leaves.ctypes.data,
        tables.nodes[unsigned(square)].ctypes.data,
        generations,
        0,
    )
    return keep_leaf(tables)


@inlined
def _centre(tables: Tables, square: int) -> int:
    nodes = tables.nodes
    four = nodes[unsigned(square)]
    return join(
        tables,
        signed(nodes[four[0], 3]),
        signed(nodes[four[1], 2]),
        signed(nodes[four[2], 1]),
        signed(nodes[four[3], 0]),
    )


@compiled
def proceed(tables: Tables, stack: Array, kernel: int, room: int, turns: int) -> bool:
    """Work until `turns` frames have been visited or `room` entries added. Gives whether all is done.

    The top frame's MOVES holds the level to go on from.
    """
    nodes, used, top = tables.nodes, tables.used, len(stack) - 1
    level = signed(stack[top, MOVES]) or top
    last = used[NODES] + used[LEAVES] + room - ROOM_FOR_A_TURN
    base_step = signed(stack[3, BIT]) + 2 * signed(stack[4, BIT]) + 4 * signed(stack[BASE, BIT])
    while turns and used[NODES] + used[LEAVES] <= last:
        turns -= 1
        frame, below = stack[unsigned(level)], stack[unsigned(level - 1)]
        position = signed(frame[POSITION])
        while position < THIRTEEN:
            if position == NINE:
                _regroup(tables, frame)
            square = memo = signed(frame[unsigned(position)])
            partial = frame[PARTIAL] != 0 and square != 0 and (position >= NINE or not frame[BIT])
            moves = position >= NINE and below[MOVES] != 0
            if not partial:
                result = signed(nodes[unsigned(square), RESULT])
                if result == UNKNOWN and level - 1 == BASE:
                    result = nodes[unsigned(square), RESULT] = _base_case(
                        tables, kernel, square, signed(FULL_BASE_STEP)
                    )
            elif level - 1 == BASE:
                result = _base_case(tables, kernel, square, base_step * moves)
            elif moves:
                memo = join(tables, square, signed(below[STAMP]), signed(0), signed(below[MARKER]))
                result = signed(nodes[memo, RESULT])
            else:
                result = _centre(tables, square)
            if result == UNKNOWN:
                frame[POSITION], below[MEMO], below[PARTIAL] = position, memo, partial
                _open(tables, below, square)
                level -= 1
                break
            frame[unsigned(position)] = result
            position += 1
        else:
            if level == top:
                return True
            result = join(
                tables, signed(frame[9]), signed(frame[10]), signed(frame[11]), signed(frame[12])
            )
            nodes[frame[MEMO], RESULT] = result
            level += 1
            above = stack[unsigned(level)]
            above[above[POSITION]] = result
            above[POSITION] += 1
    stack[top, MOVES] = level
    return False
