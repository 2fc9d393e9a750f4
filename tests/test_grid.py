import copy

import numpy as np
import pytest
from oracle import Oracle

from lifeloom import (
    Cell,
    CellCoordinateOutOfBoundariesException,
    CustomLifeException,
    Grid,
    NegativeCoordinateException,
)


def test_a_random_start_is_repeatable_and_about_half_alive():
    text = str(Grid(100, seed=3))
    assert text == str(Grid(100, seed=3)) != str(Grid(100, seed=4))
    assert [len(row) for row in text.split("\n")] == [100] * 100
    assert 4800 < text.count("*") < 5200
    assert text.count("*") + text.count("-") == 10_000


def test_all_cells_tick_at_once():
    grid = Grid(12, seed=5)
    oracle = Oracle.of([(cell.x, cell.y) for cell in grid if cell.alive], size=(12, 12))
    grid.tick()
    assert {(cell.x, cell.y) for cell in grid if cell.alive} == oracle.step().cells


def test_given_cells_are_the_only_live_ones():
    grid = Grid(2, cells=[Cell(1, 0, alive=True), Cell(0, 1, alive=False)])
    assert (str(grid), grid[1, 0], str(Grid(1, cells=[]))) == ("-*\n--", Cell(1, 0, True), "-")


def test_neighbours():
    grid = Grid(3, cells=[Cell(1, 1, alive=True)])
    assert grid.neighbors(0, 0) == [Cell(1, 0), Cell(0, 1), Cell(1, 1, True)]
    assert [len(grid.neighbors(*place)) for place in [(1, 0), (1, 1), (2, 2)]] == [5, 8, 3]


@pytest.mark.parametrize(
    ("error", "action"),
    [
        (NegativeCoordinateException, lambda: Cell(0, -1)),
        (NegativeCoordinateException, lambda: Grid(3).neighbors(-1, 0)),
        (CellCoordinateOutOfBoundariesException, lambda: Grid(3)[3, 0]),
        (CellCoordinateOutOfBoundariesException, lambda: Grid(3, cells=[Cell(0, 3)])),
        (CustomLifeException, lambda: Grid(-1)),
        (CustomLifeException, lambda: Grid("3")),
        (CustomLifeException, lambda: Grid(3, cells=[0, 0])),
        (CustomLifeException, lambda: Grid(3, cells=[[0, 1, 0]])),
        (CustomLifeException, lambda: Grid(3, cells="abc")),
        (CustomLifeException, lambda: Grid([(0, 1), (1, 1)])),
        (CustomLifeException, lambda: Grid([[0, 1], [1]])),
        (CustomLifeException, lambda: Grid([[0, 2]])),
        (CustomLifeException, lambda: Grid([])),
        (CellCoordinateOutOfBoundariesException, lambda: Grid(3, [(3, 0)])),
        (CustomLifeException, lambda: Cell(0.5, 0)),
        (CustomLifeException, lambda: Cell(0, 0, "yes")),
    ],
)
def test_errors(error, action):
    with pytest.raises(CustomLifeException) as raised:
        action()
    assert raised.type is error


def test_a_cell_counts_as_true_only_if_it_is_alive():
    grid = Grid(3, cells=[Cell(0, 0, True), Cell(2, 1, True)])
    around = grid.neighbors(1, 1)
    assert sum(1 for cell in around if cell) == sum(around) == around.count(True) == 2
    grid[1, 1] = grid[0, 0]
    assert (
        grid == Grid(3, cells=[Cell(0, 0, True), Cell(1, 1, True), Cell(2, 1, True)]) != Grid(3, [])
    )


def test_rows_pairs_and_cells_give_the_same_grid():
    rows, pairs = [[0, 0, 0], [1, 1, 0], [0, 0, 0]], [(0, 1), (1, 1)]
    grids = [
        Grid(rows),
        Grid(np.array(rows)),
        Grid(3, rows),
        Grid(3, set(pairs)),
        Grid(3, np.array(pairs)),
        Grid((3, 3), [list(pair) for pair in pairs]),
        Grid(3, (Cell(x, y, True) for x, y in pairs)),
    ]
    assert {(str(grid), grid.size, grid.population) for grid in grids} == {("---\n**-\n---", 3, 2)}
    assert np.asarray(grids[0]).tolist() == rows
    assert str(Grid(2, [[1, 1], [0, 0]])) == "**\n--"
    assert str(Grid(2, [(1, 1), (0, 0)])) == "*-\n-*"


def test_a_rectangle_that_wraps():
    grid = Grid((5, 4), [(4, 0), (0, 0), (1, 0)], wrap=True)
    assert (grid.size, len(grid.neighbors(0, 0)), sum(grid.neighbors(0, 3))) == ((5, 4), 8, 3)
    grid.step()
    assert (str(grid), grid.generation) == ("*----\n*----\n-----\n*----", 1)


def test_a_copied_grid_steps_by_itself():
    grid = Grid(8, seed=1)
    copy.copy(grid).tick()
    assert grid.generation == 0


@pytest.mark.parametrize("suffix", ["T20,20", "T0,10"])
@pytest.mark.parametrize("size", [10, np.eye(10)], ids=["side", "rows"])
def test_a_rule_s_suffix_cannot_change_a_grid_s_size(size, suffix):
    assert Grid(size, rule="B3/S23:T10,10").world.wrap
    with pytest.raises(CustomLifeException, match="not the grid's size"):
        Grid(size, rule=f"B3/S23:{suffix}")


@pytest.mark.parametrize("suffix", ["P6,6", "T6,6", "T6+2,6", "K6*,6", "C6,6", "S6"])
def test_a_cell_s_neighbours_are_those_that_decide_its_fate(suffix):
    for seed in range(3):
        grid = Grid(6, seed=seed, density=0.35, rule=f"B3/S23:{suffix}")
        counts = [(cell.alive, sum(grid.neighbors(cell.x, cell.y))) for cell in grid]
        grid.step()
        assert [cell.alive for cell in grid] == [n == 3 or (n == 2 and was) for was, n in counts]
