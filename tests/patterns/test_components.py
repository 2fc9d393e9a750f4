"""The flood fill and the moving boxes, against plain Python on sets of points."""

import math
import random
from itertools import product

import numpy as np
import pytest

from lifeloom.cells import Blocks
from lifeloom.cells.components import components_of
from lifeloom.cells.moving_boxes import first_meeting_among
from lifeloom.runtime.progress import do_nothing


def connected_groups(points, distance):
    remaining, groups = set(points), set()
    while remaining:
        group = [remaining.pop()]
        for x, y in group:
            near = {(u, v) for u, v in remaining if max(abs(u - x), abs(v - y)) <= distance}
            remaining -= near
            group += near
        groups.add(frozenset(group))
    return groups


@pytest.mark.parametrize("distance", [1, 2])
def test_components_are_the_connected_groups_and_have_exclusive_boxes(distance):
    rng = random.Random(distance)
    codes = {
        (rng.randrange(-40, 40), rng.randrange(-40, 40)): rng.randint(1, 3) for _ in range(700)
    }
    cells = Blocks.from_points(np.array(list(codes)), codes=np.array(list(codes.values())))
    components = components_of(cells, cells.occupancy(), distance, lambda _: True)
    groups = [list(map(tuple, components.points_of(n).tolist())) for n in range(components.count)]
    assert set(map(frozenset, groups)) == connected_groups(codes, distance)
    for index, group in enumerate(groups):
        xs, ys = zip(*group, strict=True)
        assert components.top_left[index].tolist() == [min(xs), min(ys)]
        assert components.bottom_right[index].tolist() == [max(xs) + 1, max(ys) + 1]
        assert components.codes_of(index).tolist() == [codes[point] for point in group]


@pytest.mark.parametrize(("sign", "axis"), list(product([1, -1], [0, 1])))
@pytest.mark.parametrize(("empty_rows", "expected"), [(1, 7), (2, math.inf)])
def test_cells_meet_only_if_they_come_to_share_a_neighbour(sign, axis, empty_rows, expected):
    # The moving cell is 3 columns from the other after 7 periods, and closer from then on.
    corners = sign * np.array([[0, 0], [10, empty_rows + 1]])
    displacements = sign * np.array([[1, 0], [0, 0]])
    if axis:
        corners, displacements = corners[:, ::-1].copy(), displacements[:, ::-1].copy()
    time = first_meeting_among(corners, corners + 1, displacements, do_nothing)
    assert time == pytest.approx(expected)
